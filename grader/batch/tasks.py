"""What a worker is asked to do, with all that it takes, and the worker itself."""

import os
import pickle
from collections.abc import Callable
from typing import Self

import msgspec

from grader.grading.explanation import explanation
from grader.grading.hint import hint
from grader.grading.stage import Execution, Stage
from grader.grading.verdict import not_graded, verdict
from grader.model.base import Data, Language
from grader.model.errors import GraderError, reason_of
from grader.model.observation import Isolation
from grader.model.result import Finding, Result
from grader.model.score import share
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.report import html, json
from grader.report.message import Message
from grader.report.mistakes import Grade, condense
from grader.sandbox import Sandbox

TRIES = 2


class WorkerSetup(Data, frozen=True):
    """What all tasks of a run share. A worker gets it once."""

    suites: dict[str, Suite]
    language: Language
    hints: bool
    python: str | None
    hide: tuple[bytes, ...]
    """As bytes, because a path need not be valid text."""
    isolation: Isolation
    """The least that a worker must have."""


class GradeTask(Data, frozen=True, tag=True):
    key: str
    """Stands for everything that the result depends on."""
    student: str
    name: str
    exercise: str
    submission: Submission
    right: tuple[str, ...] | None = ()
    """The programs that hints are sought with. None while those are not known: work that fails then has to wait."""
    judged: bytes = b""
    """From NeedsHints, for work that has waited."""


class ReportTask(Data, frozen=True, tag=True):
    """Apart from grading, because a report tells the mark, and that waits for the student's other exercises."""

    key: str
    line: bytes
    """The result, as in results.jsonl."""
    student: str
    remarks: tuple[str, ...] | None
    """Marked Messages. None where only staff get a report."""
    staff_remarks: tuple[str, ...]


class Graded(Data, frozen=True, tag=True):
    key: str
    grade: Grade
    share: float | None
    line: bytes


class NeedsHints(Data, frozen=True, tag=True):
    key: str
    judged: bytes
    """The explained verdict, so that the cases need not run again. Only a worker of the same run reads it."""


class Reported(Data, frozen=True, tag=True):
    key: str
    page: bytes = b""
    staff_page: bytes = b""
    fault: str = ""


Task = GradeTask | ReportTask
Done = Graded | NeedsHints | Reported
NextTasks = Callable[[int], list[Task]]
"""Is told how many workers there are, and gives work for one: none, if a task that is out has to come back first."""


class Worker:
    """Keeps one sandbox warm, for one thread at a time."""

    def __init__(self, setup: WorkerSetup, sandbox: Sandbox | None = None) -> None:
        self._setup = setup
        self._sandbox = sandbox
        self._is_borrowed = sandbox is not None

    def do(self, task: Task) -> Done:
        """Never raises for one submission's sake. What the grader failed at is tried again in a new sandbox."""
        for _ in range(TRIES):
            try:
                done = self._report(task) if isinstance(task, ReportTask) else self._grade(task)
            except Exception as error:
                if os.environ.get("GRADER_DEBUG"):
                    raise
                done = failed(self._setup, task, reason_of(error))
            if not is_failure(done):
                break
            self.close()
        return done

    def _grade(self, task: GradeTask) -> Graded | NeedsHints:
        setup = self._setup
        self._sandbox = self._sandbox or Sandbox(setup.python, hide=map(os.fsdecode, setup.hide))
        if setup.isolation == "full" and self._sandbox.isolation != "full":
            raise GraderError("this worker's isolation is limited")
        suite = setup.suites[task.exercise]
        if task.judged:
            result, *observed = pickle.loads(task.judged)
            stage = Stage(result, Execution(suite, *observed))
        else:
            stage = explanation(verdict(suite, task.submission, self._sandbox), self._sandbox)
        if task.right is None and (ran := stage.execution) and ran.fails:
            return NeedsHints(task.key, pickle.dumps((stage.result, ran.program, ran.loaded, ran.attempts)))
        if setup.hints:
            stage = hint(stage, self._sandbox, task.right or ())
        return _graded(setup, task, stage.result)

    def _report(self, task: ReportTask) -> Reported:
        report = html.Report(json.read(task.line), self._setup.language)

        def page(remarks: tuple[str, ...], *, staff: bool) -> bytes:
            lines = [Message(remark) for remark in remarks]
            text = report.page(task.student, lines, staff=staff)
            return text.encode(errors="backslashreplace")

        own = b"" if task.remarks is None else page(task.remarks, staff=False)
        return Reported(task.key, own, page(task.staff_remarks, staff=True))

    def close(self) -> None:
        if self._sandbox and not self._is_borrowed:
            self._sandbox.close()
        self._sandbox, self._is_borrowed = None, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def is_failure(done: Done) -> bool:
    return bool(done.fault) if isinstance(done, Reported) else isinstance(done, Graded) and done.share is None


def failed(setup: WorkerSetup, task: Task, reason: str) -> Done:
    reason = reason[:1000].encode(errors="backslashreplace").decode()
    if isinstance(task, ReportTask):
        return Reported(task.key, fault=reason)
    return _graded(setup, task, not_graded(setup.suites[task.exercise], task.submission, setup.isolation, reason))


def refused(setup: WorkerSetup, task: GradeTask, reason: Message) -> Graded:
    """For work that cannot be graded as it was handed in. Only staff read this, so the message is only the reason."""
    result = not_graded(setup.suites[task.exercise], task.submission, setup.isolation, reason.bare())
    finding = Finding("not-graded", None, "unopened", {"path": task.submission.name, "reason": reason.bare()})
    return _graded(setup, task, result, findings=[{**msgspec.to_builtins(finding), "message": reason.plain()}])


def _graded(setup: WorkerSetup, task: GradeTask, result: Result, **more: object) -> Graded:
    line = json.staff_line(result, setup.language, student=task.student, name=task.name, **more)
    return Graded(task.key, condense(result, setup.language), share(result), line.encode())


def interpreter(sandbox: Sandbox) -> str:
    """Changes when another Python, or an upgraded one, runs the students' code."""
    status = os.stat(sandbox.python)
    return f"{sandbox.python!a} {status.st_size} {int(status.st_mtime)}"
