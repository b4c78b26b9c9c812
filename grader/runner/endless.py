"""Proves that a `while` loop never ends, so that a student need not wait for the time limit.

Once a step has run for a while, a few turns of its loops are traced. If all that a loop can read comes back to a state
that it had before, it will do so for ever. A counter that has moved past all that it is compared with is no part of
that state, and neither is the start of a list that is only read at its end (runner/steering.py). Anything that could
hold hidden state or look outside, such as an iterator, a module or `input`, means no proof, and the step runs on as if
nothing had happened.
"""

import ast
import math
import sys
from _thread import _count as thread_count
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from opcode import opmap
from operator import add, floordiv, mul, sub
from types import BuiltinFunctionType, CodeType, FrameType, FunctionType, MethodType
from typing import Any, NoReturn, cast

from .errors import line_in
from .scopes import IMPORTS
from .steering import Bound, Steering, steerings
from .timer import StepTimer
from .wire import FILENAME

# What one attempt may cost. The step's timer is paused meanwhile, so slow code loses nothing.
_MAX_VALUES = 4000
_MAX_LINES = 2000
_MAX_SOURCE = 40_000
_MAX_LOOPS = 4
_DUE_TICKS = frozenset(2 * 4**power for power in range(8))
# Under a shorter limit, an attempt that fails costs more than the wait, so a process makes only one.
_LEAST_SECONDS = 0.03

_ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
_SEQUENCES = (list, tuple, set, frozenset, deque)
_NOT_PURE = ("input", "print", "open", "id", "eval", "exec", "globals", "locals", "vars", "__import__", "breakpoint")
_OWN_MODULES = ("student", "__main__")
_OPERATORS = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.FloorDiv: floordiv}

Scopes = tuple[Any, ...]


class _NoProof(Exception):
    pass


class LoopProver:
    def __init__(self, source: str, stop: Callable[[], NoReturn], timer: StepTimer) -> None:
        self.is_active = True
        self._source = source
        self._stop = stop
        self._loops: list[ast.While] | None = None
        self._timer = timer
        self._traced: dict[FrameType, list[_Turns]] = {}
        self._steerings: dict[ast.While, list[Steering]] = {}
        self._proved: list[ast.While] = []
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
        is_due = self._ticks in _DUE_TICKS and (self._timer.seconds > _LEAST_SECONDS or self._loops is None)
        if self._ticks == 1 and any(_holds(loop, line_in(frame) or 0) for loop in self._proved):
            # It was endless in an earlier case, so its first attempt comes a tick sooner.
            self._ticks, is_due = 2, True
        with suppress(Exception):
            # Tracing slows all code down, also while a traced loop waits for a long call.
            if is_due or self._ticks > self._began + 2:
                self._give_up()
            # Another thread could change what a loop reads.
            if is_due and self.is_active and thread_count() <= self._timer.threads:
                self._timer.pause()
                self._trace(frame)
        if not self._traced:
            self._timer.resume()

    def end_step(self) -> None:
        self._ticks = 0
        self._give_up()

    def _give_up(self) -> None:
        if self._traced:
            sys.settrace(None)
            for frame in self._traced:
                frame.f_trace = None
            self._traced = {}
        self._timer.resume()

    def _trace(self, frame: FrameType | None) -> None:
        if self._loops is None:
            nodes = ast.walk(ast.parse(self._source))
            self._loops = [node for node in nodes if isinstance(node, ast.While) and _can_be_followed(node)]
        self._lines, self._began = 0, self._ticks
        # One allowance for each reading of a loop.
        states = _State(), _State()
        is_untraced = sys.gettrace() is None
        while frame and len(self._traced) < _MAX_LOOPS:
            if frame.f_code.co_filename == FILENAME:
                line, first = frame.f_lineno or 0, frame.f_code.co_firstlineno
                loops = [loop for loop in self._loops if first <= loop.lineno and _holds(loop, line)]
                for loop in filter(_is_empty, loops):
                    self._end(loop)
                if loops and is_untraced and (frame.f_code.co_name == "<module>" or frame.f_code.co_name[0] != "<"):
                    self._traced[frame] = [turns for loop in loops for turns in self._follow(loop, states)]
                    frame.f_trace = self._event
            frame = frame.f_back
        if self._traced:
            sys.settrace(lambda *_: None)

    def _follow(self, loop: ast.While, states: Iterable["_State"]) -> Iterator["_Turns"]:
        if loop not in self._steerings:
            self._steerings[loop] = list(steerings(loop))
        for steering, state in zip(self._steerings[loop], states, strict=False):
            yield _Turns(loop, steering, state)

    def _end(self, loop: ast.While) -> NoReturn:
        if loop not in self._proved:
            self._proved.append(loop)
        self._stop()

    def _event(self, frame: FrameType, event: str, argument: object) -> Any:
        loops = self._traced.get(frame, [])
        loops[:] = [each for each in loops if event != "return" and _holds(each.loop, frame.f_lineno or 0)]
        self._lines += 1
        for turns in loops[:] if event == "line" else ():
            try:
                repeats = turns.repeats(frame)
            except Exception:
                loops.remove(turns)
            else:
                if repeats:
                    self._end(turns.loop)
        if self._lines > _MAX_LINES or not any(self._traced.values()):
            self._give_up()
            return None
        return self._event


class _Turns:
    """The states in which one loop has been at its first line."""

    def __init__(self, loop: ast.While, steering: Steering, state: "_State") -> None:
        self.loop = loop
        self._steering = steering
        self._state = state
        self._seen: set[tuple[object, ...]] = set()

    def repeats(self, frame: FrameType) -> bool:
        steering, line = self._steering, frame.f_lineno
        bounds = [bound for bound in steering.bounds if bound.line == line]
        if line != self.loop.lineno and not bounds:
            return False
        scopes = frame.f_locals, frame.f_globals, frame.f_builtins
        if not all(_is_passed(bound, scopes) for bound in bounds):
            # This comparison may yet turn out otherwise, so what came before it proves nothing.
            self._seen.clear()
            return False
        if line != self.loop.lineno:
            return False
        described = (frame.f_lasti, *self._describe(scopes))
        if described in self._seen:
            return True
        self._seen.add(described)
        return False

    def _describe(self, scopes: Scopes) -> list[object]:
        steering = self._steering
        grown: list[Any] = _looked_up(steering.tails, scopes)
        if any(type(value) is not list for value in grown):
            raise _NoProof
        tails = [value[-depth:] for value, depth in zip(grown, steering.tails.values(), strict=True) if depth]
        described = self._state.of([*_looked_up(steering.read, scopes), *tails])
        # These may grow, as long as that runs none of the student's code and nothing that is read can see it.
        growing = [*grown, *_looked_up(steering.collected, scopes)]
        lists = [value for value in growing if type(value) is list]
        if (
            any(type(value) not in (*_ATOMS, list, tuple) for value in growing)
            or any(type(value) not in (int, float) for value in _looked_up(steering.counters, scopes))
            or any(map(self._state.includes, lists))
            or (grown and len(set(map(id, lists))) < len(lists))
        ):
            raise _NoProof
        return described


def _is_passed(bound: Bound, scopes: Scopes) -> bool:
    measure, limit = _number(bound.measure, scopes), _number(bound.limit, scopes)
    return measure > limit if bound.direction > 0 else measure < limit


def _number(node: ast.expr, scopes: Scopes) -> float:
    """The value of a simple sum, worked out without running any of the student's code."""
    value: Any = None
    match node:
        case ast.Constant(constant):
            value = constant
        case ast.Name(name):
            [value] = _looked_up([name], scopes)
        case ast.Call(ast.Name("len"), [ast.Name(name)]):
            function, sized = _looked_up(["len", name], scopes)
            if function is len and type(sized) in (*_SEQUENCES, dict, str):
                value = len(cast(Sized, sized))
        case ast.UnaryOp(ast.USub(), operand):
            value = -_number(operand, scopes)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            value = _OPERATORS[type(operator)](_number(left, scopes), _number(right, scopes))
    if type(value) not in (int, float):
        raise _NoProof
    return cast(float, value)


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


def _looked_up(names: Iterable[str], scopes: Scopes) -> list[object]:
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
