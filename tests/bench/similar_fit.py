"""Fits the weights in grader/similarity/scoring.py. Its arguments are pools of longer programs, as for similar.py.

    python tests/bench/similar_fit.py POOL...

It plants only the disguises in `SEEN`. Keep some pools away from it, to measure on.
"""

import random
import sys

import numpy as np
from classes import make_class, read_pool
from disguises import SEEN

from grader.similarity.compare import Corpus
from grader.similarity.signals import SIGNALS
from grader.similarity.work import Author, ComparedWork

# Students and copies.
CLASSES = [(60, 12), (80, 24), (25, 6), (40, 12), (50, 12), (60, 0), (25, 0), (15, 3), (12, 2), (8, 0), (6, 1), (5, 1)]
FITTED = [at for at, name in enumerate(SIGNALS) if name != "answer-lead"]


def examples(argument):
    pool = read_pool(argument)
    for seed, (size, copies) in enumerate(CLASSES):
        rng = random.Random(seed)
        disguises = list(SEEN.items())
        rng.shuffle(disguises)
        planted = make_class(pool, rng, size, (disguises * 3)[:copies])
        ids = list(planted.programs)
        pairs = Corpus("", [ComparedWork(Author(i, i), "", {"": planted.programs[i]}) for i in ids], ()).pairs
        constants = np.ones((len(pairs.left), 1))
        labels = [frozenset((ids[a], ids[b])) in planted.copies for a, b in zip(pairs.left, pairs.right, strict=True)]
        yield np.hstack([pairs.signals[:, FITTED], constants]), np.array(labels, float)


def fit(rows, labels):
    """Newton's method, with a ridge. A signal that would count against a copy is dropped."""
    used = np.ones(rows.shape[1], bool)
    while True:
        x = rows[:, used]
        weights, ridge = np.zeros(x.shape[1]), np.diag(x.var(axis=0) * 5 + 1e-6)
        for _ in range(15):
            chance = 1 / (1 + np.exp(-np.clip(x @ weights, -30, 30)))
            curvature = (x * (chance * (1 - chance))[:, None]).T @ x + ridge
            weights += np.linalg.solve(curvature, x.T @ (labels - chance) - ridge @ weights)
        full = np.zeros(len(used))
        full[used] = weights
        if full[:-1].min() >= 0:
            return full
        used[full[:-1].argmin()] = False


if __name__ == "__main__":
    rows, labels = zip(*(example for argument in sys.argv[1:] for example in examples(argument)), strict=True)
    names = [*(SIGNALS[at] for at in FITTED), "_BASE"]
    for name, weight in zip(names, fit(np.vstack(rows), np.concatenate(labels)), strict=True):
        print(f"{name:16} {weight:.2f}")
