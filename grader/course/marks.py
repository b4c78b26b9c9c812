"""One student's mark for one assignment."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from grader.course.deadlines import deadlines, lateness
from grader.course.types import Assignment, Attempt, Choice, Decision, ExerciseMark, Lateness, Mark, MarkState, Points

AnyMark = TypeVar("AnyMark", bound=Points)


def mark(assignment: Assignment, attempts: Iterable[Attempt], decisions: Iterable[Decision] = ()) -> Mark:
    """`attempts` may come in any order; `decisions` come oldest first. Those for other exercises are passed over."""
    ordered, decided = sorted(attempts, key=_age), list(decisions)
    exercises = {
        name: _exercise_mark(assignment, name, [each for each in ordered if each.exercise == name], decided)
        for name in assignment.exercises
    }
    states = {own.state for own in exercises.values()}
    by_urgency: tuple[MarkState, ...] = ("not-graded", "marked", "too-late")
    state: MarkState = next((state for state in by_urgency if state in states), "missing")
    total = Mark(state=state, maximum=assignment.maximum, exercises=exercises)
    if state == "marked":
        points = min(sum(own.points or 0.0 for own in exercises.values()), total.maximum)
        earned = min(sum(own.earned or 0.0 for own in exercises.values()), total.maximum)
        total = replace(total, points=points, earned=earned)
    return _with_teachers_word(total, [each for each in decided if each.exercise is None])


def _age(attempt: Attempt) -> tuple[float, int, str]:
    """An attempt without a time, such as a file that came by mail, is taken for the newest."""
    return attempt.time.timestamp() if attempt.time else float("inf"), attempt.number, attempt.id


class _Option(NamedTuple):
    """An attempt as it would count."""

    attempt: Attempt
    lateness: Lateness

    def rank(self) -> tuple[float, bool]:
        """Work that is not graded may be perfect, so it keeps the mark open unless it could not do better."""
        share = self.attempt.share
        return (1.0 if share is None else _within(share, 1.0)) * (1 - self.lateness.penalty), share is not None


def _exercise_mark(
    assignment: Assignment, exercise: str, attempts: Sequence[Attempt], decisions: Sequence[Decision]
) -> ExerciseMark:
    own = [each for each in decisions if each.exercise == exercise]
    dues = deadlines(assignment, exercise, decisions)
    accepts_late = any(each.accept_late for each in decisions if each.exercise in (None, exercise))
    # One list for each deadline that the student has had. The last is the one that holds.
    rounds = [_options(assignment, attempts, due) for due in dues]
    if accepts_late or not dues:
        rounds.append([_Option(attempt, Lateness()) for attempt in attempts])
    found = ExerciseMark(
        state="missing",
        maximum=assignment.exercises[exercise],
        extension=dues[-1] if len(dues) > 1 else None,
        too_late=tuple(option.attempt.id for option in rounds[-1] if not option.lateness.counts),
    )
    ids = {attempt.id for attempt in attempts}
    chosen = next((each.attempt for each in reversed(own) if each.attempt in ids), None)
    if chosen is not None:
        rounds = [[option for option in rounds[-1] if option.attempt.id == chosen]]
    if counting := _counting(assignment, rounds):
        (attempt, late), choice = counting
        earned = None if attempt.share is None else _within(attempt.share, 1.0) * found.maximum
        found = replace(
            found,
            state="not-graded" if earned is None else "marked",
            earned=earned,
            points=None if earned is None else earned * (1 - late.penalty),
            attempt=attempt.id,
            choice="chosen" if chosen is not None else choice,
            lateness=late,
            undated=bool(dues) and attempt.time is None and not accepts_late,
            accepted=accepts_late and bool(dues) and lateness(assignment, attempt.time, dues[-1]).days > 0,
        )
    elif attempts:
        found = replace(found, state="too-late", lateness=rounds[-1][0].lateness)
    return _with_teachers_word(found, own)


def _options(assignment: Assignment, attempts: Sequence[Attempt], due: datetime) -> list[_Option]:
    return [_Option(attempt, lateness(assignment, attempt.time, due)) for attempt in attempts]


def _counting(assignment: Assignment, rounds: Sequence[Sequence[_Option]]) -> tuple[_Option, Choice] | None:
    in_time = [option for option in rounds[-1] if option.lateness.counts]
    if not in_time:
        return None
    if len(rounds[-1]) == 1:
        return in_time[0], "only"
    if assignment.counts == "best":
        return max(reversed(in_time), key=_Option.rank), "best"
    # An extension lets in later attempts, and the last of those may be worse than the one that counted before. A favour
    # must not cost points, so the attempt that was last under an earlier deadline stays in the running.
    lasts = {next((each.attempt.id for each in reversed(options) if each.lateness.counts), None) for options in rounds}
    best = max((option for option in reversed(in_time) if option.attempt.id in lasts), key=_Option.rank)
    return best, "last" if best is in_time[-1] else "before-extension"


def _with_teachers_word(found: AnyMark, decisions: Sequence[Decision]) -> AnyMark:
    found = replace(found, comments=tuple(dict.fromkeys(each.comment for each in decisions if each.comment)))
    score = next((each.score for each in reversed(decisions) if each.score is not None), None)
    if score is None:
        return found
    return replace(found, state="marked", points=_within(score, found.maximum), by_hand=True)


def _within(value: float, maximum: float) -> float:
    return min(max(value, 0.0), maximum)
