"""Which file is whose solution to which exercise. Every file ends up as a solution, as a helper or in a note.

Where it is not clear what the solution is, there is no grade: a guess could be an undeserved zero.
"""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from msgspec import Struct, field

from grader.batch.candidates import CandidateFile, stem
from grader.batch.placing import Placer
from grader.exercise.catalogue import Summary
from grader.lms.types import Download, File, Reason, Skipped, Student
from grader.model.base import Data
from grader.model.errors import Refusal

Picks = Sequence[tuple[str | None, File]]
"""The files that a teacher says count for one student, each with its exercise if that was given."""

_UNCLEAR = ("batch.unknown", "batch.ambiguous", "batch.unfit")


class Solution(Data, frozen=True):
    file: File
    helpers: tuple[File, ...] = ()


class HandIn(Data, frozen=True):
    """What one attempt holds for one exercise."""

    work: Solution | Skipped
    """What to grade, or why that cannot be done."""
    date: datetime | None
    picked: bool = False

    @property
    def path(self) -> str:
        return self.work.path if isinstance(self.work, Skipped) else self.work.file.path


class Plan(Struct):
    student: Student
    attempts: dict[str, list[HandIn]] = field(default_factory=dict)
    """By exercise, newest first. Without the exercises that were not handed in."""
    notes: list[Skipped] = field(default_factory=list)
    doubt: Skipped | None = None
    """Something in the latest attempt that may be the solution to any exercise for which that has none."""
    latest: set[str] = field(default_factory=set)
    """The exercises that the latest attempt has a file for."""

    @property
    def work(self) -> dict[str, Solution | Skipped]:
        """The newest for each exercise."""
        return {name: attempts[0].work for name, attempts in self.attempts.items()}


class _Sorted(Struct):
    """The files of one attempt."""

    found: dict[str, HandIn] = field(default_factory=dict)
    notes: list[Skipped] = field(default_factory=list)

    @property
    def doubt(self) -> Skipped | None:
        refused = [note for note in self.notes if note.refused]
        return next(iter(refused + [note for note in self.notes if note.reason.key in _UNCLEAR]), None)


class Planner:
    def __init__(self, chosen: Mapping[str, Summary] | None, known: Callable[[], Mapping[str, Summary]]) -> None:
        """`chosen` are the exercises to grade. `known` gives all that are available, and is asked only if need be."""
        self._chosen = chosen or {}
        self._known = known

    def plan(self, download: Download, picks: Mapping[str, Picks] | None = None) -> tuple[list[str], list[Plan]]:
        """The class's exercises, and a Plan for each student. `picks` go by the student's id."""
        picks = picks or {}
        self._placer = Placer(self._chosen, self._known, mixed=_is_mixed(download))
        exercises = list(self._chosen)
        if not exercises:
            plans = [self._student(student, ()) for student in download.students]
            named = {name for own in picks.values() for name, _ in own if name}
            exercises = sorted(named.union(*(plan.attempts for plan in plans)))
            if not exercises:
                raise Refusal("batch.which-exercise", known=sorted(self._known()))
        # A file may answer several exercises, and only now is it known which to look for.
        self._placer.wanted = exercises
        if self._chosen or picks or len(exercises) > 1:
            plans = [self._student(student, picks.get(student.id, ())) for student in download.students]
        for plan in plans:
            _add_doubt(plan, exercises)
        if not any(plan.attempts for plan in plans):
            raise Refusal("batch.nothing-to-grade", exercises=exercises)
        return exercises, plans

    def _student(self, student: Student, picks: Picks) -> Plan:
        picked = [file for file in student.other if any(file is each for _, each in picks)]
        skipped = [item for item in student.skipped if all(item.path != file.path for file in picked)]
        latest = self._sort([*student.files, *picked], picks, skipped, student)
        plan = Plan(student, notes=[*(Skipped("", remark) for remark in student.remarks), *latest.notes])
        plan.attempts = {name: [hand_in] for name, hand_in in latest.found.items()}
        plan.doubt, plan.latest = latest.doubt, set(latest.found)
        earlier: dict[tuple[str, ...], list[File]] = {}
        for file in student.earlier:
            earlier.setdefault(file.attempt, []).append(file)
        for files in earlier.values():
            notes = {file.path: Reason("lms.earlier-attempt") for file in files}
            for name, hand_in in self._sort(files, picks, (), student).found.items():
                if name not in plan.attempts and not plan.doubt and isinstance(hand_in.work, Solution):
                    # Students often hand in one exercise at a time.
                    notes[hand_in.path] = Reason("batch.from-earlier", {"exercise": name})
                plan.attempts.setdefault(name, []).append(hand_in)
            plan.notes += [Skipped(path, reason) for path, reason in notes.items()]
        if student.absent and not plan.attempts and student.attempts:
            plan.doubt = plan.doubt or Skipped(next((item.path for item in student.skipped), ""), student.absent)
        elif student.absent and not plan.attempts:
            plan.notes.append(Skipped("", student.absent))
        return plan

    def _sort(self, files: Sequence[File], picks: Picks, skipped: Sequence[Skipped], student: Student) -> _Sorted:
        result = _Sorted(notes=list(skipped))
        if any(file.exercise for file in files):
            self._as_listed(files, picks, result)
            return result
        candidates = []
        for file in files:
            try:
                candidates.append(CandidateFile(file))
            except Refusal as refusal:
                result.notes.append(Skipped(file.path, Reason(refusal.key, refusal.fields), refused=True))
        refused = [note for note in result.notes if note.refused]
        rivals, unused = self._placer.divide(candidates, alone=len(candidates) == 1 and not refused)
        picked = self._picked(picks, candidates, rivals, student)
        used: dict[CandidateFile, list[CandidateFile]] = {}
        for name in {**rivals, **picked}:
            best = [picked[name]] if name in picked else self._placer.best(name, rivals[name], candidates)
            main, reason = best[0], Reason("batch.not-used")
            work: Solution | Skipped = Skipped(main.file.path, Reason("batch.tie", {"files": _paths(best)}))
            if len(best) == 1:
                used[main] = helpers = self._placer.helpers(name, main, candidates)
                work = Solution(main.file, tuple(helper.file for helper in helpers))
                work = work if name in picked else _needed(refused, name, main, helpers) or work
                reason = Reason("batch.set-aside", {"exercise": name, "file": main.file.name})
                if name not in picked and self._placer.has_odd_name(name, main, len(candidates) - len(helpers)):
                    result.notes.append(Skipped(main.file.path, Reason("batch.by-content", {"exercise": name})))
            result.found[name] = HandIn(work, main.file.date, name in picked)
            unused |= {candidate: reason for candidate in rivals.get(name, ()) if candidate not in best}
        for main, helpers in used.items():
            for each in (main, *helpers):
                unused.pop(each, None)
            result.notes += [Skipped(h.file.path, Reason("batch.helper", {"file": main.file.name})) for h in helpers]
        result.notes += [Skipped(candidate.file.path, reason) for candidate, reason in unused.items()]
        return result

    def _as_listed(self, files: Sequence[File], picks: Picks, result: _Sorted) -> None:
        """The site's export says what each attempt is for, and on the site all its other files were modules."""
        for main in (file for file in files if file.exercise):
            if main.exercise in (self._chosen or self._known()):
                helpers = tuple(file for file in files if file.attempt == main.attempt and file is not main)
                picked = any(file is main for _, file in picks)
                result.found[main.exercise] = HandIn(Solution(main, helpers), main.date, picked)
            else:
                result.notes.append(Skipped(main.path, Reason("batch.other-exercise", {"exercises": [main.exercise]})))

    def _picked(
        self, picks: Picks, candidates: list[CandidateFile], rivals: Mapping[str, list[CandidateFile]], student: Student
    ) -> dict[str, CandidateFile]:
        """By exercise. A file that was picked without one is for the only exercise, or else for those that it fits."""
        picked: dict[str, CandidateFile] = {}
        for exercise, file in picks:
            for candidate in (each for each in candidates if each.file is file):
                fits = [name for name, own in rivals.items() if candidate in own]
                names = [exercise] if exercise else self._placer.wanted if len(self._placer.wanted) == 1 else fits
                if not names:
                    raise Refusal("batch.pick-for-what", student=student.name, file=file.path)
                picked |= dict.fromkeys(names, candidate)
        return picked


def _add_doubt(plan: Plan, exercises: list[str]) -> None:
    if plan.doubt:
        for name in set(exercises) - plan.latest:
            plan.attempts.setdefault(name, []).insert(0, HandIn(plan.doubt, plan.student.date))
    plan.attempts = {name: plan.attempts[name] for name in exercises if name in plan.attempts}
    told = [work for work in plan.work.values() if isinstance(work, Skipped)]
    plan.notes = [note for note in plan.notes if note not in told]


def _is_mixed(download: Download) -> bool:
    """Whether it is sorted by exercise, so that a file which does not fit is just for one that is unknown here."""
    if download.platform == "dodona":
        return any(len(student.files) > 1 for student in download.students)
    return download.platform == "plain" and any(
        len({file.folders for file in student.files if stem(file.name) == student.name}) > 1
        for student in download.students
    )


def _needed(refused: list[Skipped], exercise: str, main: CandidateFile, helpers: list[CandidateFile]) -> Skipped | None:
    """A refused file that the solution imports, or that is more likely to be the solution."""
    for note in refused:
        name = stem(note.path.rpartition("/")[2])
        if name.casefold() == exercise.casefold() != main.stem.casefold():
            return note
        if any(name in each.imports for each in (main, *helpers)):
            return note
    return None


def _paths(candidates: list[CandidateFile]) -> list[str]:
    return [candidate.file.path for candidate in candidates]
