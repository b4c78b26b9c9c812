"""Finds out once which guards this system offers, and puts each forked child behind them."""

import os
import resource
from collections.abc import Callable
from resource import RLIMIT_AS, RLIMIT_DATA, getrlimit, setrlimit
from typing import Any

from . import hook, kernel, landlock, seccomp, users
from .library import Library, within
from .slots import Slot, Slots
from .wire import MAX_FILE, MAX_THREADS

_MAX_DESCRIPTORS = 64
# The runner's own needs, on top of the exercise's limit.
_OVERHEAD = 12 << 20
# Libraries such as NumPy take addresses for their code, which are no memory of the student's.
_ADDRESSES = 512 << 20


class Confinement:
    def __init__(self, base: str, disabled: list[str]) -> None:
        self.library = Library()
        self._base = base
        self._server = os.getpid()
        self._root = os.geteuid() == 0
        if kernel.AVAILABLE:
            kernel.forgo_new_privileges()
        else:
            disabled = [*disabled, "landlock", "seccomp", "tmpfs"]
        _volunteer_for_the_oom_killer()
        self._abi = 0 if "landlock" in disabled else landlock.version()
        self._filter = None if "seccomp" in disabled else _working_filter()
        self.slots = Slots(base, self.library, self._abi, tmpfs="tmpfs" not in disabled)
        self._user = self._root and not self._abi and "user" not in disabled and users.can_change(base)
        self._hook = not (self._abi and self._filter) and "hook" not in disabled
        # Root can then use an interpreter in someone's home, and Landlock still decides what is read.
        self._capabilities = kernel.READ_ANY_FILE if self._root and self._abi and self._filter else 0
        self._addresses, self._data = _memory_in_use()
        if self._user:
            users.keep_library_in_reach()
        if self._filter:
            for name in ("chmod", "utime"):
                setattr(os, name, _pointless_in(base, getattr(os, name)))
        _lower(resource.RLIMIT_CORE, 0)
        _lower(resource.RLIMIT_FSIZE, MAX_FILE)
        held = {
            "landlock": self._abi,
            "seccomp": self._filter,
            "limits": True,
            "tmpfs": self.slots.tmpfs,
            "user": self._user,
            "hook": self._hook,
        }
        self.guards = [name for name, holds in held.items() if holds]

    def hide(self, path: str) -> None:
        self.library.hidden.append(path)
        self.slots.outdate()

    def give_back(self, slot: Slot) -> None:
        # Without seccomp, a child can set its folder's time back.
        self.slots.give_back(slot, reusable=bool(self._filter))

    def enter(self, slot: Slot) -> list[int]:
        """In a new child. Returns three files without a name, for its standard streams."""
        os.chdir(slot.path)
        files = [_nameless_file() for _ in range(3)]
        self._take_own_user(slot)
        _lower(resource.RLIMIT_NOFILE, _MAX_DESCRIPTORS)
        if kernel.AVAILABLE:
            try:
                kernel.keep_capabilities(self._capabilities)
            except PermissionError:
                kernel.keep_capabilities(0)
            kernel.die_with_parent()
        if os.getppid() != self._server:
            os._exit(1)
        if slot.rules is not None:
            landlock.enter(slot.rules)
        for other in self.slots.all:
            if other.rules is not None:
                os.close(other.rules)
        if self._filter:
            kernel.install_filter(seccomp.for_process(self._filter, os.getpid()))
        if self._hook:
            hook.install(self.library, slot.path)
        return files

    def _take_own_user(self, slot: Slot) -> None:
        """The kernel counts threads by user, so the child becomes a user of its own where it can."""
        if self._user:
            if users.become_a_stranger(slot.path):
                _lower(resource.RLIMIT_NPROC, MAX_THREADS)
        elif self._root:
            if users.count_as_a_stranger():
                _lower(resource.RLIMIT_NPROC, MAX_THREADS)
        elif self.slots.tmpfs and self._abi >= 2:
            # Kernels this recent count by user namespace, which holds only the server and its children.
            _lower(resource.RLIMIT_NPROC, 8 * MAX_THREADS)

    def limit_memory(self, size: int) -> None:
        _lower(RLIMIT_DATA, self._data + _OVERHEAD + size)
        _lower(RLIMIT_AS, self._addresses + _ADDRESSES + size)


def _lower(kind: int, limit: int) -> None:
    try:
        setrlimit(kind, (limit, limit))
    except ValueError:
        # The grader itself runs under a lower one.
        setrlimit(kind, (getrlimit(kind)[1],) * 2)


def _volunteer_for_the_oom_killer() -> None:
    """When the machine runs out of memory, a child goes first. Its work is tried again."""
    try:
        with open("/proc/self/oom_score_adj", "wb", buffering=0) as file:
            file.write(b"500")
    except OSError:
        return


def _working_filter() -> bytes | None:
    try:
        # A filter that allows everything: a single `return ALLOW`.
        kernel.install_filter(b"\x06\x00\x00\x00\x00\x00\xff\x7f")
    except OSError:
        return None
    return seccomp.build()


def _memory_in_use() -> tuple[int, int]:
    """The addresses and the data of this process, in bytes."""
    try:
        with open("/proc/self/statm", "rb") as file:
            pages = file.read().split()
    except OSError:
        return 64 << 20, 16 << 20
    return int(pages[0]) * resource.getpagesize(), int(pages[5]) * resource.getpagesize()


def _nameless_file() -> int:
    try:
        return os.memfd_create("stream")
    except (AttributeError, OSError):
        descriptor = os.open("stream", os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        os.unlink("stream")
        return descriptor


def _pointless_in(folder: str, function: Callable[..., None]) -> Callable[..., None]:
    """The filter cannot tell whose file is meant, and refuses these calls. `shutil.copy` must still work."""

    def stand_in(path: Any, *arguments: Any, **keywords: Any) -> None:
        if isinstance(path, int) or not within(os.path.abspath(os.fsdecode(path)), folder):
            function(path, *arguments, **keywords)

    return stand_in
