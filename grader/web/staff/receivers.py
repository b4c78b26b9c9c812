"""What this section does when the rest of the site announces something."""

from collections.abc import Sequence
from typing import Any

from django.dispatch import receiver

from grader.course.types import Assignment
from grader.web import edition, people, signals
from grader.web.models import Member, StoredSubmission
from grader.web.signals import LineComment, MemberChange
from grader.web.staff import log, summaries
from grader.web.staff.models import Comment, KnownTerms, LogEntry


@receiver(signals.line_comments)
def _comments(submission: StoredSubmission, **_: object) -> list[LineComment]:
    written = Comment.objects.filter(submission=submission, withdrawn=None).order_by("id")
    return [LineComment(*row) for row in written.values_list("line", "text")]


@receiver(signals.marks_changed)
def _summarise(**_: object) -> None:
    summaries.ask()


@receiver(signals.people_changed)
def _log_people(changes: Sequence[MemberChange], by: Member | None, **_: object) -> None:
    entries = []
    for change in changes:
        before, after = change
        if before is None:
            entries.append(log.entry("teaching.log-added", by, member=after, new=_logged(after, "role")))
            continue
        for name in people.differences(change):
            old, new = _logged(before, name), _logged(after, name)
            entries.append(log.entry(f"teaching.log-{name}", by, member=after, old=old, new=new))
    log.record(*entries)
    # A group's extensions hold for whoever is in it now.
    if moved := [change.after.id for change in changes if "group" in people.differences(change)]:
        known = edition.refresh()
        for assignment in known.course.assignments if known else ():
            signals.marks_changed.send(None, assignment=assignment, member_ids=moved)


def _logged(member: Member, field: str) -> log.LoggedValue:
    values: dict[str, log.LoggedValue] = {
        "name": member.name,
        "role": log.Phrase(f"site.role-{member.role}"),
        "active": log.Phrase("teaching.takes-part" if member.active else "teaching.has-left"),
    }
    return (member.group.name if member.group else None) if field == "group" else values[field]


@receiver(signals.course_changed)
def _log_terms(**_: object) -> None:
    known = dict(KnownTerms.objects.values_list("assignment", "terms"))
    entries = []
    for name, assignment in edition.current().course.assignments.items():
        new = _terms(assignment)
        old = known.get(name, new)
        for term in (term for term in new | old if old.get(term) != new.get(term)):
            kind, _, exercise = term.partition(" ")
            values = {"old": old.get(term), "new": new.get(term)}
            entries.append(LogEntry(kind=f"teaching.log-{kind}", assignment=name, exercise=exercise, **values))
        if known.get(name) != new:
            KnownTerms(assignment=name, terms=new).save()
    log.record(*entries)


def _terms(assignment: Assignment) -> dict[str, Any]:
    late = assignment.late
    terms: dict[str, log.LoggedValue] = {
        "opens": assignment.opens,
        "due": assignment.due,
        "penalty": f"{100 * late.per_day:g}%" if late else None,
        "until": late.until if late else None,
        "counts": assignment.counts,
        "feedback": assignment.feedback,
        **{f"points {exercise}": points for exercise, points in assignment.exercises.items()},
    }
    return {name: log.as_json(value) for name, value in terms.items()}
