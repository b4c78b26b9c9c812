"""For each program and its nearest neighbours: the measures that tell a copy from a coincidence.

Most say how far a pair stands out from its rivals: the programs, other than these two and their families, that come
closest to one of them. That is what keeps a short or prescribed solution, which has many rivals, from scoring.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.similarity.index import Floats, Index, Integers
from grader.similarity.surface import Kind

SIGNALS = ("contained", "identical", "lead", "passage", "rare", "rare-lead", "text-lead", "answer-lead")
"""
contained     the share of the smaller program's shape that the other has too
identical     how close their shapes come to being the same
lead          how much likelier the one is as the source of the other than all rivals together, by shape and wording
passage       how much more the other has of a dozen lines than the rivals have, where that is most
rare          how many traits they share that hardly anyone else has
rare-lead     that, against what each shares with their rivals
text-lead     the same for strings and numbers alone
answer-lead   the same for wrong answers
"""
BINS = 50

_NEIGHBOURS = 16
"""Kept for each program, by each of two measures."""
_RIVALS = 3
_SHARPNESS = 10
_STEP, _STEPS = 40, 6
"""A passage is so many steps of so many traits."""
_IN_PASSAGE = np.array([kind in (Kind.SHAPE, Kind.WORDING, Kind.TEXT) for kind in Kind])
_UNSHARED = 0.6
"""What a trait that only one program has adds to its size. A disguise makes many of them."""
QUIRKS = np.array([{Kind.NAME: 2, Kind.COMMENT: 0.5, Kind.DEAD: 0.3, Kind.ANSWER: 0}.get(kind, 1) for kind in Kind])
"""What a rare trait of each kind weighs. A comment gives many traits for one choice, and strangers may pad alike."""


class Pairs(NamedTuple):
    """A row for each pair of neighbours, with `left < right`."""

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    signals: Floats
    """A column for each of SIGNALS."""
    overlap: Floats
    """From 0 to 1: how much of their shape, wording and text they share, weighed by rarity."""


class _View(NamedTuple):
    """One program's neighbours, seen from its side."""

    others: NDArray[np.intp]
    values: Floats
    """A row for each measure, and a column for each of the others."""
    passage: Floats
    rivals: Floats
    """For each measure, the values of the nearest families, highest first."""
    crowd: float
    """All other families' likelihood to be the source."""


_SHAPE, _FORM, _RARE, _TEXT, _ANSWER, _CONTAINED, _OVERLAP = range(7)


def measure(index: Index, lines: Sequence[Integers], students: int) -> tuple[Pairs, list[int]]:
    """Also gives how many pairs there are of each overlap, in BINS steps. The students' programs come first."""
    neighbourhood = _Neighbourhood(index, students)
    views = [neighbourhood.view(program, lines[program]) for program in range(index.size)]
    own = np.repeat(np.arange(index.size), [len(view.others) for view in views])
    others = np.concatenate([view.others for view in views])
    codes = np.minimum(own, others) * index.size + np.maximum(own, others)
    codes, first, pair_of = np.unique(codes, return_index=True, return_inverse=True)
    left, right = np.divmod(codes, index.size)
    values = np.concatenate([view.values for view in views], axis=1)[:, first]
    rivals, crowds = np.array([view.rivals for view in views]), np.array([view.crowd for view in views])
    related = index.families[left] == index.families[right]

    def times_usual(row: int) -> Floats:
        one, other = (_without(rivals[side, row], np.where(related, -np.inf, values[row])) for side in (left, right))
        lead: Floats = np.log((values[row] + 2) / ((one + other) / 2 + 2))
        return lead

    likelihood = np.exp(_SHARPNESS * values[_FORM])
    crowd = np.minimum(crowds[left], crowds[right]) - np.where(related, 0, likelihood)
    signals = (
        values[_CONTAINED],
        values[_SHAPE],
        np.log(likelihood / (np.maximum(crowd, 0) + 1)) / _SHARPNESS,
        np.bincount(pair_of, np.concatenate([view.passage for view in views]), len(codes)) / 2,
        # Long programs share more by chance, so past this only the lead counts.
        np.log1p(np.minimum(values[_RARE], 40)),
        times_usual(_RARE),
        times_usual(_TEXT),
        times_usual(_ANSWER),
    )
    return Pairs(left, right, np.column_stack(signals), values[_OVERLAP]), neighbourhood.histogram.tolist()


def _without(best: Floats, value: Floats) -> Floats:
    """The mean of the `best` along the last axis but for one: `value` if it is among them, else the last."""
    mean: Floats = (best.sum(axis=-1) - np.clip(value, best[..., -1], best[..., 0])) / (best.shape[-1] - 1)
    return mean


def _highest(values: Floats, count: int) -> Floats:
    """Of each row, highest first. Where there are too few, the lowest is repeated."""
    if not values.shape[1]:
        return np.zeros((len(values), count))
    ordered = -np.sort(-values, axis=1)
    return ordered[:, np.minimum(np.arange(count), ordered.shape[1] - 1)]


class _Neighbourhood:
    def __init__(self, index: Index, students: int) -> None:
        self._index = index
        self._students = students
        self.histogram = np.zeros(BINS, int)
        sized = index.rarity * np.where(index.holders == 1, _UNSHARED, 1)
        shape, wording, text = (index.masses(sized * (index.kinds == k)) for k in (Kind.SHAPE, Kind.WORDING, Kind.TEXT))
        self._shape, self._form, self._all = shape, shape + wording, shape + wording + text
        self._whole_shape = index.masses(index.rarity * (index.kinds == Kind.SHAPE)) + 1

    def view(self, program: int, lines: Integers) -> _View:
        index = self._index
        traits = index.traits[program]
        kinds, rarity = index.kinds[traits].astype(np.intp), index.rarity[traits]
        sharers, places = index.sharers(traits)
        cells, shape = (kinds * index.size)[places] + sharers, (len(Kind), index.size)
        shared = np.bincount(cells, rarity[places], shape[0] * shape[1]).reshape(shape)
        rare = np.bincount(cells, index.exclusive(traits)[places], shape[0] * shape[1]).reshape(shape)

        form = shared[Kind.SHAPE] + shared[Kind.WORDING]
        overlap = np.minimum((form + shared[Kind.TEXT]) / np.sqrt(self._all * self._all[program]), 1)
        counted = overlap[: min(program, self._students)]
        self.histogram += np.bincount(np.minimum((counted * BINS).astype(int), BINS - 1), minlength=BINS)
        form = np.minimum(form / np.sqrt(self._form * self._form[program]), 1)
        quirks = (QUIRKS[:, None] * rare).sum(axis=0)
        others = self._nearest(program, form, quirks)

        same = shared[Kind.SHAPE, others]
        alike = np.minimum(same / np.sqrt(self._shape[others] * self._shape[program]), 1)
        contained = same / np.minimum(self._whole_shape[others], self._whole_shape[program])
        rows = (form, quirks, rare[Kind.TEXT], rare[Kind.ANSWER])
        values = np.array([-np.log(1.05 - alike), *(row[others] for row in rows), contained, overlap[others]])
        strangers = index.families[others] != index.families[program]
        by_family = self._by_family(values, others, strangers)
        crowd = float(np.exp(_SHARPNESS * by_family[_FORM]).sum())

        has, sizes = self._passages(lines, kinds, rarity, sharers, places, others)
        best = _highest(self._by_family(has, others, strangers), _RIVALS)[:, None, :]
        leads = (has - _without(best, np.where(strangers, has, -np.inf))) / (sizes[:, None] + 6)
        return _View(others, values, leads.max(axis=0, initial=0), _highest(by_family, _RIVALS + 1), crowd)

    def _nearest(self, program: int, *measures: Floats) -> NDArray[np.intp]:
        """Sorted by family. A large family does not crowd out the rivals."""
        families = self._index.families
        is_related = families == families[program]
        related, strangers = np.flatnonzero(is_related), np.flatnonzero(~is_related)
        found = []
        for among in (related[related != program], strangers):
            for values in measures:
                # Rounded and with a fixed order for ties, so that each run picks the same.
                ranks = among - np.rint(values[among] * 1e6) * len(families)
                found.append(
                    among[np.argpartition(ranks, _NEIGHBOURS)[:_NEIGHBOURS]] if len(among) > _NEIGHBOURS else among
                )
        others = np.unique(np.concatenate(found))
        return others[np.argsort(families[others], kind="stable")]

    def _by_family(self, values: Floats, others: NDArray[np.intp], strangers: NDArray[np.bool_]) -> Floats:
        """Of each row, the highest value in each family of strangers."""
        if not strangers.any():
            return values[:, :0]
        starts = np.flatnonzero(np.diff(self._index.families[others[strangers]], prepend=-1))
        return np.maximum.reduceat(values[:, strangers], starts, axis=1)

    def _passages(
        self,
        lines: Integers,
        kinds: NDArray[np.intp],
        rarity: Floats,
        sharers: NDArray[np.intp],
        places: NDArray[np.intp],
        others: NDArray[np.intp],
    ) -> tuple[Floats, Floats]:
        """For each passage of the program: how much of it each of the others has, and how much there is to it."""
        weights = rarity * _IN_PASSAGE[kinds]
        step = (np.cumsum(np.bincount(lines, weights > 0, 1)) // _STEP).astype(np.intp)[lines]
        count, width = int(step.max(initial=0)) + 1, len(others) + 1
        column = np.full(self._index.size, len(others))
        column[others] = np.arange(len(others))
        has = np.bincount((step * width)[places] + column[sharers], weights[places], count * width).astype(float)
        table = has.reshape(count, width)
        table[:, -1] = np.bincount(step, weights, count)
        sums = np.vstack([np.zeros(width), table.cumsum(axis=0)])
        span = min(_STEPS, count)
        passages = sums[span:] - sums[:-span]
        return passages[:, :-1], passages[:, -1]
