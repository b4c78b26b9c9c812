"""Marks, computed by `course` from the stored results and decisions. They are never stored.

These functions hold nothing back: ask `access.withheld` before showing a mark to a student.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property

from django.db import transaction
from django.db.models import FilteredRelation, Q
from django.utils import timezone

from grader.course import deadlines
from grader.course.marks import mark
from grader.course.types import Assignment, Attempt, Decision, ExerciseMark, Lateness, Mark
from grader.model.base import Data
from grader.web import signals, sql
from grader.web.models import Member, Release, StoredDecision, StoredSubmission

_FEW = 200


class AttemptRow(Data, frozen=True, gc=False):
    """A submission with its result in force, without their large fields."""

    id: int
    exercise: str
    received: datetime
    status: str | None
    """None while it waits."""
    share: float | None

    def attempt(self, share: float | None) -> Attempt:
        return Attempt(str(self.id), self.exercise, share, self.received, self.id)


@dataclass(frozen=True)
class Standing:
    """One member in one assignment."""

    assignment: Assignment
    attempts: list[AttemptRow]
    """Oldest first."""
    decisions: list[Decision]

    @cached_property
    def mark(self) -> Mark:
        """Only when asked: a page about a thousand students may need few of their marks."""
        return mark(self.assignment, [row.attempt(row.share) for row in self.attempts], self.decisions)

    def attempts_at(self, exercise: str) -> list[AttemptRow]:
        return [row for row in self.attempts if row.exercise == exercise]

    def due(self, exercise: str = "") -> datetime | None:
        """With this member's extensions."""
        return next(reversed(deadlines.deadlines(self.assignment, exercise, self.decisions)), None)

    def lateness(self, exercise: str, received: datetime) -> Lateness:
        """It depends on no result, so a student may know it in an exam too."""
        if any(each.accept_late and each.exercise in (None, exercise) for each in self.decisions):
            return Lateness()
        return deadlines.lateness(self.assignment, received, self.due(exercise))


def standings(members: Sequence[Member], assignments: Iterable[Assignment]) -> dict[tuple[int, str], Standing]:
    """By the member's id and the assignment's name. Two queries, whatever the size of the class."""
    by_name = {assignment.name: assignment for assignment in assignments}
    exercises = {name for assignment in by_name.values() for name in assignment.exercises}
    submissions = StoredSubmission.objects.filter(assignment__in=by_name, exercise__in=exercises)
    decisions = StoredDecision.objects.filter(assignment__in=by_name, withdrawn=None)
    if len(members) <= _FEW:
        submissions = submissions.filter(member__in=members)
        decisions = decisions.filter(Q(member__in=members) | Q(group__isnull=False))
    joined = submissions.annotate(result=FilteredRelation("results", condition=Q(results__in_force=True)))
    joined = joined.order_by("received", "id")
    columns = ("id", "member_id", "assignment", "exercise", "received", "result__status", "result__share")
    rows: dict[tuple[int, str], list[AttemptRow]] = defaultdict(list)
    for id, owner, name, exercise, received, status, share in sql.many(joined.values_list(*columns)):
        rows[owner, name].append(AttemptRow(id, exercise, received.replace(tzinfo=UTC), status, share))
    decided: dict[tuple[int | None, int | None, str], list[tuple[int, Decision]]] = defaultdict(list)
    for each in decisions:
        decided[each.member_id, each.group_id, each.assignment].append((each.id, each.decision))

    def of(member: Member, assignment: Assignment) -> Standing:
        name = assignment.name
        both = sorted([*decided.get((member.id, None, name), ()), *decided.get((None, member.group_id, name), ())])
        return Standing(assignment, rows.get((member.id, name), []), [decision for _, decision in both])

    return {(member.id, name): of(member, assignment) for member in members for name, assignment in by_name.items()}


def standing(member: Member, assignment: Assignment) -> Standing:
    return standings([member], [assignment])[member.id, assignment.name]


def needs_reasons(mark: ExerciseMark) -> bool:
    """Whether lateness or a teacher had a part in it."""
    return bool(mark.by_hand or mark.lateness.days or mark.too_late or mark.accepted)


@transaction.atomic
def decide(decision: StoredDecision) -> None:
    decision.save()
    _announce(decision)


@transaction.atomic
def withdraw(decision: StoredDecision) -> None:
    StoredDecision.objects.filter(id=decision.id, withdrawn=None).update(withdrawn=timezone.now())
    _announce(decision)


def _announce(decision: StoredDecision) -> None:
    members = Member.objects.filter(Q(id=decision.member_id) if decision.member_id else Q(group=decision.group_id))
    ids = list(members.values_list("id", flat=True))
    signals.marks_changed.send(None, assignment=decision.assignment, member_ids=ids)


@transaction.atomic
def release(assignment: str, by: Member | None) -> None:
    Release.objects.create(assignment=assignment, by=by)
    signals.marks_changed.send(None, assignment=assignment, member_ids=None)


@transaction.atomic
def take_back_release(assignment: str) -> None:
    Release.objects.filter(assignment=assignment, withdrawn=None).update(withdrawn=timezone.now())
    signals.marks_changed.send(None, assignment=assignment, member_ids=None)
