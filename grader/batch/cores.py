"""How a run uses this machine's cores."""

import contextlib
import math
import os
import sys
from pathlib import Path

# Windows cannot wait for more pipes at once.
MOST = 60 if sys.platform == "win32" else 256


def usable() -> int:
    """The cores that this process may run on, or fewer where a container has a quota."""
    if sys.platform != "linux":
        return min(os.cpu_count() or 1, MOST)
    cores = min(len(os.sched_getaffinity(0)), MOST)
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):
        return cores
    return min(cores, math.ceil(quota / period))


def favour_throughput() -> None:
    """For this process and all that it starts. Otherwise each reply of a student's process interrupts that process."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            if os.sched_getscheduler(0) == os.SCHED_OTHER:
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
