"""Work is counted and never timed, so that a file gets the same hint on every run. A unit is about a microsecond."""

from dataclasses import dataclass, field

PER_PROCESS = 12_000
PER_BATCH = 600
PER_CHARACTER = 0.6
"""Of a version that is compiled."""
PER_STEP = 150
PER_FOLDER = 1_500
"""For a trial that has files."""
PER_LINE = 0.5
"""That the student's code runs."""
PER_EDIT = 45
PER_BORROWED_EDIT = 150
PER_DONOR = 400
PER_ALIGNED_PAIR = 8
PER_PROVED_CASE = 200
OVERDRAFT = 300_000


@dataclass
class Budget:
    left: float
    seconds: float = field(init=False)
    """CPU time for the student's code. Only code that does much without running lines gets to the end of this."""

    def __post_init__(self) -> None:
        self.seconds = 1 + 3e-6 * self.left

    @property
    def is_overdrawn(self) -> bool:
        """So far past its end that even a batch that was begun is cut short."""
        return self.seconds <= 0 or self.left < -OVERDRAFT

    def spend(self, work: float) -> None:
        self.left = self.left - work if self.seconds > 0 else min(self.left - work, 0)
