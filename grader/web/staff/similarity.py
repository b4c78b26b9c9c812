"""The similarity report of an assignment: asking for it, and showing it."""

from django.http import HttpResponse

from grader.web import access
from grader.web.staff import forms, tasks
from grader.web.staff.models import Task
from grader.web.visit import Visit


@forms.stores
def ask(request: Visit, assignment: str) -> None:
    access.assignment(request.member, assignment)
    tasks.ask(Task.Kind.SIMILARITY, assignment, {}, language=request.language, anonymous="anonymous" in request.POST)


def show(request: Visit, assignment: str) -> HttpResponse:
    task = tasks.find(Task.Kind.SIMILARITY, access.assignment(request.member, assignment).name)
    response = HttpResponse(tasks.output(task, "index.html"))
    assert task
    response["Content-Security-Policy"] = f"{task.outcome['policy']}; frame-ancestors 'none'"
    return response
