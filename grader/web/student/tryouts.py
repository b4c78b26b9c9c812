"""Starts a tryout, and gives its transcript once a worker has run it."""

import shlex
from datetime import timedelta

import msgspec
from django.db import transaction
from django.http import HttpResponse, JsonResponse

from grader.model import text
from grader.report.message import visible
from grader.web import access, limits, pages, queue, submissions
from grader.web.student import trying
from grader.web.student.feedback import steps
from grader.web.student.models import Tryout
from grader.web.student.workspace import typed_files
from grader.web.visit import Denied, Visit, not_found

_MOST_WAITING = 3


def start(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    access.exercise(request.member, assignment, exercise)
    question = _question(request, exercise)
    own = Tryout.objects.filter(member=request.member)
    with transaction.atomic():
        own.filter(made__lt=request.received - timedelta(minutes=10)).delete()
        recent = own.filter(made__gt=request.received - timedelta(minutes=1)).count()
        if recent >= limits.TRYOUTS_A_MINUTE or own.filter(transcript="").count() >= _MOST_WAITING:
            raise Denied(429, "student.tries-too-often", seconds=5)
        tryout = Tryout.objects.create(member=request.member)
        attachment = msgspec.msgpack.encode(question)
        job = queue.job("tryout", queue.Priority.VERDICT, attachment=attachment, tryout=tryout.id, exercise=exercise)
        job.member_id, job.key = request.member.id, f"tryout:{tryout.id}"
        queue.add(job)
    return JsonResponse({"poll": pages.url("tryout", tryout.id)}, status=201)


def _question(request: Visit, exercise: str) -> trying.Question:
    call, stdin, arguments = (
        str(request.POST.get(name, "")).replace("\r\n", "\n") for name in ("call", "stdin", "arguments")
    )
    if max(map(len, (call, stdin, arguments))) > limits.TRYOUT_CHARACTERS:
        raise Denied(413, "student.try-too-long", most=limits.TRYOUT_CHARACTERS)
    files = submissions.checked(typed_files(request, exercise))
    sources = {name.removesuffix(".py"): text.decode(content)[0] for name, content in files.items()}
    main = next(iter(files))
    code = sources.pop(main.removesuffix(".py"))
    try:
        words = tuple(shlex.split(arguments))
    except ValueError:
        raise Denied(400, "student.open-quote") from None
    return trying.Question(
        main, code, {name: each for name, each in sources.items() if name.isidentifier()}, call, stdin, words
    )


def show(request: Visit, number: int) -> HttpResponse:
    tryout = Tryout.objects.filter(id=number, member=request.member).first()
    if tryout is None:
        raise not_found()
    if not tryout.transcript:
        return HttpResponse(status=204, headers=queue.pacing(f"tryout:{number}"))
    transcript = msgspec.json.decode(tryout.transcript, type=trying.Transcript)
    html = pages.fragment(request, "student/transcript.html", transcript=transcript, visible=visible)
    trace = transcript.trace
    return JsonResponse({"html": html, "trace": steps(trace) if trace and trace.rows else None})
