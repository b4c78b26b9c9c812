"""A lab as it goes on: the mistakes that most students have right now, and who has been stuck longest."""

from collections import defaultdict
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from django.http import HttpResponse
from django.utils import timezone

from grader.report.message import Message
from grader.web import access, pages
from grader.web.models import Member, QueuedJob
from grader.web.staff import forms, lookup, mistakes, summaries
from grader.web.staff.summaries import SummarisedAttempt
from grader.web.visit import Visit

WINDOWS = (15, 60, 120, 480)
"""In minutes."""
_BREAK = timedelta(hours=1)
"""Someone who hands in nothing for this long has been away, and not stuck."""
_SITTING = timedelta(hours=4)
_MOST = 12


class StuckStudent(NamedTuple):
    student: Member
    since: datetime
    tries: int
    last: SummarisedAttempt

    @property
    def minutes(self) -> int:
        return int((timezone.now() - self.since).total_seconds() // 60)

    @property
    def words(self) -> Message | None:
        return next((Message(pages.text(each.words)) for each in self.last.summary.mistakes), None)


def show(request: Visit) -> HttpResponse:
    minutes = forms.whole(request.GET.get("minutes", ""))
    minutes = minutes if minutes in WINDOWS else 120
    start = timezone.now() - timedelta(minutes=minutes)
    everything = access.assignments(request.member)
    assignments = [each for each in everything if each.name == request.GET.get("assignment")] or everything
    exercises = {(each.name, name) for each in assignments for name in each.exercises}
    students = {student.id: student for student in lookup.narrowed(request, lookup.students())}
    results = lookup.class_results().filter(submission__assignment__in=[each.name for each in assignments])
    earlier = summaries.attempts(results.filter(submission__received__gte=start - _SITTING))
    attempts = [
        each for each in earlier if each.member_id in students and (each.assignment, each.exercise) in exercises
    ]
    recent = [each for each in attempts if each.received >= start]
    by_student = defaultdict(list)
    for attempt in attempts:
        by_student[attempt.member_id].append(attempt)
    found = [_stuck(students[student], own) for student, own in by_student.items() if own[-1].received >= start]
    stuck = sorted(filter(None, found), key=lambda each: each.since)
    return pages.page(
        request,
        "staff/live.html",
        everything=everything,
        groups=lookup.groups(),
        windows=WINDOWS,
        minutes=minutes,
        active=len(found),
        attempts=len(recent),
        solved=len({(each.member_id, each.assignment, each.exercise) for each in recent if each.status == "passed"}),
        waiting=QueuedJob.objects.filter(kind="verdict").count(),
        common=[each for each in mistakes.common(recent) if each.still][:_MOST],
        stuck=stuck[:_MOST],
        more_stuck=len(stuck[_MOST:]),
    )


def _stuck(student: Member, attempts: list[SummarisedAttempt]) -> StuckStudent | None:
    """On the exercise of their last attempt, since the first of the failures that lead up to it."""
    last = attempts[-1]
    if last.status != "failed":
        return None
    own = [each for each in reversed(attempts) if (each.assignment, each.exercise) == (last.assignment, last.exercise)]
    run = [last]
    for later, attempt in pairwise(own):
        if attempt.status == "passed" or later.received - attempt.received > _BREAK:
            break
        run.append(attempt)
    return StuckStudent(student, run[-1].received, len(run), last)
