"""Writes a Python value as the tagged JSON that `model.values` describes."""

import re
from _json import encode_basestring_ascii as quote
from collections import deque
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any

MAX_DEPTH = 100
MAX_CHARACTERS = 4_000_000
TOO_LARGE = '["cut","size"]'

_SMALL = 1 << 63
_LONGEST_RANGE = 1000
_ROWS, _INTS = {list, tuple}, {int}
_ADDRESS = r" at 0x[0-9a-fA-F]+"
# The base type's own methods, so that a subclass counts as its plain value whatever it overrides.
_ITEMS: dict[type, Callable[[Any], Iterable[Any]]] = {
    list: list.__iter__,
    tuple: tuple.__iter__,
    dict: lambda mapping: chain.from_iterable(dict.items(mapping)),
    set: set.__iter__,
    frozenset: frozenset.__iter__,
}
CONTAINERS = tuple(_ITEMS)
VIEWS: tuple[type[Any], ...] = (type({}.keys()), type({}.values()), type({}.items()))


class TooLarge(BaseException):
    """Past the encoder's room. It passes through a student's `except Exception`."""


def encode(value: object) -> str:
    """ASCII text without a line end. It runs the `__repr__` of an object that is no plain value."""
    try:
        return Encoder(MAX_CHARACTERS).write(value)
    except (TooLarge, MemoryError, RecursionError):
        return TOO_LARGE


def as_numbers(value: Any, room: int) -> str | None:
    """A short cut for the commonest values: a small int, a row of those, or a table. None if it needs more room."""
    kind = type(value)
    if kind is int:
        return f"{value}" if -_SMALL < value < _SMALL else None
    if (kind is not list and kind is not tuple) or len(value) > room // 2:
        return None
    cells, kinds = value, set(map(type, value))
    if kinds <= _ROWS and sum(map(len, value)) <= room // 2:
        cells = [*chain.from_iterable(value)]
        kinds = set(map(type, cells))
    if kinds != _INTS or min(cells) <= -_SMALL or max(cells) >= _SMALL:
        return None
    text = repr(value).replace(" ", "").replace("[", '["list",').replace("(", '["tuple",')
    text = text.replace(")", "]").replace(",]", "]")
    return text if len(text) < room else None


class Encoder:
    """Writes one value in about `room` characters, or raises TooLarge. Subclasses know more about objects."""

    cycle = '["cut","cycle"]'
    too_deep = '["cut","depth"]'

    def __init__(self, room: int) -> None:
        self.room = room
        self._open: list[int] = []
        self._written: dict[int, tuple[object, str]] = {}
        """By id, with the value to keep that id taken. A list that is held many times over is walked once."""

    def write(self, value: Any) -> str:
        kind = type(value)
        if len(self._open) < MAX_DEPTH - 1 and (text := as_numbers(value, self.room)):
            return self.counted(text)
        if value is None or kind is bool:
            return self.counted("null" if value is None else "true" if value else "false")
        if issubclass(kind, (str, int, float, complex, bytes, bytearray)):
            return self.counted(self._scalar(kind, value))
        if known := self._written.get(id(value)):
            return self.counted(known[1])
        if id(value) in self._open:
            return self.counted(self.cycle)
        if len(self._open) >= MAX_DEPTH:
            return self.counted(self.too_deep)
        # An object's content lies two levels down in the JSON.
        levels = 1 if kind in _ITEMS else 2
        self._open += [id(value)] * levels
        try:
            text = self.container(value) if kind in _ITEMS else self.other(value)
        finally:
            del self._open[-levels:]
        if self.cycle not in text:
            self._written[id(value)] = (value, text)
        return text

    def counted(self, text: str) -> str:
        self.room -= len(text) + 1
        if self.room < 0:
            raise TooLarge
        return text

    def each(self, values: Iterable[Any]) -> list[str]:
        return [self.write(value) for value in values]

    def tagged(self, tag: str, items: Iterable[str]) -> str:
        """`items` have been counted."""
        self.room -= len(tag) + 4
        return "[" + ",".join([f'"{tag}"', *items]) + "]"

    def container(self, value: Any) -> str:
        base: Any = next(base for base in _ITEMS if issubclass(type(value), base))
        items = self.each(_ITEMS[base](value))
        if base is set or base is frozenset:
            items.sort(key=lambda text: (len(text), text))
        return self.tagged(base.__name__, items)

    def other(self, value: Any) -> str:
        """Anything that is not exactly one of Python's plain types."""
        kind = type(value)
        if issubclass(kind, CONTAINERS):
            return self.container(value)
        if kind.__module__.partition(".")[0] == "numpy":
            if hasattr(kind, "__array_interface__") and value.ndim:
                return self.tagged("array", [self.write(self._cells(value))])
            if hasattr(kind, "item") and type(plain := value.item()).__module__ == "builtins":
                return self.write(plain)
        content = self._content(kind, value)
        return self.instance(kind.__name__, self.text(value), content)

    def instance(self, name: str, text: str | None, contents: Iterable[str] = ()) -> str:
        head = f"{quote(name)},{'null' if text is None else quote(text)}"
        return self.tagged("object", [self.counted(head), *contents])

    def text(self, value: Any, show: Callable[[Any], str] = repr) -> str | None:
        kind: Any = type(value)
        if show is repr and kind.__repr__ is object.__repr__:
            return None
        try:
            return re.sub(_ADDRESS, "", show(value))
        except Exception as error:
            return f"<{kind.__name__} object; its __repr__ raises {type(error).__name__}>"

    def _content(self, kind: type, value: Any) -> list[str]:
        """What a library's container holds, since its `repr` may leave cells out or round them."""
        if issubclass(kind, deque):
            return [self.tagged("items", self.each(deque.__iter__(value)))]
        if kind is range and not value[_LONGEST_RANGE:]:
            return [self.tagged("items", self.each(value))]
        if issubclass(kind, VIEWS):
            return [self.tagged("bag", self.each(value))]
        pandas = {base.__name__ for base in kind.__mro__ if base.__module__.partition(".")[0] == "pandas"}
        if "DataFrame" in pandas:
            columns = [self._cells(value.iloc[:, place]) for place in range(value.shape[1])]
            return [self._table(value.columns, value.index, columns)]
        if "Series" in pandas:
            return [self._table([], value.index, [self._cells(value)])]
        if pandas & {"Index", "ExtensionArray"}:
            return [self.tagged("items", self.each(self._cells(value)))]
        return []

    def _table(self, names: Iterable[Any], labels: Iterable[Any], columns: list[Any]) -> str:
        return self.tagged("table", self.each(chain([list(names)], map(list, zip(labels, *columns, strict=False)))))

    def _cells(self, value: Any) -> Any:
        """As lists. No more of them are made than could fit."""
        per_row = max(value.size // max(len(value), 1), 1)
        return getattr(value, "iloc", value)[: max(self.room, 0) // per_row + 1].tolist()

    def _scalar(self, kind: type, value: Any) -> str:
        if issubclass(kind, str):
            return quote(str.__getitem__(value, slice(max(self.room, 0))))
        if issubclass(kind, int):
            whole = int.__index__(value)
            return int.__repr__(whole) if -_SMALL < whole < _SMALL else f'["int","{whole:x}"]'
        if issubclass(kind, float):
            return f'["float","{float.__repr__(value)}"]'
        if issubclass(kind, complex):
            return f'["complex","{float(value.real)!r}","{float(value.imag)!r}"]'
        tag = "bytes" if issubclass(kind, bytes) else "bytearray"
        return f'["{tag}","{memoryview(value)[: max(self.room, 0)].hex()}"]'
