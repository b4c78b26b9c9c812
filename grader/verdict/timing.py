"""How much time a submission's cases get. docs/exercise-format.md states these rules for teachers.

All budgets count the student's own time, as the sandbox reports it, so a busy or paused machine changes no grade.
"""

import math
import time

from grader.model.errors import GraderError
from grader.model.observation import Observation
from grader.model.suite import Suite

COSTLY = ("time-limit", "memory-limit", "output-limit")
GIVE_UP_AFTER = 20
"""Stops of a part that has never returned."""
SHORTEST_LIMIT = 0.01
# Of the total time, so much is still there for the parts that a slow one has left nothing.
_RESERVE = 0.1
# To answer for a missed deadline, the student's code must have had this share of the time up to it.
_OWN_SHARE = 2 / 3


class Clock:
    """The time that all cases of one submission have together."""

    def __init__(self, suite: Suite, deadline: float | None = None) -> None:
        """`deadline` is when the caller needs a result, on `time.monotonic`'s clock."""
        self.seconds = suite.total_seconds
        self.reserve = _RESERVE * self.seconds / max(len(suite.parts), 1)
        self._start = time.monotonic()
        self._deadline = math.inf if deadline is None else deadline
        self._missed_deadline = False
        self.available = max(min(self.seconds, self._deadline - self._start), 1)
        """What the student is told there was."""
        self.used = 0.0
        self.stops = 0
        self.ran_out = False
        self.ran_out_before_hidden = False
        """Only then is the student told: how long the hidden cases took would say something about them."""
        self.endless_lines: set[int] = set()
        """Where a function hung that never returned for any input. Never in a helper, which may well be right."""

    def allows(self, seconds: float, used_by_part: float) -> bool:
        """Whether there is still time for a step with this limit."""
        if self.used > self.seconds and used_by_part >= self.reserve:
            self.ran_out = True
            return False
        if self.until_deadline() < seconds:
            self.miss_deadline()
            return False
        return True

    def until_deadline(self) -> float:
        return self._deadline - time.monotonic()

    def miss_deadline(self) -> None:
        self.ran_out = self._missed_deadline = True

    def check_fairness(self, ran: int, total: int) -> None:
        """After so many of the cases ran. Raises GraderError where the machine may have made them miss the deadline."""
        if not self._missed_deadline:
            return
        would_have_fitted = not self.stops and self.used * total < ran * self.available
        if would_have_fitted or self.used < _OWN_SHARE * (time.monotonic() - self._start):
            raise GraderError("the time limit passed before all cases had run, because the machine was slow or busy")


class PartClock:
    """The limit for one part's cases: short once the part has shown that it hangs, so that all still get their turn."""

    def __init__(self, seconds: float, clock: Clock) -> None:
        self._full = seconds
        self._clock = clock
        self._used = 0.0
        self._stops = 0
        """Those that cost time or memory."""
        self._deaths = 0
        """All stops that cost a process."""
        self._hung = False
        self._hung_at: set[int | None] = set()
        self._is_suspect = False
        """It may call another part that never ends. It gets a short limit, for as long as it hangs only there."""
        self._is_hurried = False
        """The deadline has shortened the present limit."""
        self._returned: list[float] = []
        """The time of each case that was not stopped."""

    def begin(self) -> None:
        """Before a group of cases."""
        if self._clock.endless_lines and not self._returned and not self._stops:
            self._is_suspect = True

    def always_hangs(self) -> bool:
        return self._hung and self._is_hopeless()

    def mark_endless(self, own_lines: range) -> None:
        if any(line in own_lines for line in self._hung_at if line):
            self._clock.endless_lines.update(own_lines)

    def has_time(self, seconds: float = 0) -> bool:
        return self._clock.allows(seconds, self._used)

    def _is_hopeless(self) -> bool:
        return not self._returned and self._deaths >= GIVE_UP_AFTER

    def limit(self) -> float | None:
        """For the next cases. None where they are to be skipped."""
        seconds = self._full
        if self._is_suspect or self._stops >= 2 or (self._stops and self._clock.stops >= 2 and not self._returned):
            usual = sorted(self._returned)[len(self._returned) // 2] if self._returned else 0.0
            # A suspect that is stopped in its own code gets the full limit after all.
            share = 10 if self._stops < 4 and not (self._is_suspect and self._stops) else 100
            seconds = min(seconds, max(seconds / share, 5 * usual, SHORTEST_LIMIT))
        # A short deadline must leave room to start at all. A case that it cuts short is skipped, not failed.
        if self._is_hopeless() or not self.has_time(min(seconds, 1, self._clock.available / 10)):
            return None
        left = max(self._clock.until_deadline(), SHORTEST_LIMIT)
        self._is_hurried = left < seconds
        return min(seconds, left)

    def clears_suspicion(self, last: Observation) -> bool:
        """Whether a suspect part was slow in code of its own. That case then runs again, with the full limit."""
        if not (self._is_suspect and last.stop == "time-limit" and last.line not in self._clock.endless_lines):
            return False
        self._is_suspect, self._stops, self._hung = False, 0, False
        return True

    def note(self, seen: tuple[Observation, ...], seconds: float) -> bool:
        """Book a case that ran under this limit. Returns whether its outcome counts."""
        stop = seen[-1].stop
        took = sum(seconds if step.stop == "time-limit" else step.seconds for step in seen)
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
        if self._is_hurried:
            self._clock.miss_deadline()
        self._hung_at.add(seen[-1].line)
        # A part that never had its full time cannot be called too slow.
        self._hung = self._hung or self._is_suspect or seconds == self._full
        return self._hung
