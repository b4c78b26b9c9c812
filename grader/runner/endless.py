"""Proves that a `while` loop never ends, so that a student need not wait for the time limit.

Once a step has run for a while, a few turns of its loops are traced. If all that a loop can read comes back to a state
that it had before, it will do so for ever. Anything that could hold hidden state or look outside, such as an iterator,
a module or `input`, means no proof, and the step runs on as if nothing had happened.
"""

import ast
import math
import sys
from _thread import _count as thread_count
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from opcode import opmap
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType
from typing import Any, NoReturn

from .scopes import IMPORTS
from .wire import FILENAME

# What one attempt may cost. Attempts come at ever longer intervals, so slow code loses next to nothing.
_MAX_VALUES = 4000
_MAX_LINES = 2000
_MAX_SOURCE = 40_000
_MAX_LOOPS = 4

_ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
_SEQUENCES = (list, tuple, set, frozenset, deque)
_NOT_PURE = ("input", "print", "open", "id", "eval", "exec", "globals", "locals", "vars", "__import__", "breakpoint")
_OWN_MODULES = ("student", "__main__")


class _NoProof(Exception):
    pass


class LoopProver:
    def __init__(self, source: str, stop: Callable[[], NoReturn], own_threads: int) -> None:
        """Any thread besides the main one and the runner's own could change what a loop reads."""
        self._source = source
        self._stop = stop
        self._loops: list[ast.While] | None = None
        self._own_threads = own_threads
        self._traced: dict[FrameType, list[_Turns]] = {}
        self._state = _State()
        self._lines = 0
        self._ticks = 0
        """Of the present step."""
        self._began = 0

    @staticmethod
    def can_serve(source: str) -> bool:
        return "while" in source and len(source) <= _MAX_SOURCE

    def tick(self, number: int, frame: FrameType | None) -> None:
        """The handler of a signal that comes every few milliseconds of computing."""
        self._ticks += 1
        is_due = self._ticks > 1 and self._ticks.bit_count() == 1  # At 2, 4, 8 and so on.
        with suppress(Exception):
            # Tracing slows all code down, also while a traced loop waits for a long call.
            if is_due or self._ticks > self._began + 2:
                self._give_up()
            if is_due and sys.gettrace() is None and thread_count() <= self._own_threads:
                self._trace(frame)

    def end_step(self) -> None:
        self._ticks = 0
        self._give_up()

    def _give_up(self) -> None:
        if self._traced:
            sys.settrace(None)
            for frame in self._traced:
                frame.f_trace = None
            self._traced = {}

    def _trace(self, frame: FrameType | None) -> None:
        if self._loops is None:
            nodes = ast.walk(ast.parse(self._source))
            self._loops = [node for node in nodes if isinstance(node, ast.While) and _can_be_followed(node)]
        self._state, self._lines, self._began = _State(), 0, self._ticks
        while frame and len(self._traced) < _MAX_LOOPS:
            if frame.f_code.co_filename == FILENAME:
                line, first = frame.f_lineno or 0, frame.f_code.co_firstlineno
                loops = [loop for loop in self._loops if first <= loop.lineno and _holds(loop, line)]
                if any(map(_is_empty, loops)):
                    self._stop()
                if loops and (frame.f_code.co_name == "<module>" or frame.f_code.co_name[0] != "<"):
                    self._traced[frame] = [_Turns(loop) for loop in loops]
                    frame.f_trace = self._event
            frame = frame.f_back
        if self._traced:
            sys.settrace(lambda *_: None)

    def _event(self, frame: FrameType, event: str, argument: object) -> Any:
        loops = self._traced.get(frame, [])
        loops[:] = [each for each in loops if event != "return" and _holds(each.loop, frame.f_lineno or 0)]
        self._lines += 1
        for turns in loops[:] if event == "line" else ():
            try:
                repeats = turns.repeats(frame, self._state)
            except Exception:
                loops.remove(turns)
            else:
                if repeats:
                    self._stop()
        if self._lines > _MAX_LINES or not any(self._traced.values()):
            self._give_up()
            return None
        return self._event


class _Turns:
    """The states in which one loop has been at its first line."""

    def __init__(self, loop: ast.While) -> None:
        self.loop = loop
        self._read, self._collected = _names(loop)
        self._seen: set[tuple[object, ...]] = set()

    def repeats(self, frame: FrameType, state: "_State") -> bool:
        if frame.f_lineno != self.loop.lineno:
            return False
        scopes = frame.f_locals, frame.f_globals, frame.f_builtins
        described = (frame.f_lasti, *state.of(_looked_up(self._read, scopes)))
        for value in _looked_up(self._collected, scopes):
            # It may grow, as long as that runs none of the student's code and nothing that is read can see it.
            if type(value) not in (*_ATOMS, list, tuple) or (type(value) is list and state.includes(value)):
                raise _NoProof
        if described in self._seen:
            return True
        self._seen.add(described)
        return False


class _State:
    """Describes values with all that they lead to. Two descriptions are equal only if the values behave alike."""

    def __init__(self) -> None:
        self._left = _MAX_VALUES
        self._numbers: dict[int, int] = {}

    def of(self, values: Iterable[object]) -> list[object]:
        self._numbers = {}
        described: list[object] = []
        waiting = list(values)
        while waiting:
            value = waiting.pop()
            self._left -= 1 + (sys.getsizeof(value) >> 8 if type(value) in _ATOMS else 0)
            if type(value) in _ATOMS:
                described.append((type(value), repr(value) if type(value) in (float, complex, range) else value))
            elif id(value) in self._numbers:
                described.append(self._numbers[id(value)])
            else:
                self._numbers[id(value)] = len(self._numbers)
                label, inside = self._opened(value)
                described.append((label, len(inside)))
                waiting += inside
            if self._left < len(waiting):
                raise _NoProof
        return described

    def includes(self, value: object) -> bool:
        """In the latest description."""
        return id(value) in self._numbers

    def _opened(self, value: Any) -> tuple[object, list[object]]:
        kind = type(value)
        if kind in (*_SEQUENCES, dict):
            if len(value) > self._left:
                raise _NoProof
            return kind, [*value, *value.values()] if kind is dict else list(value)
        if kind is FunctionType and value.__code__.co_filename == FILENAME:
            named = _looked_up(_names_in(value.__code__), (value.__globals__, value.__builtins__))
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return value.__code__, [*named, *cells, value.__defaults__, value.__kwdefaults__, vars(value)]
        if kind in (MethodType, staticmethod, classmethod):
            return kind, [value.__func__, getattr(value, "__self__", None)]
        if kind is property:
            return kind, [value.fget, value.fset, value.fdel]
        if kind is type and value.__module__ in _OWN_MODULES:
            members = [each for name, each in vars(value).items() if name not in ("__dict__", "__weakref__")]
            return id(value), [*members, *value.__bases__]
        if kind.__module__ in _OWN_MODULES and all(each.__module__ in _OWN_MODULES for each in kind.__mro__[:-1]):
            return "instance", [kind, object.__getattribute__(value, "__dict__")]
        if value is math or (kind is type and value.__module__ == "builtins") or _is_pure(value):
            return id(value), []
        raise _NoProof


def _is_pure(value: object) -> bool:
    is_built_in = isinstance(value, BuiltinFunctionType) and value.__module__ in ("builtins", "math")
    return is_built_in and getattr(value, "__name__", "") not in _NOT_PURE


def _looked_up(names: Iterable[str], scopes: tuple[Any, ...]) -> list[object]:
    return [next((scope[name] for scope in scopes if name in scope), "<no value>") for name in names]


def _names_in(code: CodeType) -> Iterator[str]:
    if opmap["IMPORT_NAME"] in code.co_code[::2]:
        raise _NoProof
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _holds(loop: ast.While, line: int) -> bool:
    return loop.lineno <= line <= (loop.body[-1].end_lineno or 0)


def _is_empty(loop: ast.While) -> bool:
    """`while True: pass` is a single jump, which Python does not trace."""
    is_true = isinstance(loop.test, ast.Constant) and bool(loop.test.value)
    return is_true and all(isinstance(each, (ast.Pass, ast.Continue)) for each in loop.body)


def _can_be_followed(node: ast.While) -> bool:
    """Not if it pauses or imports, nor if its first line can be in the middle of a comprehension."""
    for each in ast.walk(node):
        is_inline = isinstance(each, (ast.ListComp, ast.SetComp, ast.DictComp)) and each.lineno == node.lineno
        if is_inline or isinstance(each, (ast.Yield, ast.YieldFrom, ast.Await, *IMPORTS)):
            return False
    return True


def _names(loop: ast.While) -> tuple[list[str], list[str]]:
    """The names that steer the loop, and those that it only adds to, as in `total += x` and `found.append(x)`."""
    unread: set[ast.AST] = set()
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(ast.Name() as name, ast.Add()):
                unread.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append"))):
                unread.add(name)
            case ast.Assign([ast.Name() as name], ast.BinOp(ast.Name() as left, ast.Add())) if left.id == name.id:
                unread |= {name, left}
    # A `return` that is reached ends the loop, and with it the attempt.
    returned = {each for node in ast.walk(loop) if isinstance(node, ast.Return) for each in ast.walk(node)}
    may_fail = any(
        isinstance(node, (ast.FunctionDef, ast.With)) or hasattr(node, "handlers") for node in ast.walk(loop)
    )
    names = [node for node in ast.walk(loop) if isinstance(node, ast.Name) and (may_fail or node not in returned)]
    read = {node.id for node in names if node not in unread}
    return sorted(read), sorted({node.id for node in names} - read)
