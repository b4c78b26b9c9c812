"""How late a moment is, and what that costs."""

import math
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from grader.course.types import Assignment, Decision, Lateness


def deadlines(assignment: Assignment, exercise: str, decisions: Iterable[Decision] = ()) -> list[datetime]:
    """The assignment's own deadline and then each extension, in order. The last holds. Empty without a deadline."""
    if assignment.due is None:
        return []
    due = assignment.due.astimezone(UTC)
    granted = {each.due.astimezone(UTC) for each in decisions if each.due and each.exercise in (None, exercise)}
    return [due, *sorted(moment for moment in granted if moment > due)]


def closes(assignment: Assignment, due: datetime | None = None) -> datetime | None:
    """The last moment at which work still counts, for a student whose deadline is `due`. None if there is none."""
    due = due or assignment.due
    if due is None or assignment.due is None or assignment.late is None:
        return due and due.astimezone(UTC)
    if assignment.late.until is None:
        return None
    window = _on_clock(assignment, assignment.late.until) - _on_clock(assignment, assignment.due)
    moved = (_on_clock(assignment, due) + window).replace(tzinfo=ZoneInfo(assignment.timezone))
    return max(moment.astimezone(UTC) for moment in (moved, due, assignment.late.until))


def lateness(assignment: Assignment, time: datetime | None, due: datetime | None = None) -> Lateness:
    """Of work that came at `time`, for a student whose deadline is `due` (by default the assignment's)."""
    due = due or assignment.due
    if time is None or due is None or time.astimezone(UTC) <= due.astimezone(UTC):
        return Lateness()
    days = max(math.ceil((_on_clock(assignment, time) - _on_clock(assignment, due)) / timedelta(days=1)), 1)
    end = closes(assignment, due)
    if assignment.late is None or (end and time.astimezone(UTC) > end):
        return Lateness(days, 1.0, counts=False)
    return Lateness(days, min(round(days * assignment.late.per_day, 9), 1.0))


def _on_clock(assignment: Assignment, moment: datetime) -> datetime:
    """A day runs from 22:00 to 22:00 on the wall, also in the night when summer time starts or ends."""
    return moment.astimezone(ZoneInfo(assignment.timezone)).replace(tzinfo=None, fold=0)
