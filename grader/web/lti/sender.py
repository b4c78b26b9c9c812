"""Sends the marks that a platform is owed, one request at a time.

An older mark never overwrites a newer one. No job carries a mark: each is read just before its request, so there is no
older one to send. And each request has a later timestamp than the one before, so the LMS refuses one that was given up
on and still arrives.
"""

import contextlib
import time
from datetime import datetime, timedelta

from django.db.models import Min, QuerySet
from django.utils import timezone
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade

from grader.web import edition, marks
from grader.web.lti import claims, scores
from grader.web.lti.connection import CallFailed, Connector, reading
from grader.web.lti.models import Delivery, Platform
from grader.web.lti.scores import Score

LONGEST_PAUSE = 300
"""Seconds between tries while a platform does not answer, unless it asks for more."""
AFTER_REFUSAL = (2, 10, 60, 600, 3600, 6 * 3600)
"""Seconds. After the last, a mark waits for a change, for the next reading of the roster, or for the teacher."""
_TURN_SECONDS = 3
"""After this, the worker goes back to the queue, where students may be waiting."""


def send_due(platform: Platform) -> None:
    if platform.is_paused:
        return
    end = time.monotonic() + _TURN_SECONDS
    with contextlib.closing(Connector(platform)) as connector:
        while time.monotonic() < end:
            due = _deliveries(platform).filter(due__lte=timezone.now()).select_related("column", "identity__member")
            # Those without a problem first, so that a column of locked grades holds up no other mark.
            delivery = due.order_by("problem", "due", "id").first()
            if delivery is None:
                return
            try:
                _deliver(delivery, platform, connector)
            except CallFailed as failed:
                _put_off(delivery, failed)
                if failed.is_general:
                    pause(platform, failed)
                    return


def next_turn(platform_id: int) -> datetime | None:
    platform = Platform.objects.filter(id=platform_id).first()
    first: datetime | None = _deliveries(platform).aggregate(first=Min("due"))["first"] if platform else None
    return max(first, platform.paused_until or first) if first and platform else None


def _deliveries(platform: Platform) -> QuerySet[Delivery]:
    return Delivery.objects.filter(column__course__platform=platform)


def _deliver(delivery: Delivery, platform: Platform, connector: Connector) -> None:
    row = Delivery.objects.filter(id=delivery.id)
    # First, so that a slow answer does not come between reading the mark and sending it.
    connector.get_access_token([claims.SCORE_SCOPE])
    edition.refresh()
    now = timezone.now()
    wanted = _wanted(delivery)
    if wanted and not scores.has_arrived(delivery, wanted):
        timestamp = max(now, delivery.timestamp + timedelta(milliseconds=1)) if delivery.timestamp else now
        row.update(settled=False, timestamp=timestamp)
        _post(delivery, wanted, timestamp, connector)
        row.update(settled=True, **wanted._asdict())
        if platform.failures or platform.problem:
            platform.failures, platform.problem = 0, ""
            Platform.objects.filter(id=platform.id).update(failures=0, paused_until=None, problem="", detail="")
    row.filter(version=delivery.version).update(due=None, refusals=0, problem="", detail="")


def _wanted(delivery: Delivery) -> Score | None:
    assignment = edition.current().course.assignments.get(delivery.column.assignment)
    enrolled = scores.recipients(delivery.column.course_id).filter(identity=delivery.identity_id)
    if assignment is None or scores.held_back(assignment) or not enrolled.exists():
        return None
    return scores.score(marks.standing(delivery.identity.member, assignment), delivery.identity)


def _post(delivery: Delivery, score: Score, timestamp: datetime, connector: Connector) -> None:
    # As text, because the library drops the fractions of a second that the specification asks for.
    grade = Grade().set_user_id(delivery.identity.subject).set_timestamp(timestamp.isoformat(timespec="milliseconds"))
    if score.points is None:
        grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
    else:
        grade.set_activity_progress("Completed").set_grading_progress("FullyGraded")
        grade.set_score_given(score.points).set_score_maximum(score.maximum)
    if score.comment:
        grade.set_comment(score.comment)
    service = AssignmentsGradesService(connector, {"scope": [claims.SCORE_SCOPE], "lineitem": delivery.column.url})  # type: ignore[list-item]
    with reading():
        service.put_grade(grade)


def _may_be_one_mark(failed: CallFailed) -> bool:
    """Moodle answers 500 for a locked grade. So it is the mark that waits ever longer, and not the platform."""
    return failed.status == 500


def _put_off(delivery: Delivery, failed: CallFailed) -> None:
    row = Delivery.objects.filter(id=delivery.id)
    row.update(problem=failed.reason, detail=failed.detail)
    due: datetime | None = timezone.now()
    if failed.is_general and not _may_be_one_mark(failed):
        row.filter(version=delivery.version).update(due=due)
        return
    waits = AFTER_REFUSAL[delivery.refusals :] or (AFTER_REFUSAL[-1:] if failed.is_general else ())
    due = timezone.now() + timedelta(seconds=waits[0]) if waits else None
    row.filter(version=delivery.version).update(due=due, refusals=min(delivery.refusals + 1, len(AFTER_REFUSAL)))


def pause(platform: Platform, failed: CallFailed) -> None:
    longest = 1 if _may_be_one_mark(failed) else LONGEST_PAUSE
    seconds = max(min(2 ** min(platform.failures, 20), longest), failed.wait)
    Platform.objects.filter(id=platform.id).update(
        failures=platform.failures + 1,
        paused_until=timezone.now() + timedelta(seconds=seconds),
        problem=failed.reason,
        detail=failed.detail,
    )
