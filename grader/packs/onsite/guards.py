"""What stands between a student's code and the result where the sandbox has no Landlock. Standard library only."""

import contextlib
import ctypes
import os
import signal
from collections.abc import Iterator

_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 4, 36


def _prctl(option: int, value: int) -> None:
    with contextlib.suppress(AttributeError):  # Not Linux.
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def close_to_inspection() -> None:
    """Other processes of this user can no longer reach this one's memory or descriptors, as through /proc."""
    _prctl(_PR_SET_DUMPABLE, 0)


def adopt_orphans() -> None:
    """Whatever descends from this process stays its descendant, also when it starts a session of its own."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)


def end_descendants() -> None:
    """Kills the children, then the orphans that this process adopts from them, until none is left."""
    while children := list(_children()):
        for pid in children:
            os.kill(pid, signal.SIGKILL)
        for pid in children:
            os.waitpid(pid, 0)


def _children() -> Iterator[int]:
    for name in os.listdir("/proc") if os.path.isdir("/proc") else ():
        if name.isdigit():
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    yield int(name)


def snapshot(folder: str) -> list[tuple[str, int, int]]:
    """Differs once anything in the folder has been touched, even if it was put back: a user cannot set a ctime."""
    paths = [os.path.dirname(folder)]
    for parent, _, names in os.walk(folder):
        paths += [parent, *(os.path.join(parent, name) for name in names)]
    return sorted((path, status.st_ino, status.st_ctime_ns) for path in paths for status in [os.lstat(path)])


def keep_private(*paths: str) -> None:
    for path in paths:
        # It may be someone else's, or lie on a disk that is only for reading.
        with contextlib.suppress(OSError):
            os.chmod(path, 0o700 if os.path.isdir(path) else 0o600)
