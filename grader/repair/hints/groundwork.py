"""What has to be right before a part's own mistakes can show: the other parts that it calls, and missing helpers."""

import ast
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from grader.code.nodes import last_line
from grader.code.patch import Patch
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.model.suite import Part, Suite
from grader.repair.edits.edit import Edit
from grader.repair.hints.lending import Loan, shortest_loan
from grader.repair.hints.reach import Reach
from grader.repair.hints.version import LineChange, Version


class Basis(NamedTuple):
    changes: tuple[LineChange, ...]
    parts: list[str]
    """The failing parts that those changes put right."""
    helpers: list[str]
    """The other functions that they add, which the student calls and has not written."""
    names: set[str]
    """All that the part can then come to use of the student's file."""


class Groundwork:
    def __init__(
        self, suite: Suite, source: Source, reach: Reach, passed: Collection[str], right: Sequence[str]
    ) -> None:
        self._source = source
        self._reach = reach
        self._passed = passed
        self._right = right
        self._given = bound_names(Source.read(suite.setup).tree)
        self._parts = {
            name: part for part in suite.parts if part.kind != "program" for name in suite.names_of(part.name)
        }
        self._asked = frozenset(name for name in self._parts if name not in self._given)
        self.mended: dict[str, tuple[LineChange, ...]] = {}
        """The proved repairs so far, by part, each without its own groundwork."""

    def under(self, part: Part) -> Basis:
        """A part with a repair gets that. Another failing one, or a missing helper, is lent from a right program."""
        own, graph = self._reach.own_name(part), self._source.graph
        names = self._reach.names(part)
        undefined = self._reach.undefined_calls(names) - self._given
        # A call may be misspelt, and then the part that is meant has to work too.
        meant = {close for name in undefined for close in get_close_matches(name[:40], self._parts, n=1)}
        waiting = sorted(names | undefined | meant)
        changes: tuple[LineChange, ...] = ()
        loans: dict[str, Loan] = {}
        parts: dict[str, None] = {}
        for name in waiting:
            other = self._parts.get(name)
            needs = graph.reach(name)
            if other is part or own in needs or (other is None and name not in undefined):
                continue
            if other and other.name in self.mended and other.name not in parts:
                changes += self.mended[other.name]
                parts[other.name] = None
            elif not (other and other.name in self._passed and name in graph.defined):
                taken = graph.defined.union(undefined, *(loan.binds for loan in loans.values()))
                if (loan := shortest_loan(name, self._right, self._asked, taken)) and own not in loan.calls:
                    loans[name], needs = loan, set(loan.calls)
                    parts.update({other.name: None} if other else {})
            waiting += sorted(needs.difference(waiting))
        helpers = [name for name in loans if name not in self._parts]
        return Basis(changes + self._lent(loans), [*parts], helpers, names | graph.defined.intersection(waiting))

    def _lent(self, loans: dict[str, Loan]) -> tuple[LineChange, ...]:
        """Each takes the place of the student's own definition, or else goes at the top."""
        source = self._source
        patches = []
        for name, loan in loans.items():
            node = source.definitions.get(name)
            if isinstance(node, ast.FunctionDef) and source.indent(node) == "":
                patches.append(source.replace_lines(node.lineno, last_line(node), loan.text))
            else:
                patches.append(Patch(0, 0, loan.text))
        edit = Edit(source.text, tuple(patches), 1, "missing-helper", 1)
        return Version.of(source.text).edited([edit] if patches else []).changes
