"""Code may pause for its user, as in a countdown or before its window closes. The grader does not wait."""

import re
import time
from collections.abc import Callable

MAX_SKIPPED = 60.0
"""Seconds in one step. Code that sleeps for longer is waiting for something, and runs out of time."""
_NOTICES = (
    r"\b(?:time|default_timer|monotonic|perf_counter|today)(?:_ns)?\(\)|\.now\(|\b(?:threading|concurrent|sched)\b"
)


def notices_time(source: str) -> bool:
    """Code that reads a clock or runs beside other code could tell that a pause was skipped."""
    return bool(re.search(_NOTICES, source))


class Pauses:
    def __init__(self, has_user: Callable[[], bool]) -> None:
        """`has_user` tells whether the running step is one that someone would be looking at."""
        self._has_user = has_user
        self.left = 0.0
        """The seconds that the step may still skip."""

    def skip_in(self, source: str) -> None:
        """Before any of it runs, since it may take `sleep` from its module or replace it there."""
        sleep = time.sleep

        def skip(seconds: float, /) -> None:
            if type(seconds) in (int, float) and 0 < seconds <= self.left and self._has_user():
                self.left -= seconds
            else:
                sleep(seconds)

        if "sleep" in source and not notices_time(source):
            vars(time)["sleep"] = skip
