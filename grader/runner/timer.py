"""What each back end offers for keeping a step's time."""

from collections.abc import Callable
from types import FrameType
from typing import Protocol


class StepTimer(Protocol):
    """Ends a step that takes too long."""

    threads: int
    """How many it uses for that."""
    seconds: float
    """The limit of the present step."""
    on_tick: Callable[[FrameType | None], None] | None
    """Called from a signal handler after every few milliseconds of computing."""

    def start(self, seconds: float) -> None: ...

    def stop(self) -> float:
        """The seconds that the code has used since `start`."""

    def pause(self) -> None:
        """Until `resume`, the time is the runner's own. The grader still ends a step that is far past its limit."""

    def resume(self) -> None: ...
