"""A program may pause for its user, as in a countdown or before its window closes. The grader does not wait."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager

MAX_SKIPPED = 60.0
"""Seconds in one run. A program that sleeps for longer is waiting for something, and runs out of time."""
# Code that reads a clock or runs beside other code could tell that no time has passed.
_NOTICES = (
    r"\b(?:time|default_timer|monotonic|perf_counter|today)(?:_ns)?\(\)|\.now\(|\b(?:threading|concurrent|sched)\b"
)


@contextmanager
def without_pauses(source: str) -> Iterator[None]:
    sleep, left = time.sleep, MAX_SKIPPED

    def skip(seconds: float, /) -> None:
        nonlocal left
        if type(seconds) in (int, float) and 0 <= seconds <= left:
            left -= seconds
        else:
            sleep(seconds)

    if "sleep" in source and not re.search(_NOTICES, source):
        vars(time)["sleep"] = skip
    try:
        yield
    finally:
        vars(time)["sleep"] = sleep
