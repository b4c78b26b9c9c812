"""Runs every rule over a program.

A rule is a generator of edits that takes a Scope and a node. The annotation of its `node` says which nodes it gets.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from typing import Any

from grader.code.nodes import is_main_guard
from grader.code.parsing import parse
from grader.code.patch import overlap
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.repair.edits import aimed, arithmetic, conditions, names, omissions, picking, sequences, statements
from grader.repair.edits.clues import NO_CLUES, Clues
from grader.repair.edits.edit import Edit
from grader.repair.edits.scope import Scope

MAX_EDITS = 6000
MAX_NODES = 3000
"""A function with more nodes (about 300 lines) is not edited."""
MAX_TWINS = 3

Rule = Callable[[Scope, Any], Iterator[Edit]]

RULES: tuple[Rule, ...] = (
    aimed.exceptions,
    aimed.accidents,
    aimed.mixed_types,
    aimed.missing_keys,
    conditions.comparisons,
    conditions.empty_tests,
    conditions.connectives,
    conditions.negations,
    conditions.hasty_verdicts,
    conditions.missing_bounds,
    conditions.unguarded_tests,
    arithmetic.off_by_one,
    arithmetic.whole_numbers,
    arithmetic.constants,
    arithmetic.operators,
    arithmetic.updates,
    arithmetic.overwrites,
    arithmetic.ranges,
    names.variables,
    names.unread_parameters,
    names.unknown_names,
    names.functions,
    names.ownerless_methods,
    names.arguments,
    names.argument_counts,
    names.uncalled,
    names.hidden_builtins,
    names.sides,
    names.pairs,
    names.attributes,
    names.missing_self,
    names.leftovers,
    sequences.loops,
    sequences.stale_lengths,
    sequences.shrinking_ranges,
    sequences.first_matches,
    sequences.indices,
    sequences.missing_indices,
    sequences.compared_fields,
    sequences.brackets,
    sequences.additions,
    sequences.empties,
    sequences.results,
    sequences.conversions,
    sequences.orderings,
    sequences.in_place,
    sequences.copies,
    picking.remembered_fields,
    picking.dropped_firsts,
    picking.nothing_found,
    picking.inner_ranges,
    statements.removals,
    statements.outdents,
    statements.indents,
    statements.loop_else,
    statements.missing_else,
    statements.moves,
    statements.tests_in_loops,
    statements.jumps,
    statements.branches,
    statements.branch_order,
    statements.lost_results,
    statements.printed_results,
    omissions.wrong_results,
    omissions.stored_results,
    omissions.early_results,
    omissions.missing_updates,
    omissions.call_options,
    omissions.print_options,
    omissions.missing_removals,
    omissions.collected_items,
    omissions.unguarded_pops,
    omissions.remainders,
)
SCOPE_RULES: tuple[Rule, ...] = (
    aimed.wordings,
    aimed.decimals,
    aimed.headers,
    omissions.missing_returns,
    omissions.guards,
    omissions.missing_starts,
    omissions.shared_defaults,
)
"""These get the function itself, or the module."""


def proposals(
    text: str, functions: Collection[str] | None = None, setup: str = "", clues: Clues = NO_CLUES
) -> list[Edit]:
    """As `edits.edits`, but a few may not compile: to find that out costs more than to make them.

    The names that `setup` defines count as known.
    """
    tree = parse(text)
    if tree is None:
        return []
    source = Source(text, tree)
    outer = frozenset(bound_names(tree) | bound_names(parse(setup) or tree))
    found = (
        edit for scope in _scopes(source, functions, outer, clues) for edit in _edits(scope) if edit.likelihood > 0
    )
    # A right guard is never the mistake, although changing it makes the code under it run.
    guards = {node.lineno for node in tree.body if is_main_guard(node)}
    singles = list(islice((edit for edit in found if edit.line not in guards), MAX_EDITS))
    different: dict[int, Edit] = {}
    for edit in sorted([*singles, *_twins(singles)], key=lambda edit: -edit.likelihood):
        if not overlap(edit.patches):
            different.setdefault(hash(edit.source), edit)
    different.pop(hash(text), None)
    return list(different.values())


def _scopes(source: Source, functions: Collection[str] | None, outer: frozenset[str], clues: Clues) -> Iterator[Scope]:
    if functions is None or "" in functions:
        yield Scope(source, source.tree, outer, clues)
    for top in source.tree.body:
        if isinstance(top, ast.FunctionDef | ast.ClassDef) and (functions is None or top.name in functions):
            nested = [node for node in ast.walk(top) if isinstance(node, ast.FunctionDef)]
            for node in nested:
                around = [other for other in nested if other.lineno < node.lineno <= (other.end_lineno or 0)]
                yield Scope(source, node, outer.union(*map(bound_names, around)), clues)


def _edits(scope: Scope) -> Iterator[Edit]:
    if len(scope.nodes) <= MAX_NODES:
        for rule in SCOPE_RULES:
            if isinstance(scope.node, rule.__annotations__["node"]):
                yield from rule(scope, scope.node)
        for node in scope.nodes:
            kind: type = type(node)
            for rule in _rules_for(kind):
                yield from rule(scope, node)


@cache
def _rules_for(kind: type) -> list[Rule]:
    return [rule for rule in RULES if issubclass(kind, rule.__annotations__["node"])]


def _twins(edits: list[Edit]) -> Iterator[Edit]:
    """The same edit in all its places, or in two that are next to each other: mistakes get copied."""
    alike = defaultdict(list)
    for edit in edits:
        old = edit.original[min(edit.patches).start : max(edit.patches).end]
        if old and "\n" not in old and edit.likelihood >= 0.2 and not edit.other_lines:
            alike[edit.kind, old, *(patch.text for patch in edit.patches)].append(edit)
    for group in alike.values():
        if 1 < len(group) <= MAX_TWINS:
            yield _together(group, 0.75)
        for pair in pairwise(group if len(group) > 2 else []):
            if pair[1].line - pair[0].line <= 1:
                yield _together(pair, 0.4)


def _together(edits: Sequence[Edit], factor: float) -> Edit:
    return (
        edits[0]
        ._replace(
            patches=tuple(patch for edit in edits for patch in edit.patches),
            likelihood=factor * min(edit.likelihood for edit in edits),
        )
        .also_at(edit.line for edit in edits)
    )
