"""One run of `grader batch`, which the site calls too. All that can be refused is refused before anything is graded."""

import contextlib
import os
from collections.abc import Callable, Generator
from pathlib import Path

from msgspec.structs import replace

from grader.batch import advice, cores, location, outputs, rows, upload
from grader.batch.folder import OutputFolder
from grader.batch.journal import Journal, earlier_scores, forget_scores
from grader.batch.last_run import NOTE, keep_copy
from grader.batch.marking import Marker
from grader.batch.preparation import Prepared, prepare
from grader.batch.request import Request
from grader.batch.selection import Selection, select
from grader.batch.tasks import Done, NextTasks, Worker, WorkerSetup, interpreter
from grader.batch.work_queue import Progress, WorkQueue
from grader.course_files.decisions import DecisionsError
from grader.exercise.reference import references
from grader.lms.download import read_download
from grader.lms.feedback import takes_feedback
from grader.model import cache
from grader.model.base import Data
from grader.model.errors import Refusal
from grader.model.observation import Isolation
from grader.report.overview_data import Overview
from grader.sandbox import Sandbox


class Finished(Data, frozen=True):
    overview: Overview
    """Each of its rows has a mark."""
    folder: Path
    reused: int
    """How many results came from an earlier run."""
    kept: list[str]
    """Where edited files were moved to."""
    copy: Path | None
    """Where the last run's files are now, if that run was for another source or assignment."""
    recalled: Path | None
    """The last run's decisions, if they were used without being given."""
    complete: bool
    """Everyone who handed in has a mark, or was too late for one, and every report is written."""


class _Executor(Data, frozen=True):
    run: Callable[[WorkerSetup, NextTasks], Generator[Done]]
    isolation: Isolation
    python: str


def run(
    request: Request, sandbox: Sandbox, *, selection: Selection | None = None, progress: Progress = lambda *_: None
) -> Finished:
    """Raises Refusal or ExerciseError before it grades, and GraderError or OSError if it cannot go on.

    `selection` takes the place of the request's exercises, assignment and course.
    """
    if request.output and os.path.realpath(request.output) == os.path.realpath(request.source):
        raise Refusal("batch.folder-is-source", path=str(request.output))
    selection = selection or select(request.exercises, request.assignment, request.course)
    given = filter(None, (request.output, request.gradebook, request.decisions, request.course))
    own = [location.REPORTS, cache.folder(), *given, *selection.paths.values()]
    hidden = (request.source, *own, *request.hide)
    sandbox.hide(*hidden)

    with contextlib.ExitStack() as stack:
        download = stack.enter_context(read_download(request.source, exercises=selection.words(), exclude=own))
        try:
            prepared = prepare(request, selection, download, sandbox)
        except DecisionsError as error:
            raise error.worded(request.language) from None
        if prepared.decisions and not request.decisions:
            hidden += (prepared.decisions,)
            sandbox.hide(*hidden)
        executor = _executor(request, sandbox, prepared.markers, stack)
        if executor.isolation != "full" and not request.allow_limited:
            raise Refusal("batch.limited", cluster=bool(request.cluster))
        hide = tuple(os.fsencode(os.path.abspath(path)) for path in hidden)
        setup = WorkerSetup(prepared.suites, request.language, request.hints, request.python, hide, executor.isolation)

        needed = outputs.names(gradebook=bool(prepared.gradebook), feedback=takes_feedback(download))
        folder = stack.enter_context(OutputFolder(prepared.folder, needed))
        copy = _take_over(folder, prepared, keep=request.keep_earlier)
        journal = stack.enter_context(Journal(folder))
        known_right = {name: references(selection.paths[name]) for name in prepared.suites}
        queue = WorkQueue(
            setup, executor.python, prepared.markers, folder, journal, known_right, progress, reuse=not request.regrade
        )
        with contextlib.closing(executor.run(setup, queue.next_tasks)) as results:
            for done in results:
                queue.take(done)
        return _finish(request, prepared, queue, folder, journal, copy, limited=executor.isolation != "full")


def _take_over(folder: OutputFolder, prepared: Prepared, *, keep: bool) -> Path | None:
    """Gives the place of the copy, where the folder has the files of another source, class or assignment."""
    last, this = prepared.last_run, prepared.this_run
    goes_on, copy = last.goes_on_in(this), None
    if keep and not (goes_on and last.source in ("", this.source)):
        copy = keep_copy(folder.path, map(folder.file, folder.written()))
    if not goes_on:
        forget_scores(folder)
    with folder.replacing(NOTE) as file:
        file.write(this.encoded())
    return copy


def _finish(
    request: Request,
    prepared: Prepared,
    queue: WorkQueue,
    folder: OutputFolder,
    journal: Journal,
    copy: Path | None,
    *,
    limited: bool,
) -> Finished:
    language, download = request.language, prepared.download
    listed = rows.rows(prepared.markers, language)
    earlier, scores = earlier_scores(folder.path), rows.scores(listed)
    overview = Overview(
        request.source_name,
        prepared.assignment,
        prepared.suites,
        listed,
        advice.loose_notes(download, language),
        rows.moves(earlier, scores),
        limited,
        feedback=takes_feedback(download) and any(cell.report for row in listed for cell in row.cells.values()),
    )
    gradebooks: dict[str, bytes] = {}
    if prepared.gradebook:
        filler = upload.Filler(request, prepared.gradebook, prepared.roster, prepared.history, overview, earlier)
        gradebooks, entered = filler.fill(prepared.targets)
        steps = advice.for_uploading(prepared, overview, entered, language)
        overview = replace(overview, upload=replace(entered, advice=steps))
    overview = replace(overview, alerts=advice.alerts(prepared, overview, language))
    # Before the files: after a crash between the two, no grade that the grader wrote is taken for a teacher's.
    prepared.history.save(folder)
    results = rows.result_lines(prepared.markers, journal, language)
    written = outputs.write(folder, download, overview, results, gradebooks, language)
    folder.finish({*written, *queue.reports()})
    journal.finish(queue.keys(), scores)
    unwritten = any(work.report_fault for marker in prepared.markers for own in marker.work.values() for work in own)
    complete = not (overview.not_graded() or unwritten or any(note.refused for note in overview.notes))
    recalled = None if request.decisions else prepared.decisions
    return Finished(overview, folder.path, queue.reused, folder.kept, copy, recalled, complete)


def _executor(request: Request, sandbox: Sandbox, markers: list[Marker], stack: contextlib.ExitStack) -> _Executor:
    if request.cluster is not None:
        from grader.batch.cluster import DaskCluster

        cluster = stack.enter_context(DaskCluster(request.cluster, request.python))
        return _Executor(cluster.run, cluster.isolation, cluster.interpreters)
    count = min(request.jobs or cores.usable(), sum(len(marker.work) for marker in markers))

    def here(setup: WorkerSetup, next_tasks: NextTasks) -> Generator[Done]:
        if count > 1:
            from grader.batch import pool

            sandbox.close()
            yield from pool.run(setup, next_tasks, count, meanwhile=lambda: outputs.prepare(setup.language))
        else:
            with Worker(setup, sandbox) as worker:
                while tasks := next_tasks(1):
                    yield from map(worker.do, tasks)

    return _Executor(here, sandbox.isolation, interpreter(sandbox))
