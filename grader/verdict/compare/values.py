"""Whether two values are the same and, if not, whether their types are the reason."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from grader.model.suite import Comparison
from grader.model.values import Tree, number, type_name

DEFAULT_TOLERANCE = 1e-9
# Items without order that are not exactly equal are matched pair by pair up to this many, and in sorted order beyond.
MAX_PAIRWISE = 100
_FLOAT = re.compile(r"(-?[0-9]{1,20}\.[0-9]{1,24}(?:e[+-][0-9]{1,3})?)")
_LONGEST_ROUNDED = 12

T = TypeVar("T")
TypeDifference = tuple[tuple[str, str], tuple[int, ...]]


def close(expected: float, actual: float, comparison: Comparison) -> bool:
    if expected == actual or (expected != expected and actual != actual):
        return True
    allowed = comparison.tolerance or 0.0
    if comparison.decimals is not None:
        allowed = max(allowed, 0.5 * 10.0**-comparison.decimals)
    try:
        if comparison.tolerance is None and comparison.decimals is None:
            return math.isclose(expected, actual, rel_tol=DEFAULT_TOLERANCE, abs_tol=DEFAULT_TOLERANCE)
        if comparison.decimals is not None and round(expected, comparison.decimals) == round(
            actual, comparison.decimals
        ):
            return True
        # The margin keeps 0.3 within 0.1 of 0.4.
        return math.isclose(expected, actual, rel_tol=1e-14 if allowed else 0, abs_tol=allowed * (1 + 1e-9))
    except OverflowError:
        return False


def same(expected: Tree, actual: Tree, comparison: Comparison) -> bool:
    if (
        comparison.order == "any"
        and _is_sequence(expected)
        and _kind(expected, comparison) == _kind(actual, comparison)
    ):
        return _same_in_any_order(expected[1:], actual[1:], comparison)
    return _same(expected, actual, comparison)


def _is_sequence(tree: Tree) -> bool:
    return type(tree) is list and tree[0] in ("list", "tuple")


def _kind(tree: Tree, comparison: Comparison) -> str:
    if type(tree) is list and tree[0] == "object":
        return f"object {tree[1]}"  # A class that calls itself `int` is no int.
    name = type_name(tree)
    if name == "tuple" and comparison.types != "strict":
        return "list"
    return "float" if name == "int" and comparison.types == "loose" else name


def _same(expected: Tree, actual: Tree, comparison: Comparison) -> bool:
    if type(expected) is type(actual) is not list:
        return bool(expected == actual)
    if _kind(expected, comparison) != _kind(actual, comparison):
        return False
    if (wanted := number(expected)) is not None and (got := number(actual)) is not None:
        return wanted == got if type(wanted) is type(got) is int else close(wanted, got, comparison)
    match expected[0]:
        case "list" | "tuple" | "array":
            return len(expected) == len(actual) and all(
                _same(one, other, comparison) for one, other in zip(expected[1:], actual[1:], strict=True)
            )
        case "set" | "frozenset":
            return _same_in_any_order(expected[1:], actual[1:], comparison)
        case "dict":
            return _same_in_any_order(_pairs(expected), _pairs(actual), comparison)
        case "complex":
            return all(close(float(expected[part]), float(actual[part]), comparison) for part in (1, 2))
        case "object":
            return expected[2] is None or _same_object(expected, actual, comparison)
    return expected[0] != "cut" and bool(expected == actual)


def _same_object(expected: Tree, actual: Tree, comparison: Comparison) -> bool:
    """By their `repr`, in which floats get their tolerance. How a short number is written still counts."""
    one, other = _object_text(expected), _object_text(actual)
    if one == other or one is None or other is None or expected[1] == "Decimal":
        return one == other
    wanted, got = _FLOAT.split(one), _FLOAT.split(other)
    is_lenient = comparison.tolerance is not None or comparison.decimals is not None
    return wanted[::2] == got[::2] and all(
        a == b or ((is_lenient or max(len(a), len(b)) > _LONGEST_ROUNDED) and close(float(a), float(b), comparison))
        for a, b in zip(wanted[1::2], got[1::2], strict=True)
    )


def _object_text(tree: Tree) -> str | None:
    text: str | None = tree[2]
    if tree[1] == "Decimal" and text:
        return re.sub(r"(?:\.0+|(\.\d*[1-9])0+)'\)$", r"\1')", text[:1000])
    return text


def _pairs(tree: Tree) -> list[Tree]:
    return [["tuple", key, value] for key, value in zip(tree[1::2], tree[2::2], strict=True)]


def _same_in_any_order(expected: list[Tree], actual: list[Tree], comparison: Comparison) -> bool:
    if len(expected) != len(actual):
        return False
    # Keys are text, whose hashes differ from run to run: a student cannot make them collide.
    wanted, got = Counter(map(json.dumps, expected)), Counter(map(json.dumps, actual))
    if wanted == got:
        return True
    if comparison.tolerance is None and comparison.decimals is None:
        expected, actual = ([json.loads(text) for text in left.elements()] for left in (wanted - got, got - wanted))
    expected, actual = sorted(expected, key=_order), sorted(actual, key=_order)
    return paired(expected, actual, lambda one, other: _same(one, other, comparison))


def paired(expected: list[T], actual: list[T], alike: Callable[[T, T], bool]) -> bool:
    """Whether each item has a partner. The lists are equally long, and sorted so that most partners line up."""
    if all(map(alike, expected, actual)):
        return True
    if not 1 < len(expected) <= MAX_PAIRWISE:
        return False
    actual = actual[:]
    for one in expected:
        index = next((index for index, other in enumerate(actual) if alike(one, other)), None)
        if index is None:
            return False
        del actual[index]
    return True


def _order(tree: Tree) -> tuple[int, Tree]:
    """A sort key under which values that count as the same lie close together."""
    if (value := number(tree)) is not None and value == value:
        return 0, value
    if _is_sequence(tree):
        return 1, [_order(item) for item in tree[1:]]
    if type(tree) is list and tree[0] in ("set", "frozenset", "dict"):
        return 2, sorted(map(_order, _pairs(tree) if tree[0] == "dict" else tree[1:]))
    return 3, json.dumps(tree)


def type_difference(expected: Tree, actual: Tree, comparison: Comparison) -> TypeDifference | None:
    """The two type names at the first place where the types differ, and the positions that lead there."""
    if _kind(expected, comparison) != _kind(actual, comparison):
        return (type_name(expected), type_name(actual)), ()
    if _is_sequence(expected):
        wanted, got = expected[1:], actual[1:]
        # In a list of mixed types, items that are merely misplaced say nothing about types.
        if {_kind(item, comparison) for item in got} == (kinds := {_kind(item, comparison) for item in wanted}):
            if len(kinds) > 1 and not same_but_for_types(expected, actual, comparison):
                return None
        elif len(kinds) > 1 and {_kind(item, comparison) for item in got} < kinds and len(wanted) != len(got):
            return None
    elif type(expected) is list and expected[0] in ("set", "frozenset", "dict"):
        if not same_but_for_types(expected, actual, comparison):
            return None
        wanted, got = (sorted(_pairs(t) if t[0] == "dict" else t[1:], key=_order) for t in (expected, actual))
    else:
        return None
    for index, (one, other) in enumerate(zip(wanted, got, strict=False)):
        if found := type_difference(one, other, comparison):
            return found[0], (index, *found[1])
    return None


def same_but_for_types(expected: Tree, actual: Tree, comparison: Comparison) -> bool:
    """Whether converting, as with `tuple(...)`, `int(...)` or `str(...)`, is all that it would take."""
    if {type_name(expected), type_name(actual)} in ({"set", "list"}, {"set", "tuple"}, {"set", "frozenset"}):
        return type(expected) is type(actual) is list and same(["set", *expected[1:]], ["set", *actual[1:]], comparison)
    return same(_untyped(expected), _untyped(actual), comparison)


def _untyped(tree: Tree) -> Tree:
    if type(tree) is str and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,20})?", tree):
        return ["float", tree]
    if type(tree) in (int, bool):
        return ["float", str(int(tree))] if abs(tree) < 2**53 else tree
    if type(tree) is list and tree[0] == "array":
        return _untyped(tree[1])
    if type(tree) is list and tree[0] in ("list", "tuple", "set", "frozenset", "dict"):
        return [{"tuple": "list", "frozenset": "set"}.get(tree[0], tree[0]), *map(_untyped, tree[1:])]
    return tree
