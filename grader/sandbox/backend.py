"""What a back end offers: processes that take orders and give lines."""

from collections.abc import Iterable
from typing import Protocol

TRICKLE = 4096
"""Fewer bytes than this at a time, which complete no reply, do not stop a process's clock."""


def longest_wait(seconds: float) -> float:
    """For a step with this limit that neither ends nor uses up its time. Then the machine is too busy to tell."""
    return 60 + 30 * seconds


class Lost(Exception):
    """A process or its server ended through no act of the student's code. The work can be tried again."""


class Process(Protocol):
    modules: frozenset[str]
    """The optional parts of the runner that it has."""

    @property
    def stopped(self) -> bool:
        """Whether it has passed a limit. No later reply counts."""

    def greeted(self, pid: int, folder: str) -> None: ...

    def send(self, data: bytes) -> None:
        """Never blocks: what the process does not take yet is sent during `receive`."""

    def expect(self, seconds: float) -> None:
        """A piece of work with this limit begins."""

    def receive(self) -> bytes:
        """More of what it writes. Empty once it has ended, or was ended for passing a limit."""

    def spent(self) -> float:
        """Roughly the seconds that it has computed or slept."""

    def ending(self) -> str | int:
        """After the end: the stop that it came to, or its exit code. Raises Lost."""

    def close(self) -> None: ...


class Backend(Protocol):
    def guards(self) -> frozenset[str]: ...

    def hide(self, paths: Iterable[str]) -> None: ...

    def start(self, modules: frozenset[str]) -> Process:
        """A fresh process that has these optional parts of the runner. Raises Lost."""

    def close(self) -> None: ...
