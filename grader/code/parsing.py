"""The one place where text becomes a syntax tree. Safe to call from several threads."""

import ast
import os
import threading
import warnings
from collections.abc import Iterable
from typing import Any

MAX_CHARACTERS = 300_000
"""Python's parser needs some hundred bytes of memory for each character."""
MAX_NODES = 60_000
"""About 7,000 lines of ordinary code."""
MAX_DEPTH = 200
"""`ast.unparse` and `ast.dump` recurse, and Python's stack holds a tree of this depth."""

UNREADABLE = (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError)
"""What Python raises for a text that it cannot read."""

_FILENAME = "<parsed>"
# Early releases of Python 3.11 count a tree's depth in a variable that all threads share.
_lock = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


def parse(text: str, left_out: Iterable[tuple[int, int]] = (), *, max_nodes: int = MAX_NODES) -> ast.Module | None:
    """The tree of anybody's text, without the stretches of lines (first, last) that are left out.

    None where this Python cannot read it, or where it is past one of the limits.
    """
    if len(text) > MAX_CHARACTERS:
        return None
    lines = text.split("\n")
    for first, last in left_out:
        lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
    try:
        tree: ast.Module = parse_or_raise("\n".join(lines))
    except UNREADABLE:
        return None
    return tree if _fits(tree, max_nodes) else None


def parse_or_raise(text: str, mode: str = "exec") -> Any:
    """`ast.parse` for a teacher's text: it has no limits, and raises one of UNREADABLE with Python's reason."""
    return _compile(text, mode, ast.PyCF_ONLY_AST)


def compiles(text: str, mode: str = "exec") -> bool:
    """Stricter than parsing: it also refuses, say, a `break` outside a loop."""
    try:
        return len(text) <= MAX_CHARACTERS and bool(_compile(text, mode, 0))
    except UNREADABLE:
        return False


def _compile(text: str, mode: str, flags: int) -> Any:
    with _lock:
        # Python warns of things like `x is 1`. `catch_warnings` would swap the filters of all threads, whereas this
        # filter matches only our file name. It is put first each time, in case the application has added others.
        warnings.filterwarnings("ignore", module=_FILENAME)
        return compile(text, _FILENAME, mode, flags, dont_inherit=True)


def _fits(tree: ast.AST, max_nodes: int) -> bool:
    level = [tree]
    for _ in range(MAX_DEPTH):
        max_nodes -= len(level)
        level = [child for node in level for child in ast.iter_child_nodes(node)]
        if not level or max_nodes < 0:
            return max_nodes >= 0
    return False
