"""Questions about parsed values. They stay trees, because a set or dict of a student's keys can be made very slow."""

import ast
import json
from collections import Counter
from collections.abc import Iterable

from grader.code.source import Source
from grader.diagnose.rule import short
from grader.model import values
from grader.model.values import Tree, Value
from grader.runner.values import encode

UNKNOWN: Tree = ["cut", "size"]


def literal(node: ast.expr) -> Tree:
    """The value of a literal in a teacher's call."""
    try:
        return values.parse(Value(encode(ast.literal_eval(node))))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return UNKNOWN


def from_text(text: str) -> Tree:
    """The value that the tracer wrote as this short text. Unknown for an object, and for a text that was cut off."""
    match Source.read(text).tree.body:
        case [ast.Expr(value=node)] if "…" not in text:
            return literal(node)
    return UNKNOWN


def kind(tree: Tree) -> str:
    return short(values.type_name(tree), 40)


def items(tree: Tree) -> list[Tree] | None:
    """What a list, tuple or set holds."""
    return tree[1:] if type(tree) is list and tree[0] in ("list", "tuple", "set", "frozenset") else None


def sequence(tree: Tree) -> list[Tree] | None:
    """What can be indexed: the items of a list or tuple, or the characters of a string."""
    if type(tree) is str:
        return list(tree)
    return tree[1:] if type(tree) is list and tree[0] in ("list", "tuple") else None


def length(tree: Tree) -> int | None:
    if type(tree) is str:
        return len(tree)
    if type(tree) is list and tree[0] in values.CONTAINERS:
        return (len(tree) - 1) // (2 if tree[0] == "dict" else 1)
    return None


def key(tree: Tree) -> str:
    """Equal for trees that are the same in every type. `==` would take `True` for `1`."""
    return json.dumps(tree)


def keys(trees: Iterable[Tree]) -> list[str]:
    return [key(tree) for tree in trees]


def without(these: list[Tree], those: list[Tree]) -> list[Tree]:
    """These, less one for each of those."""
    left = Counter(keys(those))
    rest = []
    for tree in these:
        left[key(tree)] -= 1
        if left[key(tree)] < 0:
            rest.append(tree)
    return rest


def holds_in_order(these: list[str], those: list[str]) -> bool:
    """Whether striking some of these keys leaves those."""
    remaining = iter(these)
    return all(key in remaining for key in those)


def show(tree: Tree) -> str:
    return values.show_tree(tree, 60)
