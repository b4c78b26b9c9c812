"""Work is counted and never timed, so that a file gets the same hint on every run. A unit is about a microsecond."""

from dataclasses import dataclass

PER_PROCESS = 12_000
PER_BATCH = 600
PER_CHARACTER = 0.6
"""Of a version that is compiled."""
PER_TRIAL = 60
PER_FOLDER = 1_500
"""For a trial that has files."""
PER_LINE = 0.5
"""That the student's code runs."""
PER_EDIT = 30
PER_DONOR = 700
PER_ALIGNED_PAIR = 12
PER_PROVED_CASE = 200


@dataclass
class Budget:
    left: float

    def spend(self, work: float) -> None:
        self.left -= work
