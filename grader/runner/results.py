"""Writes down what a step gave: its result, and the values that the case's own `print` was given."""

import re
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from io import IOBase
from itertools import repeat
from typing import Any

from .attributes import Attributes, has_own, is_own
from .values import CONTAINERS, MAX_CHARACTERS, TOO_LARGE, Encoder, TooLarge, as_numbers
from .wire import Fields

MAX_DRAINED = 1000
MAX_PRINTED_VALUES = 1000
MAX_ATTRIBUTES_ROOM = 200_000
_START = 300
"""Characters that are sent of a result that is too large, for the report."""
_PRINT = print


class Results:
    def __init__(self) -> None:
        self.prints: list[Fields] = []
        self.end()

    def begin(self, scope: dict[str, Any], names: Collection[str], room: int, contents: Collection[str]) -> None:
        """Before a trial whose steps run in `scope`. The others are `Program.names` and the fields of `Trial`."""
        self.scope, self.names, self.room, self.contents = scope, names, room, contents
        self.is_last_step = True
        self._printed_values = 0
        scope["print"] = self.print

    def end(self) -> None:
        """Lets go of the trial's variables, so that their `__del__` does not run in a later one."""
        self.begin({}, (), MAX_CHARACTERS, ())

    def encode(self, value: object, show: Callable[[Any], str] = repr) -> str:
        """Runs the student's code, and raises what a generator raises."""
        try:
            return as_numbers(value, self.room) or _Result(self, value, show).write(value)
        except TooLarge:
            pass
        try:
            start = Attributes(_START, lambda kind: kind.__name__).write(value[:100] if type(value) is str else value)
        except TooLarge:
            return TOO_LARGE
        return f'["cut","size",{start}]'

    def print(self, *values: object, sep: str | None = None, end: str | None = None, **options: Any) -> None:
        """Stands in for the built-in in the steps of a case, and nowhere else."""
        texts = [str(value) for value in values]
        _PRINT(*texts, sep=sep, end=end, **options)
        if options.get("file") not in (None, sys.stdout):
            return
        for place, (value, text) in enumerate(zip(values, texts, strict=True)):
            if place:
                self.prints.append({"text": " " if sep is None else sep})
            self.prints.append({"text": text})
            self._printed_values += 1
            if self._printed_values <= MAX_PRINTED_VALUES:
                self.prints[-1]["value"] = self.encode(value, lambda _: text)  # noqa: B023 (called at once)
        self.prints.append({"text": "\n" if end is None else end})

    def name_of(self, kind: type) -> str | None:
        """The exercise's name for a class, which the student may have defined under an alias."""
        return next((name for name in self.names if self.scope.get(name) is kind), None)

    def inner_name_of(self, kind: type) -> str:
        """Within attributes. Empty for a helper class, such as the node of a linked list: the student names that."""
        files = {getattr(getattr(member, "__code__", None), "co_filename", "") for member in vars(kind).values()}
        return self.name_of(kind) or (kind.__name__ if "<setup>" in files else "")

    def is_needed_later(self, value: object) -> bool:
        return not self.is_last_step and any(value is held for held in self.scope.values())


class _Result(Encoder):
    def __init__(self, results: Results, result: object, show: Callable[[Any], str]) -> None:
        """`show` gives the text of the result itself, where that is an object of the student's."""
        super().__init__(results.room)
        self._results, self._result, self._show = results, result, show
        self._attributes: Attributes | None = None

    def other(self, value: Any) -> str:
        kind = type(value)
        if is_own(value):
            return self._own(value, self._results.name_of(kind))
        if _is_iterator(kind) and not self._results.is_needed_later(value):
            return self.instance(kind.__name__, self.text(value), [self._drained(value)])
        return super().other(value)

    def _own(self, value: Any, name: str | None) -> str:
        """Its first content is the one that counts if this is the reference. The others are there on request."""
        kind, wanted = type(value), self._results.contents
        show = self._show if value is self._result else repr
        has_text = has_own(kind, "__repr__") or (show is not repr and has_own(kind, "__str__"))
        has_text = has_text or isinstance(value, BaseException)
        is_container = isinstance(value, CONTAINERS)
        has_fields, is_asked = hasattr(kind, "_fields"), has_text or "attributes" in wanted
        is_record = (has_fields or is_asked) if name else (has_fields and is_asked)
        if is_container and not is_record and not (has_text and show is not repr):
            return self.container(value)
        contents = []
        drains = _is_iterator(kind) and ("iterator" in wanted or not (has_text or name))
        if drains:
            contents.append(self._drained(_copy(value) if self._results.is_needed_later(value) else value))
        if "attributes" in wanted or not (has_text or drains):
            contents.append(self._held_by(value))
        if is_container:
            contents.append(self.tagged("base", [self.container(value)]))
        text = self.text(value, show if has_text else repr)
        if text and name and name != kind.__name__:
            text = re.sub(rf"\b{kind.__name__}(?=\()", name, text)
        return self.instance(name or kind.__name__, text, contents)

    def _held_by(self, value: Any) -> str:
        # They have a room of their own: a student's object may well hold more than the reference's.
        self._attributes = self._attributes or Attributes(
            min(self.room, MAX_ATTRIBUTES_ROOM), self._results.inner_name_of
        )
        held = self._attributes.held_by(value, _properties(value))
        if value is self._result and self._results.is_needed_later(value):
            # As after `return self`: the steps that follow are the ones that look at it.
            return held.replace('["attributes"', '["shared"', 1)
        return held

    def _drained(self, iterator: Any) -> str:
        """Its items are written as `list` would leave them, but no more are asked for than could fit."""
        items, room = [], self.room
        # By `next` alone, since a student's iterator may lack `__iter__`.
        for item in map(next, repeat(iterator, MAX_DRAINED + 1)):
            if room < 0:
                raise TooLarge
            items.append(item)
            room -= len(item) if type(item) in (str, *CONTAINERS) else 0
        return self.tagged(
            "iterator", self.each(items[:MAX_DRAINED]) + ['["mark","more"]'] * (len(items) > MAX_DRAINED)
        )


def _properties(value: Any) -> dict[str, Any]:
    """The public ones that work, each with `@` before its name."""
    found = {}
    for base in type(value).__mro__:
        for name, member in vars(base).items():
            if isinstance(member, property) and name[:1] != "_":
                with suppress(Exception):
                    found[f"@{name}"] = getattr(value, name)
    return found


def _is_iterator(kind: type) -> bool:
    return hasattr(kind, "__next__") and not issubclass(kind, IOBase)


def _copy(value: Any) -> Any:
    from copy import deepcopy

    try:
        return deepcopy(value)
    except Exception:
        return value
