"""A program's text together with its syntax tree."""

import ast
import warnings
from collections.abc import Iterable


def parse(text: str, left_out: Iterable[tuple[int, int]] = ()) -> ast.Module | None:
    """The tree of the text without these stretches of lines, or None where this Python cannot read it."""
    lines = text.split("\n")
    for first, last in left_out:
        lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
