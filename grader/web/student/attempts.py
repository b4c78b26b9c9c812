"""One attempt: its page, its progress through grading, and its files."""

import io
import zipfile

from django.http import FileResponse, HttpResponse, HttpResponseRedirect, JsonResponse

from grader.report.highlight import highlight
from grader.web import access, pages, results
from grader.web.models import StoredSubmission
from grader.web.student.changes import changes
from grader.web.student.feedback import editable, feedback_for, stage_of
from grader.web.visit import Visit

_MAX_LISTING = 60_000


def show(request: Visit, number: int) -> HttpResponse:
    feedback = feedback_for(request, access.submission(request.member, number))
    others = [line for line in feedback.exercise.attempts if line.id != number]
    earlier = [line for line in others if line.number < feedback.line.number]
    other = next((line for line in others if str(line.id) == request.GET.get("against")), None)
    other = other or (earlier[-1] if earlier else others[0] if others else None)
    stretches = None
    if other:
        text = editable(access.submission(request.member, other.id).submission.content)
        stretches = changes(text, feedback.source) if other in earlier else changes(feedback.source, text)
    code = [] if feedback.report and feedback.report.code else highlight(feedback.source[:_MAX_LISTING].rstrip())
    return pages.page(
        request, "student/attempt.html", feedback=feedback, others=others, other=other, stretches=stretches, code=code
    )


def progress(request: Visit, number: int) -> HttpResponse:
    """Asked again and again while a student waits, so the answer to "nothing new" is cheap."""
    stored = access.submission(request.member, number)
    if (stage := stage_of(request, stored)) == request.GET.get("seen"):
        return HttpResponse(status=204, headers=results.pacing(stored) if stage == "waiting" else None)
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
