"""What is compared."""

from typing import Literal

from grader.model.base import Data
from grader.model.result import Result

Role = Literal["student", "earlier", "reference"]


class Author(Data, frozen=True):
    id: str
    """Unique among all authors."""
    name: str
    role: Role = "student"
    """Only a pair with a student in it counts."""
    teams: frozenset[str] = frozenset()
    """Authors with one of these in common are no pair: a group's members, or one person in two years."""
    origin: str = ""
    """Of earlier work: the year or the class."""


class ComparedWork(Data, frozen=True):
    """One author's program for one exercise. Of several for the same exercise, the last counts."""

    author: Author
    exercise: str
    files: dict[str, str]
    """Source by file name."""
    wrong_answers: tuple[tuple[str, str], ...] = ()
    """Calls that it fails, each with what it gave."""


def wrong_answers(result: Result) -> tuple[tuple[str, str], ...]:
    """From staff's copy of a result."""
    cases = (case for part in result.parts for case in part.cases if case.status == "failed")
    return tuple((" ".join(filter(None, (case.call, case.stdin))), case.actual) for case in cases if case.actual)
