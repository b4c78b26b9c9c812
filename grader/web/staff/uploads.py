"""The page on which a teacher uploads an LMS download, and fetches what goes back to the LMS."""

import io

from django.db.models import Q
from django.http import FileResponse, HttpResponse, HttpResponseRedirect

from grader.web import access, pages
from grader.web.staff import exports, forms, tasks
from grader.web.staff.models import Comment, LogEntry, Task
from grader.web.visit import Denied, Visit, not_found

FOR_THE_LMS = ("gradebook.csv", "gradebook-2.csv", "feedback.zip")
"""Of the files that `batch` may write."""
REPORTS = "reports.zip"


def show(request: Visit, assignment: str) -> HttpResponse:
    found, task = access.assignment(request.member, assignment), tasks.find(Task.Kind.UPLOAD, assignment)
    outdated = False
    if task and (since := task.outcome.get("read")):
        comments = Comment.objects.filter(submission__assignment=assignment)
        decided = LogEntry.objects.filter(Q(assignment=assignment) | Q(kind="teaching.log-group"), made__gt=since)
        outdated = decided.exists() or comments.filter(made__gt=since).exists()
    return pages.page(request, "staff/upload.html", assignment=found, task=task, outdated=outdated)


def upload(request: Visit, assignment: str) -> HttpResponse:
    access.assignment(request.member, assignment)
    source, sheet = request.FILES.get("source"), request.FILES.get("sheet")
    if not source:
        raise Denied(400, "teaching.no-download")
    tasks.ask(
        Task.Kind.UPLOAD,
        assignment,
        {"source": source.read(), "sheet": sheet.read() if sheet else None},
        source=source.name,
        sheet=sheet.name if sheet else "",
        column=forms.text(request, "column"),
        maximum=forms.score(request, 10_000, "maximum") if request.POST.get("maximum", "").strip() else None,
        replace_grades="replace" in request.POST,
        language=request.language,
    )
    return HttpResponseRedirect(pages.url("staff-upload", assignment))


@forms.stores
def again(request: Visit, assignment: str) -> None:
    """With the files of the last upload, and with the decisions and the exercises as they are now."""
    if not tasks.find(Task.Kind.UPLOAD, access.assignment(request.member, assignment).name):
        raise not_found()
    tasks.ask(Task.Kind.UPLOAD, assignment, {})


def fetch(request: Visit, assignment: str, name: str) -> FileResponse:
    if name not in (*FOR_THE_LMS, REPORTS):
        raise not_found()
    task = tasks.find(Task.Kind.UPLOAD, access.assignment(request.member, assignment).name)
    return exports.download(io.BytesIO(tasks.output(task, name)), f"{assignment}-{name}")
