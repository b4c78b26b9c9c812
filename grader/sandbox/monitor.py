"""Judges from the kernel's accounts whether a child has passed a limit.

Only time that the child computes or sleeps counts, never time that it waits for a core or a disk. So a busy machine
changes no grade. Nothing is read until a step has lasted a tick, which few do.
"""

import os
import time

from grader.runner.wire import MAX_FILES, MAX_FOLDER, MAX_THREADS, SLEEP_FACTOR
from grader.sandbox.backend import Lost, longest_wait

_LONGEST_TICK = 0.025
_SHORTEST_TICK = 0.004
# The states of a thread that waits for a core or a disk, or that someone has suspended.
_HELD_UP = frozenset("RDTt")


class Monitor:
    def __init__(self) -> None:
        self._pid = 0
        self._folder: str | None = None
        self._due = time.monotonic() + _LONGEST_TICK
        self.spent = 0.0
        self.expect(1.0)

    def follow(self, pid: int, folder: str | None) -> None:
        """`folder` is given where no tmpfs caps its size."""
        self._pid = pid
        self._folder = folder

    def expect(self, seconds: float) -> None:
        self._seconds = seconds
        self._tick = min(max(seconds / 4, _SHORTEST_TICK), _LONGEST_TICK)
        if self._tick < _LONGEST_TICK:
            self._due = min(self._due, time.monotonic() + self._tick)
        self._cpu: float | None = None
        self._computed = self._slept = self._waited = 0.0

    def pause(self) -> float:
        """The seconds until the next check is due."""
        return min(max(self._due - time.monotonic(), 0.0), self._tick)

    def check(self, waiting: bool) -> str | None:
        """The stop that the child has earned. Without `waiting`, it may be held up by the grader itself."""
        now = time.monotonic()
        if now < self._due:
            return None
        # The grader may have been busy or suspended, and then it does not know what the child did meanwhile.
        elapsed = self._tick + min(now - self._due, self._tick)
        self._due = now + self._tick
        self._waited += elapsed
        if self._waited > longest_wait(self._seconds):
            raise Lost("the machine is too busy to run the student's code")
        if not self._pid:
            return None
        states = _thread_states(self._pid)
        if len(states) > MAX_THREADS:
            return "memory-limit"
        if self._folder and (is_overfull(self._folder) or _disk_bytes(self._pid) > 4 * MAX_FOLDER):
            return "output-limit"
        cpu, before = _cpu_seconds(self._pid), self._cpu
        self._cpu = cpu
        if before is None:
            return None
        computed = max(cpu - before, 0.0)
        slept = max(elapsed - computed, 0.0) if waiting and not _HELD_UP.intersection(states) else 0.0
        self._computed += computed
        self._slept += slept
        self.spent += computed + slept
        # The child's own timer comes first, and is the more exact.
        if self._computed > self._seconds * 1.2 + 0.05 or self._slept > self._seconds * SLEEP_FACTOR:
            return "time-limit"
        return None


def _cpu_seconds(pid: int) -> float:
    try:
        # The clock that clock_getcpuclockid(3) would name.
        return time.clock_gettime(~pid << 3 | 2)
    except OSError:
        return sum(map(int, _stat(f"/proc/{pid}")[11:13])) / os.sysconf("SC_CLK_TCK")


def _thread_states(pid: int) -> list[str]:
    try:
        threads = os.listdir(f"/proc/{pid}/task")[: MAX_THREADS + 1]
    except OSError:
        return []
    return [state for thread in threads for state in _stat(f"/proc/{pid}/task/{thread}")[:1]]


def _stat(path: str) -> list[str]:
    """The fields after the command's name, starting with the state."""
    try:
        with open(f"{path}/stat", "rb", buffering=0) as file:
            return file.read(1024).rpartition(b")")[2].decode().split()
    except OSError:
        return []


def _disk_bytes(pid: int) -> int:
    """What the process has written to a disk. This also counts files that it keeps open after removing them."""
    try:
        with open(f"/proc/{pid}/io", "rb") as file:
            counts = {name: int(count) for name, count in map(bytes.split, file)}
        return counts[b"write_bytes:"] - counts[b"cancelled_write_bytes:"]
    except (OSError, KeyError):
        return 0


def is_overfull(folder: str) -> bool:
    size = count = 0
    waiting = [folder]
    while waiting:
        try:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    count += 1
                    # On Windows, the entry itself has an outdated size for a file that is still open.
                    size += os.lstat(entry.path).st_size
                    if size > MAX_FOLDER or count > MAX_FILES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            # Too deep or closed to us: what cannot be measured is too much.
            return True
    return False
