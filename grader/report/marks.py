"""A mark in one line, with its reasons: "16 = 20 earned, two days late (-20%)". Staff and student read the same."""

from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from grader.course.types import Assignment, ExerciseMark, Mark, Points
from grader.model.base import Language
from grader.model.score import rounded
from grader.report.message import Message
from grader.report.wording import phrase


def explain_mark(mark: Mark, assignment: Assignment, language: Language) -> Message:
    """The mark for a whole assignment. Teachers' comments are apart: see `comments`."""
    parts = mark.exercises
    if mark.by_hand:
        return _line(mark, [_by_hand(mark, language)], language)
    if len(parts) == 1:
        return explain_exercise(next(iter(parts.values())), assignment, language)
    if mark.state == "missing":
        return phrase("course.missing-work", language)
    circumstances = {tuple(_circumstances(own, assignment, language)) for own in parts.values()}
    alike = len(circumstances) == 1 and all(own.state == mark.state and not own.by_hand for own in parts.values())
    if alike and (any(circumstances) or mark.state != "marked"):
        return _line(mark, [*_earned(mark, language), *circumstances.pop()], language)
    terms = [
        phrase("course.term", language, exercise=name, points=own.out_of(), reasons=_reasons(own, assignment, language))
        for name, own in parts.items()
    ]
    return phrase("course.sum", language, points=mark.out_of(), terms=terms)


def explain_exercise(mark: ExerciseMark, assignment: Assignment, language: Language) -> Message:
    reasons = _reasons(mark, assignment, language) or _earned(mark, language)
    return _line(mark, reasons, language)


def explain_choice(mark: ExerciseMark, language: Language) -> Message | None:
    """Why `mark.attempt` is the one that counts, as a sentence."""
    return phrase(f"course.counts-{mark.choice}", language) if mark.choice else None


def comments(mark: Mark) -> list[str]:
    """What teachers wrote with their decisions, each with its exercise where there are several."""
    several = len(mark.exercises) > 1
    own = [f"{name}: {text}" if several else text for name, each in mark.exercises.items() for text in each.comments]
    return [*mark.comments, *own]


def moment(time: datetime, timezone: str, language: Language) -> Message:
    """As "15 februari 2027 om 22:00", on the clock of that zone."""
    local = time.astimezone(ZoneInfo(timezone))
    return phrase("course.moment", language, day=local.day, month=local.month, year=local.year, clock=f"{local:%H:%M}")


def _line(mark: Points, reasons: list[Message], language: Language) -> Message:
    return _worded_line(mark.out_of(), tuple(reasons), language)


@lru_cache(maxsize=1024)
def _worded_line(points: float | None, reasons: tuple[Message, ...], language: Language) -> Message:
    """Most of a class has one of a few marks."""
    return phrase("course.line", language, points=points, reasons=reasons)


def _reasons(mark: ExerciseMark, assignment: Assignment, language: Language) -> list[Message]:
    """Empty where the points are simply what the work earned."""
    if mark.by_hand:
        return [_by_hand(mark, language)]
    if mark.state == "missing":
        return [phrase("course.missing-work", language)]
    circumstances = _circumstances(mark, assignment, language)
    return [*_earned(mark, language), *circumstances] if circumstances else []


def _by_hand(mark: Points, language: Language) -> Message:
    return phrase("course.by-hand", language, earned=_earned_points(mark))


def _earned(mark: Points, language: Language) -> list[Message]:
    return [] if mark.earned is None else [phrase("course.earned", language, points=_earned_points(mark))]


def _earned_points(mark: Points) -> float | None:
    return mark.earned and rounded(mark.earned, mark.maximum, passed=mark.earned >= mark.maximum - 1e-9)


def _circumstances(mark: ExerciseMark, assignment: Assignment, language: Language) -> list[Message]:
    found = []
    if mark.state == "not-graded":
        found.append(phrase("course.not-graded", language))
    if mark.choice in ("best", "chosen", "before-extension"):
        found.append(phrase(f"course.attempt-{mark.choice}", language))
    if mark.extension:
        found.append(phrase("course.extension", language, until=moment(mark.extension, assignment.timezone, language)))
    if late := mark.lateness.days:
        key = "late" if mark.lateness.counts else "too-late"
        found.append(phrase(f"course.{key}", language, days=late, percent=100 * mark.lateness.penalty))
    if mark.too_late and mark.attempt is not None:
        found.append(phrase("course.later-attempts", language, count=len(mark.too_late)))
    if mark.accepted:
        found.append(phrase("course.accepted", language))
    if mark.undated:
        found.append(phrase("course.undated", language))
    return found
