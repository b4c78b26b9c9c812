"""The assignments, with their deadlines and the student's progress."""

from django.db import transaction
from django.http import HttpResponse

from grader.web import access, credentials, pages
from grader.web.student.progress import AssignmentProgress, progress
from grader.web.visit import Visit


def home(request: Visit) -> HttpResponse:
    everything = progress(request.member, access.assignments(request.member), request.language, request.member)
    opened = [each for each in everything if each.is_open]
    return pages.page(
        request,
        "student/home.html",
        current=sorted((each for each in opened if each.deadline.phase != "closed"), key=_urgency),
        coming=[each for each in everything if not each.is_open],
        past=sorted((each for each in opened if each.deadline.phase == "closed"), key=_urgency, reverse=True),
    )


def _urgency(each: AssignmentProgress) -> tuple[bool, float]:
    return each.deadline.phase == "late", each.deadline.due.timestamp() if each.deadline.due else float("inf")


def one_assignment(request: Visit, assignment: str) -> HttpResponse:
    (found,) = progress(
        request.member, [access.assignment(request.member, assignment)], request.language, request.member
    )
    return pages.page(request, "student/assignment.html", progress=found)


def own_editor(request: Visit) -> HttpResponse:
    """How to use `grader submit`. Only a token's hash is stored, so showing one means making a new one."""
    token = None
    if request.method == "POST":
        with transaction.atomic():
            credentials.withdraw([request.member], credentials.TOKEN)
            (token,) = credentials.issue([request.member], credentials.TOKEN)
    return pages.page(request, "student/own-editor.html", token=token)
