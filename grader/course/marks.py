"""One student's mark for one assignment."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec.structs import replace

from grader.course.deadlines import deadlines, lateness
from grader.course.types import Assignment, Attempt, Choice, Decision, ExerciseMark, Lateness, Mark, MarkState, Points
from grader.model.base import Data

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


def in_the_running(assignment: Assignment, attempts: Iterable[Attempt], decisions: Iterable[Decision]) -> list[Attempt]:
    """The attempts that can count, whatever they score. The mark does not need the others to be graded."""
    ordered, decided = sorted(attempts, key=_age), list(decisions)
    running = []
    for name in assignment.exercises:
        rounds = _rounds(assignment, name, [each for each in ordered if each.exercise == name], decided)
        running += [option.attempt for option in _running(assignment, rounds, _chosen(name, rounds, decided))]
    return running


def _age(attempt: Attempt) -> tuple[float, int, str]:
    """An attempt without a time, such as a file that came by mail, is taken for the newest."""
    return attempt.time.timestamp() if attempt.time else float("inf"), attempt.number, attempt.id


class _Option(Data, frozen=True):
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
    dues = deadlines(assignment, exercise, decisions)
    rounds = _rounds(assignment, exercise, attempts, decisions)
    found = ExerciseMark(
        state="missing",
        maximum=assignment.exercises[exercise],
        extension=dues[-1] if len(dues) > 1 else None,
        too_late=tuple(option.attempt.id for option in rounds[-1] if not option.lateness.counts),
    )
    chosen = _chosen(exercise, rounds, decisions)
    if running := _running(assignment, rounds, chosen):
        best = max(reversed(running), key=_Option.rank)
        attempt, accepts_late = best.attempt, 0 < len(dues) < len(rounds)
        earned = None if attempt.share is None else _within(attempt.share, 1.0) * found.maximum
        found = replace(
            found,
            state="not-graded" if earned is None else "marked",
            earned=earned,
            points=None if earned is None else earned * (1 - best.lateness.penalty),
            attempt=attempt.id,
            choice="chosen" if chosen else _choice(assignment, len(attempts), is_last=best is running[-1]),
            lateness=best.lateness,
            undated=bool(dues) and attempt.time is None and not accepts_late,
            accepted=accepts_late and lateness(assignment, attempt.time, dues[-1]).days > 0,
        )
    elif attempts:
        found = replace(found, state="too-late", lateness=(chosen or rounds[-1][0]).lateness)
    return _with_teachers_word(found, [each for each in decisions if each.exercise == exercise])


def _rounds(
    assignment: Assignment, exercise: str, attempts: Sequence[Attempt], decisions: Sequence[Decision]
) -> list[list[_Option]]:
    """The attempts under each deadline that the student has had. The last is the one that holds."""
    dues = deadlines(assignment, exercise, decisions)
    rounds = [[_Option(attempt, lateness(assignment, attempt.time, due)) for attempt in attempts] for due in dues]
    if not dues or any(each.accept_late for each in decisions if each.exercise in (None, exercise)):
        rounds.append([_Option(attempt, Lateness()) for attempt in attempts])
    return rounds


def _chosen(exercise: str, rounds: list[list[_Option]], decisions: Sequence[Decision]) -> _Option | None:
    options = {option.attempt.id: option for option in rounds[-1]}
    ids = (each.attempt for each in reversed(decisions) if each.exercise == exercise)
    return next((options[id] for id in ids if id in options), None)


def _running(assignment: Assignment, rounds: list[list[_Option]], chosen: _Option | None) -> list[_Option]:
    """Those of which the best counts, oldest first."""
    in_time = [option for option in ([chosen] if chosen else rounds[-1]) if option.lateness.counts]
    if chosen or assignment.counts == "best":
        return in_time
    # An extension lets in later attempts, and the last of those may be worse than the one that counted before. A favour
    # must not cost points, nor a longer one give less than a shorter. So every attempt stays in the running that would
    # have been the last under some deadline between the assignment's and the student's own.
    start = max((place for place, each in enumerate(rounds[0]) if each.lateness.counts), default=0)
    return [option for option in rounds[-1][start:] if option.lateness.counts]


def _choice(assignment: Assignment, attempts: int, *, is_last: bool) -> Choice:
    if attempts == 1:
        return "only"
    return "best" if assignment.counts == "best" else "last" if is_last else "before-extension"


def _with_teachers_word(found: AnyMark, decisions: Sequence[Decision]) -> AnyMark:
    if not decisions:
        return found
    found = replace(found, comments=tuple(dict.fromkeys(each.comment for each in decisions if each.comment)))
    score = next((each.score for each in reversed(decisions) if each.score is not None), None)
    if score is None:
        return found
    return replace(found, state="marked", points=_within(score, found.maximum), by_hand=True)


def _within(value: float, maximum: float) -> float:
    return min(max(value, 0.0), maximum)
