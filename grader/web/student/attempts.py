"""One attempt: its page, its progress through grading, and its files."""

import io
import zipfile

from django.http import FileResponse, HttpResponse, HttpResponseRedirect, JsonResponse
from markupsafe import Markup

from grader.report.highlight import highlight
from grader.web import access, limits, pages, results
from grader.web.models import StoredSubmission
from grader.web.student.changes import changes
from grader.web.student.feedback import editable, feedback_for, modules, stage_of
from grader.web.visit import Visit


def show(request: Visit, number: int) -> HttpResponse:
    feedback = feedback_for(request, access.submission(request.member, number))
    others = [line for line in feedback.exercise.attempts if line.id != number]
    earlier = [line for line in others if line.number < feedback.line.number]
    other = next((line for line in others if str(line.id) == request.GET.get("against")), None)
    other = other or (earlier[-1] if earlier else others[0] if others else None)
    own, compared = modules(feedback.stored.submission), []
    if other:
        theirs = access.submission(request.member, other.id).submission
        texts = {feedback.stored.name: (editable(theirs.content), feedback.source)}
        beside = modules(theirs)
        texts = {name: (beside.get(name, ""), own.get(name, "")) for name in sorted({*beside, *own})} | texts
        for name, pair in sorted(texts.items(), key=lambda each: each[0] != feedback.stored.name):
            if (stretches := changes(*(pair if other in earlier else reversed(pair)))) != []:
                compared.append((name if len(texts) > 1 else "", stretches))
    return pages.page(
        request,
        "student/attempt.html",
        feedback=feedback,
        others=others,
        other=other,
        compared=compared,
        code=[] if feedback.report and feedback.report.code else _listing(feedback.source),
        modules={name: _listing(source) for name, source in own.items()},
    )


def _listing(source: str) -> list[Markup]:
    return highlight(source[: limits.LISTING_CHARACTERS].rstrip())


def progress(request: Visit, number: int) -> HttpResponse:
    """Asked again and again while a student waits, so the answer to "nothing new" is cheap."""
    stored = access.submission(request.member, number)
    if (stage := stage_of(request, stored)) == request.GET.get("seen"):
        # What is queued for an exam's work would tell that it failed.
        pacing = None if stage == "withheld" else results.pacing(stored, has_verdict=stage != "waiting")
        return HttpResponse(status=204, headers=pacing)
    return update(request, stored)


def update(request: Visit, stored: StoredSubmission, status: int = 200) -> JsonResponse:
    """The parts of the exercise's page that an attempt changes."""
    feedback = feedback_for(request, stored)
    context = {"feedback": feedback, "exercise": feedback.exercise, "progress": feedback.assignment}
    html = {
        name: pages.fragment(request, f"student/{name}.html", **context) for name in ("feedback", "history", "score")
    }
    return JsonResponse(feedback.for_script() | {"html": html}, status=status)


def download(request: Visit, number: int) -> FileResponse:
    stored = access.submission(request.member, number)
    files, name = stored.files, stored.name
    content = io.BytesIO(files[name])
    if len(files) > 1:
        content, name = io.BytesIO(), f"{stored.exercise}.zip"
        with zipfile.ZipFile(content, "w") as archive:
            for each in files:
                archive.writestr(each, files[each])
        content.seek(0)
    return FileResponse(content, as_attachment=True, filename=name, content_type="application/octet-stream")


def grade_again(request: Visit, number: int) -> HttpResponse:
    stored = access.submission(request.member, number)
    if not access.withheld(request.member, stored.assignment):
        results.try_again(stored)
    return update(request, stored) if request.wants_json else HttpResponseRedirect(pages.url("attempt", number))
