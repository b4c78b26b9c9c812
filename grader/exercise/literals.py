"""A result as a Python session writes it, read back without running anything."""

import ast
import json
import re
from collections import deque
from collections.abc import Callable
from typing import Any

from grader.code.parsing import UNREADABLE, compiles, parse_or_raise
from grader.model.values import Value
from grader.runner.values import MAX_CHARACTERS, Encoder, TooLarge, encode

NUMPY_DECIMALS = 8

_NAMES = {"inf": float("inf"), "nan": float("nan")}
_DECIMALS = re.compile(r"\d\.(\d*) *(?:e([-+]\d{1,3}))?")


class _Array(list[Any]):
    """Stands for a NumPy array, since the grader's own Python need not have NumPy."""


class _WithArrays(Encoder):
    def other(self, value: Any) -> str:
        return self.tagged("array", [self.container(value)]) if isinstance(value, _Array) else super().other(value)


_CALLS: dict[str, Callable[..., Any]] = {
    "set": set,
    "frozenset": frozenset,
    "float": float,
    "Counter": dict,
    "OrderedDict": dict,
    "defaultdict": dict,
    "deque": deque,
    "dict_keys": lambda keys: dict.fromkeys(keys).keys(),
    "dict_values": lambda values: dict(enumerate(values)).values(),
    "dict_items": lambda pairs: dict(pairs).items(),
}


def literal(text: str) -> Value | None:
    """The value that the text writes, or None where it is no plain value."""
    text = text.strip()
    if text.isascii() and text.isdigit() and text[0] != "0":
        return Value(encode(_whole_number(text)))
    try:
        text = re.sub(r"(?<=defaultdict\()(<[^{]*>|None), ", "", text)
        return Value(_WithArrays(MAX_CHARACTERS).write(_evaluate(parse_or_raise(text, "eval").body)))
    except (*UNREADABLE, TooLarge):
        return None


def written_object(text: str) -> Value | None:
    """For one line such as `Punt(2, 1)` or `[<Kaart harten 3>]`: any result that Python writes in this way."""
    text = text.strip()
    name = re.match(r"[\[({]*(?:<([A-Z]\w*)[ :].*>|([A-Z]\w*|\w+(?:\.\w+)+)\(.*\))[\])},]*$", text)
    if not name or "\n" in text or not (name[1] or compiles(text, "eval")):
        return None
    kind = {"[": "list", "(": "tuple", "{": "set"}.get(text[0]) or (name[1] or name[2]).rpartition(".")[2]
    return Value(json.dumps(["object", kind, text, ["written"]], separators=(",", ":")))


def array_rounding(text: str, fewest_decimals: int) -> float | None:
    """How far the floats of a pasted array may lie from the real ones. None where the text shows no such floats.

    NumPy leaves out zeros at the end, so fewer decimals than `fewest_decimals` are taken to be exact.
    """
    if "array(" not in text or not (floats := _DECIMALS.findall(text)):
        return None
    decimals = max(len(digits) for digits, _ in floats)
    exponent = min(max(int(power or 0) for _, power in floats), 300)
    return float(0.5 * 10.0 ** (exponent - (decimals if decimals >= fewest_decimals else NUMPY_DECIMALS)))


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
        case ast.Call(ast.Name("array") | ast.Attribute(ast.Name("np"), "array"), [ast.List() as cells]):
            return _Array(_evaluate(cells))
        case ast.Call(ast.Attribute(ast.Name("np"), kind), [scalar], []) if re.match("u?int|float|str_", kind):
            return _evaluate(scalar)
        case ast.Attribute(ast.Name("np"), "True_" | "False_" as truth):
            return truth == "True_"
        case ast.Call(ast.Name(name), arguments, []) if name in _CALLS:
            return _CALLS[name](*map(_evaluate, arguments))
    if node is None or getattr(node, "value", None) is ...:
        raise ValueError("no value")
    return ast.literal_eval(node)
