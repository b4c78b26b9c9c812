"""The job behind an upload: the work goes on the site, and `batch` makes the files, with the site's decisions."""

import io
import tempfile
import time
import zipfile
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from msgspec.structs import replace

from grader.batch import run
from grader.batch.preparation import prepare
from grader.batch.request import Request
from grader.batch.selection import Selection
from grader.batch.work_queue import Progress
from grader.course.types import Assignment
from grader.course_files.decisions import write_decisions
from grader.lms.download import read_download
from grader.lms.spelling import safe_name
from grader.model.base import Language
from grader.report.overview_data import Overview
from grader.report.wording import phrase
from grader.sandbox import Sandbox
from grader.web.models import QueuedJob, StoredSubmission
from grader.web.staff import exports, tasks
from grader.web.staff.importing import ORIGIN, Imported, import_work
from grader.web.staff.models import Task
from grader.web.staff.uploads import FOR_THE_LMS, REPORTS

_STATE = "state.zip"


def grade(job: QueuedJob, sandbox: Sandbox) -> None:
    # In the data folder, which no student's code can read and no other user can enter.
    with (
        tasks.working(job) as (task, file),
        tempfile.TemporaryDirectory(dir=settings.DATA_FOLDER, prefix="task-") as scratch,
    ):
        folder, selection = Path(scratch), Selection.of_course(file, task.assignment)
        request = replace(_unpacked(task, folder), allow_limited=sandbox.isolation != "full")
        _grade(job, task, request, selection, sandbox)


def _grade(job: QueuedJob, task: Task, request: Request, selection: Selection, sandbox: Sandbox) -> None:
    assert request.output
    with read_download(request.source, exercises=selection.words()) as download:
        prepared = prepare(replace(request, no_decisions=True), selection, download, sandbox)
        imported = import_work(prepared)
    read = timezone.now()
    decided = exports.decisions_for(list(imported.members.values()), prepared.assignment, request.language)
    pairs = [(id, decision) for id, member in imported.members.items() for decision in decided[member.id]]
    decisions = request.output.with_name("decisions.csv")
    decisions.write_bytes(write_decisions(pairs, imported.paths))
    finished = run.run(replace(request, decisions=decisions), sandbox, selection=selection, progress=_progress(task))
    made = {name: request.output / name for name in FOR_THE_LMS}
    files = {name: path.read_bytes() if path.exists() else None for name, path in made.items()}
    files |= {REPORTS: _packed(request.output, state=False), _STATE: _packed(request.output, state=True)}
    overview = finished.overview
    tasks.finish(
        job,
        task,
        files,
        members=[member.id for member in imported.members.values()],
        read=read.isoformat(),
        outputs=[name for name, content in files.items() if content and name != _STATE],
        marked=sum(row.mark.state == "marked" for row in overview.rows),
        alerts=[alert.bare() for alert in overview.alerts],
        advice=[line.bare() for line in overview.upload.advice] if overview.upload else [],
        lists=_lists(overview, imported, request.language),
    )


def _unpacked(task: Task, folder: Path) -> Request:
    """The last run's folder comes back too: it knows which cells the grader filled in, and what is already graded."""
    paths = {}
    for name in ("source", "sheet"):
        if (content := tasks.file(task, name)) is not None:
            (folder / name).mkdir()
            paths[name] = folder / name / safe_name(task.options[name])
            paths[name].write_bytes(content)
    for name in (REPORTS, _STATE):
        if earlier := tasks.file(task, name):
            zipfile.ZipFile(io.BytesIO(earlier)).extractall(folder / "output")
    return Request(
        paths["source"],
        output=folder / "output",
        jobs=1,
        keep_earlier=False,
        gradebook=paths.get("sheet"),
        gradebook_column=task.options["column"] or None,
        gradebook_max=task.options["maximum"] or None,
        replace_grades=task.options["replace_grades"],
        language=task.options["language"],
    )


def _packed(folder: Path, *, state: bool) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if path.is_file() and name.parts[0].startswith(".") == state:
                archive.write(path, name)
    return packed.getvalue()


def _progress(task: Task) -> Progress:
    told = 0.0

    def tell(done: int, total: int) -> None:
        nonlocal told
        if time.monotonic() - told > 1:
            told = time.monotonic()
            Task.objects.filter(id=task.id).update(done=done, total=total)

    return tell


def _lists(overview: Overview, imported: Imported, language: Language) -> list[tuple[str, list[str]]]:
    """What a teacher should read before uploading. Each list has its heading."""
    upload = overview.upload
    lists = {
        "batch.not-graded-heading": [f"{row.label}: {cell.reason or ''}" for row, _, cell in overview.not_graded()],
        "batch.unmatched-heading": [f"{name}: {why.bare()}" for name, why in (upload.students if upload else ())],
        "batch.grades-kept-heading": [f"{name}: {why.bare()}" for name, why in (upload.kept if upload else ())],
        "teaching.also-on-site": _with_other_work(overview.assignment, imported),
        "teaching.added-by-upload": imported.added,
        **{key: [f"{row.label}: {line.bare()}" for row, line in rows] for key, rows in overview.attention()},
    }
    return [(phrase(key, language).bare(), lines) for key, lines in lists.items() if lines]


def _with_other_work(assignment: Assignment, imported: Imported) -> list[str]:
    """The files know only the download, so for these students the site's own mark may be another."""
    downloaded = {int(id) for _, _, id in imported.paths}
    work = StoredSubmission.objects.filter(assignment=assignment.name).values_list("id", "member_id", "origin")
    others = {member for id, member, origin in work if id not in downloaded and origin != ORIGIN}
    return [member.name for member in imported.members.values() if member.id in others]
