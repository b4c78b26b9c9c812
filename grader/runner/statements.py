"""The top level of a file as a flat list of statements, and the way back from some of them to a tree."""

import ast
from collections.abc import Collection, Iterator
from copy import copy
from typing import Any

from .scopes import DEFINITIONS, IMPORTS, bound_by, effects

LOOPS = (ast.For, ast.AsyncFor, ast.While)
_BLOCKS = ("body", "orelse", "finalbody")
_CLAUSES = ("handlers", "cases")


class TopStatement:
    """A simple statement, a definition, or the header of an `if`, `try`, `with`, `match` or loop."""

    def __init__(self, node: ast.stmt, parents: tuple["TopStatement", ...], guarded: bool, annotations: bool) -> None:
        self.node = node
        self.parents = parents
        """The headers that it stands under, outermost first."""
        self.guarded = guarded
        """Whether it stands under `if __name__ == '__main__':`."""
        self.is_declaration = isinstance(node, (*DEFINITIONS, *IMPORTS))
        self.is_header = bool(_blocks(node))
        self.code = _header(node) if self.is_header else [node]
        self.now, self.later = effects(self.code, annotations)
        self.inside: list[TopStatement] = []
        self.position = 0
        self.gives: set[str] = set()
        """The names whose loaded value it helps to make."""

    @property
    def lines(self) -> range:
        last = self.node.lineno if self.is_header else self.node.end_lineno or self.node.lineno
        ends = [getattr(each, "end_lineno", 0) for each in self.code]
        return range(first_line(self.node), max([last, *ends]) + 1)


def flattened(body: list[ast.stmt], annotations: bool = True) -> list[TopStatement]:
    found = list(_flattened(body, (), False, annotations))
    for position, statement in enumerate(found):
        statement.position = position
        for parent in statement.parents:
            parent.inside.append(statement)
    return found


def _flattened(
    body: list[Any], parents: tuple[TopStatement, ...], guarded: bool, annotations: bool
) -> Iterator[TopStatement]:
    for node in body:
        if is_main_guard(node):
            yield from _flattened(node.body, parents, True, annotations)
            yield from _flattened(node.orelse, parents, guarded, annotations)
            continue
        yield (statement := TopStatement(node, parents, guarded, annotations))
        for block in _blocks(node):
            yield from _flattened(block, (*parents, statement), guarded, annotations)


def pruned(body: list[Any], kept: Collection[ast.stmt]) -> list[ast.stmt]:
    """Only the kept statements, with those under the main guard in its place. The tree stays as it was."""
    left = []
    for node in body:
        if is_main_guard(node):
            left += pruned(node.body + node.orelse, kept)
        elif node in kept:
            left.append(_with_pruned_blocks(node, kept) if _blocks(node) else node)
    return left


def _with_pruned_blocks(node: Any, kept: Collection[ast.stmt]) -> Any:
    node = copy(node)
    for field in _BLOCKS:
        if block := getattr(node, field, None):
            setattr(node, field, pruned(block, kept) or [ast.copy_location(ast.Pass(), block[0])])
    for field in _CLAUSES:
        if clauses := getattr(node, field, None):
            setattr(node, field, [_with_pruned_blocks(clause, kept) for clause in clauses])
    return node


def _blocks(node: ast.stmt) -> list[list[ast.stmt]]:
    if isinstance(node, DEFINITIONS):
        return []
    clauses = [clause.body for field in _CLAUSES for clause in getattr(node, field, ())]
    body, *rest = [getattr(node, field, []) for field in _BLOCKS]
    return [block for block in (body, *clauses, *rest) if block]


def _header(node: ast.AST) -> list[ast.AST]:
    found = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.ExceptHandler, ast.match_case)):
            found += _header(child)
            found += [ast.copy_location(ast.Name(name, ast.Store()), child) for name in bound_by(child)]
        elif not isinstance(child, ast.stmt):
            found.append(child)
    return found


def is_main_guard(node: ast.stmt) -> bool:
    if not isinstance(node, ast.If):
        return False
    tests = node.test.values if isinstance(node.test, ast.BoolOp) else [node.test]
    return any(
        isinstance(test, ast.Compare)
        and isinstance(test.ops[0], (ast.Eq, ast.In, ast.Is))
        and "__name__" in [getattr(side, "id", "") for side in (test.left, *test.comparators)]
        for test in tests
    )


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
