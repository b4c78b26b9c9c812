"""Asks for results, and stores them beside their submissions."""

from django.db import transaction

from grader.model import score
from grader.model.result import Result
from grader.version import fingerprint
from grader.web import queue, signals, sql
from grader.web.models import QueuedJob, StoredResult, StoredSubmission
from grader.web.models.submissions import as_json

_FOLLOW_UP = "feedback:"


def grading_job(stored: StoredSubmission, priority: queue.Priority, *, in_force: bool = True) -> QueuedJob:
    """For `queue.add`. Without `in_force`, the new result waits beside the present one until a teacher agrees."""
    key = f"verdict:{stored.id}"
    return queue.job("verdict", priority, member_id=stored.member_id, key=key, submission=stored.id, in_force=in_force)


def follow_up_key(submission_id: int) -> str:
    """Of the jobs for its explanation and its hint."""
    return f"{_FOLLOW_UP}{submission_id}"


def supersede(stored: StoredSubmission) -> None:
    """No one is waiting for the explanations and hints of the attempts before this one, so those go last."""
    earlier = "SELECT %s || id FROM web_storedsubmission WHERE member_id = %s AND exercise = %s AND received < %s"
    statement = f"UPDATE web_queuedjob SET priority = %s WHERE holder = '' AND key IN ({earlier})"
    last = int(queue.Priority.BACKGROUND)
    sql.change(statement, last, _FOLLOW_UP, stored.member_id, stored.exercise, stored.received)


def pacing(stored: StoredSubmission, *, has_verdict: bool) -> dict[str, str]:
    return queue.pacing(follow_up_key(stored.id), 30) if has_verdict else queue.pacing(f"verdict:{stored.id}")


def store(stored: StoredSubmission, result: Result, digest: str, *, done: bool, in_force: bool) -> StoredResult:
    with transaction.atomic(savepoint=False):
        if in_force:
            sql.change("UPDATE web_storedresult SET in_force = FALSE WHERE submission_id = %s AND in_force", stored.id)
        made = StoredResult.objects.create(
            submission=stored,
            in_force=in_force,
            digest=digest,
            version=fingerprint(),
            status=result.status,
            score=result.score,
            max_score=result.max_score,
            share=score.share(result),
            explained=done,
            done=done,
            json=as_json(result),
        )
        if in_force:
            signals.marks_changed.send(None, assignment=stored.assignment, member_ids=[stored.member_id])
    return made


@transaction.atomic
def try_again(stored: StoredSubmission) -> None:
    """Only where the grader failed, so no one can shop for a better score. The time of receipt stays."""
    if StoredResult.objects.filter(submission=stored, in_force=True, status="not-graded").update(in_force=False):
        queue.add(grading_job(stored, queue.Priority.VERDICT))
