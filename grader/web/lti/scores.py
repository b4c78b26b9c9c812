"""What the LMS should have for each student, and noting which marks it is owed. `sender` sends them."""

from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Least
from django.utils import timezone

from grader.course.types import Assignment
from grader.report.marks import explain_mark
from grader.web import access, doorbell, edition, marks, queue
from grader.web.lti.models import Delivery, Enrolment, GradeColumn, Identity
from grader.web.marks import Standing
from grader.web.models import Role


class Score(NamedTuple):
    points: float | None
    """None for an empty cell."""
    maximum: float = 0
    comment: str = ""


def held_back(assignment: Assignment | None) -> str:
    """Why nothing is sent for this assignment, as the end of the phrase key `lti.held-`. Empty if marks go."""
    if assignment is None:
        return "removed"
    if not assignment.maximum:
        return "no-points"
    if not access.is_open(assignment):
        return "not-open"
    return "" if access.is_released(assignment) else "not-released"


def score(standing: Standing, identity: Identity) -> Score | None:
    """None while the mark is open: the LMS then keeps what it has."""
    mark = standing.mark
    if mark.state == "not-graded":
        return None
    if mark.points is None:
        return Score(None)
    # Canvas adds each comment to a thread, so there is one only where the mark is not simply what the work earned.
    explained = mark.by_hand or any(own.attempt and marks.needs_reasons(own) for own in mark.exercises.values())
    language = "en" if (identity.member.language or identity.language) == "en" else "nl"
    comment = explain_mark(mark, standing.assignment, language).bare() if explained else ""  # type: ignore[arg-type]
    return Score(mark.out_of(), mark.maximum, comment)


def has_arrived(delivery: Delivery | None, wanted: Score) -> bool:
    if delivery is None:
        return wanted.points is None
    return delivery.settled and Score(delivery.points, delivery.maximum, delivery.comment) == wanted


def recipients(course_id: int) -> QuerySet[Enrolment]:
    """An LMS takes marks only for its learners."""
    return Enrolment.objects.filter(course=course_id, role=Role.STUDENT).select_related("identity__member")


def on_change(assignment: str | None = None, member_ids: list[int] | None = None, **_: object) -> None:
    """A receiver of signals, so it runs in the transaction of the change, and leaves the work to a job."""
    if _columns(assignment).exists():
        queue.add(queue.job("lti-review", assignment=assignment, members=member_ids))


def _columns(assignment: str | None) -> QuerySet[GradeColumn]:
    found = GradeColumn.objects.exclude(url="").select_related("course")
    return found.filter(assignment=assignment) if assignment else found


def review(name: str | None, member_ids: list[int] | None) -> None:
    """Marks as due whatever differs from what the LMS has."""
    for column in _columns(name):
        if member_ids is None:
            # A mark that was given up on is owed again below, or no longer: its student may have left the course.
            Delivery.objects.filter(column=column, due=None).exclude(problem="").update(problem="", detail="")
        assignment = edition.current().course.assignments.get(column.assignment)
        if assignment is None or held_back(assignment):
            continue
        enrolled = recipients(column.course_id)
        if member_ids is not None:
            enrolled = enrolled.filter(identity__member__in=member_ids)
        people = [enrolment.identity for enrolment in enrolled]
        standings = marks.standings([identity.member for identity in people], [assignment])
        # Read after the marks. A request that is under way then either shows here, or has yet to read its mark.
        known = {each.identity_id: each for each in Delivery.objects.filter(column=column, identity__in=people)}
        owed = []
        for identity in people:
            wanted, delivery = score(standings[identity.member_id, assignment.name], identity), known.get(identity.id)
            if wanted and (not has_arrived(delivery, wanted) or (delivery and delivery.due)):
                owed.append(identity.id)
        if owed:
            _owe(column, owed)


@transaction.atomic
def _owe(column: GradeColumn, identity_ids: list[int]) -> None:
    now = timezone.now()
    Delivery.objects.bulk_create(
        (Delivery(column=column, identity_id=each) for each in identity_ids), ignore_conflicts=True
    )
    owed = Delivery.objects.filter(column=column, identity__in=identity_ids)
    owed.update(due=now, version=F("version") + 1, refusals=0)
    wake(column.course.platform_id, now)


def wake(platform_id: int, at: datetime) -> None:
    """Sees to it that the platform's sender runs by then."""
    key = f"lti-send:{platform_id}"
    # The update also keeps a worker from starting that job before this transaction has ended.
    if queue.waiting(key).update(not_before=Least("not_before", Value(at))):
        transaction.on_commit(doorbell.ring)
    else:
        delay = max((at - timezone.now()).total_seconds(), 0)
        queue.add(queue.job("lti-send", key=key, delay=delay, platform=platform_id))
