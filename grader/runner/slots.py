"""The working folders of the fork server's children, each with the Landlock rules that lead to it."""

import os
from collections.abc import Callable
from os import utime

from . import kernel, landlock
from .folder import empty
from .library import Library
from .wire import MAX_FILES, MAX_FOLDER


class Slot:
    def __init__(self, path: str) -> None:
        self.path = path
        self.rules: int | None = None
        self.outdated = False


class Slots:
    """Mounting and writing rules cost more than a fork, so a folder in which nothing was made serves again."""

    def __init__(self, base: str, library: Library, abi: int, tmpfs: bool) -> None:
        self._base = base
        self._library = library
        self._abi = abi
        self._free: list[Slot] = []
        self.all: list[Slot] = []
        self.tmpfs = tmpfs and self._enter_namespace()

    def _enter_namespace(self) -> bool:
        def attempt() -> None:
            kernel.own_mounts()
            kernel.mount_tmpfs(self._base, MAX_FOLDER, 0)

        # Some systems refuse only halfway, and a user namespace cannot be left again.
        if os.geteuid() and not in_a_fork(attempt):
            return False
        try:
            attempt()
        except OSError:
            return False
        return True

    def take(self) -> Slot:
        if self._free:
            return self._free.pop()
        slot = Slot(os.path.join(self._base, os.urandom(8).hex()))
        os.mkdir(slot.path, 0o700)
        if self.tmpfs:
            kernel.mount_tmpfs(slot.path, MAX_FOLDER, MAX_FILES)
        # Making or removing an entry changes this time. Listing would bring a student's names into the server.
        utime(slot.path, (0, 0))
        if self._abi:
            slot.rules = landlock.ruleset(self._abi, self._library, slot.path)
        self.all.append(slot)
        return slot

    def give_back(self, slot: Slot, reusable: bool) -> None:
        if reusable and not slot.outdated and os.stat(slot.path).st_mtime == 0:
            self._free.append(slot)
        else:
            self._remove(slot)

    def outdate(self) -> None:
        for slot in self.all:
            slot.outdated = True
        while self._free:
            self._remove(self._free.pop())

    def _remove(self, slot: Slot) -> None:
        self.all.remove(slot)
        if slot.rules is not None:
            os.close(slot.rules)
        if self.tmpfs:
            kernel.unmount(slot.path)
        try:
            os.rmdir(slot.path)
        except OSError:
            in_a_fork(lambda: (empty(slot.path), os.rmdir(slot.path)))  # type: ignore[func-returns-value]

    def close(self) -> None:
        if self.tmpfs:
            kernel.unmount(self._base)
        empty(self._base)
        os.rmdir(self._base)


def in_a_fork(action: Callable[[], object]) -> bool:
    """Whether it succeeds in a process of its own, which leaves this one as it was."""
    if not (pid := os.fork()):
        try:
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0
