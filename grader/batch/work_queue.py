"""What is still to be done in a run, and where each thing goes when it is done.

A student's reports are made as soon as all their work is graded, because only then is their mark known.

Hints compare a wrong program with the right ones of the class. So work that fails waits for its hints until all
verdicts are in: that way they do not depend on the order in which the workers happened to finish.
"""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from grader.batch import remarks
from grader.batch.candidates import stem
from grader.batch.folder import STAFF, STUDENTS, OutputFolder, checksum
from grader.batch.journal import Journal, Record
from grader.batch.marking import AttemptInRun, Marker
from grader.batch.names import ReportNames, folded
from grader.batch.plan import Solution
from grader.batch.tasks import Done, Graded, GradeTask, NeedsHints, Reported, ReportTask, Task, WorkerSetup, refused
from grader.grading.hint import RightPrograms
from grader.lms.types import Reason, Skipped
from grader.model.errors import Refusal
from grader.model.submission import Submission
from grader.report import json
from grader.version import fingerprint

Progress = Callable[[int, int], None]
"""Is told how many submissions are done, and how many there are."""

# Work of one kind goes a third faster back to back, while the processor has its code at hand. A worker with several
# tasks also need not wait for the main process.
_MOST_AT_ONCE = 16


class WorkQueue:
    def __init__(
        self,
        setup: WorkerSetup,
        python: str,
        markers: list[Marker],
        folder: OutputFolder,
        journal: Journal,
        references: Mapping[str, Iterable[str]],
        progress: Progress,
        *,
        reuse: bool,
    ) -> None:
        self._setup, self._folder, self._journal, self._progress, self._reuse = setup, folder, journal, progress, reuse
        options = (fingerprint(), python, setup.isolation, setup.language, setup.hints)
        self._settings = {name: _digest((options, suite)) for name, suite in setup.suites.items()}
        """For each exercise, a digest of all that a result depends on besides the submission."""
        self._markers = {marker.plan.student.id: marker for marker in markers if marker.plan}
        self._work = list(dict.fromkeys(work for marker in markers for work in marker.to_grade()))
        self._left = Counter(work.student.id for work in self._work)
        self._references = references
        self._unjudged = set(self._work)
        self._without_hints: dict[AttemptInRun, tuple[str, Path]] = {}
        """Each with its task's key, and the file that holds its verdict meanwhile."""
        self._classmates: dict[str, RightPrograms] = {}
        """For the exercises that some work waits for. They fill up while the workers are busy with verdicts."""
        self._first_pass, self._second_pass = self._judge(), self._add_hints()
        self._to_grade: deque[Task] = deque()
        self._to_report: deque[Task] = deque()
        self._out: dict[str, AttemptInRun] = {}
        self._names = self._name_reports()
        self._done = 0
        self.reused = 0
        progress(0, len(self._work))

    def _name_reports(self) -> dict[tuple[str, str, bool], str]:
        """By student, exercise, and whether it is of an attempt that came too late. The same in every run."""
        names, several = ReportNames(self._folder.foreign()), len(self._setup.suites) > 1
        made = {}
        for id, marker in self._markers.items():
            for exercise, own in marker.work.items():
                made[id, exercise, False] = names.make(id, marker.participant.name, exercise if several else None)
                if len(own) > 1:
                    made[id, exercise, True] = names.make(id, marker.participant.name, f"{exercise} (late)")
        # On Windows and macOS, the stale `jan.html` would be the same file as the new `Jan.html`.
        paths = [f"{room}/{name}" for name in made.values() for room in (STUDENTS, STAFF)]
        planned = {folded(path): path for path in paths}
        for path in self._folder.written():
            if planned.get(folded(path), path) != path:
                self._folder.remove(path)
        return made

    def next_tasks(self, workers: int) -> list[Task]:
        """For one of the `workers`. Reports go first, so that a run that is stopped has something to show."""

        def portion() -> int:
            """Smaller towards the end, so that all workers finish together. A search for hints goes alone."""
            return min(1 + len(self._unjudged) // (4 * workers), _MOST_AT_ONCE)

        while not self._to_report and len(self._to_grade) < portion():
            if not (next(self._first_pass, None) or (not self._unjudged and next(self._second_pass, None))):
                break
        ready, most = (self._to_report, _MOST_AT_ONCE) if self._to_report else (self._to_grade, portion())
        return [ready.popleft() for _ in range(min(len(ready), most))]

    def _judge(self) -> Iterator[AttemptInRun]:
        """Each step reads one submission, so the class is never in memory as a whole."""
        for work in self._work:
            wants_hints = self._setup.hints and self._setup.suites[work.exercise].hints
            task = self._grade_task(work, None if wants_hints else ())
            earlier = self._journal.records.get(task.key)
            if isinstance(work.solution, Skipped):
                self._refuse(work, task, work.solution)
            elif self._reuse and earlier and earlier.share is not None:
                self.reused += 1
                self._settle(work, earlier)
            else:
                self._hand_out(task, work)
            yield work

    def _add_hints(self) -> Iterator[AttemptInRun]:
        right = {name: (*self._references[name], *each.chosen()) for name, each in self._classmates.items()}
        for work in (work for work in self._work if work in self._without_hints):
            task = self._grade_task(work, right[work.exercise])
            key, waiting = self._without_hints[work]
            if isinstance(work.solution, Skipped):
                self._refuse(work, task, work.solution)
            else:
                # The key differs if the file has changed since.
                self._hand_out(replace(task, judged=waiting.read_bytes()) if key == task.key else task, work)
            waiting.unlink()
            yield work

    def _collect_classmates(self, exercise: str) -> None:
        if exercise not in self._classmates:
            self._classmates[exercise] = RightPrograms()
            for work in self._work:
                if work.exercise == exercise:
                    self._add_if_right(work)

    def _add_if_right(self, work: AttemptInRun) -> None:
        if work.exercise in self._classmates and work.record and work.record.share == 1:
            self._classmates[work.exercise].add(json.read(self._journal.line(work.record.key)).source)

    def _refuse(self, work: AttemptInRun, task: GradeTask, skipped: Skipped) -> None:
        self._store(work, refused(self._setup, task, remarks.worded(skipped.reason, self._setup.language)))

    def _hand_out(self, task: Task, work: AttemptInRun) -> None:
        self._out[task.key] = work
        (self._to_report if isinstance(task, ReportTask) else self._to_grade).append(task)

    def _grade_task(self, work: AttemptInRun, right: tuple[str, ...] | None) -> GradeTask:
        submission = Submission(work.path, b"")
        if isinstance(solution := work.solution, Solution):
            try:
                modules = {stem(helper.name): helper.read() for helper in solution.helpers}
                submission = Submission(work.path, solution.file.read(), modules)
            except Refusal as refusal:
                work.solution = Skipped(work.path, Reason(refusal.key, refusal.fields), refused=True)
        student, skipped = work.student, isinstance(work.solution, Skipped)
        key = _digest((self._settings[work.exercise], work.exercise, student.id, student.name, submission, skipped))
        return GradeTask(key, student.id, student.name, work.exercise, submission, right)

    def take(self, done: Done) -> None:
        work = self._out.pop(done.key)
        if isinstance(done, Reported):
            self._write(work, done)
        elif isinstance(done, NeedsHints):
            self._unjudged.discard(work)
            self._collect_classmates(work.exercise)
            waiting: dict[str, Path] = {}
            with self._folder.draft(waiting, done.key) as file:
                file.write(done.judged)
            self._without_hints[work] = done.key, waiting[done.key]
        else:
            self._store(work, done)

    def _store(self, work: AttemptInRun, graded: Graded) -> None:
        self._settle(work, self._journal.add(Record(graded.key, graded.grade, graded.share), graded.line))

    def _settle(self, work: AttemptInRun, record: Record) -> None:
        work.record = record
        self._add_if_right(work)
        self._unjudged.discard(work)
        self._done += 1
        self._progress(self._done, len(self._work))
        self._left[work.student.id] -= 1
        if not self._left[work.student.id]:
            marker = self._markers[work.student.id]
            mark = marker.mark
            for each in marker.shown(mark).values():
                self._ask_reports(marker, each, too_late=False)
            for each in marker.too_late(mark):
                self._ask_reports(marker, each, too_late=True)

    def _ask_reports(self, marker: Marker, work: AttemptInRun, *, too_late: bool) -> None:
        if work.record is None or work.record.share is None:
            return
        name = self._names[work.student.id, work.exercise, too_late]
        work.report, work.staff_report = None if too_late else f"{STUDENTS}/{name}", f"{STAFF}/{name}"
        own, staff = remarks.for_reports(marker, work, self._setup.language, too_late=too_late)
        line = self._journal.line(work.record.key)
        student = (
            work.student.name if work.student.name == work.student.id else f"{work.student.name} ({work.student.id})"
        )
        lines = None if too_late else tuple(each.marked() for each in own), tuple(each.marked() for each in staff)
        work.report_key = key = _digest((work.record.key, line, lines))
        earlier = self._journal.records.get(key)
        if not (earlier and all(map(self._folder.holds, _reports(work), earlier.pages))):
            self._hand_out(ReportTask(key, line, student, *lines), work)

    def _write(self, work: AttemptInRun, reported: Reported) -> None:
        if reported.fault:
            work.report = work.staff_report = work.report_key = None
            work.report_fault = reported.fault
            return
        pages = [page for page in (reported.staff_page, reported.page) if page]
        for name, page in zip(_reports(work), pages, strict=True):
            self._folder.write(name, page)
        self._journal.add(Record(reported.key, pages=tuple(map(checksum, pages))))

    def keys(self) -> list[str]:
        """Of the records that a next run can use."""
        keys = (key for work in self._work for key in (work.record.key if work.record else None, work.report_key))
        return list(dict.fromkeys(filter(None, keys)))

    def reports(self) -> list[str]:
        return [name for work in self._work for name in _reports(work)]


def _reports(work: AttemptInRun) -> list[str]:
    return [name for name in (work.staff_report, work.report) if name]


def _digest(value: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=16).hexdigest()
