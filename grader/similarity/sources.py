"""For short programs: which of its neighbours, if any, a program was made from.

Among short programs many are alike by chance, so likeness alone says little. But a copy has one source, and differs
from it as a copy does: it keeps everything, or it gives up the names that the whole class uses and gains dead code.
"""

import numpy as np
from numpy.typing import NDArray

from grader.similarity.index import Floats, Index
from grader.similarity.signals import QUIRKS, Pairs
from grader.similarity.surface import Kind

WAYS = ("names kept", "variables renamed", "all renamed")
# What each clue adds to the log-odds of a source, for each way of copying. `tests/bench/sources_fit.py` prints them.
WEIGHTS = {
    "base": (-13.36, -15.67, -16.37),
    "contained": (3.36, 7.56, 6.05),
    "shape-shared": (-1.19, -0.77, -0.36),
    "wording": (4.02, 2.14, 5.03),
    "wording-added": (0.29, 1.16, -0.07),
    "rare": (1.0, 1.19, 1.3),
    "same-spacing": (0.97, -1.36, 0.52),
    "same-names": (3.2, 1.53, 0.92),
    "names-shared": (1.61, 1.21, -0.78),
    "names-added": (-0.25, 1.19, 0.3),
    "names-dropped": (1.96, 1.38, 4.07),
    "text-added": (-0.42, -0.34, -0.4),
    "comments-added": (-0.46, -0.72, -0.3),
    "dead-added": (2.56, 0.99, 0.89),
    "dead-dropped": (-1.77, -2.19, -1.8),
}


def evidence(index: Index, pairs: Pairs) -> Floats:
    """For each pair, the log-odds that either was made from the other, and not from a third or from nothing."""
    clues, weights = Clues(index), np.array(list(WEIGHTS.values()))
    odds = np.zeros(len(pairs.left))
    for program, (rows, others) in enumerate(neighbours(pairs, index.size)):
        found = clues.of(program, others)
        likelihood = np.exp(np.array([found[name] for name in WEIGHTS]).T @ weights).sum(axis=1)
        # The members of a family are no rivals of each other.
        families, family_of = np.unique(index.families[others], return_inverse=True)
        by_family = np.bincount(family_of, likelihood, len(families)) * (families != index.families[program])
        odds[rows] += likelihood / (1 + by_family.sum() - by_family[family_of])
    return np.log(odds)


def neighbours(pairs: Pairs, programs: int) -> list[tuple[NDArray[np.intp], NDArray[np.intp]]]:
    """For each program: the rows of its pairs, and the other program of each."""
    own, others = np.concatenate([pairs.left, pairs.right]), np.concatenate([pairs.right, pairs.left])
    places = np.split(np.argsort(own, kind="stable"), np.cumsum(np.bincount(own, minlength=programs))[:-1])
    return [(each % max(len(pairs.left), 1), others[each]) for each in places]


class Clues:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._masses = np.array([np.bincount(index.kinds[own], index.rarity[own], len(Kind)) for own in index.traits]).T
        self._usual = -np.log(1 - index.holders / (index.size + 1)) * (index.kinds == Kind.NAME)
        """By trait: how odd it is not to use this name."""
        self._usual_masses = index.masses(self._usual)

    def of(self, copy: int, sources: NDArray[np.intp]) -> dict[str, Floats]:
        """Each clue, for each of the possible sources."""
        index = self._index
        traits = np.concatenate([np.zeros(0, np.int32), *(index.traits[source] for source in sources)])
        owners = np.repeat(np.arange(len(sources)), [len(index.traits[source]) for source in sources])
        in_both = np.isin(traits, index.traits[copy])
        traits, owners = traits[in_both], owners[in_both]

        def in_common(weights: Floats) -> Floats:
            """A row for each kind of trait, and a column for each source."""
            cells = index.kinds[traits].astype(np.intp) * len(sources) + owners
            return np.bincount(cells, weights, len(Kind) * len(sources)).reshape(len(Kind), -1).astype(float)

        shared = in_common(index.rarity[traits])
        own, theirs = self._masses[:, [copy]], self._masses[:, sources]
        added, dropped = np.maximum(own - shared, 0), np.maximum(theirs - shared, 0)
        same = (added + dropped < 1e-9) * 1.0
        usual_dropped = self._usual_masses[sources] - in_common(self._usual[traits])[Kind.NAME]
        return {
            "base": np.ones(len(sources)),
            "contained": shared[Kind.SHAPE] / (theirs[Kind.SHAPE] + 1),
            "shape-shared": np.log1p(shared[Kind.SHAPE]),
            "wording": (shared / np.sqrt((own + 0.1) * (theirs + 0.1)))[Kind.WORDING],
            "wording-added": np.log1p(added[Kind.WORDING]),
            "rare": np.log1p(QUIRKS @ in_common(index.exclusive(traits))),
            "same-spacing": same[Kind.SPACING],
            "same-names": same[Kind.NAME],
            "names-shared": np.log1p(shared[Kind.NAME]),
            "names-added": np.log1p(added[Kind.NAME]),
            "names-dropped": np.log1p(np.maximum(usual_dropped, 0)),
            "text-added": np.log1p(added[Kind.TEXT]),
            "comments-added": np.log1p(added[Kind.COMMENT]),
            "dead-added": np.log1p(added[Kind.DEAD]),
            "dead-dropped": np.log1p(dropped[Kind.DEAD]),
        }
