"""From signals to a score. The evidence of a pair is in log-odds: that it is a copy, in a class with some copies."""

import math
from collections.abc import Iterable

import numpy as np

from grader.similarity import sources
from grader.similarity.index import Floats, Index
from grader.similarity.signals import SIGNALS, Pairs

# A logistic regression on copies planted among longer programs, as `tests/bench/similar_fit.py` prints it. The weight
# of wrong answers is a judgement: those programs were not run.
_WEIGHTS = {
    "contained": 3.17,
    "identical": 0.53,
    "lead": 3.17,
    "passage": 5.04,
    "rare": 0.19,
    "rare-lead": 0.51,
    "text-lead": 1.82,
    "answer-lead": 2.0,
}
_BASE = -6.75
_SIZES = (120, 250)
"""In fragments. Up to the first size `sources` has its full share in the evidence, and from the second it has none."""
_SOURCES_SHARE = 0.8
"""Not 1, because a copy that is rewritten freely need not look like those that it was fitted on."""
_CAUTION = 1.0
"""Taken off what `sources` says. It was fitted on single exercises, and a student's own habits, such as names of their
own, look a little like a disguise in each of them."""
_LARGEST_FITTED = 150

_ORDINARY = -5.0
"""The evidence of a pair about which nothing is known. Only what lies above it adds up over exercises."""
_FURTHER_EXERCISES = 0.6
"""Not 1, because two people's habits return in each exercise."""
_NOTABLE = 2.0

STANDS_OUT = 0.5
STRONG = 0.85


def evidence(index: Index, pairs: Pairs, size: float) -> Floats:
    """`size` is that of the median program."""
    terms = pairs.signals * [_WEIGHTS[name] for name in SIGNALS]
    found: Floats = terms.sum(axis=1) + _BASE
    if size < _SIZES[1]:
        as_short = sources.evidence(index, pairs) + terms[:, SIGNALS.index("answer-lead")] - _CAUTION
        found += (as_short - found) * np.interp(size, _SIZES, (_SOURCES_SHARE, 0))
    # Each further program is another chance of a coincidence.
    return found - math.log(max(index.size / _LARGEST_FITTED, 1))


def adds(evidence: float) -> bool:
    """Whether this exercise speaks for a copy at all."""
    return evidence > _ORDINARY


def score(by_exercise: Iterable[float]) -> float:
    """From 0 to 1. It rises slowly, so that strong pairs keep their order."""
    best, *further = sorted(by_exercise, reverse=True)
    total = best + _FURTHER_EXERCISES * sum(each - _ORDINARY for each in further if adds(each))
    return round(0.5 + math.atan((total - _NOTABLE) / 1.5) / math.pi, 5)


def supporting(evidence: Floats) -> Floats:
    """For an exercise that is too short by itself: it can add to another, and never makes a pair stand out alone."""
    return np.where(evidence > 0, np.tanh(evidence / _NOTABLE) * _NOTABLE * 0.9, evidence)
