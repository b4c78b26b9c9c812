"""An edit is a few patches of the original text, so the layout stays and two edits can be laid on top of each other."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Literal, NamedTuple

Kind = Literal[
    "adding",
    "arguments",
    "assignment",
    "base-case",
    "bound",
    "branch",
    "brackets",
    "comparison",
    "condition",
    "constant",
    "conversion",
    "copy",
    "direction",
    "empty-input",
    "empty-test",
    "function",
    "in-place",
    "indentation",
    "index",
    "initial-value",
    "jump",
    "key",
    "loop",
    "missing-return",
    "missing-start",
    "missing-update",
    "name",
    "off-by-one",
    "operator",
    "order",
    "placement",
    "precedence",
    "print-or-return",
    "result",
    "superfluous",
    "text",
    "unknown-name",
    "unused-result",
]
"""The mistake that the edit would mend. Each has its words in `report/findings/line-hint.toml`."""


class Patch(NamedTuple):
    start: int
    end: int
    text: str


class Edit(NamedTuple):
    original: str
    patches: tuple[Patch, ...]
    line: int
    """In the original. For something that is missing, the line next to where it belongs."""
    kind: Kind
    likelihood: float
    """From 0 to 1: how readily a beginner makes this mistake here."""
    other_lines: tuple[int, ...] = ()
    """Where the same edit is made in more places."""

    @property
    def source(self) -> str:
        return patched(self.original, self.patches)


def patched(text: str, patches: Iterable[Patch]) -> str:
    pieces = []
    position = 0
    for start, end, new in in_order(patches):
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]


def in_order(patches: Iterable[Patch]) -> list[Patch]:
    # Of two insertions in one place, a new line above goes first and a new line below goes last.
    return sorted(patches, key=lambda p: (p.start, p.end, p.text.startswith("\n") - p.text.endswith("\n")))


def overlap(patches: Iterable[Patch]) -> bool:
    return any(first.end > second.start for first, second in pairwise(sorted(patches)))
