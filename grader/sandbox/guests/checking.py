"""Calls a teacher's checker with plain values. Runs under the student's Python, so 3.10 and later."""

import ast
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

_NUMBERS = {"inf": float("inf"), "nan": float("nan")}
_CONTAINERS: dict[str, Callable[[list[Any]], Any]] = {
    "list": list,
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": lambda items: dict(zip(items[::2], items[1::2], strict=True)),
    "array": lambda items: items[0],
}
_LEAVES: dict[str, Callable[..., Any]] = {
    "int": lambda digits: int(digits, 16),
    "float": float,
    "complex": lambda real, imaginary: complex(float(real), float(imaginary)),
    "bytes": bytes.fromhex,
    "bytearray": bytearray.fromhex,
}


class Other:
    """Stands for an object that is no plain value. What came of its content is there as attributes and items."""

    _items: Sequence[Any] = ()

    def __init__(self, type_name: str, text: str | None = None, *contents: Any) -> None:
        for tag, *held in contents:
            items = [plain(item) for item in held]
            if tag in ("attributes", "shared"):
                vars(self).update(zip((str(name).lstrip("@") for name in items[::2]), items[1::2], strict=True))
            elif tag == "table":
                vars(self).update(columns=items[0], index=[row[0] for row in items[1:]])
                self._items = [row[1:] if items[0] else row[1] for row in items[1:]]
            elif tag in ("iterator", "items", "bag"):
                self._items = items
        self.type_name = type_name
        self._text = text or f"<{type_name} object>"

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __repr__(self) -> str:
        return self._text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Other) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self._text)


def plain(tree: Any) -> Any:
    if type(tree) is not list:
        return tree
    tag, *rest = tree
    if tag in _CONTAINERS:
        items = [plain(item) for item in rest]
        try:
            made = _CONTAINERS[tag](items)
        except TypeError:  # A student's own hashable kind of list, as a key.
            return Other(tag)
        # Objects that only look the same were separate members for the student.
        return Other(tag) if tag.endswith("set") and len(made) < len(items) else made
    if tag == "object":
        return Other(*rest)
    return _LEAVES[tag](*rest) if tag in _LEAVES else Other(rest[0])


def _arguments(call: str) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """From the case's own text: the student's process could claim to have been asked something easier."""
    try:
        node = getattr(ast.parse(call).body[-1], "value", None)
        if isinstance(node, ast.Call):
            keywords = {str(keyword.arg): ast.literal_eval(keyword.value) for keyword in node.keywords}
            return tuple(map(ast.literal_eval, node.args)), keywords
    except (ValueError, TypeError):
        pass
    return (), {}


def check(checker: Callable[[Any], object], request: str) -> object:
    # A checker may well quote the result in its message, however many digits the student gave it.
    getattr(sys, "set_int_max_str_digits", int)(0)
    case = SimpleNamespace(**json.loads(request))
    case.actual, case.expected, case.data = plain(case.actual), plain(case.expected), eval(case.data, _NUMBERS)
    for files, binary in ((case.files, case.binary), (case.expected_files, case.expected_binary)):
        files.update({name: bytes.fromhex(digits) for name, digits in binary.items()})
    case.args, case.kwargs = _arguments(case.call) if case.call else (tuple(case.args), {})
    return checker(case)
