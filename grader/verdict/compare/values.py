"""Whether two values are the same and, if not, whether their types are the reason."""

import json
import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from grader.model.suite import Comparison
from grader.model.values import Tree, contents, number, pairs, show_tree, sort_key, type_name
from grader.verdict.compare.attributes import same_attributes, same_shared
from grader.verdict.compare.numbers import close, is_set

# Items without order that are not exactly equal are matched pair by pair up to this many, and in sorted order beyond.
MAX_PAIRWISE = 100
_FLOAT = re.compile(r"(-?[0-9]{1,20}\.[0-9]{1,24}(?:e[+-][0-9]{1,3})?)")
_LONGEST_ROUNDED = 12
_FIELD_NAMES = re.compile(r"\b\w+(?=\(\w+=)|\b\w+=")

T = TypeVar("T")
TypeDifference = tuple[tuple[str, str], tuple[int, ...]]


def same(expected: Tree, actual: Tree, comparison: Comparison) -> bool:
    return _same(expected, actual, comparison, any_order=comparison.order == "any")


def without_field_names(text: str) -> str:
    """`(1, 2)` for `Punt(x=1, y=2)`: a named tuple that the exercise does not ask for arrives as a plain one."""
    return _FIELD_NAMES.sub("", text)


def _is_sequence(tree: Tree) -> bool:
    return type(tree) is list and tree[0] in ("list", "tuple")


def _is_object(tree: Tree) -> bool:
    return type(tree) is list and tree[0] == "object"


def _content(tree: Tree, *tags: str) -> Tree:
    return next((content for content in tree[3:] if content[0] in tags), None) if _is_object(tree) else None


def _kind(tree: Tree, comparison: Comparison) -> str:
    if _is_object(tree):
        # A class that calls itself `int` is no int. What sort of iterator it is does not count.
        return "an iterator" if tree[3:] and tree[3][0] == "iterator" else f"object {tree[1]}"
    name = type_name(tree)
    if name == "tuple" and comparison.types != "strict":
        return "list"
    return "float" if name == "int" and comparison.types == "loose" else name


def _as_expected(expected: Tree, actual: Tree) -> Tree:
    """Where a plain value is expected, an object counts as the container that its class extends."""
    base = _content(actual, "base")
    return base[1] if base and not _is_object(expected) else actual


def _same(expected: Tree, actual: Tree, comparison: Comparison, *, any_order: bool = False) -> bool:
    """`any_order` is for the items of this value, and not for what is in those."""
    if type(expected) is type(actual) is not list:
        return bool(expected == actual)
    if _is_object(expected):
        return _same_object(expected, actual, comparison, any_order)
    actual = _as_expected(expected, actual)
    if _kind(expected, comparison) != _kind(actual, comparison):
        return False
    if (wanted := number(expected)) is not None and (got := number(actual)) is not None:
        return wanted == got if type(wanted) is type(got) is int else close(wanted, got, comparison)
    match expected[0] if type(expected) is list else None:
        case "array":
            return _same(expected[1], actual[1], comparison, any_order=any_order)
        case "list" | "tuple":
            return _same_items(expected[1:], actual[1:], comparison, any_order)
        case "set" | "frozenset":
            return _same_in_any_order(expected[1:], actual[1:], comparison)
        case "dict":
            return _same_in_any_order(pairs(expected), pairs(actual), comparison)
        case "complex":
            return all(close(float(expected[part]), float(actual[part]), comparison) for part in (1, 2))
        case "cut":
            return False
    return bool(expected == actual)


def _same_items(expected: list[Tree], actual: list[Tree], comparison: Comparison, any_order: bool) -> bool:
    if any_order:
        return _same_in_any_order(expected, actual, comparison)
    return len(expected) == len(actual) and all(map(partial(_same, comparison=comparison), expected, actual))


def _same_object(expected: Tree, actual: Tree, comparison: Comparison, any_order: bool) -> bool:
    tag, *items = next(iter(contents(expected)), ["text"])
    if tag == "written":
        texts = [expected[2], without_field_names(expected[2])][: 1 + ('["tuple"' in json.dumps(actual))]
        return any(_same_repr(text, show_tree(actual, 2 * len(text) + 100), comparison) for text in texts)
    if not _is_object(actual) or (expected[1] != actual[1] and tag != "iterator"):
        return False
    if tag == "text":
        return expected[2] is None or _same_repr(_text(expected), _text(actual), comparison)
    if tag in ("attributes", "shared"):
        # In which types a class keeps its data is the student's choice.
        alike = partial(_same, comparison=replace(comparison, types="loose"))
        held = _content(actual, "attributes", "shared") or ["attributes"]
        return (same_shared if tag == "shared" else same_attributes)([tag, *items], held, alike)
    if (content := _content(actual, tag)) is None:
        return False
    if tag == "table" and not _same_items(items[:1], content[1:2], comparison, any_order=False):
        return False
    return _same_items(items, content[1:], comparison, any_order or tag == "bag")


def _text(tree: Tree) -> str:
    text: str = show_tree(tree[:3] if contents(tree) and tree[2] is not None else tree, 4_000_000)
    return re.sub(r"(?:\.0+|(\.\d*[1-9])0+)'\)$", r"\1')", text[:1000]) if tree[1] == "Decimal" else text


def _same_repr(expected: str, actual: str, comparison: Comparison) -> bool:
    """The floats in it get their tolerance. How a short number is written still counts."""
    if expected == actual or expected.startswith("Decimal("):
        return expected == actual
    wanted, got = _FLOAT.split(expected), _FLOAT.split(actual)
    return wanted[::2] == got[::2] and all(
        a == b
        or ((is_set(comparison) or max(len(a), len(b)) > _LONGEST_ROUNDED) and close(float(a), float(b), comparison))
        for a, b in zip(wanted[1::2], got[1::2], strict=True)
    )


def _same_in_any_order(expected: list[Tree], actual: list[Tree], comparison: Comparison) -> bool:
    if len(expected) != len(actual):
        return False
    # Keys are text, whose hashes differ from run to run: a student cannot make them collide.
    wanted, got = Counter(map(json.dumps, expected)), Counter(map(json.dumps, actual))
    if wanted == got:
        return True
    if not is_set(comparison):
        expected, actual = ([json.loads(text) for text in left.elements()] for left in (wanted - got, got - wanted))
    expected, actual = sorted(expected, key=sort_key), sorted(actual, key=sort_key)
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


def type_difference(expected: Tree, actual: Tree, comparison: Comparison) -> TypeDifference | None:
    """The two type names at the first place where the types differ, and the positions that lead there."""
    actual = _as_expected(expected, actual)
    if type_name(actual) == "cut" or _content(expected, "written"):
        return None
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
        wanted, got = (sorted(pairs(t) if t[0] == "dict" else t[1:], key=sort_key) for t in (expected, actual))
    else:
        return None
    for index, (one, other) in enumerate(zip(wanted, got, strict=False)):
        if found := type_difference(one, other, comparison):
            return found[0], (index, *found[1])
    return None


def same_but_for_types(expected: Tree, actual: Tree, comparison: Comparison) -> bool:
    """Whether converting, as with `tuple(...)`, `int(...)` or `str(...)`, is all that it would take."""
    if {type_name(expected), type_name(actual)} in ({"set", "list"}, {"set", "tuple"}, {"set", "frozenset"}):
        are_plain = type(expected) is type(actual) is list and not (_is_object(expected) or _is_object(actual))
        return are_plain and same(["set", *expected[1:]], ["set", *actual[1:]], comparison)
    return same(_untyped(expected), _untyped(actual), comparison)


def _untyped(tree: Tree) -> Tree:
    if type(tree) is str and re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]{1,20})?", tree):
        return ["float", tree]
    if type(tree) in (int, bool):
        return ["float", str(int(tree))] if abs(tree) < 2**53 else tree
    if type(tree) is list and tree[0] == "array":
        return _untyped(tree[1])
    if content := _content(tree, "iterator", "items", "bag"):
        return ["list", *map(_untyped, content[1:])]
    if type(tree) is list and tree[0] in ("list", "tuple", "set", "frozenset", "dict"):
        return [{"tuple": "list", "frozenset": "set"}.get(tree[0], tree[0]), *map(_untyped, tree[1:])]
    return tree
