"""A function, or a file's top level, as a tree of statements in which matters of style are evened out."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from grader.code.nodes import Definition, Function, Loop, each, is_main_guard, is_text, parameters, within
from grader.code.scopes import bound_names

Bag = frozenset[Hashable]
"""A multiset, in which each repeat is numbered so that set operations count it."""

VARIABLE = re.compile(r"\b_\d+_\w+")
"""A donor's variables are marked like this, so that they can be renamed in any piece of its text."""

_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    tokens: tuple[str, ...]
    """Of a compound statement, only its first line."""
    body: list["Statement"]
    orelse: list["Statement"]
    size: int
    """The number of tokens, with those of its blocks."""


class Routine:
    def __init__(self, name: str, node: Function | ast.Module) -> None:
        """`name` is `function`, `Class.method`, or empty for the top level."""
        self.name = name
        self.node = node
        self.parameters = parameters(node) if isinstance(node, Function) else []
        self.variables = variables(node)
        self.body = _statements(node.body)
        self.statements = list(flattened(self.body))
        self.size = sum(statement.size for statement in self.body)
        shapes = [nameless(statement.tokens, self.variables) for statement in self.statements]
        self.shape = bag([*shapes, *(pair for shape in shapes for pair in pairwise(("", *shape)))])
        """Alike for routines that differ only in their variables' names."""
        self.roles = self._roles(shapes)
        """For each variable, the ways in which it is used."""

    def _roles(self, shapes: list[tuple[str, ...]]) -> dict[str, Bag]:
        roles: dict[str, list[Hashable]] = defaultdict(list)
        for statement, shape in zip(self.statements, shapes, strict=True):
            padded = ("", "", *shape, "", "")
            for index, token in enumerate(statement.tokens):
                if token in self.variables:
                    before, after = padded[index : index + 2], padded[index + 3 : index + 5]
                    roles[token] += [before[1], (before, 0), (before[1], after[0]), (shape[0], index), (shape, index)]
        return {name: bag(found) for name, found in roles.items()}


def routines(tree: ast.Module) -> Iterator[tuple[str, Function | ast.Module]]:
    """The top level, its functions and its methods, each with its name."""
    yield "", tree
    for node in tree.body:
        if isinstance(node, Function):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{inner.name}", inner) for inner in node.body if isinstance(inner, Function))


def variables(node: Function | ast.Module) -> set[str]:
    others = [inner for inner in within(node) if isinstance(inner, Definition | ast.Import | ast.ImportFrom)]
    methods = {call.func for call in each(ast.Call, node)}
    attributes = {label(inner) for inner in within(node) if is_attribute(inner) and inner not in methods}
    marked = {name.id for name in each(ast.Name, node) if VARIABLE.fullmatch(name.id)}
    return bound_names(node) - bound_names(others) - {"self"} | attributes | marked


def is_attribute(node: ast.AST) -> bool:
    """`self.x` counts as one name, since each student has other names for these too."""
    return isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self"


def flattened(block: Iterable[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield statement
        yield from flattened(statement.body)
        yield from flattened(statement.orelse)


def _statements(block: Sequence[ast.stmt], ends_loop: bool = False) -> list[Statement]:
    """An `else` after a branch that always jumps away becomes what follows the `if`: both mean the same."""
    found = []
    for node in block:
        is_last = ends_loop and node is block[-1]
        if isinstance(node, ast.Pass | ast.Import | ast.ImportFrom | Definition) or is_text(node):
            continue
        if is_main_guard(node) and isinstance(node, ast.If):
            found += _statements(node.body)
        elif isinstance(node, ast.If):
            body, orelse = _statements(node.body), _statements(node.orelse, is_last)
            found += [_statement(node, body), *orelse] if _jumps(body) else [_statement(node, body, orelse)]
        elif isinstance(node, Loop):
            body, orelse = _statements(node.body, True), _statements(node.orelse)
            breaks = any(isinstance(inner.node, ast.Break) for inner in flattened(body))
            found += [_statement(node, body, orelse)] if breaks else [_statement(node, body), *orelse]
        elif isinstance(node, ast.With):
            found.append(_statement(node, _statements(node.body)))
        elif not (is_last and isinstance(node, ast.Continue)):
            found.append(_statement(node, []))
        if isinstance(node, _JUMPS):
            break
    return found


def _jumps(block: list[Statement]) -> bool:
    return bool(block) and isinstance(block[-1].node, _JUMPS)


def _statement(node: ast.stmt, body: list[Statement], orelse: Sequence[Statement] = ()) -> Statement:
    own = tuple(tokens(node))
    return Statement(node, own, body, list(orelse), len(own) + sum(inner.size for inner in (*body, *orelse)))


def is_compound(node: ast.AST) -> bool:
    """Whether its blocks are lined up statement by statement. A `try` or `match` is taken whole."""
    return isinstance(node, ast.If | Loop | ast.With)


def children(node: ast.AST) -> list[ast.AST]:
    """Of a compound statement, only what is on its first line."""
    if is_attribute(node):
        return []
    skipped = (ast.stmt, ast.expr_context) if is_compound(node) else ast.expr_context
    return [child for child in ast.iter_child_nodes(node) if not isinstance(child, skipped)]


def label(node: ast.AST) -> str:
    """What a node is, apart from its children. Only a variable's label is a Python name, or `self.` and one."""
    match node:
        case ast.Name(id=name) | ast.arg(arg=name):
            return name
        case ast.Constant(value=value):
            # Python refuses to write a very long number in decimals.
            return f"={value:x}" if type(value) is int else f"={value!r}"
        case ast.Attribute(attr=name) if is_attribute(node):
            return f"self.{name}"
        case ast.Attribute(attr=name) | ast.keyword(arg=name):
            return f".{name}"
        case ast.Slice():
            return f"<Slice {node.lower is None} {node.upper is None}"
    return f"<{type(node).__name__}"


def tokens(node: ast.AST) -> list[str]:
    found = [label(node)]
    for child in children(node):
        found += tokens(child)
    return found


def nameless(labels: Iterable[str], names: Collection[str]) -> tuple[str, ...]:
    return tuple("_" if token in names else token for token in labels)


def bag(items: Iterable[Hashable]) -> Bag:
    return frozenset((item, number) for item, count in Counter(items).items() for number in range(count))


def likeness(first: Bag, second: Bag) -> float:
    """From 0 to 1: the share that two bags have in common (Dice's coefficient)."""
    return 2 * len(first & second) / (len(first) + len(second) or 1)
