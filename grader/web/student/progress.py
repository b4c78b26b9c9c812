"""Where a student stands, as far as they may know. Templates get this, and never a Standing or a Mark."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.utils import timezone

from grader.course import deadlines
from grader.course.types import Assignment, ExerciseMark, Lateness
from grader.model.base import Language, Text
from grader.model.score import rounded
from grader.report import marks as words
from grader.report.message import Message
from grader.web import access, edition, marks
from grader.web.marks import AttemptRow, Standing
from grader.web.models import Member

Sign = Literal["new", "waiting", "received", "passed", "partly", "failed", "not-graded", "too-late"]


@dataclass(frozen=True)
class AttemptLine:
    id: int
    number: int
    received: datetime
    sign: Sign
    lateness: Lateness
    points: float | None = None
    """Before lateness."""
    counts: bool = False


@dataclass(frozen=True)
class Deadline:
    due: datetime | None
    closes: datetime | None
    phase: Literal["open", "soon", "late", "closed"]
    extended: bool


@dataclass(frozen=True)
class ExerciseProgress:
    name: str
    title: Text | str
    maximum: float
    deadline: Deadline
    attempts: list[AttemptLine]
    sign: Sign
    points: float | None = None
    reasons: Message | None = None
    """Where the points are not simply what the attempt earned."""
    choice: Message | None = None
    comments: tuple[str, ...] = ()


@dataclass(frozen=True)
class AssignmentProgress:
    assignment: Assignment
    exercises: dict[str, ExerciseProgress]
    deadline: Deadline
    withheld: bool
    is_open: bool
    points: float | None = None
    reasons: Message | None = None
    comments: tuple[str, ...] = ()


def progress(
    member: Member, assignments: list[Assignment], language: Language, viewer: Member
) -> list[AssignmentProgress]:
    standings = marks.standings([member], assignments)
    return [_assignment(each, access.withheld(viewer, each.assignment.name), language) for each in standings.values()]


def _assignment(standing: Standing, withheld: bool, language: Language) -> AssignmentProgress:
    assignment, mark = standing.assignment, standing.mark
    exercises = {name: _exercise(standing, name, withheld, language) for name in assignment.exercises}
    common = assignment, exercises, _deadline(standing, ""), withheld, access.is_open(assignment)
    if withheld:
        return AssignmentProgress(*common)
    reasons = words.explain_mark(mark, assignment, language) if mark.by_hand else None
    return AssignmentProgress(*common, mark.out_of(), reasons, mark.comments)


def _exercise(standing: Standing, name: str, withheld: bool, language: Language) -> ExerciseProgress:
    assignment, mark = standing.assignment, standing.mark.exercises[name]
    rows = standing.attempts_at(name)
    lines = [_line(standing, row, number, None if withheld else mark) for number, row in enumerate(rows, 1)]
    title = edition.current().exercises[name].suite.title or name
    common = name, title, mark.maximum, _deadline(standing, name), lines
    if withheld:
        in_time = any(line.lateness.counts for line in lines)
        return ExerciseProgress(*common, "received" if in_time else "too-late" if lines else "new")
    return ExerciseProgress(
        *common,
        _sign(mark, lines),
        mark.out_of(),
        words.explain_exercise(mark, assignment, language) if marks.needs_reasons(mark) else None,
        words.explain_choice(mark, language) if len(lines) > 1 else None,
        mark.comments,
    )


def _sign(mark: ExerciseMark, lines: list[AttemptLine]) -> Sign:
    if mark.by_hand:
        return "passed" if mark.is_full else "partly" if mark.points else "failed"
    return next((line.sign for line in lines if line.counts), "too-late" if lines else "new")


def _line(standing: Standing, row: AttemptRow, number: int, mark: ExerciseMark | None) -> AttemptLine:
    late = standing.lateness(row.exercise, row.received)
    if mark is None:
        return AttemptLine(row.id, number, row.received, "received", late)
    counts = mark.attempt == str(row.id)
    if row.share is None:
        return AttemptLine(row.id, number, row.received, "not-graded" if row.status else "waiting", late, None, counts)
    points = rounded(row.share * mark.maximum, mark.maximum, passed=row.status == "passed")
    sign: Sign = "passed" if row.status == "passed" else "partly" if points else "failed"
    return AttemptLine(row.id, number, row.received, sign, late, points, counts)


def _deadline(standing: Standing, exercise: str) -> Deadline:
    assignment, due, now = standing.assignment, standing.due(exercise), timezone.now()
    closes, extended = deadlines.closes(assignment, due), due != assignment.due
    if due is None or now <= due:
        return Deadline(due, closes, "soon" if due and (due - now).days < 2 else "open", extended)
    return Deadline(due, closes, "closed" if closes and now > closes else "late", extended)
