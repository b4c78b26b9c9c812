"""Who has which trait, and what that trait is worth in this class."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grader.similarity.profile import KIND_BITS, Profile

Integers = NDArray[np.int32]
Floats = NDArray[np.float64]

MOST_HOLDERS = 300
"""A trait that more programs have is not looked at, so that the work grows with the class and not with its square."""


class Index:
    def __init__(self, profiles: Sequence[Profile]) -> None:
        """Each profile has its traits once."""
        self.size = len(profiles)
        lengths = [len(profile.keys) for profile in profiles]
        keys = np.concatenate([profile.keys for profile in profiles])
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        is_first = np.concatenate(([True], keys[1:] != keys[:-1]))[: len(keys)]
        self.keys = keys[is_first]
        """By trait, sorted."""
        self.kinds = (self.keys & KIND_BITS).astype(np.int8)
        self._starts = np.flatnonzero(is_first)
        self.holders = np.diff(self._starts, append=len(keys)).astype(np.int32)
        self._programs = np.repeat(np.arange(self.size, dtype=np.int32), lengths)[order]
        traits = np.empty(len(keys), np.int32)
        traits[order] = np.cumsum(is_first, dtype=np.int32) - 1
        self.traits: list[Integers] = np.split(traits, np.cumsum(lengths)[:-1])
        """By program, in the order of its profile."""
        self.count_once(np.arange(self.size, dtype=np.int32))

    def count_once(self, families: Integers) -> None:
        """Ten copies of one program must not make it common: programs with the same number here count as one."""
        self.families = families
        self.spread = self.holders.copy()
        """How many families have each trait."""
        numbers, sizes = np.unique(families, return_counts=True)
        for family in numbers[sizes > 1]:
            own = np.concatenate([self.traits[member] for member in np.flatnonzero(families == family)])
            traits, counts = np.unique(own, return_counts=True)
            self.spread[traits] -= counts - 1
        total = max(len(numbers), 2) + 1
        self.rarity: Floats = np.log(total / np.maximum(self.spread, 2)) / np.log(total / 2)
        """1 for what only two have, and close to 0 for what everyone has."""
        self.rarity[self.holders > MOST_HOLDERS] = 0

    def sharers(self, traits: Integers) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each program that has one of the traits, with the place of that trait among them: (programs, places)."""
        counts = self.holders[traits]
        counts = np.where((counts > 1) & (counts <= MOST_HOLDERS), counts, 0)
        places = np.repeat(np.arange(len(traits)), counts)
        shifts = self._starts[traits] - (np.cumsum(counts) - counts)
        return self._programs[np.arange(len(places)) + np.repeat(shifts, counts)].astype(np.intp), places

    def exclusive(self, traits: Integers) -> Floats:
        """1 for what only two have, and little as soon as a few more have it."""
        weights: Floats = self.rarity[traits] / np.maximum(self.spread[traits] - 1, 1) ** 2
        return weights

    def masses(self, weights: Floats) -> Floats:
        """What each program's traits weigh together. Never 0, so that it can be divided by."""
        return np.array([weights[traits].sum() + 1e-6 for traits in self.traits])
