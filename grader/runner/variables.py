"""Looks at a student's variables without running any of the student's code, at a cost that is bounded."""

from collections.abc import Iterator
from types import FrameType, ModuleType
from typing import Any

from .values import encode

MAX_VARIABLES = 24
SHORT = 80
THOROUGH = 2000

_SCALARS = (type(None), bool, float, complex, range)
_BRACKETS = {list: ("[", "]"), tuple: ("(", ")"), set: ("{", "}"), frozenset: ("frozenset({", "})"), dict: ("{", "}")}
_SIZED: tuple[Any, ...] = (str, bytes, *_BRACKETS)


def in_frame(frame: FrameType) -> dict[str, Any]:
    """The data that this frame can name. The attributes of `self` count as variables of their own."""
    found = dict(frame.f_locals)
    if frame.f_code.co_name != "<module>":
        found.update((name, frame.f_globals[name]) for name in frame.f_code.co_names if name in frame.f_globals)
        found.update(frame.f_locals)
    if "self" in found and (attributes := _attributes(found["self"])) is not None:
        del found["self"]
        found.update((f"self.{name}", value) for name, value in attributes.items())
    data = [
        (name[:SHORT], value)
        for name, value in found.items()
        if type(name) is str and not name.startswith(("__", ".")) and _is_data(value)
    ]
    return dict(data[:MAX_VARIABLES])


def _is_data(value: object) -> bool:
    return not callable(value) and type(value) is not ModuleType


def size(value: Any) -> int:
    """The items of a container, or the bits of an int."""
    if type(value) is int:
        return value.bit_length()
    return length(value) or 0


def length(value: Any) -> int | None:
    kind = type(value)
    if kind is range:
        return len(value) if abs(value.start) + abs(value.stop) < 1 << 62 else None
    return next((base.__len__(value) for base in _SIZED if issubclass(kind, base)), None)


def text(value: Any, limit: int = SHORT) -> str:
    """As Python writes it. Whatever is left out, or cannot be looked into, leaves a `…`."""
    pieces = []
    total = 0
    for piece in _pieces(value, limit, 0):
        pieces.append(piece)
        total += len(piece)
        if total > limit:
            return "".join(pieces)[:limit].encode(errors="backslashreplace").decode() + "…"
    return "".join(pieces).encode(errors="backslashreplace").decode()


def describe(value: Any) -> dict[str, Any]:
    """A `model.recording.Variable`."""
    whole = text(value, THOROUGH)
    return {
        "text": whole if len(whole) <= SHORT else whole[:SHORT] + "…",
        "type": type(value).__name__[:SHORT],
        "length": length(value),
        "value": encode(value) if "…" not in whole and _is_plain(value) else None,
    }


def _is_plain(value: Any) -> bool:
    if type(value) is dict:
        return all(map(_is_plain, value.items()))
    if type(value) in _BRACKETS:
        return all(map(_is_plain, value))
    return type(value) in (int, str, bytes, *_SCALARS)


def _attributes(value: object) -> dict[str, Any] | None:
    try:
        attributes = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return None
    return attributes if type(attributes) is dict else None


def _pieces(value: Any, limit: int, depth: int) -> Iterator[str]:
    kind = type(value)
    if kind is int:
        yield repr(value) if value.bit_length() < 4000 else "…"
    elif kind in _SCALARS:
        yield repr(value) if kind is not range or length(value) is not None else "range(…)"
    elif kind is str or kind is bytes:
        yield repr(value[:limit])
    elif depth > 8:
        yield "…"
    elif base := next((base for base in _BRACKETS if issubclass(kind, base)), None):
        yield from _container(base, value, limit, depth + 1)
    elif (attributes := _attributes(value)) and kind.__module__ != "_io":
        yield f"{kind.__name__}("
        for index, (name, item) in enumerate(attributes.items()):
            yield f"{', ' if index else ''}{name if type(name) is str else '…'}="
            yield from _pieces(item, limit, depth + 1)
        yield ")"
    else:
        yield f"{kind.__name__}(…)"


def _container(base: Any, value: Any, limit: int, depth: int) -> Iterator[str]:
    if base in (set, frozenset) and not base.__len__(value):
        yield f"{base.__name__}()"
        return
    opening, closing = _BRACKETS[base]
    yield opening
    for index, item in enumerate(dict.items(value) if base is dict else base.__iter__(value)):
        if index:
            yield ", "
        if base is dict:
            yield from _pieces(item[0], limit, depth)
            yield ": "
        yield from _pieces(item[1] if base is dict else item, limit, depth)
    yield ",)" if base is tuple and base.__len__(value) == 1 else closing
