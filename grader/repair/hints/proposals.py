"""The edits worth trying on one version of a file: those of the catalogue, and those borrowed from right programs."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from grader.code.patch import overlap
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.model.trial import Program
from grader.repair.borrowing.donors import MAX_STATEMENTS, Donor, nearest
from grader.repair.borrowing.edits import Transplant, transplants
from grader.repair.borrowing.routine import Routine, routines
from grader.repair.edits.catalogue import proposals
from grader.repair.edits.edit import Edit
from grader.repair.hints.budget import PER_ALIGNED_PAIR, PER_DONOR, PER_EDIT, Budget

_SPACING = re.compile(r"(?<=\S) +")


class Proposals(NamedTuple):
    edits: list[Edit]
    transplants: list[Transplant]


class Proposer:
    def __init__(
        self,
        program: Program,
        found: dict[str, str],
        editable: Collection[str],
        donors: Sequence[Donor],
        budget: Budget,
    ) -> None:
        """`found` has the student's spelling of the exercise's names; `editable`, the definitions that may change."""
        self._setup = program.setup
        self._given = bound_names(Source.read(program.setup).tree)
        self._editable = editable
        self._donors = donors
        self._budget = budget
        self._spelling = {
            alias: found.get(name, name) for name, aliases in program.names.items() for alias in (name, *aliases)
        }

    def proposals(self, text: str, donors: int) -> Proposals:
        """`donors` is the number of right routines to compare each of the student's with."""
        listed = proposals(text, self._editable, self._setup)
        self._budget.spend(PER_EDIT * len(listed))
        borrowed = self._transplants(Source.read(text), donors) if self._donors and donors else []
        if not borrowed:
            return Proposals(listed, [])
        # An edit that right programs agree on is likelier. The catalogue knows best what kind of mistake it mends.
        merged = {_outcome(edit): edit for edit in reversed(listed)}
        votes: dict[str, float] = {}
        outcomes = {edit: _outcome(edit) for each in borrowed for edit in (*each.edits, *each.details)}
        for each in borrowed:
            for edit in (*each.edits, *each.details):
                merged.setdefault(outcomes[edit], edit)
                votes[outcomes[edit]] = votes.get(outcomes[edit], 0) + each.closeness
        for outcome, support in votes.items():
            edit = merged[outcome]
            odds = (
                edit.likelihood
                / (1.01 - edit.likelihood)
                * (0.5 + min(support, 2) if edit.borrowed else 1.5 + min(support, 2))
            )
            merged[outcome] = edit._replace(likelihood=odds / (1 + odds))

        def rated(edit: Edit) -> Edit:
            same = merged[outcomes[edit]]
            return edit._replace(kind=same.kind, likelihood=same.likelihood, borrowed=same.borrowed)

        whole = [each._replace(edits=[*map(rated, each.edits)]) for each in borrowed]
        return Proposals([edit for edit in merged.values() if not overlap(edit.patches)], whole)

    def _transplants(self, source: Source, count: int) -> list[Transplant]:
        known = self._given | bound_names(source.tree)
        found = []
        for name, node in routines(source.tree):
            if name.partition(".")[0] in self._editable:
                routine = Routine(name, node)
                if 0 < len(routine.statements) <= MAX_STATEMENTS:
                    for donor in nearest(routine, self._counterparts(name), count):
                        if self._budget.left > 0:
                            some, work = transplants(source, routine, donor, self._spelling, known)
                            self._budget.spend(PER_DONOR + PER_ALIGNED_PAIR * work)
                            found += some
        return found

    def _counterparts(self, name: str) -> list[Donor]:
        """What the exercise asks for is compared with the same in others' files; a helper or a top level with any."""
        if name.partition(".")[0] in self._spelling.values():
            return [donor for donor in self._donors if self._spelt(donor.routine.name) == name]
        return list(self._donors) if name or not self._spelling else [d for d in self._donors if not d.routine.name]

    def _spelt(self, name: str) -> str:
        owner, dot, method = name.partition(".")
        return self._spelling.get(owner, owner) + dot + method


def _outcome(edit: Edit) -> str:
    return _SPACING.sub("", edit.source)
