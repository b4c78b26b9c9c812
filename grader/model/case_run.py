"""A case once it has been run and judged: what the verdict, the findings and the hints are made from."""

from typing import Literal

from grader.model.base import Data, Text
from grader.model.observation import Observation
from grader.model.suite import Case

Channel = Literal["value", "output", "errors", "session", "exception", "exit-code", "file", "arguments"]


class Mismatch(Data, frozen=True):
    """The first way in which a case departs from what is expected."""

    step: int
    channel: Channel
    """Where the difference is. A step that was stopped, or raised unasked, differs in the channel it never reached."""
    types: tuple[str, str] | None = None
    """The expected and the actual type name, at the first place where they differ."""
    path: tuple[int, ...] = ()
    """The positions that lead to that place."""
    only_types: bool = False
    """With the right types, the value would be right."""
    file: str | None = None
    message: Text = {}
    """From the teacher's checker."""
    cell: str | None = None
    """In a table or a large array, Python that leads to the first difference: `.loc[11, 'y']`."""


class CaseRun(Data, frozen=True):
    case: Case
    observations: tuple[Observation, ...] = ()
    """One for each step that was started. Empty where the case was skipped."""
    mismatch: Mismatch | None = None
    seconds: float = 0.0
    """The time limit that it ran under, which shrinks after a function has hung a few times."""

    @property
    def status(self) -> Literal["passed", "failed", "skipped"]:
        if not self.observations:
            return "skipped"
        return "failed" if self.mismatch else "passed"
