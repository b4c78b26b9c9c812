"""The student's file with changes laid over it, each of which can be taken back by itself.

The text is kept in slots: one for each of the student's lines, and one for each gap before, between and after them.
A change rewrites some slots. So it stays tied to the student's own line numbers, whatever other changes add or remove.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import NamedTuple, Self

from grader.code.patch import Patch, in_order
from grader.repair.edits.edit import Edit, Kind

FURTHER_MISTAKE = 0.45
"""How much less likely a repair is for each change after its first."""


class LineChange(NamedTuple):
    slots: Mapping[int, str]
    line: int
    also: tuple[int, ...]
    kind: Kind
    likelihood: float
    borrowed: bool


@dataclass(frozen=True)
class Version:
    base: tuple[str, ...]
    """Line n is slot 2n - 1."""
    changes: tuple[LineChange, ...] = ()

    @classmethod
    def of(cls, text: str) -> Self:
        lines = text.removesuffix("\n").split("\n")
        return cls(("", *(slot for line in lines for slot in (f"{line}\n", ""))))

    @cached_property
    def slots(self) -> tuple[str, ...]:
        slots = list(self.base)
        for change in self.changes:
            for index, text in change.slots.items():
                slots[index] = text
        return tuple(slots)

    @cached_property
    def text(self) -> str:
        return "".join(self.slots)

    @cached_property
    def likelihood(self) -> float:
        """Above 1 without changes, so that each change, the first too, multiplies it in the same way."""
        return prod(FURTHER_MISTAKE * change.likelihood for change in self.changes) / FURTHER_MISTAKE

    @property
    def borrows(self) -> bool:
        return any(change.borrowed for change in self.changes)

    @cached_property
    def changed_lines(self) -> int:
        """A line that is only indented otherwise does not count, and one that is moved counts once."""
        count = 0
        removed, added = Counter[str](), Counter[str]()
        for index in {index for change in self.changes for index in change.slots}:
            old, new = (Counter(map(str.strip, slots[index].splitlines())) for slots in (self.base, self.slots))
            count += max((old - new).total(), (new - old).total())
            removed += old - new
            added += new - old
        return count - (removed & added).total()

    @cached_property
    def slot_of_line(self) -> list[int]:
        """By the line's number in this version's text."""
        return [0, *(index for index, slot in enumerate(self.slots) for _ in range(slot.count("\n")))]

    def original_line(self, line: int) -> int:
        """For a line that was added, the line of the change that added it."""
        index = self.slot_of_line[min(line, len(self.slot_of_line) - 1)]
        added_by = (change.line for change in self.changes if index in change.slots and index % 2 == 0)
        return next(added_by, max(1, (index + 1) // 2))

    def edited(self, edits: Iterable[Edit]) -> "Version":
        """The edits are of this version's text, and do not overlap."""
        changes, before = list(self.changes), self.slots
        patches: list[Patch] = []
        for edit in edits:
            patches += edit.patches
            after = _patched(self.slots, patches)
            written = {index: new for index, (old, new) in enumerate(zip(before, after, strict=True)) if old != new}
            line, *also = map(self.original_line, (edit.line, *edit.other_lines))
            changes.append(LineChange(written, line, tuple(also), edit.kind, edit.likelihood, edit.borrowed))
            before = after
        return Version(self.base, tuple(changes))

    def without(self, change: LineChange) -> "Version":
        return Version(self.base, tuple(other for other in self.changes if other is not change))

    def as_base(self, patches: Sequence[Patch] = ()) -> "Version":
        """A new start, in which these patches and the changes so far count as the student's own text."""
        return Version(_patched(self.slots, patches))


def _patched(slots: Sequence[str], patches: Iterable[Patch]) -> tuple[str, ...]:
    starts = [0, *accumulate(map(len, slots))]
    result = list(slots)
    # From the end, so that the positions of the patches still to come stay true.
    for start, end, text in reversed(in_order(patches)):
        if start == end and text.startswith("\n"):
            start, end, text = start + 1, end + 1, f"{text[1:]}\n"
        first = min(bisect_right(starts, start) - 1, len(slots) - 1)
        if start == end and text.endswith("\n"):
            gaps = (index for index in range(max(bisect_left(starts, start) - 1, 0), first + 1) if index % 2 == 0)
            first = next(gaps, first)
        for index in range(first, len(slots)):
            if index > first and starts[index] >= end:
                break
            kept_before = result[index][: max(start - starts[index], 0)]
            result[index] = kept_before + text * (index == first) + result[index][end - starts[index] :]
    return tuple(result)
