"""Finds the people that an address names, and the class's work."""

from django.db.models import QuerySet
from msgspec.structs import replace

from grader.course.types import Assignment
from grader.lms.spelling import squeezed, words
from grader.web import marks
from grader.web.models import Group, Member, Role, StoredResult
from grader.web.visit import Visit, not_found


def person(number: int) -> Member:
    if found := Member.objects.select_related("group").filter(id=number).first():
        return found
    raise not_found()


def student(number: int) -> Member:
    if (found := person(number)).is_staff:
        raise not_found()
    return found


def students() -> list[Member]:
    """Those who take part, by name."""
    return by_name(Member.objects.filter(role=Role.STUDENT, active=True))


def by_name(members: QuerySet[Member]) -> list[Member]:
    return sorted(members.select_related("group"), key=name_order)


def name_order(member: Member) -> tuple[list[str], str]:
    return words(member.name), member.identifier


def narrowed(request: Visit, members: list[Member]) -> list[Member]:
    """By `group`, and by each word of `q` in the name or the id, whatever its accents."""
    group, wanted = request.GET.get("group"), words(request.GET.get("q", ""))
    if group:
        members = [member for member in members if member.group and member.group.name == group]
    if wanted:
        spelled = ((member, f"{squeezed(member.name)} {squeezed(member.identifier)}") for member in members)
        members = [member for member, text in spelled if all(word in text for word in wanted)]
    return members


def groups() -> list[str]:
    """The names of those that have members."""
    return sorted(Group.objects.filter(members__active=True).values_list("name", flat=True).distinct(), key=words)


def class_results() -> QuerySet[StoredResult]:
    """The results in force of the students who take part. Staff's own attempts are no part of any figure."""
    return StoredResult.objects.filter(
        in_force=True, submission__member__role=Role.STUDENT, submission__member__active=True
    )


def standings_at(members: list[Member], assignment: Assignment, exercise: str) -> dict[int, marks.Standing]:
    """By the member's id, as if the assignment had only this exercise. That saves reading all the other work."""
    alone = replace(assignment, exercises={exercise: assignment.exercises[exercise]})
    return {member: standing for (member, _), standing in marks.standings(members, [alone]).items()}
