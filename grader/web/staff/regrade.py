"""Grading again after an exercise has changed. New results wait beside the old until the teacher has seen who moves."""

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import HttpResponse

from grader.course.marks import mark
from grader.course.types import Assignment, ExerciseMark
from grader.web import access, edition, pages, queue, results, signals
from grader.web.models import Member, QueuedJob, Role, StoredResult, StoredSubmission
from grader.web.staff import forms, log, lookup
from grader.web.visit import Visit


class MarkChange(NamedTuple):
    student: Member
    before: ExerciseMark
    after: ExerciseMark

    @property
    def difference(self) -> float:
        return round((self.after.out_of() or 0) - (self.before.out_of() or 0), 2)


@dataclass
class Regrade:
    assignment: Assignment
    exercise: str
    stale: set[int]
    """The submissions whose result in force is of another version, or is a failure of the grader."""
    ready: dict[int, tuple[int, float | None]]
    """For those that have one: the id and the share of a result of the present version."""
    waiting: set[int]

    @property
    def to_do(self) -> set[int]:
        return self.stale - self.ready.keys() - self.waiting

    def changes(self) -> list[MarkChange]:
        """Those who lose most come first. A score by hand stays, and is listed if the tests now give another."""
        students = lookup.by_name(Member.objects.filter(role=Role.STUDENT))
        known = lookup.standings_at(students, self.assignment, self.exercise)
        found = []
        for student in students:
            standing = known[student.id]
            attempts = [row.attempt(self.ready.get(row.id, (0, row.share))[1]) for row in standing.attempts]
            before = standing.mark.exercises[self.exercise]
            after = mark(self.assignment, attempts, standing.decisions).exercises[self.exercise]
            if before.out_of() != after.out_of() or (before.by_hand and before.earned != after.earned):
                found.append(MarkChange(student, before, after))
        return sorted(found, key=lambda change: change.difference)


def show(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    found, built = access.exercise(request.member, assignment, exercise)
    regrade = _regrade(found, exercise)
    changes = regrade.changes() if regrade.ready and not regrade.waiting else []
    context: dict[str, Any] = {"assignment": found, "exercise": exercise, "suite": built.suite, "regrade": regrade}
    return pages.page(request, "staff/regrade.html", changes=changes, shown=_fingerprint(changes), **context)


@forms.stores
def start(request: Visit, assignment: str, exercise: str) -> None:
    to_do = _regrade(access.exercise(request.member, assignment, exercise)[0], exercise).to_do
    work = StoredSubmission.objects.filter(assignment=assignment, exercise=exercise).only("member_id").order_by("id")
    queue.add(results.grading_job(each, queue.Priority.BACKGROUND, in_force=False) for each in work if each.id in to_do)


@forms.stores
def agree(request: Visit, assignment: str, exercise: str) -> None:
    regrade = _regrade(access.exercise(request.member, assignment, exercise)[0], exercise)
    changes = regrade.changes()
    if regrade.waiting or request.POST.get("shown") != _fingerprint(changes):
        pages.notify(request, "teaching.preview-outdated")
        return
    chosen = [result for result, _ in regrade.ready.values()]
    _results(assignment, exercise).filter(submission__in=list(regrade.ready), in_force=True).update(in_force=False)
    StoredResult.objects.filter(id__in=chosen).update(in_force=True)
    moved = [change for change in changes if change.before.out_of() != change.after.out_of()]
    entries = [
        log.entry("teaching.log-regrade", request.member, member=student, old=before.out_of(), new=after.out_of())
        for student, before, after in moved
    ]
    for entry in entries:
        entry.assignment, entry.exercise = assignment, exercise
    log.record(*entries)
    signals.marks_changed.send(None, assignment=assignment, member_ids=[change.student.id for change in changes])
    pages.notify(request, "teaching.regraded", count=len(moved))


def _regrade(assignment: Assignment, exercise: str) -> Regrade:
    digest = edition.current().exercises[exercise].suite.digest
    # Asked first: a job that ends in between then has its result among the rows, and is never taken for a failure.
    keys = set(QueuedJob.objects.filter(kind="verdict").values_list("key", flat=True))
    columns = ("id", "submission_id", "in_force", "digest", "share")
    rows = list(_results(assignment.name, exercise).order_by("id").values_list(*columns))
    stale = {
        work for _, work, in_force, made_with, share in rows if in_force and (made_with != digest or share is None)
    }
    ready = {
        work: (id, share)
        for id, work, _, made_with, share in rows
        if work in stale and made_with == digest and share is not None
    }
    return Regrade(assignment, exercise, stale, ready, {work for work in stale if f"verdict:{work}" in keys})


def _results(assignment: str, exercise: str) -> QuerySet[StoredResult]:
    return StoredResult.objects.filter(submission__assignment=assignment, submission__exercise=exercise)


def _fingerprint(changes: list[MarkChange]) -> str:
    """The teacher agrees to what the page showed, and to nothing else."""
    shown = [(change.student.id, change.before.out_of(), change.after.out_of()) for change in changes]
    return hashlib.sha256(repr(shown).encode()).hexdigest()
