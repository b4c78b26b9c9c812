"""Scores by hand, extensions, late work, the attempt that counts, and releases. Each is logged with the old value."""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from grader.course import deadlines
from grader.course.types import Assignment
from grader.web import access, marks, pages
from grader.web.models import Group, Member, Role, StoredDecision
from grader.web.staff import forms, log, lookup
from grader.web.staff.forms import NotStored
from grader.web.visit import Visit, not_found


def in_force(assignment: str) -> QuerySet[StoredDecision]:
    listed = StoredDecision.objects.filter(assignment=assignment, withdrawn=None)
    return listed.select_related("by", "group", "member").order_by("id")


def decide(decision: StoredDecision, assignment: Assignment) -> None:
    """On one student's mark. It takes the place of an earlier score or choice of attempt, and of that one's reason."""
    assert decision.member
    old = _points(decision, assignment)
    earlier = in_force(assignment.name).filter(member=decision.member, exercise=decision.exercise)
    if decision.score is not None:
        kind, replaced = "score", earlier.filter(score__isnull=False)
    elif decision.attempt_id:
        kind, replaced = "choice", earlier.filter(attempt__isnull=False)
    else:
        kind, replaced = "accepted", earlier.filter(accept_late=True, attempt=None)
    replaced.update(withdrawn=timezone.now())
    marks.decide(decision)
    _log(kind, decision.by, decision, old, _points(decision, assignment), decision.comment)


def extend(decision: StoredDecision, assignment: Assignment, reason: str = "") -> None:
    """The reason goes in the log only: it is often private, and a decision's comment ends up in a gradebook."""
    old = _deadline(decision, assignment)
    if old is None or decision.due is None:
        raise NotStored("teaching.no-deadline-to-extend")
    if decision.due <= old:
        raise NotStored("teaching.not-later", moment=pages.moment(old))
    marks.decide(decision)
    _log("extension", decision.by, decision, old, decision.due, reason)


@forms.stores
def set_score(request: Visit, assignment: str, person: int) -> None:
    decision, found = _about_student(request, assignment, person)
    # With one exercise, a score for the whole would be a second score for the same thing, which `batch` refuses.
    if len(found.exercises) == 1:
        decision.exercise = next(iter(found.exercises))
    decision.score = forms.score(request, found.exercises.get(decision.exercise, found.maximum))
    decision.comment = forms.text(request, "reason", needed="teaching.needs-reason")
    decide(decision, found)
    pages.notify(request, "teaching.score-stored", points=decision.score)


@forms.stores
def accept_late(request: Visit, assignment: str, person: int) -> None:
    decision, found = _about_student(request, assignment, person)
    decision.accept_late = True
    decide(decision, found)
    pages.notify(request, "teaching.late-accepted")


@forms.stores
def choose_attempt(request: Visit, number: int) -> None:
    stored = access.submission(request.member, number)
    found, _ = access.exercise(request.member, stored.assignment, stored.exercise)
    student = lookup.student(stored.member_id)
    forms.check_unchanged(request, student, found.name, stored.exercise)
    due = marks.standing(student, found).due(stored.exercise)
    # Choosing an attempt that came too late would otherwise leave the student without any mark.
    too_late = not deadlines.lateness(found, stored.received, due).counts
    about = {"member": student, "assignment": found.name, "exercise": stored.exercise, "by": request.member}
    decide(StoredDecision(attempt=stored, accept_late=too_late, **about), found)
    pages.notify(request, "teaching.attempt-chosen")


@forms.stores
def give_extension(request: Visit, assignment: str) -> None:
    found = access.assignment(request.member, assignment)
    decision = StoredDecision(assignment=assignment, exercise=_exercise(request, found), by=request.member)
    if "person" in request.POST:
        decision.member = lookup.student(forms.whole(request.POST["person"]))
        forms.check_unchanged(request, decision.member, assignment, decision.exercise)
    else:
        decision.member, decision.group = _who(forms.text(request, "who", needed="teaching.needs-who"))
    decision.due = forms.moment(request, "due")
    extend(decision, found, forms.text(request, "note"))
    pages.notify(request, "teaching.extension-given", moment=pages.moment(decision.due))


@forms.stores
def withdraw(request: Visit, assignment: str, decision: int) -> None:
    found = access.assignment(request.member, assignment)
    stored = StoredDecision.objects.filter(id=decision, assignment=assignment).first()
    if stored is None:
        raise not_found()
    # Extensions stand beside each other, while a score or a choice may have been replaced by now.
    if stored.member and not stored.due:
        forms.check_unchanged(request, stored.member, assignment, stored.exercise)
    if in_force(assignment).filter(id=decision).exists():
        value = _deadline if stored.due else _points
        old = value(stored, found)
        marks.withdraw(stored)
        _log("extension-withdrawn" if stored.due else "withdrawn", request.member, stored, old, value(stored, found))
    pages.notify(request, "teaching.decision-withdrawn")


@forms.stores
def release(request: Visit, assignment: str) -> None:
    found, wanted = access.assignment(request.member, assignment), request.POST.get("released") == "yes"
    if found.feedback == "now":
        raise not_found()
    if wanted != access.is_released(found):
        if wanted:
            marks.release(assignment, request.member)
        else:
            marks.take_back_release(assignment)
        old, new = (log.Phrase("teaching.released" if each else "teaching.withheld") for each in (not wanted, wanted))
        log.record(log.entry("teaching.log-release", request.member, assignment=assignment, old=old, new=new))
    pages.notify(request, "teaching.now-released" if wanted else "teaching.now-withheld")


def _about_student(request: Visit, assignment: str, person: int) -> tuple[StoredDecision, Assignment]:
    found, student = access.assignment(request.member, assignment), lookup.student(person)
    exercise = _exercise(request, found)
    forms.check_unchanged(request, student, assignment, exercise)
    return StoredDecision(member=student, assignment=assignment, exercise=exercise, by=request.member), found


def _exercise(request: Visit, assignment: Assignment) -> str:
    if (name := request.POST.get("exercise", "")) not in ("", *assignment.exercises):
        raise not_found()
    return name


def _who(typed: str) -> tuple[Member | None, Group | None]:
    """From a line of the form's list, or from a bare id, name or group that can mean only one thing."""
    students = Member.objects.filter(role=Role.STUDENT, active=True)
    spellings: dict[Member | Group, tuple[str, ...]] = {
        **{each: (f"{each.name} ({each.identifier})", each.identifier, each.name) for each in students},
        **{each: (pages.say("teaching.of-group", name=each.name).bare(), each.name) for each in Group.objects.all()},
    }
    meant = [each for each, texts in spellings.items() if typed.casefold() in map(str.casefold, texts)]
    if len(meant) != 1:
        raise NotStored("teaching.several-meant" if meant else "teaching.unknown-who", name=typed)
    return (meant[0], None) if isinstance(meant[0], Member) else (None, meant[0])


def _points(decision: StoredDecision, assignment: Assignment) -> float | None:
    assert decision.member
    mark = marks.standing(decision.member, assignment).mark
    return mark.exercises.get(decision.exercise, mark).out_of()


def _deadline(decision: StoredDecision, assignment: Assignment) -> datetime | None:
    if decision.member:
        return marks.standing(decision.member, assignment).due(decision.exercise)
    given = (each.decision for each in in_force(assignment.name).filter(group=decision.group))
    return next(reversed(deadlines.deadlines(assignment, decision.exercise, given)), None)


def _log(
    kind: str, by: Member | None, about: StoredDecision, old: log.LoggedValue, new: log.LoggedValue, reason: str = ""
) -> None:
    made = log.entry(f"teaching.log-{kind}", by, member=about.member, old=old, new=new, reason=reason)
    made.group = about.group.name if about.group else ""
    made.assignment, made.exercise = about.assignment, about.exercise
    log.record(made)
