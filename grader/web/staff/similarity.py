"""The similarity report of an assignment: asking for it, and showing it."""

from django.http import HttpResponse

from grader.batch.similar import given
from grader.batch.similar.page import headline, page
from grader.code.decoding import decode
from grader.model.base import Language, in_language
from grader.model.errors import Refusal
from grader.similarity.compare import compare
from grader.similarity.work import Author, ComparedWork, wrong_answers
from grader.web import access, marks
from grader.web.models import QueuedJob, StoredResult
from grader.web.staff import forms, lookup, tasks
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
