"""A graded class, as small as it can be: what the overview and the grade tables are made from."""

from datetime import datetime
from typing import Literal

from grader.course.types import Assignment, Mark
from grader.model.base import Data
from grader.model.result import Status
from grader.model.score import rounded
from grader.model.suite import Suite
from grader.report.message import Message
from grader.report.mistakes import Grade


class Cell(Data, frozen=True):
    """The attempt that counts, or else the newest."""

    grade: Grade
    """In the exercise's own points, before weights, lateness and decisions."""
    path: str
    """The file, within the source."""
    report: str | None
    """Within the output folder."""
    reason: Message | None = None
    """Why it is not graded."""
    staff_report: str | None = None
    tie: tuple[str, ...] = ()
    """The files that fit equally well, so that none is graded."""
    time: datetime | None = None


class FileNote(Data, frozen=True):
    """What the instructor should know about a file, or about a student where `path` is empty."""

    path: str
    text: Message
    refused: bool = False
    report: str | None = None
    """Staff's report of an attempt that came too late."""


class Row(Data, frozen=True):
    id: str
    name: str
    cells: dict[str, Cell]
    """By exercise. Without those that were not handed in."""
    mark: Mark
    explanation: Message
    """The mark in one line."""
    comments: tuple[str, ...] = ()
    """The teacher's, from the decisions."""
    notes: tuple[FileNote, ...] = ()
    groups: tuple[str, ...] = ()
    draft: bool = False
    """Moodle says that the student never confirmed the submission."""
    has_namesake: bool = False

    @property
    def has_reasons(self) -> bool:
        """Whether the mark is anything else than what the only or last attempts earned."""
        mark = self.mark
        return (mark.by_hand or mark.late or mark.undated) or any(
            own.by_hand or own.extension or own.accepted or own.choice not in (None, "only", "last")
            for own in mark.exercises.values()
        )

    @property
    def label(self) -> str:
        """For a list that has no column for the id."""
        return f"{self.name} [{self.id}]" if self.has_namesake else self.name


class Move(Data, frozen=True):
    """A grade that differs from that of the last finished run."""

    name: str
    exercise: str
    """Empty for a teacher's score for the whole assignment."""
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
    kept: list[tuple[str, Message]] = []
    """The grades in the sheet that stayed, although the mark is another."""
    advice: list[Message] = []
    """How to upload it, step by step."""
    apart: list[str] = []
    """Whose grade is in a second worksheet, so that their feedback in Moodle keeps its formatting."""


class Overview(Data, frozen=True):
    source: str
    assignment: Assignment
    """Without `-a` it has no name."""
    suites: dict[str, Suite]
    rows: list[Row]
    notes: list[FileNote]
    """About files that are nobody's."""
    moves: list[Move]
    limited: bool
    upload: Upload | None = None
    feedback: bool = False
    alerts: list[Message] = []

    @property
    def max_score(self) -> float:
        return self.assignment.maximum

    def passed(self, row: Row) -> bool:
        """Whether all the code is right, whatever lateness or a decision made of the mark."""
        if not row.cells:
            return row.mark.is_full
        return len(row.cells) == len(self.suites) and all(cell.grade.status == "passed" for cell in row.cells.values())

    def status(self, row: Row) -> Status | Literal["absent", "too-late"]:
        match row.mark.state:
            case "marked":
                return "passed" if self.passed(row) else "failed"
            case "missing":
                return "absent"
            case state:
                return state

    def total(self, row: Row) -> float | None:
        return row.mark.out_of()

    def attention(self) -> list[tuple[str, list[tuple[Row, Message]]]]:
        """Whose mark a teacher should look at before signing it. Each list has the key of its heading."""
        lists = {
            "batch.late-heading": [row for row in self.rows if row.mark.late],
            "batch.undated-heading": [row for row in self.rows if row.mark.undated],
            "batch.drafts-heading": [row for row in self.rows if row.draft],
            "batch.by-hand-heading": [
                row for row in self.rows if any(each.by_hand for each in (row.mark, *row.mark.exercises.values()))
            ],
        }
        return [(heading, [(row, row.explanation) for row in rows]) for heading, rows in lists.items() if rows]

    def scores(self, exercise: str) -> list[tuple[float, Grade]]:
        grades = (row.cells[exercise].grade for row in self.rows if exercise in row.cells)
        return [(grade.score, grade) for grade in grades if grade.score is not None]

    def mean(self, exercise: str) -> float | None:
        if not (scores := self.scores(exercise)):
            return None
        passed = all(grade.status == "passed" for _, grade in scores)
        mean = sum(score for score, _ in scores) / len(scores)
        return rounded(mean, self.suites[exercise].max_score, passed=passed, decimals=1)

    def not_graded(self) -> list[tuple[Row, list[str], Cell]]:
        """With the exercises for which a student has the same reason taken together. A teacher's score settles it."""
        found: dict[tuple[str, str, Message | None], tuple[Row, list[str], Cell]] = {}
        for row in self.rows:
            for exercise, cell in row.cells.items():
                if row.mark.state == row.mark.exercises[exercise].state == "not-graded":
                    found.setdefault((row.id, cell.path, cell.reason), (row, [], cell))[1].append(exercise)
        return list(found.values())
