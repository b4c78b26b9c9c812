"""One submission with all that grading it takes, and the worker that turns it into finished text."""

import os
from typing import Self

import msgspec

from grader.grading.grade import grade
from grader.grading.verdict import not_graded
from grader.model.base import Data, Language
from grader.model.errors import GraderError, reason_of
from grader.model.observation import Isolation
from grader.model.result import Finding, Result
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.report.json import staff_line
from grader.report.message import Message
from grader.report.mistakes import Grade, condense
from grader.report.render import render
from grader.sandbox import Sandbox

TRIES = 2


class Setup(Data, frozen=True):
    """What all jobs of a run share. A worker gets it once."""

    suites: dict[str, Suite]
    language: Language
    hints: bool
    python: str | None
    hide: tuple[bytes, ...]
    """As bytes, because a path need not be valid text."""
    isolation: Isolation
    """The least that a worker must have."""


class Job(Data, frozen=True):
    key: str
    """Stands for everything that the outcome depends on."""
    student: str
    name: str
    exercise: str
    submission: Submission


class Outcome(Data, frozen=True):
    key: str
    grade: Grade
    line: bytes
    """For results.jsonl."""
    page: bytes = b""
    """The student's report; empty where there is no grade."""


class Worker:
    """Keeps one sandbox warm, for one thread at a time."""

    def __init__(self, setup: Setup, sandbox: Sandbox | None = None) -> None:
        self._setup = setup
        self._sandbox = sandbox

    def grade(self, job: Job) -> Outcome:
        """Never raises for one submission's sake. What the grader failed at is tried again in a new sandbox."""
        for _ in range(TRIES):
            try:
                outcome = _finished(self._setup, job, self._result(job))
            except Exception as error:
                if os.environ.get("GRADER_DEBUG"):
                    raise
                outcome = failed(self._setup, job, reason_of(error))
            if outcome.grade.status != "not-graded":
                break
            self.close()
        return outcome

    def _result(self, job: Job) -> Result:
        setup = self._setup
        self._sandbox = self._sandbox or Sandbox(setup.python, hide=map(os.fsdecode, setup.hide))
        if setup.isolation == "full" and self._sandbox.isolation != "full":
            raise GraderError("this worker's isolation is limited")
        return grade(setup.suites[job.exercise], job.submission, self._sandbox, hints=setup.hints)

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()
            self._sandbox = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def failed(setup: Setup, job: Job, reason: str) -> Outcome:
    return _finished(setup, job, not_graded(setup.suites[job.exercise], job.submission, setup.isolation, _text(reason)))


def refused(setup: Setup, job: Job, reason: Message) -> Outcome:
    """For work that cannot be graded as it was handed in. Only staff read this, so the message is only the reason."""
    result = not_graded(setup.suites[job.exercise], job.submission, setup.isolation, reason.bare())
    finding = Finding("not-graded", None, "unopened", {"path": job.submission.name, "reason": reason.bare()})
    findings = [{**msgspec.to_builtins(finding), "message": reason.plain()}]
    line = staff_line(result, setup.language, student=job.student, name=job.name, findings=findings)
    return Outcome(job.key, condense(result, setup.language), line.encode())


def _finished(setup: Setup, job: Job, result: Result) -> Outcome:
    line = staff_line(result, setup.language, student=job.student, name=job.name)
    page = "" if result.status == "not-graded" else render(result, "html", setup.language)
    return Outcome(job.key, condense(result, setup.language), line.encode(), page.encode(errors="backslashreplace"))


def _text(reason: str) -> str:
    return reason[:1000].encode(errors="backslashreplace").decode()


def interpreter(sandbox: Sandbox) -> str:
    """Changes when another Python, or an upgraded one, runs the students' code."""
    status = os.stat(sandbox.python)
    return f"{sandbox.python!a} {status.st_size} {int(status.st_mtime)}"
