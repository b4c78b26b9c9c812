"""The edits worth trying on one version of a file: those of the catalogue, and those borrowed from right programs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from grader.code.nodes import Loop
from grader.code.patch import overlap
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.model.trial import Program
from grader.repair.borrowing.conditions import borrowed_conditions
from grader.repair.borrowing.donors import MAX_STATEMENTS, Donor, nearest
from grader.repair.borrowing.routine import Routine, routines
from grader.repair.borrowing.transplants import Borrower, Transplant
from grader.repair.edits.catalogue import proposals
from grader.repair.edits.clues import NO_CLUES, Clues
from grader.repair.edits.edit import Edit
from grader.repair.hints.budget import PER_ALIGNED_PAIR, PER_BORROWED_EDIT, PER_DONOR, PER_EDIT, Budget

_UNWRITTEN = 2
"""The size of a body like `return None`, which has no approach to keep."""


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

    def proposals(self, text: str, donors: int, clues: Clues = NO_CLUES) -> Proposals:
        """From the catalogue, and from so many of the nearest right routines for each of the student's."""
        listed = proposals(text, self._editable, self._setup, clues)
        self._budget.spend(PER_EDIT * len(listed))
        return _rated(listed, self._transplants(text, slice(donors)))

    def from_further_donors(self, text: str, skipped: int) -> Proposals:
        """Also the conditions of all right routines, tried in each of the student's tests."""
        further = _rated([], self._transplants(text, slice(skipped, None)))
        source = Source.read(text)
        for routine in self._routines(source):
            donors = nearest(routine, self._counterparts(routine.name))
            conditions = borrowed_conditions(source, routine, donors, self._spelling)
            self._budget.spend(PER_BORROWED_EDIT * len(conditions))
            further.edits.extend(conditions)
        return further

    def _routines(self, source: Source) -> Iterator[Routine]:
        """Those to borrow for."""
        for name, node in routines(source.tree):
            if name.partition(".")[0] in self._editable:
                routine = Routine(name, node)
                if routine.size > _UNWRITTEN and len(routine.statements) <= MAX_STATEMENTS:
                    yield routine

    def _transplants(self, text: str, ranks: slice) -> list[Transplant]:
        if not self._donors:
            return []
        source = Source.read(text)
        known = self._given | bound_names(source.tree)
        found: list[Transplant] = []
        for routine in self._routines(source):
            found += self._for_routine(Borrower(source, routine, self._spelling, known), routine, ranks)
        return found

    def _for_routine(self, borrower: Borrower, routine: Routine, ranks: slice) -> Iterator[Transplant]:
        work = 0
        # One line that gives the whole answer would pass in place of a loop, only to be turned down.
        donors = [
            d for d in self._counterparts(routine.name) if len(d.routine.statements) > 1 or not _has_loop(routine)
        ]
        for donor in nearest(routine, donors)[ranks]:
            # Long routines are compared with fewer.
            if PER_ALIGNED_PAIR * borrower.aligned < self._budget.left / 8:
                yield from borrower.transplants(donor)
                work += PER_DONOR
        self._budget.spend(work + PER_ALIGNED_PAIR * borrower.aligned + PER_BORROWED_EDIT * borrower.written)

    def _counterparts(self, name: str) -> list[Donor]:
        """What the exercise asks for is compared with the same in others' files; a helper or a top level with any."""
        if name.partition(".")[0] in self._spelling.values():
            return [donor for donor in self._donors if self._spelt(donor.routine.name) == name]
        return list(self._donors) if name or not self._spelling else [d for d in self._donors if not d.routine.name]

    def _spelt(self, name: str) -> str:
        owner, dot, method = name.partition(".")
        return self._spelling.get(owner, owner) + dot + method


def _has_loop(routine: Routine) -> bool:
    return any(isinstance(statement.node, Loop) for statement in routine.statements)


def _rated(listed: list[Edit], transplants: list[Transplant]) -> Proposals:
    """An edit that right programs agree on is likelier. The catalogue knows best what kind of mistake it mends."""
    if not transplants:
        return Proposals(listed, [])
    by_outcome = {_outcome(edit): edit for edit in reversed(listed)}
    outcomes: dict[Edit, str] = {}
    support: dict[str, float] = defaultdict(float)
    for transplant in transplants:
        for edit in (*transplant.edits, *transplant.details):
            if edit not in outcomes:
                outcomes[edit] = _outcome(edit)
            by_outcome.setdefault(outcomes[edit], edit)
            support[outcomes[edit]] += transplant.closeness
    for outcome, votes in support.items():
        edit = by_outcome[outcome]
        odds = edit.likelihood / (1.01 - edit.likelihood) * (min(votes, 2) + (0.5 if edit.borrowed else 1.5))
        by_outcome[outcome] = edit._replace(likelihood=odds / (1 + odds))
    for outcome, edit in by_outcome.items():
        if outcome not in support:
            by_outcome[outcome] = edit._replace(likelihood=edit.likelihood * _doubt(edit.line, transplants))

    def rated(edit: Edit) -> Edit:
        same = by_outcome[outcomes[edit]]
        return edit._replace(kind=same.kind, likelihood=same.likelihood, borrowed=same.borrowed)

    singles = [edit for edit in by_outcome.values() if not overlap(edit.patches)]
    return Proposals(singles, [each._replace(edits=[*map(rated, each.edits)]) for each in transplants])


def _doubt(line: int, transplants: list[Transplant]) -> float:
    """A line that a very similar right program has too is hardly the mistake, even if an edit there makes up for it."""
    return 1 - 0.8 * max((each.closeness for each in transplants if line in each.shared), default=0) ** 3


def _outcome(edit: Edit) -> str:
    """The edited text without its single spaces, in which styles differ. Indentation still counts."""
    return edit.source.replace("\n ", "\n\t").replace("  ", "\t").replace(" ", "")
