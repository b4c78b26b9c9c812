"""What a mark is made from, and the mark with its reasons. Every datetime has a zone."""

from datetime import datetime
from typing import Literal

from grader.model.base import Data, Text
from grader.model.score import rounded

DEFAULT_TIMEZONE = "Europe/Brussels"

MarkState = Literal["marked", "not-graded", "too-late", "missing"]
"""Only `marked` has points. `too-late`: there is work, but all of it came after the assignment closed."""

Choice = Literal["only", "last", "best", "chosen", "before-extension"]
"""Why an attempt is the one that counts. `before-extension`: it beats the last one, which an extension let in."""


class LateRule(Data, frozen=True):
    per_day: float = 0.0
    """The share of the earned score that each day begun costs, from 0 to 1."""
    until: datetime | None = None
    """Later work does not count. An extension moves this along with the deadline."""


class Assignment(Data, frozen=True):
    name: str
    exercises: dict[str, float]
    """The points that each counts for, in the teacher's order."""
    title: Text = {}
    opens: datetime | None = None
    due: datetime | None = None
    late: LateRule | None = None
    """Without one, an attempt after `due` does not count."""
    counts: Literal["last", "best"] = "last"
    feedback: Literal["now", "on-release"] = "now"
    timezone: str = DEFAULT_TIMEZONE
    """Days are counted, and times are shown, on this zone's clock."""

    @property
    def maximum(self) -> float:
        return round(sum(self.exercises.values()), 6)


class Course(Data, frozen=True):
    title: Text
    assignments: dict[str, Assignment]
    timezone: str = DEFAULT_TIMEZONE


class Attempt(Data, frozen=True):
    """One time that a student handed in one exercise."""

    id: str
    """Unique among the student's attempts at this exercise."""
    exercise: str
    share: float | None
    """From 0 to 1, as `model.score.share` gives it. None while it waits, or where the grader failed."""
    time: datetime | None = None
    """When it was received; None where that is not known."""
    number: int = 0
    """Rises with time. It orders attempts that have the same time, or none."""


class Decision(Data, frozen=True):
    """What a teacher decided for one student. A later score or choice of attempt replaces an earlier one."""

    exercise: str | None = None
    """None for the whole assignment."""
    score: float | None = None
    """In the points that the exercise, or else the assignment, counts for. Lateness takes nothing off it."""
    comment: str = ""
    """The reason, which the student gets to read."""
    attempt: str | None = None
    """The id of the attempt that counts. If it is late it stays so, unless `accept_late` or `due` says otherwise."""
    due: datetime | None = None
    """An extension. One that ends before the assignment's own deadline changes nothing."""
    accept_late: bool = False
    """However late the work is, it counts in full."""


class Lateness(Data, frozen=True):
    days: int = 0
    """Days begun since the deadline; 0 is on time."""
    penalty: float = 0.0
    """The share of the earned score that this costs."""
    counts: bool = True


class Points(Data, frozen=True, kw_only=True):
    """What the mark for an exercise and that for an assignment have in common."""

    state: MarkState
    maximum: float
    points: float | None = None
    """Not rounded. Show `out_of()`."""
    earned: float | None = None
    """What the work is worth before lateness and before a teacher's score."""
    by_hand: bool = False
    """`points` is a teacher's score."""
    comments: tuple[str, ...] = ()

    @property
    def is_full(self) -> bool:
        return self.points is not None and self.points >= self.maximum - 1e-9

    def out_of(self, maximum: float | None = None) -> float | None:
        """Rounded, once, on its own scale or on that of a gradebook's column."""
        if self.points is None:
            return None
        scale = self.maximum if maximum is None else maximum
        return rounded(self.points / self.maximum * scale if self.maximum else 0.0, scale, passed=self.is_full)


class ExerciseMark(Points, frozen=True, kw_only=True):
    attempt: str | None = None
    """The id of the attempt that counts."""
    choice: Choice | None = None
    lateness: Lateness = Lateness()
    """Of the attempt that counts. With `too-late`, of the first that came."""
    undated: bool = False
    """There is a deadline, but the attempt has no time. Nothing was taken off, and someone has to be told."""
    extension: datetime | None = None
    """The student's own deadline, where it is later than the assignment's."""
    accepted: bool = False
    """The attempt is late, and a teacher let it count in full."""
    too_late: tuple[str, ...] = ()
    """The ids of the attempts that came after the assignment closed."""


class Mark(Points, frozen=True, kw_only=True):
    """For an assignment. An exercise without work earns nothing; one that is not graded leaves the mark open."""

    exercises: dict[str, ExerciseMark]
    """Every exercise of the assignment."""

    @property
    def late(self) -> bool:
        """Whether any work came after the student's deadline without being accepted."""
        return any(own.lateness.days or own.too_late for own in self.exercises.values())

    @property
    def undated(self) -> bool:
        """Whether an unknown time of handing in bears on the mark."""
        return not self.by_hand and any(own.undated and not own.by_hand for own in self.exercises.values())
