"""Describes all that a loop can read, so that runner/endless.py sees when it is the same as before."""

import math
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from opcode import opmap
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType
from typing import Any

from .wire import FILENAME

MAX_VALUES = 4000
"""In all the descriptions of one attempt."""
ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
SEQUENCES = (list, tuple, set, frozenset, deque)
_NOT_PURE = ("input", "open", "id", "eval", "exec", "globals", "locals", "vars", "__import__", "breakpoint")
_OWN_MODULES = ("student", "__main__")

Scopes = tuple[Any, ...]


class NoProof(Exception):
    """The loop reads something that may hold hidden state, or that is too large to describe."""


class LoopState:
    """Describes values with all that they lead to. Two descriptions are equal only if the values behave alike."""

    def __init__(self) -> None:
        self._left = MAX_VALUES
        self._numbers: dict[int, int] = {}

    def of(self, values: Iterable[object]) -> list[object]:
        self._numbers = {}
        described: list[object] = []
        waiting = list(values)
        while waiting:
            value = waiting.pop()
            self._left -= 1 + (sys.getsizeof(value) >> 8 if type(value) in ATOMS else 0)
            if type(value) in ATOMS:
                described.append((type(value), repr(value) if type(value) in (float, complex, range) else value))
            elif id(value) in self._numbers:
                described.append(self._numbers[id(value)])
            else:
                self._numbers[id(value)] = len(self._numbers)
                label, inside = self._opened(value)
                described.append((label, len(inside)))
                waiting += inside
            if self._left < len(waiting):
                raise NoProof
        return described

    def number(self, value: object) -> int | None:
        """Under which it is in the latest description."""
        return self._numbers.get(id(value))

    def _opened(self, value: Any) -> tuple[object, list[object]]:
        kind = type(value)
        if kind in (*SEQUENCES, dict):
            if len(value) > self._left:
                raise NoProof
            return kind, [*value, *value.values()] if kind is dict else list(value)
        if kind is FunctionType and value.__code__.co_filename == FILENAME:
            named = looked_up(_names_in(value.__code__), (value.__globals__, value.__builtins__))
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
        raise NoProof


def _is_pure(value: object) -> bool:
    if value is print:
        return sys.stdout is sys.__stdout__
    is_built_in = isinstance(value, BuiltinFunctionType) and value.__module__ in ("builtins", "math")
    return is_built_in and getattr(value, "__name__", "") not in _NOT_PURE


def looked_up(names: Iterable[str], scopes: Scopes) -> list[object]:
    return [next((scope[name] for scope in scopes if name in scope), "<no value>") for name in names]


def _names_in(code: CodeType) -> Iterator[str]:
    if opmap["IMPORT_NAME"] in code.co_code[::2]:
        raise NoProof
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)
