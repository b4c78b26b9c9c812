"""Who may see what. A view gets assignments, submissions and results only through these functions."""

from django.utils import timezone

from grader.course.types import Assignment
from grader.model.result import Result, for_student
from grader.web import edition, sql
from grader.web.edition import BuiltExercise
from grader.web.models import Member, StoredResult, StoredSubmission
from grader.web.visit import not_found


def is_open(assignment: Assignment) -> bool:
    return assignment.opens is None or assignment.opens <= timezone.now()


def assignments(member: Member) -> list[Assignment]:
    """Staff also get those that have not opened."""
    return [each for each in edition.current().course.assignments.values() if member.is_staff or is_open(each)]


def assignment(member: Member, name: str) -> Assignment:
    for each in assignments(member):
        if each.name == name:
            return each
    raise not_found()


def exercise(member: Member, assignment_name: str, name: str) -> tuple[Assignment, BuiltExercise]:
    found = assignment(member, assignment_name)
    if name not in found.exercises:
        raise not_found()
    return found, edition.current().exercises[name]


def submission(member: Member, number: int) -> StoredSubmission:
    """A student's own, in an assignment that they can see. Staff get anyone's."""
    found = sql.by_id(StoredSubmission, number)
    if found is None or not (member.is_staff or found.member_id == member.id):
        raise not_found()
    if not member.is_staff:
        assignment(member, found.assignment)
    return found


def is_released(assignment: Assignment) -> bool:
    """Whether students get their feedback and marks."""
    releases = "SELECT 1 FROM web_release WHERE assignment = %s AND withdrawn IS NULL"
    return assignment.feedback == "now" or bool(sql.rows(releases, assignment.name))


def withheld(member: Member, assignment_name: str) -> bool:
    """Whether everything that depends on a result is kept from this member: also which attempt counts, and comments."""
    return not member.is_staff and not is_released(assignment(member, assignment_name))


def in_force(stored: StoredSubmission) -> StoredResult | None:
    return sql.one(StoredResult, "submission_id = %s AND in_force", stored.id)


def feedback(member: Member, stored: StoredSubmission) -> tuple[str, Result | None]:
    """The state and the result as a student gets them. Staff's whole result is `in_force(stored).result`."""
    found = in_force(stored)
    if found is None:
        return "waiting", None
    if withheld(member, stored.assignment):
        # Work that passes needs no hint and is done sooner, so even the true state would give the outcome away.
        return "done", None
    return found.state.value, for_student(found.result)
