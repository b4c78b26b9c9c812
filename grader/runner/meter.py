"""Counts the lines that the student's code runs, and stops it after a given number.

The search for a hint tries thousands of edited files. With lines in place of seconds, its outcome is the same on every
run, and an edit that loops for ever costs a fraction of a millisecond instead of the process.
"""

import sys
from collections.abc import Callable
from opcode import opmap
from types import FrameType
from typing import Any

from .wire import FILENAME, Fields

MAX_DEPTH = 150
BYTES_PER_LINE = 64
"""A value that keeps doubling would exhaust the process in a few lines, so its growth counts as lines too."""
MAX_HELD = 200
"""The lines at which the types of variables are noted, and how many of those are reported."""

_PLAIN = frozenset((int, float, bool, str, list, tuple, dict, set))
_GROWING = frozenset((list, tuple, str))
# `while True: pass` is one jump to itself, which never starts a line.
_SPIN = bytes([opmap.get("JUMP_BACKWARD", 255), 1])


class Meter:
    def __init__(self, allowed: int, cover: bool) -> None:
        """With `cover`, it also notes which lines ran, and the types of the variables."""
        self._allowed = allowed
        self._count = 0
        self._depth = 0
        self._largest = 0
        self._covered: set[int] | None = set() if cover else None
        self._held: set[tuple[str, str]] = set()
        self._running = False

    def run(self, action: Callable[[], object]) -> None:
        self._running = True
        sys.settrace(self._enter)
        try:
            action()
        finally:
            self._running = False
            sys.settrace(None)

    def report(self, fields: Fields) -> None:
        """Adds what was counted since the trial began."""
        if self._count > self._allowed:
            fields.pop("raised", None)
            fields["stop"] = "time-limit"
        fields["counted"] = self._count
        if self._covered:
            fields["covered"] = sorted(self._covered)
            fields["held"] = sorted(self._held)[:MAX_HELD]

    def resume(self, frame: FrameType) -> None:
        if self._running:
            sys.settrace(self._enter)
            caller: FrameType | None = frame
            while caller:
                if caller.f_code.co_filename == FILENAME:
                    caller.f_trace = self._step
                caller = caller.f_back

    def _enter(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != FILENAME:
            return None
        if _SPIN in frame.f_code.co_code and _spins(frame.f_code.co_code):
            frame.f_trace_opcodes = True
        self._depth += 1
        if self._depth > MAX_DEPTH + self._allowed // 50:
            self._count = max(self._count, self._allowed)
        return self._step

    def _step(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            self._depth -= 1
        self._count = count = self._count + 1
        if self._covered is not None and frame.f_lineno:
            self._covered.add(frame.f_lineno)
            if count < MAX_HELD:
                self._note_types(frame)
        if count > self._allowed:
            raise _Spent(self)
        if not count & 7:
            self._weigh(frame)
        return self._step

    def _note_types(self, frame: FrameType) -> None:
        for name, value in frame.f_locals.items():
            if type(name) is str and (kind := type(value)) in _PLAIN and name[:2] != "__":
                self._held.add((name, kind.__name__))
                if kind in (list, tuple, dict, str) and not value:
                    self._held.add((name, "empty"))
                elif kind in (list, tuple, dict):
                    item = type(next(iter(value.values() if kind is dict else value)))
                    self._held.add((f"{name}[]", item.__name__ if item in _PLAIN else "object"))

    def _weigh(self, frame: FrameType) -> None:
        for value in frame.f_locals.values():
            kind = type(value)
            # To multiply long numbers costs much more than to hold them.
            size = 8 * value.bit_length() if kind is int else value.__sizeof__() if kind in _GROWING else 0
            if size > self._largest:
                self._count += (size - self._largest) // BYTES_PER_LINE
                self._largest = size


def _spins(code: bytes) -> bool:
    return any(code[index : index + 2] == _SPIN for index in range(0, len(code), 2))


class _Spent(BaseException):
    """Python stops tracing when a trace function raises, so a bare `except` could catch this and loop on unseen.

    But the end of the `except` block drops the exception, and that turns the meter on again.
    """

    def __init__(self, meter: Meter) -> None:
        self._meter = meter

    def __del__(self) -> None:
        self._meter.resume(sys._getframe())
