"""Writes what an object holds, without running any code of the student's.

A student's `__repr__` may print, change the object or never end, and that must not cost the function that gets it.
"""

import sys
from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from os.path import isabs
from types import CodeType, FunctionType, MethodType
from typing import Any

from .values import CONTAINERS, MAX_CHARACTERS, TOO_LARGE, VIEWS, Encoder, TooLarge

ARGUMENT_ROOM = 30_000


def is_own(value: object) -> bool:
    """Whether its class is the student's or the exercise's. An enum's member is no more than its name."""
    kind = type(value)
    return is_own_module(kind.__module__) and not isinstance(value, type) and not hasattr(kind, "_member_map_")


def has_own(kind: type, method: str) -> bool:
    """Whether someone wrote this method, where a dataclass or a named tuple only generates it."""
    namespace = getattr(getattr(kind, method, None), "__globals__", None)
    return namespace is not None and is_own_module(namespace.get("__name__"))


def is_own_module(name: object) -> bool:
    """Only installed code comes from a file with a full path."""
    if str(name).partition(".")[0] in sys.stdlib_module_names:
        return False
    return not isabs(getattr(sys.modules.get(str(name)), "__file__", None) or "")


def snapshot(value: object) -> str:
    """An argument of a call, to see afterwards whether it changed."""
    try:
        return _Argument().write(value)
    except (TooLarge, MemoryError, RecursionError):
        return TOO_LARGE


class _Passive(Encoder):
    def text(self, value: Any, show: Callable[[Any], str] = repr) -> str | None:
        # The `repr` of these would run that of the objects in them.
        return None if isinstance(value, (deque, *VIEWS, MethodType)) else super().text(value)


class Attributes(_Passive):
    """Where the room ends, it leaves the rest out. `name_of` gives the name under which a class counts."""

    cycle = '["mark","cycle"]'
    too_deep = '["mark","size"]'

    def __init__(self, room: int, name_of: Callable[[type], str]) -> None:
        super().__init__(room)
        self._name_of = name_of

    def each(self, values: Iterable[Any]) -> list[str]:
        written = []
        try:
            for value in values:
                written.append(self.write(value))
        except TooLarge:
            # An even number, as a dict and attributes need.
            written += [self.too_deep] * (2 - len(written) % 2)
        return written

    def instance(self, name: str, text: str | None, contents: Iterable[str] = ()) -> str:
        # What was found inside is kept, also where that took the last of the room.
        left, self.room = self.room, sys.maxsize
        written = super().instance(name, text, contents)
        self.room = left - (sys.maxsize - self.room)
        return written

    def other(self, value: Any) -> str:
        if not is_own(value) or isinstance(value, CONTAINERS):
            return super().other(value)
        return self.instance(self._name_of(type(value)), None, [self.held_by(value)])

    def held_by(self, value: Any, more: dict[str, Any] | None = None) -> str:
        """Its attributes, and then `more`."""
        held = _attributes(value)
        if self._name_of(type(value)):  # The parameters of a helper class are the student's to choose.
            held = _in_order_of_parameters(held, type(value))
        held |= more or {}
        before, self._open = self._open, self._open if id(value) in self._open else [*self._open, id(value)]
        try:
            return self.tagged("attributes", self.each(item for pair in held.items() for item in pair))
        finally:
            self._open = before


def _attributes(value: Any) -> dict[str, Any]:
    kind = type(value)
    found: dict[str, Any] = {}
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        found.update(zip(kind._fields, tuple.__iter__(value), strict=False))
    elif isinstance(value, CONTAINERS):
        found["_items"] = next(base for base in CONTAINERS if isinstance(value, base))(value)
    for base in reversed(kind.__mro__):
        slots = vars(base).get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            stored = f"_{base.__name__.lstrip('_')}{name}" if name[:2] == "__" != name[-2:] else name
            try:
                found[stored] = vars(base)[stored].__get__(value)
            except (AttributeError, KeyError):
                continue
    if kind.__dictoffset__:
        found.update(object.__getattribute__(value, "__dict__"))
    return {name: held for name, held in found.items() if type(name) is str and not name.endswith("__")}


def _in_order_of_parameters(held: dict[str, Any], kind: type) -> dict[str, Any]:
    """Two right classes may name and make their attributes as they like, but they take their arguments in one order."""
    constructor = next((vars(base)["__init__"] for base in kind.__mro__ if "__init__" in vars(base)), None)
    if type(constructor) is not FunctionType or constructor.__code__.co_argcount < 3:
        return held
    places = _parameter_places(constructor.__code__)
    ordered = iter(sorted((name for name in held if name in places), key=places.__getitem__))
    names = [next(ordered) if name in places else name for name in held]
    return {name: held[name] for name in names}


@cache
def _parameter_places(code: CodeType) -> dict[str, int]:
    """For each attribute that a constructor makes from a single parameter, the position of that one."""
    from dis import findlinestarts, get_instructions

    parameters = code.co_varnames[1 : code.co_argcount]
    line_starts = dict(findlinestarts(code))
    lines: list[tuple[dict[int, None], list[str]]] = [({}, [])]
    for instruction in get_instructions(code):
        if instruction.offset in line_starts:
            lines.append(({}, []))
        read, stored = lines[-1]
        if instruction.opname == "STORE_ATTR":
            stored.append(instruction.argval)
        elif instruction.opname.startswith(("LOAD_FAST", "LOAD_DEREF")):
            # From Python 3.13 on, one instruction may load two variables.
            names = instruction.argval if type(instruction.argval) is tuple else (instruction.argval,)
            read.update((parameters.index(name), None) for name in names if name in parameters)
    matched = [zip(stored, read, strict=True) for read, stored in lines if len(read) == len(stored)]
    return {name: place for pairs in matched for name, place in pairs}


class _Argument(_Passive):
    """Plain data counts whole. The objects in it share a smaller room, since they may lead to a large graph."""

    def __init__(self) -> None:
        super().__init__(MAX_CHARACTERS)
        self._objects = Attributes(ARGUMENT_ROOM, lambda kind: kind.__name__)

    def other(self, value: Any) -> str:
        if is_own(value) and not isinstance(value, CONTAINERS):
            return self.counted(self._objects.other(value))
        return super().other(value)
