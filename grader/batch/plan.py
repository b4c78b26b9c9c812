"""Which file is whose solution to which exercise. Every file ends up as a solution, as a helper or in a note.

Where it is not clear what the solution is, there is no grade: a guess could be an undeserved zero.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import groupby

from msgspec import Struct, field

from grader.batch.fitting import Candidate, stem
from grader.exercise.catalogue import Summary
from grader.lms.types import Download, File, Reason, Skipped, Student
from grader.model.base import Data
from grader.model.errors import Refusal


class Solution(Data, frozen=True):
    file: File
    helpers: tuple[File, ...] = ()


class Plan(Struct):
    student: Student
    work: dict[str, Solution | Skipped] = field(default_factory=dict)
    """By exercise: what to grade, or why that cannot be done. Without the exercises that were not handed in."""
    notes: list[Skipped] = field(default_factory=list)
    doubt: Skipped | None = None
    """Something that may be the solution to any exercise for which the student has none."""


class Planner:
    def __init__(self, chosen: tuple[str, Summary] | None, known: Callable[[], Mapping[str, Summary]]) -> None:
        """`chosen` is the one exercise to grade. `known` gives all that are available, and is asked only if need be."""
        self._chosen = chosen
        self._known = known
        self._mixed = False

    def plan(self, download: Download) -> tuple[list[str], list[Plan]]:
        """The class's exercises, and a Plan for each student."""
        self._mixed = _is_mixed(download)
        plans = [self._student(student) for student in download.students]
        exercises = [self._chosen[0]] if self._chosen else sorted({name for plan in plans for name in plan.work})
        if not exercises:
            raise Refusal("batch.which-exercise", known=sorted(self._known()))
        for plan in plans:
            if plan.doubt:
                plan.work = {name: plan.work.get(name, plan.doubt) for name in exercises}
            told = [work for work in plan.work.values() if isinstance(work, Skipped)]
            plan.work = dict(sorted(plan.work.items()))
            plan.notes = [note for note in plan.notes if note not in told]
        if not any(plan.work for plan in plans):
            raise Refusal("batch.nothing-to-grade", exercise=exercises[0])
        return exercises, plans

    def _student(self, student: Student) -> Plan:
        plan = Plan(student, notes=[*(Skipped("", remark) for remark in student.remarks), *student.skipped])
        self._attempt(plan, student.files)
        # Students often hand in one exercise at a time. An earlier attempt fills a gap, and never replaces anything.
        for _, files in groupby(student.earlier, key=lambda file: file.date or file.path):
            self._earlier(plan, list(files))
        if student.absent and not plan.work and student.attempts:
            plan.doubt = plan.doubt or Skipped(next((item.path for item in student.skipped), ""), student.absent)
        elif student.absent and not plan.work:
            plan.notes.append(Skipped("", student.absent))
        return plan

    def _earlier(self, plan: Plan, files: Sequence[File]) -> None:
        used: set[str] = set()
        if not plan.doubt and not (self._chosen and plan.work):
            older = Plan(plan.student)
            self._attempt(older, files)
            for name, work in older.work.items():
                if name not in plan.work and isinstance(work, Solution):
                    plan.work[name] = work
                    plan.notes.append(Skipped(work.file.path, Reason("batch.from-earlier", {"exercise": name})))
                    used |= {file.path for file in (work.file, *work.helpers)}
        plan.notes += [Skipped(file.path, Reason("lms.earlier-attempt")) for file in files if file.path not in used]

    def _attempt(self, plan: Plan, files: Sequence[File]) -> None:
        candidates = []
        for file in files:
            try:
                candidates.append(Candidate(file))
            except Refusal as refusal:
                plan.notes.append(Skipped(file.path, Reason(refusal.key, refusal.fields), refused=True))
        refused = [note for note in plan.notes if note.refused]
        unused: dict[Candidate, Reason] = {}
        rivals: dict[str, list[Candidate]] = {}
        for candidate in candidates:
            place = (
                self._place(candidate, alone=len(candidates) == 1 and not refused)
                if self._chosen
                else self._identify(candidate, candidates)
            )
            if isinstance(place, str):
                rivals.setdefault(place, []).append(candidate)
            else:
                unused[candidate] = place
        used: list[tuple[Candidate, list[Candidate]]] = []
        for name, own in rivals.items():
            best = self._best(name, own, candidates)
            if len(best) > 1:
                plan.work[name] = Skipped(best[0].file.path, Reason("batch.tie", {"files": _paths(best)}))
                chosen = Reason("batch.not-used")
            else:
                helpers = best[0].helpers(candidates)
                solution = Solution(best[0].file, tuple(helper.file for helper in helpers))
                plan.work[name] = _needed(refused, name, best[0], helpers) or solution
                used.append((best[0], helpers))
                chosen = Reason("batch.set-aside", {"exercise": name, "file": best[0].file.name})
            unused |= {candidate: chosen for candidate in own if candidate not in best}
        for main, helpers in used:
            for helper in helpers:
                unused.pop(helper, None)
                plan.notes.append(Skipped(helper.file.path, Reason("batch.helper", {"file": main.file.name})))
        notes = [Skipped(candidate.file.path, reason) for candidate, reason in unused.items()]
        plan.notes += notes
        unclear = [note for note in notes if note.reason.key in ("batch.unknown", "batch.ambiguous", "batch.unfit")]
        plan.doubt = next(iter(refused + unclear), None)

    def _identify(self, candidate: Candidate, candidates: list[Candidate]) -> str | Reason:
        """The exercise that it may be the solution to, or why there is none."""
        found = candidate.exercises(self._known())
        if len(found) > 1:
            return Reason("batch.ambiguous", {"exercises": found})
        if not found or candidate.is_mere_helper(found[0], self._known()[found[0]], candidates):
            return Reason("batch.unknown")
        return found[0]

    def _place(self, candidate: Candidate, *, alone: bool) -> str | Reason:
        """The chosen exercise, or why this cannot be its solution. A student's only file is, however poor."""
        assert self._chosen
        name, exercise = self._chosen
        if candidate.defines(exercise):
            return name
        found = candidate.exercises({**self._known(), name: exercise})
        # A copy of a known exercise, under another name, goes by the same file names.
        alike = any(set(self._known()[other].parts) & set(exercise.parts) for other in found if other != name)
        if name in found or alike:
            return name
        if found and (self._mixed or not alone):
            return Reason("batch.other-exercise", {"exercises": found})
        if self._mixed:
            return Reason("batch.not-used")
        if found:
            return Reason("batch.unfit", {"exercise": name, "others": found})
        return name if alone or not exercise.names else Reason("batch.unfit", {"exercise": name})

    def _best(self, name: str, rivals: list[Candidate], candidates: list[Candidate]) -> list[Candidate]:
        """Those that fit best, copies counted once."""
        if len(rivals) == 1:
            return rivals
        exercise = self._chosen[1] if self._chosen else self._known()[name]
        fits = {rival: rival.fit(name, exercise, candidates) for rival in rivals}
        highest = max(fits.values())
        distinct: dict[str, Candidate] = {}
        for rival, fit in fits.items():
            if fit == highest:
                distinct.setdefault(rival.text, rival)
        return list(distinct.values())


def _is_mixed(download: Download) -> bool:
    """Whether it is sorted by exercise, so that a file which does not fit is just for one that is unknown here."""
    if download.platform == "dodona":
        return any(len(student.files) > 1 for student in download.students)
    return download.platform == "plain" and any(
        len({file.folders for file in student.files if stem(file.name) == student.name}) > 1
        for student in download.students
    )


def _needed(refused: list[Skipped], exercise: str, main: Candidate, helpers: list[Candidate]) -> Skipped | None:
    """A refused file that the solution imports, or that is more likely to be the solution."""
    for note in refused:
        name = stem(note.path.rpartition("/")[2])
        if name.casefold() == exercise.casefold() != main.stem.casefold():
            return note
        if any(name in each.imports for each in (main, *helpers)):
            return note
    return None


def _paths(candidates: list[Candidate]) -> list[str]:
    return [candidate.file.path for candidate in candidates]
