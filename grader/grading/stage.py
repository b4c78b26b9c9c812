"""What one of the three calls hands to the next."""

from collections.abc import Mapping, Sequence

from grader.model.base import Data
from grader.model.case_run import CaseRun
from grader.model.observation import Loaded
from grader.model.result import Result
from grader.model.suite import Suite
from grader.model.trial import Program


class Execution(Data, frozen=True):
    """What the submission did while its cases ran."""

    suite: Suite
    program: Program
    loaded: Loaded
    attempts: Mapping[str, Sequence[CaseRun]]
    """By the name of the part."""

    @property
    def fails(self) -> bool:
        return any(attempt.mismatch or not attempt.observations for each in self.attempts.values() for attempt in each)

    @property
    def changes_arguments(self) -> bool:
        return any(seen.changes for each in self.attempts.values() for attempt in each for seen in attempt.observations)


class Stage(Data, frozen=True):
    result: Result
    """For staff, and complete as it stands. Later stages add findings, and never change a score."""
    execution: Execution | None = None
    """None where nothing ran, so there is nothing to explain."""
