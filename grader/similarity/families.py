"""Programs that are plainly one and the same, or that come from one team."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

from grader.similarity.index import Index, Integers
from grader.similarity.surface import Kind

T = TypeVar("T", bound=Hashable)

_ALIKE = 0.7
_UNCOMMON = 0.6
"""A fragment that a larger share of the class has says nothing about a family."""
_LEAST_FRAGMENTS = 150
"""About fifteen lines. Shorter programs are often the same by chance."""
_OWN_SHARE, _LEAST_OWN = 0.2, 50
"""Of the fragments that most of a family has: how many hardly anyone else may have."""


def families(index: Index, teams: Sequence[frozenset[str]]) -> Integers:
    """For each program, the number of one that stands for its family."""
    first: dict[str, int] = {}
    mates = [(first.setdefault(team, program), program) for program, own in enumerate(teams) for team in own]
    numbers = np.arange(index.size, dtype=np.int32)
    copies = [(group[0], m) for group in connected(_near_copies(index)) if _is_apart(index, group) for m in group]
    for members in connected([*mates, *copies]):
        numbers[members] = members[0]
    return numbers


def _near_copies(index: Index) -> Iterator[tuple[int, int]]:
    counted = (index.kinds == Kind.SHAPE) & (index.holders <= max(_UNCOMMON * index.size, 2)) & (index.rarity > 0)
    sizes = index.masses(counted.astype(float))
    for program, traits in enumerate(index.traits):
        if sizes[program] >= _LEAST_FRAGMENTS:
            shared = np.bincount(index.sharers(traits[counted[traits]])[0], minlength=index.size)[:program]
            enough = np.maximum(_ALIKE * np.sqrt(sizes[:program] * sizes[program]), _LEAST_FRAGMENTS)
            yield from ((int(other), program) for other in np.flatnonzero(shared >= enough))


def _is_apart(index: Index, group: list[int]) -> bool:
    """The usual solution, or a tutorial's, also makes a group. But many outside that have most of its fragments too."""
    own = np.concatenate([index.traits[member] for member in group])
    traits, inside = np.unique(own[index.kinds[own] == Kind.SHAPE], return_counts=True)
    typical = 2 * inside > len(group)
    outside = index.holders[traits[typical]] - inside[typical]
    return int(np.count_nonzero(outside <= index.size // 40)) >= max(_OWN_SHARE * len(outside), _LEAST_OWN)


def connected(links: Iterable[tuple[T, T]]) -> list[list[T]]:
    """The groups that the links make, in the order of their first link."""
    neighbours: dict[T, list[T]] = {}
    for one, other in links:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    groups, seen = [], set()
    for start in neighbours:
        if start not in seen:
            seen.add(start)
            group = [start]
            for member in group:
                new = [other for other in dict.fromkeys(neighbours[member]) if other not in seen]
                seen.update(new)
                group += new
            groups.append(group)
    return groups
