"""Keeps track of every student's work during a run: what is still to be graded, and where each outcome goes."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator

import msgspec

from grader.batch.fitting import stem
from grader.batch.folder import Folder
from grader.batch.job import Job, Outcome, Setup, refused
from grader.batch.journal import Journal
from grader.batch.names import ReportNames, folded
from grader.batch.outputs import worded
from grader.batch.plan import Plan, Solution
from grader.lms.types import Reason, Skipped, Student
from grader.model.errors import Refusal
from grader.model.submission import Submission
from grader.report.overview_data import Cell, Note, Row
from grader.report.wording import phrase
from grader.version import fingerprint


class _Item(msgspec.Struct):
    """One student's work for one exercise."""

    student: Student
    exercise: str
    work: Solution | Skipped
    report: str
    key: str = ""

    @property
    def path(self) -> str:
        return self.work.path if isinstance(self.work, Skipped) else self.work.file.path


class Register:
    def __init__(self, setup: Setup, python: str, plans: list[Plan], folder: Folder, journal: Journal) -> None:
        self._setup, self._plans, self._folder, self._journal = setup, plans, folder, journal
        options = (fingerprint(), python, setup.isolation, setup.language, setup.hints)
        self._grounds = {name: _digest((options, suite)) for name, suite in setup.suites.items()}
        names, several = ReportNames(folder.foreign()), len(setup.suites) > 1
        self._items = [
            _Item(plan.student, name, work, names.make(plan.student.id, plan.student.name, name if several else None))
            for plan in plans
            for name, work in plan.work.items()
        ]
        self._running: dict[str, _Item] = {}
        self.count = len(self._items)
        self.reused = 0
        # On Windows and macOS, the stale `jan.html` would be the same file as the new `Jan.html`.
        planned = {folded(item.report): item.report for item in self._items}
        for name in folder.written():
            if planned.get(folded(name), name) != name:
                folder.remove(name)

    def jobs(self, advance: Callable[[], None], *, reuse: bool) -> Iterator[Job]:
        """What has to be graded, read only when it is asked for. `advance` is called for all else."""
        for item in self._items:
            job = self._job(item)
            if isinstance(item.work, Skipped):
                self._journal.add(refused(self._setup, job, worded(item.work.reason, self._setup.language)))
            elif reuse and self._is_done(item):
                self.reused += 1
            else:
                self._running[job.key] = item
                yield job
                continue
            advance()

    def _job(self, item: _Item) -> Job:
        submission = Submission(item.path, b"")
        if isinstance(work := item.work, Solution):
            try:
                modules = {stem(helper.name): helper.read() for helper in work.helpers}
                submission = Submission(item.path, work.file.read(), modules)
            except Refusal as refusal:
                item.work = Skipped(item.path, Reason(refusal.key, refusal.fields), refused=True)
        student, skipped = item.student, isinstance(item.work, Skipped)
        item.key = _digest((self._grounds[item.exercise], item.exercise, student.id, student.name, submission, skipped))
        return Job(item.key, student.id, student.name, item.exercise, submission)

    def _is_done(self, item: _Item) -> bool:
        entry = self._journal.entries.get(item.key)
        return entry is not None and entry.grade.score is not None and self._folder.holds(item.report, entry.page)

    def record(self, outcome: Outcome) -> None:
        item = self._running.pop(outcome.key)
        if outcome.page:
            self._folder.write(item.report, outcome.page)
        self._journal.add(outcome)

    def keys(self) -> list[str]:
        """By student, then exercise."""
        return [item.key for item in self._items]

    def rows(self) -> list[Row]:
        language = self._setup.language
        rows = {}
        names = Counter(plan.student.name for plan in self._plans)
        for plan in self._plans:
            notes = tuple(Note(note.path, worded(note.reason, language), note.refused) for note in plan.notes)
            rows[plan.student.id] = Row(plan.student.id, plan.student.name, {}, notes, names[plan.student.name] > 1)
        for item in self._items:
            grade = self._journal.entries[item.key].grade
            if isinstance(item.work, Skipped):
                cell = Cell(grade, item.path, None, worded(item.work.reason, language))
            elif grade.score is None:
                cell = Cell(grade, item.path, None, phrase("batch.grader-failed", language, reason=grade.reason))
            else:
                cell = Cell(grade, item.path, item.report)
            rows[item.student.id].cells[item.exercise] = cell
        return list(rows.values())


def _digest(value: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(value), digest_size=16).hexdigest()
