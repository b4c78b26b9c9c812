"""What each back end offers for keeping a step's time."""

from collections.abc import Callable
from types import FrameType
from typing import Protocol


class StepTimer(Protocol):
    """Ends the process when a step takes too long."""

    threads: int
    """How many it uses for that."""
    seconds: float
    """The limit of the present step."""

    def start(self, seconds: float) -> None: ...

    def stop(self) -> float:
        """The seconds that the code has used since `start`."""

    def pause(self) -> None:
        """Until `resume`, the time is the runner's own. The grader still ends a step that is far past its limit."""

    def resume(self) -> None: ...

    def tick(self, handler: Callable[[int, FrameType | None], None]) -> None:
        """From now on, call this signal handler after every few milliseconds of computing."""
