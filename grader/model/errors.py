"""The three ways in which no grade comes about. None of them is ever a student's zero."""

from collections.abc import Iterable
from typing import NamedTuple


class Refusal(Exception):
    """A wrong call or a missing file (exit code 2). A key with fields, which `report` puts into words."""

    def __init__(self, key: str, **fields: object) -> None:
        super().__init__(key)
        self.key = key
        self.fields = fields

    def __str__(self) -> str:
        return f"{self.key}: {self.fields}"


class Problem(NamedTuple):
    """One fault of an exercise, in English, for its author."""

    file: str
    line: int | None
    message: str
    secret: str = ""
    """Details that quote a hidden case or the reference. Only the authoring commands print them."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"


class ExerciseError(Exception):
    """The exercise is faulty (exit code 2)."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(sorted(dict.fromkeys(problems), key=lambda problem: (problem.file, problem.line or 0)))
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class GraderError(Exception):
    """The grader itself failed (exit code 3). The message is English and quotes nothing hidden."""


class CannotJudge(GraderError):
    """The exercise has no verdict for an answer, as where its checker crashes."""


class HiddenFault(CannotJudge):
    """In a hidden case. How it went wrong depends on that case, so only staff get the `__cause__`."""

    def __init__(self) -> None:
        super().__init__("the exercise cannot judge the answer to a hidden case")


def reason_of(error: Exception) -> str:
    """What went wrong in the grader, in a line."""
    return str(error) if isinstance(error, GraderError | OSError) else f"{type(error).__name__}: {error}"
