"""Proves that a loop never ends, so that a student need not wait for the time limit.

Once a step has run for a while, a few turns of its loops are traced. If all that a loop can read comes back to a state
that it had before, it will do so for ever. A counter that has moved past all that it is compared with is no part of
that state, and of a list that only grows, only what the loop can still see is (runner/steering.py). Anything that could
hold hidden state or look outside, such as an iterator, a module or `input`, means no proof, and the step runs on as if
nothing had happened.
"""

import ast
import gc
import sys
from _thread import _count as thread_count
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import suppress
from itertools import chain, islice
from operator import add, floordiv, length_hint, mul, sub
from types import FrameType
from typing import Any, NoReturn, cast

from .errors import line_in
from .scopes import IMPORTS
from .states import ATOMS, MAX_VALUES, SEQUENCES, LoopState, NoProof, Scopes, looked_up
from .steering import Bound, ListAccess, Loop, Steering, steerings
from .timer import StepTimer
from .wire import FILENAME

# What one attempt may cost. The step's timer is paused meanwhile, so slow code loses nothing.
_MAX_LINES = 2000
_MAX_AWAITED = 200
_MAX_SEARCHED = 200_000
_MAX_SOURCE = 40_000
_MAX_LOOPS = 4
_DUE_TICKS = frozenset(2 * 4**power for power in range(8))
# Under a shorter limit, an attempt that fails costs more than the wait, so a process makes only one.
_LEAST_SECONDS = 0.03

_ROWS = (list, tuple)
_LIST_ITERATOR: type = type(iter([]))
_OPERATORS = {ast.Add: add, ast.Sub: sub, ast.Mult: mul, ast.FloorDiv: floordiv}


class LoopProver:
    def __init__(self, stop: Callable[[str], NoReturn], timer: StepTimer, printed: Callable[[], int]) -> None:
        """`printed` gives the size of the step's output so far."""
        self._stop = stop
        self._timer = timer
        self._printed = printed
        self._traced: dict[FrameType, list[_Turns]] = {}
        self._is_tracing = False
        self._lines = 0
        self._ticks = 0
        """Of the present step."""
        self._began = 0
        self.serve("")

    def serve(self, source: str) -> None:
        self._source = source if len(source) <= _MAX_SOURCE else ""
        self._loops: list[Loop] | None = None
        self._steerings: dict[Loop, list[Steering]] = {}
        self._proved: set[Loop] = set()

    def begin_step(self) -> None:
        """A loop that was endless in an earlier case is followed from its first turn."""
        if self._proved and sys.gettrace() is None:
            self._begin()
            sys.settrace(self._await)

    def tick(self, frame: FrameType | None) -> None:
        self._ticks += 1
        is_due = self._ticks in _DUE_TICKS and (self._timer.seconds > _LEAST_SECONDS or self._loops is None)
        # Tracing slows all code down, also while a traced loop waits for a long call.
        if self._is_tracing and self._ticks > self._began + 2:
            self._give_up()
        elif is_due and self._source and not self._is_tracing and line_in(frame):
            self._trace(frame)

    def end_step(self) -> None:
        self._ticks = 0
        if self._is_tracing:
            self._give_up()

    def _begin(self) -> None:
        self._timer.pause()
        self._is_tracing, self._lines, self._began = True, 0, self._ticks

    def _give_up(self) -> None:
        if sys.gettrace() in (self._await, _ignore):
            sys.settrace(None)
        for frame in self._traced:
            frame.f_trace = None
        self._traced, self._is_tracing = {}, False
        self._timer.resume()

    def _await(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != FILENAME or self._traced or not self._is_tracing:
            return None
        self._lines += 1
        if event == "line" and any(_holds(loop, frame.f_lineno or 0) for loop in self._proved):
            sys.settrace(None)
            self._trace(frame)
            return self._event
        if self._lines > _MAX_AWAITED:
            self._give_up()
        return self._await

    def _trace(self, frame: FrameType | None) -> None:
        self._begin()
        with suppress(Exception):
            # Another thread could change what a loop reads.
            if thread_count() <= self._timer.threads:
                self._follow_all(frame)
        if self._traced:
            sys.settrace(_ignore)
        else:
            self._give_up()

    def _follow_all(self, frame: FrameType | None) -> None:
        if self._loops is None:
            nodes = ast.walk(ast.parse(self._source))
            self._loops = [node for node in nodes if isinstance(node, Loop) and _can_be_followed(node)]
        # One allowance for each reading of a loop.
        states = LoopState(), LoopState()
        is_untraced = sys.gettrace() is None
        while frame and len(self._traced) < _MAX_LOOPS:
            if frame.f_code.co_filename == FILENAME:
                line, first = frame.f_lineno or 0, frame.f_code.co_firstlineno
                loops = [loop for loop in self._loops if first <= loop.lineno and _holds(loop, line)]
                for loop in filter(_is_empty, loops):
                    self._end(loop, "time-limit")
                is_own = frame.f_code.co_name == "<module>" or frame.f_code.co_name[0] != "<"
                if is_untraced and is_own and (turns := [each for one in loops for each in self._follow(one, states)]):
                    self._traced[frame] = turns
                    frame.f_trace = self._event
            frame = frame.f_back

    def _follow(self, loop: Loop, states: Iterable[LoopState]) -> Iterator["_Turns"]:
        if loop not in self._steerings:
            self._steerings[loop] = list(steerings(loop))
        for steering, state in zip(self._steerings[loop], states, strict=False):
            yield _Turns(loop, steering, state, self._printed)

    def _end(self, loop: Loop, stop: str) -> NoReturn:
        self._proved.add(loop)
        self._stop(stop)

    def _event(self, frame: FrameType, event: str, argument: object) -> Any:
        loops = self._traced.get(frame)
        if loops is None:
            return None
        loops[:] = [each for each in loops if event != "return" and _holds(each.loop, frame.f_lineno or 0)]
        self._lines += 1
        for turns in loops[:] if event == "line" else ():
            try:
                stop = turns.fate(frame)
            except Exception:
                loops.remove(turns)
            else:
                # A tick may have ended the attempt meanwhile.
                if stop and self._is_tracing:
                    self._end(turns.loop, stop)
        if self._lines > _MAX_LINES or not any(self._traced.values()):
            self._give_up()
            return None
        return self._event


def _ignore(*_: object) -> None:
    """Traces no new call."""


class _Turns:
    """The states in which one loop has been at its first line."""

    def __init__(self, loop: Loop, steering: Steering, state: LoopState, printed: Callable[[], int]) -> None:
        self.loop = loop
        self._steering = steering
        self._state = state
        self._printed = printed
        self._windows = [_Window(view) for view in steering.views.values()]
        self._seen: dict[tuple[object, ...], int] = {}
        """Each with the size of the output at the time."""

    def fate(self, frame: FrameType) -> str | None:
        """The stop that the loop is bound to come to, once a state repeats."""
        steering, line = self._steering, frame.f_lineno
        bounds = [bound for bound in steering.bounds if bound.line == line]
        if line != self.loop.lineno and not bounds:
            return None
        scopes = frame.f_locals, frame.f_globals, frame.f_builtins
        if not all(_is_passed(bound, scopes) for bound in bounds):
            # This comparison may yet turn out otherwise, so what came before it proves nothing.
            self._seen.clear()
            return None
        if line != self.loop.lineno:
            return None
        described, printed = (frame.f_lasti, *self._describe(scopes)), self._printed()
        if described in self._seen:
            return "output-limit" if printed > self._seen[described] else "time-limit"
        self._seen[described] = printed
        return None

    def _describe(self, scopes: Scopes) -> list[object]:
        steering = self._steering
        grown: list[Any] = looked_up(steering.views, scopes)
        if any(type(value) not in _ROWS for value in grown):
            raise NoProof
        # The steering takes these two at their word.
        if (grown or steering.counters) and looked_up(["len", "print"], scopes) != [len, print]:
            raise NoProof
        pairs = list(zip(self._windows, grown, strict=True))
        in_sight = [piece for window, value in pairs for piece in window.in_sight(value, scopes)]
        described = self._state.of([*looked_up(steering.read, scopes), *in_sight])
        described += [window.passed(value, self._state) for window, value in pairs if window.view.counted]
        # These may grow, as long as that runs none of the student's code and nothing that is read can see it.
        growing = [*grown, *looked_up(steering.collected, scopes)]
        lists = [value for value in growing if type(value) is list]
        if (
            any(type(value) not in (*ATOMS, *_ROWS) for value in growing)
            or any(type(value) not in (int, float) for value in looked_up(steering.counters, scopes))
            or any(self._state.number(value) is not None for value in lists)
            or (grown and len(set(map(id, lists))) < len(lists))
        ):
            raise NoProof
        return described


class _Window:
    """Follows a growing list through a loop's `ListAccess` to it."""

    def __init__(self, view: ListAccess) -> None:
        self.view = view
        self._iterator: Any = None
        self._walked = -1
        self._searched: int | None = None
        """Up to where its items are known."""
        self._settled: Counter[str] = Counter()
        self._unsettled: list[object] = []

    def in_sight(self, items: Any, scopes: Scopes) -> list[object]:
        view = self.view
        places = [cast(int, looked_up([counter], scopes)[0]) for counter, _ in view.cursors]
        if any(type(place) is not int for place in places):
            raise NoProof
        starts = [place + offset for place, (_, offset) in zip(places, view.cursors, strict=True)]
        starts += [self._walk(items)] if view.is_walked else []
        # A negative index counts from the end. The first turns of a loop may have one, and they prove nothing.
        ahead = [len(items) - start if start >= 0 else f"{start}" for start in starts]
        first = max(min([len(items) - view.tail, *starts]), 0)
        if len(items) - first > MAX_VALUES:
            raise NoProof
        return [list(items[: view.head]), list(items[first:]), *ahead]

    def _walk(self, items: Any) -> int:
        """How far the `for` loop has got."""
        if self._iterator is None:
            [self._iterator] = [each for each in gc.get_referrers(items) if type(each) is _LIST_ITERATOR]
        before, self._walked = self._walked, len(items) - length_hint(self._iterator)
        if self._walked <= before:
            raise NoProof
        return self._walked

    def passed(self, items: Any, state: LoopState) -> object:
        """Equal for two turns between which the items before the tail gave a search nothing new to find."""
        end = max(len(items) - self.view.tail, 0)
        new = items[self._searched or 0 :]
        if not _are_flat(new):
            raise NoProof
        new = new[: end - (self._searched or 0)]
        if self._searched is None:
            new = [item for item in new if state.number(item) is not None]
        self._searched = end
        # A list that the loop still holds may change yet. It is described with the state.
        waiting, self._unsettled = [*self._unsettled, *new], []
        for item in waiting:
            if not _are_flat([item]):
                raise NoProof
            if type(item) is not list or state.number(item) is None:
                text = repr(item)
                self._settled[text] = min(self._settled[text] + 1, self.view.counted)
            elif sum(item is each for each in self._unsettled) < self.view.counted:
                self._unsettled.append(item)
        return self._settled.total(), *map(state.number, self._unsettled)


def _are_flat(items: Any) -> bool:
    """Plain values, or rows of them, and few enough to go through."""
    if len(items) <= _MAX_SEARCHED and set(map(type, items)).issubset(_ROWS):
        items = list(islice(chain.from_iterable(items), _MAX_SEARCHED + 1))
    return len(items) <= _MAX_SEARCHED and set(map(type, items)).issubset(ATOMS)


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
            [value] = looked_up([name], scopes)
        case ast.Call(ast.Name("len"), [ast.Name(name)]):
            function, sized = looked_up(["len", name], scopes)
            if function is len and type(sized) in (*SEQUENCES, dict, str):
                value = len(cast(Sized, sized))
        case ast.UnaryOp(ast.USub(), operand):
            value = -_number(operand, scopes)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            value = _OPERATORS[type(operator)](_number(left, scopes), _number(right, scopes))
    if type(value) not in (int, float):
        raise NoProof
    return cast(float, value)


def _holds(loop: Loop, line: int) -> bool:
    return loop.lineno <= line <= (loop.body[-1].end_lineno or 0)


def _is_empty(loop: Loop) -> bool:
    """`while True: pass` is a single jump, which Python does not trace."""
    is_true = isinstance(loop, ast.While) and isinstance(loop.test, ast.Constant) and bool(loop.test.value)
    return is_true and all(isinstance(each, (ast.Pass, ast.Continue)) for each in loop.body)


def _can_be_followed(node: Loop) -> bool:
    """Not if it pauses or imports, nor if its first line can be in the middle of a comprehension.

    Nor with a variable such as `__count`, which within a class has another name than the source shows.
    """
    if isinstance(node, ast.For) and not isinstance(node.iter, ast.Name):
        return False
    for each in ast.walk(node):
        is_inline = isinstance(each, (ast.ListComp, ast.SetComp, ast.DictComp)) and each.lineno == node.lineno
        is_private = isinstance(each, ast.Name) and each.id.startswith("__")
        if is_inline or is_private or isinstance(each, (ast.Yield, ast.YieldFrom, ast.Await, *IMPORTS)):
            return False
    return True
