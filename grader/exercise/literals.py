"""A result as a Python session writes it, read back without running anything."""

import ast
import re
import warnings
from collections.abc import Callable
from typing import Any

from grader.model.values import Value
from grader.runner.values import encode

_NAMES = {"inf": float("inf"), "nan": float("nan")}
_CALLS: dict[str, Callable[..., Any]] = {
    "set": set,
    "frozenset": frozenset,
    "float": float,
    "Counter": dict,
    "OrderedDict": dict,
    "defaultdict": dict,
}
UNREADABLE = (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError)


def parse(source: str, mode: str = "exec") -> Any:
    """`ast.parse`, without Python's warnings about the text. Raises one of UNREADABLE."""
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(source, mode=mode)


def literal(text: str) -> Value | None:
    """The value that the text writes, or None where it is no plain value."""
    text = text.strip()
    if text.isascii() and text.isdigit() and text[0] != "0":
        return Value(encode(_whole_number(text)))
    try:
        text = re.sub(r"(?<=defaultdict\()(<[^{]*>|None), ", "", text)
        return Value(encode(_evaluate(parse(text, "eval").body)))
    except UNREADABLE:
        return None


def _whole_number(digits: str) -> int:
    """Python reads at most 4,300 digits at once."""
    number = 0
    for start in range(0, len(digits), 4000):
        piece = digits[start : start + 4000]
        number = number * 10 ** len(piece) + int(piece)
    return number


def _evaluate(node: ast.expr | None) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return {ast.List: list, ast.Tuple: tuple, ast.Set: set}[type(node)](map(_evaluate, items))
        case ast.Dict(keys, values):
            return dict(zip(map(_evaluate, keys), map(_evaluate, values), strict=True))
        case ast.Name(name) if name in _NAMES:
            return _NAMES[name]
        case ast.UnaryOp(ast.USub(), ast.Name("inf")):
            return -_NAMES["inf"]
        case ast.Call(ast.Attribute(ast.Name("np"), kind), [scalar], []) if re.match("u?int|float|str_", kind):
            return _evaluate(scalar)
        case ast.Attribute(ast.Name("np"), "True_" | "False_" as truth):
            return truth == "True_"
        case ast.Call(ast.Name(name), arguments, []) if name in _CALLS:
            return _CALLS[name](*map(_evaluate, arguments))
    if node is None or getattr(node, "value", None) is ...:
        raise ValueError("no value")
    return ast.literal_eval(node)
