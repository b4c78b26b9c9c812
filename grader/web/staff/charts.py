"""How one exercise went: the scores, the attempts that it took, the cases that fail and the mistakes."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count, Q
from django.http import HttpResponse

from grader.web import access, pages
from grader.web.marks import AttemptRow
from grader.web.staff import lookup, mistakes
from grader.web.staff.models import SharedComment
from grader.web.staff.summaries import FailedCase, SummarisedAttempt
from grader.web.visit import Visit

_BINS, _MOST_CASES, _MOST_MISTAKES = 5, 10, 25
_TRIES = (("1", 1), ("2", 2), ("3", 3), ("4\N{EN DASH}5", 5), ("6\N{EN DASH}9", 9), ("10+", float("inf")))


class Bar(NamedTuple):
    label: str
    students: int
    tone: str = "info"


@dataclass
class FailingCase:
    case: FailedCase
    ever: set[int] = field(default_factory=set)
    still: set[int] = field(default_factory=set)
    unwarned: set[int] = field(default_factory=set)
    """Those who failed it while all that they could see passed."""

    def looks_unfair(self, tried: int) -> bool:
        return len(self.unwarned) >= max(3, tried / 4)


def show(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    found, built = access.exercise(request.member, assignment, exercise)
    students = lookup.narrowed(request, lookup.students())
    standings = lookup.standings_at(students, found, exercise).values()
    ids = {student.id for student in students}
    attempts = [each for each in mistakes.attempts_at(assignment, exercise) if each.member_id in ids]
    own = [standing.mark.exercises[exercise] for standing in standings]
    points = [mark.points for mark in own if mark.points is not None]
    tried = [standing.attempts for standing in standings if standing.attempts]
    # A case is known by its place, which only means the same within one version of the exercise.
    current = [each for each in attempts if each.digest == built.suite.digest]
    shared = SharedComment.objects.filter(assignment=assignment, exercise=exercise, withdrawn=None)
    return pages.page(
        request,
        "staff/exercise.html",
        assignment=found,
        exercise=exercise,
        suite=built.suite,
        kept={"group": group} if (group := request.GET.get("group")) else {},
        groups=lookup.groups(),
        class_size=len(students),
        tried=len(tried),
        full=sum(mark.is_full for mark in own),
        mean=round(statistics.fmean(points), 1) if points else None,
        median=statistics.median(points) if points else None,
        scores=_scores(points, found.exercises[exercise]),
        tries=_tries(tried),
        cases=_cases(current)[:_MOST_CASES],
        common=mistakes.common(attempts)[:_MOST_MISTAKES],
        stale=len(attempts) - len(current),
        shared=shared.select_related("by").annotate(reached=Count("copies", filter=Q(copies__withdrawn=None))),
    )


def _scores(points: Sequence[float], maximum: float) -> list[Bar]:
    """Full marks have a bar of their own."""
    counts = Counter(int((each / maximum if maximum else 1) * _BINS + 1e-9) for each in points)
    edges = [pages.number(round(maximum * step / _BINS, 1)) for step in range(_BINS + 1)]
    below = [Bar(f"{edges[step]}\N{EN DASH}{edges[step + 1]}", counts[step]) for step in range(_BINS)]
    return [*below, Bar(pages.number(maximum), counts[_BINS], "good")]


def _tries(students: Sequence[Sequence[AttemptRow]]) -> list[Bar]:
    firsts = (next((n for n, row in enumerate(own, 1) if row.status == "passed"), 0) for own in students)
    counts = Counter(next(label for label, most in _TRIES if first <= most) if first else "" for first in firsts)
    solved = [Bar(label, counts[label], "good") for label, _ in _TRIES]
    return [*solved, Bar(pages.say("teaching.not-yet").bare(), counts[""], "warn")]


def _cases(attempts: Sequence[SummarisedAttempt]) -> list[FailingCase]:
    found: dict[tuple[str, str, int], FailingCase] = {}
    last = {attempt.member_id: attempt for attempt in attempts}
    for attempt in attempts:
        for case in attempt.summary.failed:
            if (key := (case.part, case.kind, case.place)) not in found:
                found[key] = FailingCase(case)
            found[key].ever.add(attempt.member_id)
            if last[attempt.member_id] is attempt:
                found[key].still.add(attempt.member_id)
            if case.unwarned:
                found[key].unwarned.add(attempt.member_id)
    return sorted(found.values(), key=lambda each: (not each.looks_unfair(len(last)), -len(each.ever)))
