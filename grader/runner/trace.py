"""Records what the student's code does in one step, as the JSON that `diagnose.tracing` reads.

Looking at variables is what costs. So it is done after each of the first lines, then only at an exception or a
return, and once a step has gone on too long, at each turn of its loops for a while. Then the step is ended.
"""

import sys
import time
from collections import deque
from collections.abc import Callable
from itertools import islice
from types import FrameType
from typing import Any

from . import variables

DETAILED_LINES = 400
MAX_LINES = 20_000
WATCHED_LINES = 2_000
MAX_SECONDS = 0.25
MAX_SIZE = 1 << 20
"""A value that doubles with each turn would exhaust the process long before MAX_LINES."""
FIRST_ROWS = 150
LAST_ROWS = 25
KEPT_CALLS = 8
KEPT_TURNS = 16

_GENERATOR = 0x20


class Enough(BaseException):
    """Ends a step that goes on too long."""


def traced(run: Callable[[], object], filename: str) -> object:
    limit = sys.getrecursionlimit()
    tracer = _Tracer(filename, limit)
    # The tracer needs room of its own on top of the student's deepest call.
    sys.setrecursionlimit(limit + 200)
    sys.settrace(tracer.enter)
    try:
        run()
    except Enough:
        pass
    finally:
        sys.settrace(None)
        sys.setrecursionlimit(limit)
    return tracer.report()


class _Call:
    """One running frame of the student's."""

    def __init__(self, tracer: "_Tracer", frame: FrameType) -> None:
        self.tracer = tracer
        self.frame = frame
        self.function = frame.f_code.co_name[: variables.SHORT]
        # A comprehension or lambda is part of the line that it stands on.
        self.inline = self.function.startswith("<") and self.function != "<module>"
        self.line = 0
        self.unwinding = False
        self.turns: dict[int, deque[dict[str, Any]]] = {}

    def event(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            self.unwinding = False
            self.tracer.line(self, frame.f_lineno or self.line)
        elif event == "exception":
            self.unwinding = True
            self.tracer.exception(self, argument[1])
        elif event == "return":
            self.tracer.leave(self, argument)
        return self.event


class _Rows:
    """The first and the last rows of a step table."""

    def __init__(self) -> None:
        self.count = 0
        self.head: list[dict[str, Any]] = []
        self.tail: deque[dict[str, Any]] = deque(maxlen=LAST_ROWS)

    def keep(self, row: dict[str, Any]) -> None:
        (self.head if len(self.head) < FIRST_ROWS else self.tail).append({**row, "index": self.count})


class _Tracer:
    def __init__(self, filename: str, max_depth: int) -> None:
        self.filename = filename
        self.max_depth = max_depth
        self.deadline = time.process_time() + MAX_SECONDS
        self.stack: list[_Call] = []
        self.count = 0
        self.end = MAX_LINES + WATCHED_LINES
        self.arcs: dict[tuple[int, int], int] = {}
        self.path: list[tuple[int, int]] = []
        self.rows = _Rows()
        self.outer_rows = _Rows()
        self.calls: list[dict[str, Any]] = []
        self.returns: deque[dict[str, Any]] = deque(maxlen=KEPT_CALLS)
        self.error: BaseException | None = None
        self.failure: dict[str, Any] | None = None
        self.running: list[dict[str, Any]] | None = None

    def enter(self, frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_code.co_filename != self.filename:
            return None
        if len(self.stack) >= self.max_depth:
            error = RecursionError("maximum recursion depth exceeded")
            self.exception(self.stack[-1], error)
            raise error
        call = _Call(self, frame)
        self.stack.append(call)
        if frame.f_code.co_flags & _GENERATOR and frame.f_lineno != frame.f_code.co_firstlineno:
            call.line = frame.f_lineno
        elif not call.function.startswith("<"):
            if len(self.calls) < KEPT_CALLS:
                self.calls.append(self._moment(call, frame.f_code.co_firstlineno))
            self._row(call, frame.f_code.co_firstlineno)
        return call.event

    def line(self, call: _Call, line: int) -> None:
        if not line:
            return
        self.count += 1
        previous = call.line
        if not call.inline:
            self.arcs[previous, line] = self.arcs.get((previous, line), 0) + 1
            if previous and previous != line:
                self._row(call, previous)
            if self.count <= DETAILED_LINES:
                self.path.append((line, len(self.stack)))
        call.line = line
        if not self.count % 64 and time.process_time() > self.deadline:
            self.end = min(self.end, self.count + 200)
        if line <= previous and not call.inline:
            self._turn(call, line)
        if self.count > self.end + 200:
            self._stop()

    def _turn(self, call: _Call, line: int) -> None:
        if self.count <= DETAILED_LINES or self.count > self.end - WATCHED_LINES:
            turns = call.turns.setdefault(line, deque(maxlen=KEPT_TURNS))
            if self.count <= DETAILED_LINES or len(turns) < KEPT_TURNS or turns[0]["at"] <= self.end - WATCHED_LINES:
                found = variables.in_frame(call.frame)
                states = {name: _state(value) for name, value in found.items()}
                grown = bool(turns) and any(
                    state[2] > max(MAX_SIZE, turns[-1]["states"].get(name, state)[2]) for name, state in states.items()
                )
                turns.append({"at": self.count, "states": states})
                if grown:
                    self._stop()
        # At the top of the outermost loop, a bare `except:` in its body cannot swallow the end.
        if self.count > self.end and line == min(call.turns, default=line):
            self._stop()

    def _stop(self) -> None:
        since = self.end - WATCHED_LINES if self.count > self.end else 0
        self.running = [
            {
                "function": call.function,
                "line": call.line,
                "turns": {
                    str(line): [turn["states"] for turn in turns if turn["at"] > since]
                    for line, turns in sorted(call.turns.items())[:4]
                },
            }
            for call in self.stack[-4:]
        ]
        raise Enough

    def exception(self, call: _Call, error: BaseException) -> None:
        if error is self.error or isinstance(error, GeneratorExit):
            return
        self.error = error
        self.failure = {"type": type(error).__name__, "span": _span(call.frame)}
        self.failure.update(self._moment(call, call.frame.f_lineno or call.line))

    def leave(self, call: _Call, value: object) -> None:
        if not call.inline and call.line:
            returned = not call.unwinding and call.function != "<module>"
            outermost = len(self.stack) == 1
            self._row(call, call.line, variables.text(value) if returned else None, always=outermost)
            if returned and not call.frame.f_code.co_flags & _GENERATOR and (outermost or self.count <= DETAILED_LINES):
                self.returns.append({"value": variables.describe(value), **self._moment(call, call.line)})
        if self.stack and self.stack[-1] is call:
            self.stack.pop()

    def _row(self, call: _Call, line: int, returned: str | None = None, *, always: bool = False) -> None:
        outer = len(self.stack) == 1
        self.rows.count += 1
        self.outer_rows.count += outer
        tables = [self.rows] if self.count <= DETAILED_LINES or always else []
        if outer and (self.outer_rows.count <= DETAILED_LINES or always):
            tables.append(self.outer_rows)
        if tables:
            shown = {name: variables.text(value) for name, value in variables.in_frame(call.frame).items()}
            row = {"line": line, "function": call.function, "variables": shown, "returned": returned}
            for table in tables:
                table.keep({**row, "depth": len(self.stack)})

    def _moment(self, call: _Call, line: int) -> dict[str, Any]:
        depth = len(self.stack)
        found = variables.in_frame(call.frame)
        for outer in islice(reversed(self.stack), 1, 8):
            if not call.inline:
                break
            call = outer
            found = {**variables.in_frame(call.frame), **found}
        described = {name: variables.describe(value) for name, value in islice(found.items(), variables.MAX_VARIABLES)}
        return {"line": line, "function": call.function, "depth": depth, "variables": described}

    def report(self) -> object:
        calls_others = self.outer_rows.count < self.rows.count
        return {
            "arcs": [[*arc, count] for arc, count in self.arcs.items()],
            "path": self.path,
            "rows": [*self.rows.head, *self.rows.tail],
            "outer_rows": [*self.outer_rows.head, *self.outer_rows.tail] if calls_others else [],
            "calls": self.calls,
            "returns": list(self.returns),
            "failure": self.failure,
            "running": self.running,
        }


def _state(value: object) -> tuple[str, int | None, int, int | float | None]:
    """A short text, a fingerprint where the whole value could be read, the size, and the number that it is."""
    whole = variables.text(value, 400)
    small = type(value) in (int, float) and -1e18 < value < 1e18  # type: ignore[operator]
    number: Any = value if small else None
    short = whole if len(whole) <= variables.SHORT else whole[: variables.SHORT] + "…"
    return short, None if "…" in whole else hash(whole), variables.size(value), number


def _span(frame: FrameType) -> list[int] | None:
    if not hasattr(frame.f_code, "co_positions"):
        return None
    position = next(islice(frame.f_code.co_positions(), frame.f_lasti // 2, None), None)
    if position is None or None in position:
        return None
    line, end_line, column, end_column = (number or 0 for number in position)
    return [line, column, end_line, end_column]
