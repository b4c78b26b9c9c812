"""Right versions of the functions that a part calls, so that its own mistakes can be looked for without theirs."""

import ast
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.code.scopes import CallGraph
from grader.repair.right import MAX_PROGRAMS, right_tree


class Loan(NamedTuple):
    text: str
    """The function, after the helpers and imports that it needs."""
    binds: frozenset[str]
    """The names of those helpers."""
    calls: frozenset[str]
    """The functions of the exercise that it needs in turn."""


def shortest_loan(name: str, right: Iterable[str], asked: frozenset[str], taken: Collection[str]) -> Loan | None:
    """`asked` has the names of the exercise's functions. A helper may not have a name that is `taken`."""
    loans = (loan for source in right if (loan := _loan(source, name, asked)))
    return min((loan for loan in loans if loan.binds.isdisjoint(taken)), key=lambda loan: len(loan.text), default=None)


@lru_cache(maxsize=16 * MAX_PROGRAMS)
def _loan(source: str, name: str, asked: frozenset[str]) -> Loan | None:
    tree = right_tree(source)
    if tree is None:
        return None
    graph = CallGraph(tree.body)
    needed = dict.fromkeys(_needed(graph, name, asked - {name}))
    # A constant would be open to edits, as if it were the student's.
    if not needed or not all(isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom) for node in needed):
        return None
    try:
        text = "".join(f"{ast.unparse(node)}\n" for node in tree.body if node in needed)
    except ValueError:
        return None  # It has a number or an f-string that Python can read but not write.
    helpers = {node.name for node in needed if isinstance(node, ast.FunctionDef)}
    used = {used for node in needed for used in graph.uses[node]}
    return Loan(text, frozenset(helpers - {name}), asked & used - {name}) if name in helpers else None


def _needed(graph: CallGraph, name: str, given: Collection[str]) -> Iterator[ast.stmt]:
    names = [name]
    for each in names:
        for statement in (statement for statement, bound in graph.binds.items() if each in bound):
            yield statement
            names += sorted(graph.uses[statement].difference(names, given))
