"""The state of an object as text, `<Punt: x=1, y=2>`, without running any code of its class.

A student's `__repr__` may print, change the object or never end, and that must not cost the function that gets it.
"""

from collections import deque
from itertools import islice
from sys import stdlib_module_names
from typing import Any

MAX_VALUES = 2000
MAX_DEPTH = 40


def is_own(value: object) -> bool:
    """Whether its class is the student's or the exercise's."""
    package = str(type(value).__module__).partition(".")[0]
    return package not in stdlib_module_names and package != "numpy" and not isinstance(value, type)


class Attributes:
    """All objects of one snapshot share the limit."""

    def __init__(self) -> None:
        self._left = MAX_VALUES
        self._open: list[int] = []

    def __call__(self, value: object) -> str | None:
        return self._text(value) if is_own(value) else None

    def _text(self, value: Any) -> str:
        self._left -= 1
        if self._left < 0 or id(value) in self._open or len(self._open) > MAX_DEPTH:
            return "..."
        self._open.append(id(value))
        text = self._inside(value)
        self._open.pop()
        return text

    def _inside(self, value: Any) -> str:
        kind, most = type(value), self._left
        if is_own(value):
            slots = getattr(kind, "__slots__", ())
            fields = vars(value) if kind.__dictoffset__ else {name: getattr(value, name, None) for name in slots}
            return f"<{kind.__name__}: {', '.join(f'{name}={self._text(fields[name])}' for name in sorted(fields))}>"
        if isinstance(value, dict):
            pairs = islice(value.items(), most)
            return "{" + ", ".join(sorted(f"{self._text(key)}: {self._text(item)}" for key, item in pairs)) + "}"
        if isinstance(value, (set, frozenset)):
            return "{" + ", ".join(sorted(map(self._text, islice(value, most)))) + "}"
        if isinstance(value, (list, tuple, deque)):
            return "[" + ", ".join(map(self._text, islice(value, most))) + "]"
        return repr(value)
