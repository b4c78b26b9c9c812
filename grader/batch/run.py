"""One run of `grader batch`. All that can be refused is refused before anything is graded."""

import contextlib
import functools
import gc
import os
from collections.abc import Callable, Generator, Iterator, Mapping
from pathlib import Path

from msgspec.structs import replace

from grader.batch import cores, outputs, progress
from grader.batch.folder import Folder
from grader.batch.job import Job, Outcome, Setup, Worker, interpreter
from grader.batch.journal import Journal
from grader.batch.plan import Plan, Planner
from grader.batch.register import Register
from grader.batch.request import REPORTS, Request
from grader.exercise import catalogue
from grader.exercise.catalogue import Summary
from grader.lms.download import read_download
from grader.lms.feedback import takes_feedback
from grader.lms.types import Download
from grader.model import cache
from grader.model.base import Data
from grader.model.errors import ExerciseError, Refusal
from grader.model.observation import Isolation
from grader.report.overview_data import Note, Overview
from grader.report.wording import phrase
from grader.sandbox import Sandbox

Executor = Callable[[Setup, Iterator[Job]], Generator[Outcome]]


class Finished(Data, frozen=True):
    overview: Overview
    reused: int
    """How many grades came from an earlier run."""
    kept: list[str]
    """Where edited files were moved to."""

    @property
    def complete(self) -> bool:
        return not self.overview.not_graded() and not any(note.refused for note in self.overview.notes)


def run(request: Request, sandbox: Sandbox) -> Finished:
    if os.path.realpath(request.folder) == os.path.realpath(request.source):
        raise Refusal("batch.folder-is-source", path=str(request.folder))
    paths = catalogue.available()
    known = functools.cache(functools.partial(_summaries, dict(paths)))
    chosen, exercise_paths = None, list(paths.values())
    if request.exercise is not None:
        path = catalogue.find(request.exercise)
        summary = catalogue.summary(path)
        chosen, paths[summary.name] = (summary.name, summary), path
        exercise_paths.append(path)
    titles = [title for summary in ([chosen[1]] if chosen else known().values()) for title in summary.title.values()]
    own = [REPORTS, cache.folder(), request.folder, *filter(None, [request.gradebook]), *exercise_paths]
    hide = tuple(os.fsencode(os.path.abspath(path)) for path in (request.source, *own))
    sandbox.hide(request.source, *own)

    with contextlib.ExitStack() as stack:
        download = stack.enter_context(read_download(request.source, exercises=[*paths, *titles], exclude=own))
        exercises, plans = Planner(chosen, known).plan(download)
        suites = {name: catalogue.load(paths[name], sandbox) for name in exercises}
        columns = {}
        if request.gradebook:
            from grader.batch import upload

            columns = upload.read_columns(request, download, suites)
        executor, isolation, python = _executor(request, sandbox, plans, stack)
        if isolation != "full" and not request.allow_limited:
            raise Refusal("batch.limited", cluster=bool(request.cluster))
        setup = Setup(suites, request.language, request.hints, request.python, hide, isolation)

        needed = outputs.names(gradebook=bool(columns), feedback=takes_feedback(download))
        folder = stack.enter_context(Folder(request.folder, needed))
        journal = stack.enter_context(Journal(folder))
        register = Register(setup, python, plans, folder, journal)
        # What is here by now stays to the end. The collector need not go through it, nor a fork copy it.
        gc.freeze()
        with progress.bar(register.count, request.language) as advance:
            jobs = register.jobs(advance, reuse=not request.regrade)
            with contextlib.closing(executor(setup, jobs)) as outcomes:
                for outcome in outcomes:
                    register.record(outcome)
                    advance()

        rows = register.rows()
        scores = {(row.id, name): (row.label, cell.grade.score) for row in rows for name, cell in row.cells.items()}
        reports = {cell.report for row in rows for cell in row.cells.values() if cell.report}
        overview = Overview(
            request.source_name,
            suites,
            rows,
            _loose_notes(download, request),
            journal.moves(scores),
            limited=isolation != "full",
            feedback=takes_feedback(download) and bool(reports),
        )
        filled = None
        if columns:
            filled, entered = upload.fill_columns(columns, download, overview, request.language)
            overview = replace(overview, upload=entered)
        keys = register.keys()
        written = outputs.write(folder, download, overview, map(journal.line, keys), filled, request.language)
        folder.finish({*written, *reports})
        journal.finish(keys, overview)
        return Finished(overview, register.reused, folder.kept)


def _summaries(paths: Mapping[str, Path]) -> dict[str, Summary]:
    summaries = {}
    for name, path in paths.items():
        try:
            summaries[name] = catalogue.summary(path)
        except (ExerciseError, Refusal):
            # It can still be known by its name, and its fault is told if anyone handed it in.
            summaries[name] = Summary(name, {}, {}, ())
    return summaries


def _executor(
    request: Request, sandbox: Sandbox, plans: list[Plan], stack: contextlib.ExitStack
) -> tuple[Executor, Isolation, str]:
    """What runs the jobs, how well it isolates them, and under which Python."""
    if request.cluster is not None:
        from grader.batch.cluster import Cluster

        cluster = stack.enter_context(Cluster(request.cluster, request.python))
        return cluster.run, cluster.isolation, cluster.interpreters
    count = min(request.jobs or cores.usable(), sum(len(plan.work) for plan in plans))

    def here(setup: Setup, jobs: Iterator[Job]) -> Generator[Outcome]:
        if count > 1:
            from grader.batch import pool

            sandbox.close()
            yield from pool.run(setup, jobs, count)
        else:
            with Worker(setup, sandbox) as worker:
                yield from map(worker.grade, jobs)

    return here, sandbox.isolation, interpreter(sandbox)


def _loose_notes(download: Download, request: Request) -> list[Note]:
    notes = [Note(item.path, outputs.worded(item.reason, request.language), item.refused) for item in download.skipped]
    if download.clutter:
        notes.append(Note("", phrase("lms.clutter", request.language, kinds=download.clutter)))
    return notes
