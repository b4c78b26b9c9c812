"""From signals to a score. The evidence of a pair is in log-odds: that it is a copy, in a class with some copies."""

import math
from collections.abc import Iterable

import numpy as np

from grader.similarity.index import Floats
from grader.similarity.signals import SIGNALS

# Two logistic regressions on planted copies, one for short programs and one for longer ones, as
# `tests/bench/similar_fit.py` prints them. The weight of wrong answers is a judgement: those programs were not run.
_WEIGHTS = {
    "contained": (0.95, 3.17),
    "identical": (1.06, 0.53),
    "lead": (4.41, 3.17),
    "passage": (0.0, 5.04),
    "rare": (0.69, 0.19),
    "rare-lead": (0.0, 0.51),
    "text-lead": (2.96, 1.82),
    "answer-lead": (2.0, 2.0),
}
_BASE = (-7.03, -6.75)
_SIZES = (120, 250)
"""The sizes, in fragments, up to which the first weights hold and from which the second. Between them, a mix does."""
_LARGEST_FITTED = 150

_ORDINARY = -5.0
"""The evidence of a pair about which nothing is known. Only what lies above it adds up over exercises."""
_FURTHER_EXERCISES = 0.6
"""Not 1, because two people's habits return in each exercise."""
_NOTABLE = 2.0

STANDS_OUT = 0.5
STRONG = 0.85


def evidence(signals: Floats, programs: int, size: float) -> Floats:
    weights = np.array([np.interp(size, _SIZES, _WEIGHTS[name]) for name in SIGNALS])
    # Each further program is another chance of a coincidence.
    crowding = math.log(max(programs / _LARGEST_FITTED, 1))
    return signals @ weights + float(np.interp(size, _SIZES, _BASE)) - crowding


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
