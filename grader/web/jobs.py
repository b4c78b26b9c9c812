"""Grading as three jobs, one for each call, so that anyone's verdict goes before anyone's explanation or hint."""

import time
import zlib

import msgspec
from django.db.models import Min

from grader.grading.explanation import explanation
from grader.grading.hint import RightPrograms, hint
from grader.grading.stage import Execution, Stage
from grader.grading.verdict import not_graded, verdict
from grader.model.errors import GraderError
from grader.model.suite import Suite
from grader.sandbox import Sandbox
from grader.web import edition, queue, results, sql
from grader.web.models import QueuedJob, StoredResult, StoredSubmission
from grader.web.models.submissions import as_json
from grader.web.queue import Priority

_CLASSMATES = 40
_KEPT_SECONDS = 60
_NO_SUITE = Suite("", {}, ())


def _not_graded(job: QueuedJob, reason: str) -> None:
    if stored := sql.by_id(StoredSubmission, job.arguments["submission"]):
        built = edition.current().exercises.get(stored.exercise)
        suite = built.suite if built else Suite(stored.exercise, {}, ())
        result = not_graded(suite, stored.submission, "full", reason[:1000])
        # A regrade that fails must not take away a score.
        first = not StoredResult.objects.filter(submission=stored, in_force=True).exists()
        results.store(stored, result, suite.digest, done=True, in_force=first and job.arguments["in_force"])


@queue.handler("verdict", give_up=_not_graded)
def _verdict(job: QueuedJob, sandbox: Sandbox) -> None:
    stored = sql.by_id(StoredSubmission, job.arguments["submission"])
    if stored is None:
        return
    built = edition.current().exercises.get(stored.exercise)
    if built is None:
        raise GraderError("the exercise is no longer in the course")
    stage = verdict(built.suite, stored.submission, sandbox)
    if stage.result.status == "not-graded":
        raise GraderError(stage.result.findings[0].fields.get("reason", "the sandbox failed"))
    done = stage.execution is None or not stage.execution.fails
    if done:
        stage = explanation(stage, sandbox)  # With no case to explain, this takes less than queueing it.
    attachment = b"" if done else _packed(stage)
    with queue.finishing(job):
        made = results.store(stored, stage.result, built.suite.digest, done=done, in_force=job.arguments["in_force"])
        results.supersede(stored)
        if not done:
            _follow(job, "explanation", Priority.EXPLANATION, made, attachment)


def _leave_unexplained(job: QueuedJob, reason: str) -> None:
    """The verdict stands without the rest."""
    StoredResult.objects.filter(id=job.arguments["result"]).update(explained=True, done=True)


@queue.handler("explanation", give_up=_leave_unexplained)
def _explanation(job: QueuedJob, sandbox: Sandbox) -> None:
    if resumed := _resumed(job, sandbox):
        stored, stage = resumed
        stage = explanation(stage, sandbox)
        attachment = _packed(stage)
        with queue.finishing(job):
            StoredResult.objects.filter(id=stored.id).update(json=as_json(stage.result), explained=True)
            _follow(job, "hint", Priority.HINT, stored, attachment)


@queue.handler("hint", give_up=_leave_unexplained)
def _hint(job: QueuedJob, sandbox: Sandbox) -> None:
    if resumed := _resumed(job, sandbox):
        stored, stage = resumed
        stage = hint(stage, sandbox, _right_programs(stored))
        with queue.finishing(job):
            StoredResult.objects.filter(id=stored.id).update(json=as_json(stage.result), done=True)


_classmates: dict[str, tuple[str, float, tuple[str, ...]]] = {}
"""By exercise: the digest, until when, and the programs."""


def _right_programs(stored: StoredResult) -> tuple[str, ...]:
    """The reference, and the first right program of the first students to have one. A regrade finds the same."""
    exercise = stored.submission.exercise
    digest, until, programs = _classmates.get(exercise, ("", 0, ()))
    if digest != stored.digest or until < time.monotonic():
        passed = StoredResult.objects.filter(digest=stored.digest, status="passed", submission__exercise=exercise)
        firsts = passed.values("submission__member").annotate(first=Min("id")).order_by("first")[:_CLASSMATES]
        chosen = StoredResult.objects.filter(id__in=[row["first"] for row in firsts]).order_by("id")
        sources = [msgspec.json.decode(text, type=_Source).source for text in chosen.values_list("json", flat=True)]
        programs = tuple(RightPrograms(sources).chosen())
        if len(sources) == _CLASSMATES:
            # Later work no longer changes the answer, and finding it takes longer as the class grows.
            _classmates[exercise] = stored.digest, time.monotonic() + _KEPT_SECONDS, programs
    return *edition.current().exercises[exercise].references, *programs


class _Source(msgspec.Struct):
    """The one field of a result that is needed here."""

    source: str = ""


def _follow(job: QueuedJob, kind: str, priority: Priority, stored: StoredResult, attachment: bytes) -> None:
    lowest = max(priority, Priority(job.priority))
    key = results.follow_up_key(stored.submission_id)
    queue.add(queue.job(kind, lowest, member_id=job.member_id, key=key, attachment=attachment, result=stored.id))


def _packed(stage: Stage) -> bytes:
    """What the code did, for whichever worker goes on. Running it again could take seconds."""
    assert stage.execution
    try:
        return zlib.compress(msgspec.msgpack.encode(msgspec.structs.replace(stage.execution, suite=_NO_SUITE)), 1)
    except UnicodeEncodeError:
        return b""


def _resumed(job: QueuedJob, sandbox: Sandbox) -> tuple[StoredResult, Stage] | None:
    """None where nothing can be added any more. The job is then finished."""
    stored = StoredResult.objects.select_related("submission").filter(id=job.arguments["result"]).first()
    built = stored and edition.current().exercises.get(stored.submission.exercise)
    if stored and built and built.suite.digest == stored.digest:
        try:
            execution = msgspec.msgpack.decode(zlib.decompress(job.attachment), type=Execution)
            return stored, Stage(stored.result, msgspec.structs.replace(execution, suite=built.suite))
        except (zlib.error, msgspec.DecodeError):
            again = verdict(built.suite, stored.submission.submission, sandbox)
            if [part.passed for part in again.result.parts] == [part.passed for part in stored.result.parts]:
                return stored, Stage(stored.result, again.execution)
    with queue.finishing(job):
        _leave_unexplained(job, "")
    return None
