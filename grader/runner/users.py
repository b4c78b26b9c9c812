"""What a fork server that runs as root does so that its children are not root."""

import os
import sys

from .library import within
from .slots import in_a_fork

_NOBODY = 65534
# Far above those of people. Added to a process id, it gives each child a user of its own.
_SPARE_USERS = 1 << 30


def count_as_a_stranger() -> bool:
    """The limit on threads goes by the real user, and spares root. Access to files goes by the effective one."""
    try:
        os.setresuid(_SPARE_USERS + os.getpid(), -1, -1)
    except OSError:
        return False
    return True


def become_a_stranger(folder: str) -> bool:
    """Become a user who owns only this folder. Returns whether no other process has that user."""
    user = _SPARE_USERS + os.getpid()
    try:
        os.chown(folder, user, -1)
    except OSError:
        # A container may know only the first 65,536 users.
        user = _NOBODY
        os.chown(folder, user, -1)
    os.setgroups([])
    os.setresgid(_NOBODY, _NOBODY, _NOBODY)
    os.setresuid(user, user, user)
    return user != _NOBODY


def can_change(base: str) -> bool:
    """Whether Python still works for a stranger who works in a folder in `base`."""

    def attempt() -> None:
        keep_library_in_reach()
        os.chdir(folder)
        become_a_stranger(folder)
        os.listdir()
        # One module in Python and one in C, neither of them loaded yet.
        __import__("colorsys")
        __import__("_csv")

    os.chmod(base, 0o711)
    os.mkdir(folder := os.path.join(base, "trial"), 0o700)
    try:
        return in_a_fork(attempt)
    finally:
        os.rmdir(folder)


def keep_library_in_reach() -> None:
    """Import through an open descriptor what lies behind a closed folder, such as /root.

    From there `..` leads up to just below the closed folder. So this is done only where that opens up nothing but
    Python's installation or the virtual environment, and never a project that has the environment inside it.
    """
    harmless = {_below_closed(os.path.dirname(os.__file__)), os.path.realpath(sys.prefix)} - {None}
    for index, entry in enumerate(sys.path):
        if os.path.isdir(entry) and _below_closed(entry) in harmless:
            sys.path[index] = detour = f"/proc/self/fd/{os.open(entry, os.O_PATH)}"
            for module in list(sys.modules.values()):
                paths = getattr(module, "__dict__", {}).get("__path__")
                if isinstance(paths, list):
                    paths[:] = [detour + path.removeprefix(entry) if within(path, entry) else path for path in paths]


def _below_closed(path: str) -> str | None:
    """The folder on the way to `path` that lies directly in the nearest one that strangers cannot enter."""
    path = os.path.realpath(path)
    while path != "/":
        if not os.stat(os.path.dirname(path)).st_mode & 0o001:
            return path
        path = os.path.dirname(path)
    return None
