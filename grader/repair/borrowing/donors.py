"""The right programs that edits are taken from. They are only read here; what is taken runs in the sandbox."""

import ast
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from grader.code.nodes import Function, within
from grader.code.scopes import bound_names, names_read
from grader.repair.borrowing.routine import Routine, label, likeness, routines, variables
from grader.repair.right import MAX_PROGRAMS, right_tree

MAX_STATEMENTS = 80
"""Lining two routines up takes time in proportion to the product of their lengths."""


class Donor(NamedTuple):
    routine: Routine
    outer: Mapping[str, str | None]
    """The names that its file defines around it. For an import or a constant, the line that does so."""


@lru_cache(maxsize=4 * MAX_PROGRAMS)
def donors_in(source: str) -> tuple[Donor, ...]:
    """A whole class is compared with the same few programs, so each is prepared once."""
    tree = right_tree(source)
    if tree is None:
        return ()
    try:
        ast.unparse(tree)
    except ValueError:
        return ()  # It has a number or an f-string that Python can read but not write.
    outer: dict[str, str | None] = dict.fromkeys(bound_names(tree))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            outer.update(dict.fromkeys(bound_names([node]), ast.unparse(node)))
    for node in tree.body:
        if isinstance(node, ast.Assign) and not names_read(node):
            outer.update(dict.fromkeys(bound_names([node]), ast.unparse(node)))
    found = [Donor(Routine(name, _marked(node)), outer) for name, node in routines(tree)]
    return tuple(donor for donor in found if 0 < len(donor.routine.statements) <= MAX_STATEMENTS)


def _marked(routine: Function | ast.Module) -> Function | ast.Module:
    marks = {name: f"_{number}_{name.removeprefix('self.')}" for number, name in enumerate(sorted(variables(routine)))}
    nodes = list(within(routine))
    nodes += [inner for node in nodes if isinstance(node, ast.Lambda) for inner in ast.walk(node)]
    for node in dict.fromkeys(nodes):
        if isinstance(node, ast.Name):
            node.id = marks.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = marks.get(node.arg, node.arg)
        elif isinstance(node, ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            node.name = marks.get(node.name, node.name)
    _AttributesAsNames(marks).visit(routine)
    return routine


class _AttributesAsNames(ast.NodeTransformer):
    def __init__(self, marks: Mapping[str, str]) -> None:
        self._marks = marks

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        mark = self._marks.get(label(node))
        return ast.copy_location(ast.Name(mark, node.ctx), node) if mark else self.generic_visit(node)


def unmarked(variable: str) -> str:
    return variable.split("_", 2)[-1]


def nearest(routine: Routine, donors: Iterable[Donor]) -> list[Donor]:
    """Of those that take as many arguments, one of each shape, and first the one that looks most like it."""
    fitting = [donor for donor in donors if len(donor.routine.parameters) == len(routine.parameters)]
    by_shape = {(donor.routine.shape, donor.routine.name): donor for donor in reversed(fitting)}
    return sorted(by_shape.values(), key=lambda donor: -likeness(donor.routine.shape, routine.shape))
