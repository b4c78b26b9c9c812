"""An exercise's page: the statement beside the editor."""

import io
from pathlib import PurePath

import msgspec
from django.conf import settings
from django.http import FileResponse, HttpResponse, HttpResponseRedirect, JsonResponse
from markupsafe import Markup

from grader.code.decoding import decode
from grader.report import wording
from grader.report.starter import given_files
from grader.web import access, pages, submissions, throttle
from grader.web.models import StoredSubmission
from grader.web.student import attempts, drafts, trying
from grader.web.student.feedback import editable, feedback_for, modules
from grader.web.student.progress import progress
from grader.web.visit import Denied, Visit, not_found

_TABS = ("statement", "feedback", "history")


def show(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    found, built = access.exercise(request.member, assignment, exercise)
    own = StoredSubmission.objects.filter(member=request.member, assignment=assignment, exercise=exercise)
    chosen = request.GET.get("from", "")
    stored = (
        own.filter(id=chosen).first()
        if chosen.isdecimal() and len(chosen) < 19
        else own.order_by("received", "id").last()
    )
    if chosen and stored is None:
        raise not_found()
    feedback = feedback_for(request, access.submission(request.member, stored.id)) if stored else None
    standing = (
        feedback.assignment if feedback else progress(request.member, [found], request.language, request.member)[0]
    )
    starter = built.starter[request.language]
    code = feedback.source if feedback else starter
    script = {
        "drafts": drafts.prefix(request, assignment, exercise),
        "copies": drafts.for_script(request, assignment, exercise),
        "csrfCookie": settings.CSRF_COOKIE_NAME,
        "starter": {"name": f"{exercise}.py", "code": starter, "modules": {}},
        "name": _as_python(stored.name) if stored else f"{exercise}.py",
        "modules": modules(stored.submission) if stored else {},
        "chosen": bool(chosen),
        "latest": feedback is None or feedback.line is feedback.exercise.attempts[-1],
        "received": stored.received.timestamp() * 1000 if stored else 0,
        "attempt": feedback and feedback.for_script(),
        "words": {key: pages.say(f"editor.{key}").plain() for key in wording.entries("phrases", "editor")},
    }
    return pages.page(
        request,
        "student/workspace.html",
        progress=standing,
        exercise=standing.exercises[exercise],
        feedback=feedback,
        statement=Markup(built.statement[request.language]),
        code=code,
        given=list(given_files(built.suite)),
        example=trying.example(built.suite),
        tab=request.GET["tab"] if request.GET.get("tab") in _TABS else "statement",
        script=script,
    )


def given_file(request: Visit, assignment: str, exercise: str) -> FileResponse:
    """One that the examples read. Its name only selects among those."""
    _, built = access.exercise(request.member, assignment, exercise)
    name = request.GET.get("name", "")
    if (content := given_files(built.suite).get(name)) is None:
        raise not_found()
    kind = "application/octet-stream"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=PurePath(name).name, content_type=kind)


def submit(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    drafts.check_author(request, assignment, exercise)
    uploaded = _uploaded(request)
    files = uploaded or typed_files(request, exercise)
    main = "" if uploaded else next(iter(files))
    stored = submissions.receive(request, assignment, exercise, files, "site", main)
    if request.wants_json:
        return attempts.update(request, stored, status=201)
    return HttpResponseRedirect(pages.url("attempt", stored.id))


def keep_draft(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    access.exercise(request.member, assignment, exercise)
    drafts.check_author(request, assignment, exercise)
    drafts.store(request, assignment, exercise)
    return HttpResponse(status=204)


def open_files(request: Visit, assignment: str, exercise: str) -> HttpResponse:
    """Files for the editor, read as grading would read them, whatever their encoding. Nothing is stored."""
    _, built = access.exercise(request.member, assignment, exercise)
    throttle.WORK.check(request.member.id)
    uploaded = submissions.checked(_uploaded(request))
    files = {name: content for name, content in uploaded.items() if name not in given_files(built.suite)}
    if not files:
        raise Denied(400, "student.already-there", name=next(iter(uploaded)))
    sources = {name: decode(content) for name, content in files.items()}
    for name, source in sources.items():
        for finding in source.findings:
            if finding.code == "not-python":
                raise Denied(400, "serve.not-code", path=name, reason=wording.message(finding, None, request.language))
    main = submissions.main_file(files, built.suite)
    others = [name for name in files if name != main]
    usable = [name for name in others if name.endswith((".py", ".ipynb")) and PurePath(name).stem.isidentifier()]
    left_out = [name for name in others if name not in usable]
    return JsonResponse(
        {
            "name": _as_python(main),
            "code": editable(files[main]),
            "modules": {
                _as_python(name): sources[name].text for name in usable if _as_python(name) != _as_python(main)
            },
            "notice": pages.say("student.left-out", names=left_out).plain() if left_out else "",
        }
    )


def typed_files(request: Visit, exercise: str) -> dict[str, bytes]:
    """The editor's text first, and then the modules beside it."""
    try:
        others = msgspec.json.decode(request.POST.get("modules") or "{}", type=dict[str, str])
    except msgspec.DecodeError:
        raise Denied(400, "site.bad-request") from None
    if not (code := str(request.POST.get("code", ""))).strip():
        raise Denied(400, "student.empty-editor")
    main = str(request.POST.get("name") or f"{exercise}.py")
    if main in others:
        raise Denied(400, "site.same-file-name")
    return {main: code.replace("\r\n", "\n").encode()} | {name: source.encode() for name, source in others.items()}


def _as_python(name: str) -> str:
    """The editor holds a notebook's code, and no longer the notebook."""
    return f"{PurePath(name).stem.removesuffix('.py')}.py"


def _uploaded(request: Visit) -> dict[str, bytes]:
    uploads = request.FILES.getlist("files")
    files = {str(upload.name): upload.read() for upload in uploads}
    if len(files) < len(uploads):
        raise Denied(400, "site.same-file-name")
    return files
