"""Sees what a call does to its mutable arguments."""

from __future__ import annotations

from collections.abc import Callable
from marshal import dumps, loads
from typing import Any

from .attributes import is_own, snapshot
from .values import encode
from .wire import Fields

_IMMUTABLE = frozenset((int, float, str, bool, bytes, complex, type(None), range, frozenset))
_PLAIN = (list, dict, set, tuple)
_MUTABLE = (list, dict, set, bytearray)
_LIBRARIES = ("collections", "numpy", "array", "pandas")
# The last version in which the bytes do not depend on reference counts.
_MARSHAL = 2


def spy_on(function: Callable[..., object], notes: Fields) -> Callable[..., object]:
    """A stand-in for the function, which puts `changes` and `returned_argument` of its latest call in `notes`."""

    def spy(*arguments: Any, **keywords: Any) -> object:
        watched = []
        for key, argument in (*enumerate(arguments), *keywords.items()):
            if type(argument) in _PLAIN or (type(argument) not in _IMMUTABLE and _can_change(argument)):
                watched.append((key, argument, _snapshot(argument)))
        result = None
        try:
            result = function(*arguments, **keywords)
            return result
        finally:
            notes.clear()
            for key, argument, before in watched:
                if argument is result and _is_mutable(argument):
                    notes.setdefault("returned_argument", key)
                if _snapshot(argument) != before and (change := _change(before, argument)):
                    notes.setdefault("changes", []).append({"argument": key, **change})

    return spy


def _can_change(value: object) -> bool:
    """Also an instance of the exercise's or the student's own class. To return one of those is no fault."""
    return _is_mutable(value) or is_own(value)


def _is_mutable(value: object) -> bool:
    return isinstance(value, _MUTABLE) or type(value).__module__.partition(".")[0] in _LIBRARIES


def _snapshot(value: Any) -> bytes | str:
    """Marshal is many times faster than `encode`. These bytes never leave the process."""
    if type(value) in _PLAIN:
        try:
            return dumps(value, _MARSHAL)
        except ValueError:
            pass
    return snapshot(value)


def _change(earlier: bytes | str, value: object) -> Fields | None:
    after = snapshot(value)
    if isinstance(earlier, str):
        return {"before": earlier, "after": after} if earlier != after else None
    original = loads(earlier)
    before = encode(original)
    # Equal, and the same characters in another order: only the order of a dict differs.
    if before == after or (len(before) == len(after) and original == value and sorted(before) == sorted(after)):
        return None
    return {"before": before, "after": after}
