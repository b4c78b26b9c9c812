"""Ways of passing the cases that a teacher would not advise, each with what it does to a repair's merit."""

import ast
from collections import Counter
from collections.abc import Collection

from grader.code.nodes import last_line, parameters
from grader.code.scopes import bound_names, names_read, stores
from grader.code.source import Source
from grader.repair.hints.version import LineChange, Version

_ADJUSTING = ("off-by-one", "direction", "bound", "condition")


def manner(start: Source, repair: Version, repaired: Source, ran: Collection[int], parts: Collection[str]) -> float:
    """A factor from 0 to 1. `ran` has the lines of the repaired text that the cases run."""
    no_longer_read = names_read(start.tree) - names_read(repaired.tree)
    factor = 0.6 ** len(no_longer_read & _variables(start))
    # To go round a helper hides a mistake that is in it. One of the exercise's `parts` has cases of its own.
    helpers = {*start.definitions, *(function.name for function in start.functions)}.difference(parts)
    factor *= 0.05 ** len(no_longer_read & helpers)
    # The student has a test for empty input. It is that one that needs mending, and not a second beside it.
    had, has = _empty_tests(start), _empty_tests(repaired)
    factor *= 0.2 ** len(had.keys() & (has - had).keys())
    factor *= 0.05 ** max(_reassigned_counters(repaired) - _reassigned_counters(start), 0)
    statements = [node for node in repaired.nodes if isinstance(node, ast.stmt)]
    # A test that never holds is the one to mend, rather than to add another.
    if any(change.kind == "missing-case" for change in repair.changes):
        factor *= 0.3 ** any(isinstance(node, ast.If) and not _is_taken(node, ran) for node in statements)
    for change in repair.changes:
        for node in statements:
            if (slot := repair.slot_of_line[node.lineno]) in change.slots:
                factor *= _of_statement(node, change, repair.base[slot], repaired, ran)
    return factor


def _of_statement(node: ast.stmt, change: LineChange, before: str, repaired: Source, ran: Collection[int]) -> float:
    """`before` is the student's line that it replaces; empty where it was added."""
    match node:
        case ast.If() if not before:
            return 1 if change.kind == "placement" else _of_added_case(node, repaired)
        case ast.If() if change.kind not in ("superfluous", "indentation"):
            # An edit that only keeps a branch from running hides that the branch should go.
            return 1 if _is_taken(node, ran) else 0.15
        case ast.Assign() if change.borrowed and bound_names([node]) - names_read(repaired.tree):
            return 0  # A value that nothing reads only takes the place of the line that was there.
        case ast.Return() if change.kind in _ADJUSTING and node is repaired.scope_at(node.lineno).body[-1]:
            # To adjust the answer at the very end often makes up for a mistake in how it was worked out.
            return 0.55 if len(repaired.line(node.lineno)) > len(before.rstrip("\n")) else 1
    return 1


def _is_taken(branch: ast.If, ran: Collection[int]) -> bool:
    return any(line in ran for line in range(branch.body[0].lineno, last_line(branch.body[-1]) + 1))


def _of_added_case(added: ast.If, repaired: Source) -> float:
    """An answer given apart is the last resort for empty input, and for any other input next to cheating."""
    if not isinstance(added.body[-1], ast.Return):
        return 1
    function = repaired.function_at(added.lineno)
    match added.test:
        case ast.Compare(ast.Name(name), [ast.Eq()], [value]) if function and name in parameters(function):
            if isinstance(value, ast.List | ast.Tuple) and value.elts:
                return 0
            if isinstance(value, ast.Constant) and value.value not in (0, 1, "", None):
                return 0.1
    return 0.4


def _empty_tests(source: Source) -> Counter[str]:
    """Those of a parameter, by function. One inside a loop does not count, since empty input never gets there."""
    found: Counter[str] = Counter()
    for node in source.nodes:
        match node:
            case (
                ast.Compare(ast.Name(name), [ast.Eq() | ast.Is()], [ast.List([]) | ast.Tuple([])])
                | ast.Compare(ast.Call(ast.Name("len"), [ast.Name(name)]), [ast.Eq()], [ast.Constant(0)])
                | ast.UnaryOp(ast.Not(), ast.Name(name))
            ):
                function = source.function_at(node.lineno)
                if function and name in parameters(function) and not source.loops_at(node.lineno):
                    found[function.name] += 1
    return found


def _reassigned_counters(source: Source) -> int:
    """A `for` sets its variable anew in each round, so to change it in the loop is a trick."""
    loops = [node for node in source.nodes if isinstance(node, ast.For)]
    return sum(len(stores(loop.body, loop.target.id)) for loop in loops if isinstance(loop.target, ast.Name))


def _variables(source: Source) -> set[str]:
    given = {node.arg for node in source.nodes if isinstance(node, ast.arg)}
    return given | {node.id for node in source.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
