"""How much time a submission's cases get. docs/exercise-format.md states these rules for teachers."""

import time

from grader.model.observation import Observation
from grader.model.suite import Suite

COSTLY = ("time-limit", "memory-limit", "output-limit")
# A part that was stopped this often without ever returning is given up.
HOPELESS = 20
SHORTEST_LIMIT = 0.01
# The clock on the wall is only a backstop, so that a busy machine changes no grade.
WALL_FACTOR = 3
# Of the total time, so much is still there for the parts that a slow one has left nothing.
_RESERVE = 0.1


class Clock:
    """The time that all cases of one submission have together."""

    def __init__(self, suite: Suite, deadline: float | None = None) -> None:
        self.seconds = suite.total_seconds
        self.deadline = min(time.monotonic() + WALL_FACTOR * self.seconds, deadline or float("inf"))
        self.available = max(min(self.seconds, self.deadline - time.monotonic()), 1)
        """What the student is told there was."""
        self.reserve = _RESERVE * self.seconds / max(len(suite.parts), 1)
        self.used = 0.0
        self.stops = 0
        self.ran_out = False
        self.traps: set[int] = set()
        """Where a function hung that never returned for any input. Never in a helper, which may well be right."""

    def allows(self, seconds: float, used_by_part: float) -> bool:
        """Whether there is still time for a step with this limit, even if it sleeps."""
        spent = self.used > self.seconds and used_by_part >= self.reserve
        allowed = not spent and time.monotonic() + seconds <= self.deadline
        self.ran_out = self.ran_out or not allowed
        return allowed


class Patience:
    """The limit for one part's cases: short once the part has shown that it hangs, so that all still get their turn."""

    def __init__(self, seconds: float, clock: Clock) -> None:
        self._full = seconds
        self._clock = clock
        self._used = 0.0
        self._stops = 0
        self._deaths = 0
        self._hung = False
        self._hung_at: set[int | None] = set()
        self._on_trial = False
        """It gets a short limit from the start, for as long as it hangs only in the traps of another part."""
        self._returned: list[float] = []

    def begin(self) -> None:
        """Before a group of cases."""
        self._on_trial = self._on_trial or (bool(self._clock.traps) and not self._returned and not self._stops)

    def always_hangs(self) -> bool:
        return self._hung and self._is_hopeless()

    def set_traps(self, own_lines: range) -> None:
        self._clock.traps |= {line for line in self._hung_at if line and line in own_lines}

    def has_time(self, seconds: float = 0) -> bool:
        return self._clock.allows(seconds, self._used)

    def _is_hopeless(self) -> bool:
        return not self._returned and self._deaths >= HOPELESS

    def limit(self) -> float | None:
        """For the next cases. None where they are to be skipped."""
        seconds = self._full
        if self._on_trial or self._stops >= 2 or (self._stops and self._clock.stops >= 2 and not self._returned):
            usual = sorted(self._returned)[len(self._returned) // 2] if self._returned else 0.0
            seconds = min(seconds, max(seconds / (10 if self._stops < 4 else 100), 5 * usual, SHORTEST_LIMIT))
        if self._is_hopeless() or not self.has_time(min(seconds, 1)):
            return None
        return min(seconds, max(self._clock.deadline - time.monotonic(), SHORTEST_LIMIT))

    def acquits(self, last: Observation) -> bool:
        """Whether a part on trial was slow outside the traps. It then starts anew, with a clean slate."""
        if not (self._on_trial and last.stop == "time-limit" and last.line not in self._clock.traps):
            return False
        self._on_trial, self._stops, self._hung = False, 0, False
        return True

    def note(self, seen: tuple[Observation, ...], seconds: float) -> bool:
        """Book a case that ran under this limit. Returns whether its outcome counts."""
        stop = seen[-1].stop
        took = seconds if stop == "time-limit" else sum(step.seconds for step in seen)
        self._used += took
        self._clock.used += took
        if not stop:
            self._returned.append(took)
        elif stop in COSTLY:
            self._stops += 1
            self._clock.stops += 1
        self._deaths += stop in (*COSTLY, "exit", "crash")
        if stop != "time-limit":
            return True
        self._hung_at.add(seen[-1].line)
        # A part that never had its full time cannot be called too slow.
        self._hung = self._hung or self._on_trial or seconds == self._full
        return self._hung
