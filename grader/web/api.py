"""The API that `grader submit` and outside scripts use. docs/site.md describes it."""

from typing import Any

import msgspec
from django.conf import settings
from django.http import HttpResponse

from grader.report import json as result_json
from grader.report.marks import explain_exercise
from grader.web import access, edition, marks, pages, results, submissions
from grader.web.models import StoredSubmission
from grader.web.visit import Denied, Visit


class _SubmitBody(msgspec.Struct):
    assignment: str
    exercise: str
    files: dict[str, str]


def health(request: Visit) -> HttpResponse:
    edition.current()
    return HttpResponse("ok\n", content_type="text/plain")


def assignments(request: Visit) -> HttpResponse:
    """What can be handed in, with the names that each exercise asks for."""
    exercises = edition.current().exercises
    listed = []
    for assignment in access.assignments(request.member):
        suites = {name: exercises[name].suite for name in assignment.exercises}
        summaries = [
            {"name": name, "title": suite.title, "names": suite.names, "parts": [part.name for part in suite.parts]}
            for name, suite in suites.items()
        ]
        listed.append({"name": assignment.name, "title": assignment.title, "exercises": summaries})
    return _json({"assignments": listed})


def submit(request: Visit) -> HttpResponse:
    try:
        body = msgspec.json.decode(request.body, type=_SubmitBody)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise Denied(400, "site.wrong-json", reason=str(error)[:200]) from None
    files = {name: text.encode() for name, text in body.files.items()}
    stored = submissions.receive(request, body.assignment, body.exercise, files, "api")
    url = settings.SITE_URL + pages.url("attempt", stored.id)
    answer = {"id": stored.id, "received": stored.received, "url": url, "too_late": _is_too_late(request, stored)}
    return _json(answer, status=201, headers={"Location": pages.url("api-submission", stored.id)})


def _is_too_late(request: Visit, stored: StoredSubmission) -> bool:
    assignment = edition.current().course.assignments.get(stored.assignment)
    if assignment is None or assignment.due is None or stored.received <= assignment.due:
        return False
    return not marks.standing(request.member, assignment).lateness(stored.exercise, stored.received).counts


def submission(request: Visit, number: int) -> HttpResponse:
    stored = access.submission(request.member, number)
    state, result = access.feedback(request.member, stored)
    answer = {
        "id": stored.id,
        "state": state,
        "result": result and msgspec.Raw(result_json.report(result, request.language)),
        "assignment": stored.assignment,
        "exercise": stored.exercise,
        "received": stored.received,
    }
    assignment = edition.current().course.assignments.get(stored.assignment)
    if result and "mark" in request.GET and assignment and stored.exercise in assignment.exercises:
        mark = marks.standing(stored.member, assignment).mark.exercises[stored.exercise]
        reasons = explain_exercise(mark, assignment, request.language).plain() if marks.needs_reasons(mark) else None
        answer["mark"] = {"points": mark.out_of(), "maximum": mark.maximum, "reasons": reasons}
    return _json(answer, headers=None if state == "done" else results.pacing(stored, has_verdict=state != "waiting"))


def _json(answer: object, **options: Any) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(answer), content_type="application/json", **options)
