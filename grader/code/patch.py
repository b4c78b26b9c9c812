"""A change to a stretch of text, so that the layout around it stays."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple


class Patch(NamedTuple):
    start: int
    end: int
    text: str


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
