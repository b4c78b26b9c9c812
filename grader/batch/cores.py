"""How many workers this machine has room for."""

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
