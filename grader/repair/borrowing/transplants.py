"""The sets of edits that would turn a student's routine into a right one."""

from collections.abc import Collection, Hashable, Iterator
from typing import NamedTuple

from grader.code.source import Source
from grader.repair.borrowing.alignment import GAP, Aligner, Difference, Renaming, renamings
from grader.repair.borrowing.donors import Donor
from grader.repair.borrowing.routine import Routine, flattened
from grader.repair.borrowing.writer import Writer
from grader.repair.edits.edit import Edit

MAX_DIFFERENCES = 12
"""With more than this, the right routine takes another approach."""


class Transplant(NamedTuple):
    """With all of its edits made, the student's routine does what the right one does."""

    edits: list[Edit]
    """One for each statement that differs."""
    details: list[Edit]
    """Where a statement differs in several places: each of those alone."""
    closeness: float
    """From 0 to 1."""
    shared: set[int]
    """The student's lines that the right routine has too, with nothing missing beside them."""


class Borrower:
    """Compares one routine of the student's with one right routine after another."""

    def __init__(self, source: Source, own: Routine, spelling: Renaming, known: Collection[str]) -> None:
        """`spelling` has the student's names for the exercise's functions, and `known` all that the file defines."""
        self._source = source
        self._own = own
        self._spelling = spelling
        self._known = known
        self._written: dict[Hashable, list[Edit]] = {}
        self.aligned = 0
        """The number of pairs of statements looked at so far."""

    @property
    def written(self) -> int:
        return len(self._written)

    def transplants(self, donor: Donor) -> Iterator[Transplant]:
        """One for each good pairing of the variables."""
        options = [{**self._spelling, **pairs} for pairs in renamings(self._own, donor.routine)]
        aligners = [Aligner(self._own, donor.routine, renaming) for renaming in options]
        self.aligned += sum(aligner.work for aligner in aligners)
        least = min(aligner.alignment.cost for aligner in aligners)
        for renaming, (cost, differences) in zip(options, (aligner.alignment for aligner in aligners), strict=True):
            if cost <= least + 1.5 and len(differences) <= MAX_DIFFERENCES:
                writer = Writer(self._source, self._own, donor, renaming, self._known)
                found = [self._edits(writer, difference) for difference in differences if difference.own]
                closeness = max(1 - cost / (GAP * (self._own.size + donor.routine.size) + 4), 0.05)
                differing = {each for difference in differences for each in difference.own}
                differing.update(flattened(d.own[0] for d in differences if d.action == "remove"))
                shared = {each.node.lineno for each in self._own.statements if each not in differing}
                whole, details = [e[0] for e in found if e], [edit for e in found for edit in e[1:]]
                yield Transplant(whole, details, closeness, shared)

    def _edits(self, writer: Writer, difference: Difference) -> list[Edit]:
        """Many right programs differ from the student's in the same way."""
        right = difference.right if difference.action in ("change", "wrap") else flattened(difference.right)
        key = (difference.action, *difference.own, *((writer.renamed(each), each.size) for each in right))
        if key not in self._written:
            self._written[key] = list(writer.edits(difference))
        return self._written[key]
