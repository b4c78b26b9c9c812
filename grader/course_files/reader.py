"""course.yaml to a Course, or to all its problems with their lines."""

import contextlib
import os
import re
import zoneinfo
from collections.abc import Iterable
from datetime import UTC, datetime, time
from pathlib import Path

import dateutil.parser

from grader.course.types import DEFAULT_TIMEZONE, Assignment, Course, LateRule
from grader.course_files.schema import AssignmentKeys, CourseKeys, LateKeys
from grader.exercise import catalogue, loader, nodes, pack
from grader.exercise.convert import Converter, suggestion
from grader.exercise.schema import Words
from grader.model.base import Data, Text
from grader.model.errors import ExerciseError, Problem, Refusal
from grader.model.text import decode

DEFAULT_PATH = Path("course.yaml")
MAX_BYTES = 1_000_000

_NAME = re.compile(r"\w[\w.-]{0,99}")
_MOMENT = re.compile(r"2\d{3}-\d\d?-\d\d?(?P<clock>[ T]+\d\d?:\d\d(:\d\d)? ?(Z|[+-]\d\d(:?\d\d)?)?)?")


class CourseError(Refusal):
    """course.yaml is faulty."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line or 0)))
        super().__init__("course.faulty", problems=[str(problem) for problem in self.problems])


class CourseFile(Data, frozen=True):
    course: Course
    exercises: dict[str, Path]
    """Where each exercise of the assignments lies, for `catalogue.load`."""
    folder: Path


def read_course(path: Path = DEFAULT_PATH, *, only: str | None = None) -> CourseFile:
    """Raises CourseError, or another Refusal if there is no such file or no assignment `only`.

    With `only`, the course has just that assignment, so an exercise that is still to be written for a later one is
    not in the way.
    """
    converter = Converter(str(path))
    try:
        node = nodes.compose(_text(path), str(path))
    except ExerciseError as error:
        raise CourseError(error.problems) from None
    if node is None:
        raise CourseError([Problem(str(path), 1, "the file is empty; start it with `format: 1`")])
    written = converter.convert(node, CourseKeys)
    if written is None:
        raise CourseError(converter.problems)
    reader = _CourseReader(path, converter, written)
    assignments = {
        str(name): reader.assignment(name, keys, find_exercises=only in (None, name))
        for name, keys in written.assignments.items()
    }
    if not assignments and not converter.problems:
        reader.wrong(written, "`assignments` is empty; add one, with its `exercises`")
    if converter.problems:
        raise CourseError(converter.problems)
    if only is not None:
        if only not in assignments:
            raise Refusal("course.unknown-assignment", name=only, path=str(path), known=list(assignments))
        assignments = {only: assignments[only]}
    title = _words(written.title or path.absolute().parent.name)
    return CourseFile(Course(title, assignments, reader.zone.key), reader.paths, path.parent)


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise Refusal("course.missing", path=str(path)) from None
    except OSError as error:
        raise Refusal("lms.cannot-read", path=str(path), reason=error.strerror) from None
    if len(content) > MAX_BYTES:
        raise CourseError([Problem(str(path), None, f"larger than {MAX_BYTES:,} bytes")])
    return decode(content)[0]


def _words(written: Words) -> Text:
    if isinstance(written, str):
        return {"nl": str(written)}
    return {str(language): str(text) for language, text in written.items()}


class _CourseReader:
    def __init__(self, path: Path, converter: Converter, written: CourseKeys) -> None:
        self._converter = converter
        self._available = catalogue.available(path.parent)
        self.paths: dict[str, Path] = {}
        self.zone = self._zone(written.timezone)

    def wrong(self, value: object, message: str) -> None:
        self._converter.problems.append(Problem(self._converter.file, self._converter.line(value), message))

    def _zone(self, name: str) -> zoneinfo.ZoneInfo:
        with contextlib.suppress(LookupError, ValueError, OSError):
            return zoneinfo.ZoneInfo(str(name))
        self.wrong(name, f"`{name}` is no timezone; write one like `Europe/Brussels` or `Europe/Amsterdam`")
        return zoneinfo.ZoneInfo(DEFAULT_TIMEZONE)

    def assignment(self, name: str, keys: AssignmentKeys, *, find_exercises: bool) -> Assignment:
        if not _NAME.fullmatch(name):
            self.wrong(name, f"`{name}` cannot name an assignment; use letters, digits, `-` and `_`, and add a `title`")
        opens, due = self._moment(keys.opens, time.min), self._moment(keys.due, time(23, 59, 59))
        if opens and due and due <= opens:
            self.wrong(keys.due, f"`{name}` is due before it opens")
        return Assignment(
            name=str(name),
            exercises=self._exercises(name, keys) if find_exercises else {},
            title=_words(keys.title or name),
            opens=opens,
            due=due,
            late=self._late(keys.late, keys, due) if keys.late else None,
            counts=keys.counts,
            feedback=keys.feedback,
            timezone=self.zone.key,
        )

    def _exercises(self, assignment: str, keys: AssignmentKeys) -> dict[str, float]:
        before = len(self._converter.problems)
        points: dict[str, float] = {}
        for name in keys.exercises:
            if name in points:
                self.wrong(name, f"`{name}` is in `{assignment}` twice")
            elif name not in self._available:
                mend = suggestion(name, self._available)
                self.wrong(name, f"there is no exercise `{name}` in the folder `exercises` beside this file; {mend}")
            else:
                self.paths[str(name)] = path = self._available[name]
                points[str(name)] = keys.exercises[name] if isinstance(keys.exercises, dict) else self._own_points(path)
        if not any(points.values()) and len(self._converter.problems) == before == 0:
            self.wrong(assignment, f"`{assignment}` has no exercise that is worth any points")
        return points

    def _own_points(self, path: Path) -> float:
        try:
            if not os.path.isfile(path / "exercise.yaml"):
                return pack.read(path).max_score
            return round(sum(draft.part.points for draft in loader.load(path).parts), 2)
        except ExerciseError as error:
            self._converter.problems += error.problems
            return 0.0

    def _late(self, late: LateKeys, keys: AssignmentKeys, due: datetime | None) -> LateRule:
        until = self._moment(late.until, time(23, 59, 59))
        if keys.due is None:
            self.wrong(late, "`late` needs a `due`")
        elif until and due and until < due:
            self.wrong(late.until, "`until` lies before `due`")
        percent = re.fullmatch(r"(\d{1,3}(?:[.,]\d{1,6})?)\s?%", late.per_day)
        share = float(percent[1].replace(",", ".")) / 100 if percent else 0.0
        if not percent or share > 1:
            self.wrong(late.per_day, f"`per_day` must be a percentage up to 100, such as `10%`, not `{late.per_day}`")
        return LateRule(share, until)

    def _moment(self, text: str | None, whole_day: time) -> datetime | None:
        """A date alone stands for `whole_day` on it: its start for `opens`, its end for a deadline."""
        if text is None:
            return None
        if written := _MOMENT.fullmatch(" ".join(text.split())):
            with contextlib.suppress(ValueError):
                # The year comes first, so the month follows it, whatever dateutil would make of `2027-15-02`.
                moment = dateutil.parser.parse(written[0], yearfirst=True)
                if moment.month == int(text.split("-")[1]):
                    moment = moment if written["clock"] else datetime.combine(moment, whole_day)
                    return moment.replace(tzinfo=moment.tzinfo or self.zone).astimezone(UTC)
        self.wrong(text, f"`{text}` is no date and time; write year-month-day, as `2027-02-15 22:00`")
        return None
