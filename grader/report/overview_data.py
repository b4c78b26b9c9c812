"""A graded class, as small as it can be: what the overview and the grade tables are made from."""

from collections.abc import Collection
from typing import Literal

from msgspec.structs import replace

from grader.model.base import Data
from grader.model.result import Status
from grader.model.score import rounded
from grader.model.suite import Suite
from grader.report.message import Message
from grader.report.mistakes import Grade


class Cell(Data, frozen=True):
    grade: Grade
    path: str
    """The file, within the source."""
    report: str | None
    """Within the output folder."""
    reason: Message | None = None
    """Why it is not graded."""


class Note(Data, frozen=True):
    """What the instructor should know about a file, or about a student where `path` is empty."""

    path: str
    text: Message
    refused: bool = False


class Row(Data, frozen=True):
    id: str
    name: str
    cells: dict[str, Cell]
    """By exercise. Without those that were not handed in."""
    notes: tuple[Note, ...] = ()
    has_namesake: bool = False

    @property
    def label(self) -> str:
        """For a list that has no column for the id."""
        return f"{self.name} [{self.id}]" if self.has_namesake else self.name


class Move(Data, frozen=True):
    """A grade that differs from that of the last finished run."""

    name: str
    exercise: str
    before: float | None
    after: float | None


class FilledColumn(Data, frozen=True):
    heading: str
    exercises: tuple[str, ...]
    """It has their total."""
    written: int
    left: int


class Upload(Data, frozen=True):
    """How the gradebook was filled in."""

    columns: list[FilledColumn]
    without_column: list[str]
    """Exercises whose scores went nowhere."""
    students: list[tuple[str, Message]]
    """Whose grade went nowhere, and why."""
    rows: list[tuple[str, Message]]
    """Which rows stayed as they were, and why."""


class Overview(Data, frozen=True):
    source: str
    suites: dict[str, Suite]
    rows: list[Row]
    notes: list[Note]
    """About files that are nobody's."""
    moves: list[Move]
    limited: bool
    upload: Upload | None = None
    feedback: bool = False

    @property
    def max_score(self) -> float:
        return round(sum(suite.max_score for suite in self.suites.values()), 2)

    def only(self, exercises: Collection[str]) -> "Overview":
        """The class as if it had no other exercises."""
        rows = [replace(row, cells={n: row.cells[n] for n in exercises if n in row.cells}) for row in self.rows]
        return replace(self, suites={name: self.suites[name] for name in exercises}, rows=rows)

    def passed(self, row: Row) -> bool:
        return len(row.cells) == len(self.suites) and all(cell.grade.status == "passed" for cell in row.cells.values())

    def status(self, row: Row) -> Status | Literal["absent"]:
        if self.total(row) is None:
            return "not-graded" if row.cells else "absent"
        return "passed" if self.passed(row) else "failed"

    def total(self, row: Row) -> float | None:
        """An exercise that was not handed in earns nothing. One that is not graded leaves the total open."""
        scores = [cell.grade.score for cell in row.cells.values()]
        if not scores or None in scores:
            return None
        return rounded(sum(score or 0 for score in scores), self.max_score, passed=self.passed(row))

    def scores(self, exercise: str) -> list[tuple[float, Grade]]:
        grades = (row.cells[exercise].grade for row in self.rows if exercise in row.cells)
        return [(grade.score, grade) for grade in grades if grade.score is not None]

    def mean(self, exercise: str) -> float | None:
        if not (scores := self.scores(exercise)):
            return None
        passed = all(grade.status == "passed" for _, grade in scores)
        mean = sum(score for score, _ in scores) / len(scores)
        return rounded(mean, self.suites[exercise].max_score, passed=passed, decimals=1)

    def rare(self) -> list[str]:
        """Exercises that few handed in. One stray file is enough to raise the maximum of everyone's total."""
        present = [row for row in self.rows if any(cell.report for cell in row.cells.values())]
        return [name for name in self.suites if 4 * sum(name in row.cells for row in present) < len(present)]

    def not_graded(self) -> list[tuple[Row, list[str], Cell]]:
        """With the exercises for which a student has the same reason taken together."""
        found: dict[tuple[str, str, Message | None], tuple[Row, list[str], Cell]] = {}
        for row in self.rows:
            for exercise, cell in row.cells.items():
                if cell.grade.score is None:
                    found.setdefault((row.id, cell.path, cell.reason), (row, [], cell))[1].append(exercise)
        return list(found.values())
