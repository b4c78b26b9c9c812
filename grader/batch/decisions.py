"""Which student, exercise and file each row of the decisions means. A row that is in doubt stops the run."""

import difflib
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from grader.batch.plan import Picks
from grader.batch.roster import Participant, Roster
from grader.batch.selection import Selection
from grader.course.types import Assignment
from grader.course_files.decisions import DecisionLine, DecisionsError, DecisionsFile
from grader.lms.spelling import squeezed, tidy
from grader.lms.types import File, Reason, Student


class _Faulty(Exception):
    def __init__(self, key: str, **fields: object) -> None:
        self.reason = Reason(f"course.{key}", fields)


class Decisions:
    """Hands each row to its participant. Raises DecisionsError, as `check` does once the exercises are known."""

    def __init__(self, file: DecisionsFile, roster: Roster, selection: Selection) -> None:
        self._file, self._roster, self._selection = file, roster, selection
        self._picks: dict[str, dict[int, tuple[str | None, File]]] = {}
        self.remarks = [Reason("course.unused-columns", {"headings": file.unused})] if file.unused else []
        """What was passed over, and why."""
        self._elsewhere: list[int] = []
        problems = []
        for line in file.lines:
            try:
                self._take(line)
            except _Faulty as faulty:
                problems.append((line.line, faulty.reason))
        if problems:
            raise DecisionsError(file.path, problems)

    @property
    def picks(self) -> dict[str, Picks]:
        return {student: list(own.values()) for student, own in self._picks.items()}

    def _take(self, line: DecisionLine) -> None:
        selection = self._selection
        exercise = self._exercise(line.exercise) if line.exercise else ""
        if self._is_for_another_assignment(line) or (
            exercise and selection.chosen and exercise not in selection.chosen
        ):
            self._elsewhere.append(line.line)
            return
        found = self._roster.find(line.student)
        if len(found) > 1:
            raise _Faulty("namesakes", student=line.student, ids=[each.id for each in found])
        if not found:
            close = self._roster.nearest(line.student)
            if close or line.score is not None or line.file:
                raise _Faulty("unknown-student", student=line.student, close=close)
            # An extension is given before the work comes in.
            self.remarks.append(Reason("course.not-yet-here", {"student": line.student, "line": line.line}))
            return
        (participant,) = found
        if line.file:
            student = participant.student
            own = self._picks.setdefault(student.id if student else "", {})
            own[line.line] = (exercise or None, _file(student, line.file))
        participant.decisions.append(replace(line, exercise=exercise))

    def _is_for_another_assignment(self, line: DecisionLine) -> bool:
        if not line.assignment:
            return False
        assignment = self._selection.assignment
        if assignment is None:
            raise _Faulty("needs-assignment", assignment=line.assignment)
        return squeezed(line.assignment) not in map(squeezed, (assignment.name, *assignment.title.values()))

    def _exercise(self, written: str) -> str:
        selection = self._selection
        if written in selection.paths:
            return written
        spelled = squeezed(written.removesuffix(".py"))
        titles = {squeezed(title): name for name, each in selection.chosen.items() for title in each.title.values()}
        if name := ({squeezed(name): name for name in (*selection.paths, *selection.chosen)} | titles).get(spelled):
            return name
        close = difflib.get_close_matches(written.casefold(), selection.paths, 1)
        raise _Faulty(
            "unknown-exercise", exercise=written, known=close or list(selection.chosen or selection.paths)[:20]
        )

    def check(self, assignment: Assignment) -> None:
        problems: list[tuple[int, Reason]] = []
        for participant in self._roster.with_own_mark():
            other = [line for line in participant.decisions if line.exercise not in ("", *assignment.exercises)]
            self._elsewhere += [line.line for line in other]
            participant.decisions = [_narrowed(each, assignment) for each in participant.decisions if each not in other]
            problems += _problems(participant, assignment)
            self.remarks += _idle_extensions(participant, assignment)
        if problems:
            raise DecisionsError(self._file.path, problems)
        if self._elsewhere:
            self.remarks.append(Reason("course.elsewhere", {"lines": sorted(self._elsewhere)}))


def _file(student: Student | None, written: str) -> File:
    """By its path in the download, or by as much of the end of that path as tells it from the student's other files."""
    files = (*student.files, *student.other, *student.earlier) if student else ()
    wanted = tidy(written).replace("\\", "/").removeprefix("./").casefold()
    paths = {file.path: tidy(file.path).casefold() for file in files}
    found = (
        [file for file in files if written == file.path]
        or [file for file in files if f"/{paths[file.path]}".endswith(f"/{wanted}")]
        or [file for file in files if wanted.endswith(f"/{paths[file.path]}")]
        or [file for file in files if paths[file.path].endswith((f"_{wanted}", f" - {wanted}"))]
        or [file for file in files if wanted in (file.name.casefold(), file.name.casefold().removesuffix(".py"))]
    )
    if len(found) != 1:
        key = "several-files" if found else "unknown-file"
        raise _Faulty(key, file=written, paths=[file.path for file in found or files][:10])
    return found[0]


def _narrowed(line: DecisionLine, assignment: Assignment) -> DecisionLine:
    """With one exercise, a row about the whole assignment is about that exercise."""
    return replace(line, exercise=next(iter(assignment.exercises))) if len(assignment.exercises) == 1 else line


def _problems(participant: Participant, assignment: Assignment) -> Collection[tuple[int, Reason]]:
    problems = []
    maxima: Mapping[str, float] = {"": assignment.maximum, **assignment.exercises}
    first: dict[tuple[str, str], tuple[int, object]] = {}
    for line in participant.decisions:
        if line.score is not None and line.score > maxima[line.exercise]:
            fields = {"score": line.score, "maximum": maxima[line.exercise], "exercise": line.exercise}
            problems.append((line.line, Reason("course.above-maximum", fields)))
        # Two `file` rows without an exercise are no conflict: each file may be for another exercise.
        settled = {"score": line.score, "file": line.exercise and line.file, "submitted": line.submitted}
        for column, value in settled.items():
            if value not in (None, ""):
                other, theirs = first.setdefault((line.exercise, column), (line.line, value))
                if theirs != value:
                    problems.append((line.line, Reason("course.conflict", {"column": column, "line": other})))
    return problems


def _idle_extensions(participant: Participant, assignment: Assignment) -> list[Reason]:
    due = assignment.due
    return [
        Reason("course.no-extension", {"student": participant.name, "line": line.line, "has_deadline": bool(due)})
        for line in participant.decisions
        if line.due and (due is None or line.due < due)
    ]
