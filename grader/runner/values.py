"""Writes a Python value as the tagged JSON that `model.values` describes."""

import re
from _json import encode_basestring_ascii as quote
from collections.abc import Callable, Iterable
from typing import Any

MAX_DEPTH = 100
MAX_ITEMS = 500_000
MAX_CHARACTERS = 4_000_000

_SMALL = 1 << 63
_LONGEST_ROW = 32
_ROWS = [[f'["{tag}"{",%d" * size}]' for size in range(_LONGEST_ROW + 1)] for tag in ("list", "tuple")]
_ADDRESS = r" at 0x[0-9a-fA-F]+"
# The base type's own methods, so that a subclass counts as its plain value whatever it overrides.
_ITERATORS: tuple[tuple[type, Callable[[Any], Iterable[Any]]], ...] = (
    (list, list.__iter__),
    (tuple, tuple.__iter__),
    (dict, lambda mapping: [item for pair in dict.items(mapping) for item in pair]),
    (set, set.__iter__),
    (frozenset, frozenset.__iter__),
)


class _TooLarge(BaseException):
    pass


Describe = Callable[[object], str | None]


def encode(value: object, describe: Describe | None = None) -> str:
    """ASCII text without a line end. It runs the `__repr__` of an object that is no plain value.

    `describe` gives the text of such an object instead, or None to leave it to that.
    """
    if type(value) is int and -_SMALL < value < _SMALL:
        return f"{value}"
    try:
        text = _Encoder(describe).encode(value)
    except (_TooLarge, MemoryError, RecursionError):
        return '["cut","size"]'
    return text if len(text) <= MAX_CHARACTERS else '["cut","size"]'


class _Encoder:
    def __init__(self, describe: Describe | None) -> None:
        self.describe = describe
        self.items = 0
        self.characters = 0
        self.open: list[int] = []

    def encode(self, value: Any) -> str:
        kind = type(value)
        if (kind is list or kind is tuple) and (row := self._row(value)):
            return row
        if value is None:
            return "null"
        if kind is bool:
            return "true" if value else "false"
        if issubclass(kind, str):
            return self._counted(quote(value))
        for base, iterate in _ITERATORS:
            if issubclass(kind, base):
                return self._container(base, iterate, value)
        return self._counted(self._other(kind, value))

    def _row(self, value: list[Any] | tuple[Any, ...]) -> str | None:
        """A short cut for the commonest container: a few plain ints."""
        if not 0 < len(value) <= _LONGEST_ROW or len(self.open) >= MAX_DEPTH:
            return None
        for item in value:
            if type(item) is not int or item.bit_length() > 63:
                return None
        self.items += len(value)
        if self.items > MAX_ITEMS:
            raise _TooLarge
        return _ROWS[type(value) is tuple][len(value)] % tuple(value)

    def _counted(self, text: str) -> str:
        self.characters += len(text)
        if self.characters > MAX_CHARACTERS:
            raise _TooLarge
        return text

    def _container(self, base: Any, iterate: Callable[[Any], Iterable[Any]], value: Any) -> str:
        if id(value) in self.open:
            return '["cut","cycle"]'
        if len(self.open) >= MAX_DEPTH:
            return '["cut","depth"]'
        self.items += base.__len__(value)
        if self.items > MAX_ITEMS:
            raise _TooLarge
        self.open.append(id(value))
        items = [f"{x}" if type(x) is int and -_SMALL < x < _SMALL else self.encode(x) for x in iterate(value)]
        self.open.pop()
        if base is set or base is frozenset:
            items.sort(key=lambda text: (len(text), text))
        return f'["{base.__name__}",{",".join(items)}]' if items else f'["{base.__name__}"]'

    def _other(self, kind: type, value: Any) -> str:
        if issubclass(kind, int):
            whole = int.__index__(value)
            return int.__repr__(whole) if -_SMALL < whole < _SMALL else f'["int","{whole:x}"]'
        if issubclass(kind, float):
            return f'["float","{float.__repr__(value)}"]'
        if issubclass(kind, complex):
            return f'["complex","{float(value.real)!r}","{float(value.imag)!r}"]'
        if issubclass(kind, (bytes, bytearray)):
            return f'["{"bytes" if issubclass(kind, bytes) else "bytearray"}","{memoryview(value).hex()}"]'
        try:
            if kind.__module__ == "numpy":
                if kind.__name__ == "ndarray" and value.ndim:
                    if value.size > MAX_ITEMS:
                        raise _TooLarge
                    return f'["array",{self.encode(value.tolist())}]'
                if type(plain := value.item()).__module__ == "builtins":
                    return self.encode(plain)
        except Exception:
            pass
        return f'["object",{quote(kind.__name__)},{_text_of(kind, value, self.describe)}]'


def _text_of(kind: Any, value: object, describe: Describe | None) -> str:
    try:
        text = describe(value) if describe else None
        if text is None and kind.__repr__ is object.__repr__:
            return "null"
        return quote(re.sub(_ADDRESS, "", text or repr(value)))
    except Exception as error:
        return quote(f"<{kind.__name__} object; its __repr__ raises {type(error).__name__}>")
