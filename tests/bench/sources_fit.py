"""Fits the weights in grader/similarity/sources.py. Its arguments are pools of short programs, as for similar.py.

    python tests/bench/sources_fit.py POOL...

It plants none of the disguises in `HELD_OUT`. Keep some pools away from it, to measure on.
"""

import random
import sys
import warnings

import numpy as np
from classes import make_class, read_pool
from disguises import PLAINER, SEEN, STOCK, suited

from grader.similarity.compare import Corpus
from grader.similarity.sources import WAYS, WEIGHTS, Clues, neighbours
from grader.similarity.work import Author, ComparedWork

# Students and copies. A small pool gets only the first few, or its programs would be learnt by heart.
CLASSES = [(50, 10), (50, 5), (100, 16), (30, 6), (20, 3), (60, 10), (10, 1), (40, 0)] * 3
DISGUISES = suited(SEEN | STOCK, short=True) + list(PLAINER.items()) + [("verbatim", SEEN["verbatim"])] * 2


def way_of(disguise):
    return 0 if disguise.endswith(("verbatim", "names kept")) else 1 if disguise.startswith("variables") else 2


def examples(argument):
    """For each program: a row of clues for each neighbour, and a 1 for its source and the way it was copied."""
    pool = read_pool(argument)
    for seed, (size, copies) in enumerate(CLASSES[: len(pool) // 8]):
        rng = random.Random(seed)
        planted = make_class(pool, rng, size, rng.sample(DISGUISES, copies))
        # Names of one's own and dead code are no guilt: these look like copies, but of nobody in the class.
        outsiders = [text for text in pool if text not in planted.programs.values()]
        for text in rng.sample(outsiders, min(size // 25, len(outsiders))):
            planted.programs[f"own{len(planted.programs)}"] = rng.choice(DISGUISES)[1](text, rng, rng.choice(outsiders))
        ids = list(planted.programs)
        corpus = Corpus("", [ComparedWork(Author(i, i), "", {"": planted.programs[i]}) for i in ids], ())
        clues = Clues(corpus.index)
        for program, (_, others) in enumerate(neighbours(corpus.pairs, len(ids))):
            truth = np.zeros((len(others), len(WAYS)))
            for row, other in enumerate(others):
                # A copy comes after its source.
                if other < program and (disguise := planted.copies.get(frozenset((ids[other], ids[program])))):
                    truth[row, way_of(disguise)] = 1
            found = clues.of(program, others)
            yield np.column_stack([found[name] for name in WEIGHTS]), truth


def fit(programs, ridge=2, tie=8):
    """A conditional logit by Newton's method. `tie` keeps the ways alike where the examples do not tell them apart."""
    clues, truth = (np.vstack(each) for each in zip(*programs, strict=True))
    sizes = [len(own) for own, _ in programs]
    starts, ways = np.cumsum([0, *sizes[:-1]]), len(WAYS)
    penalty = np.kron(ridge * np.eye(ways) + tie * (np.eye(ways) - 1 / ways), np.diag(clues.var(axis=0)))
    weights = np.zeros((ways, clues.shape[1]))
    weights[:, 0] = -7
    for step_number in range(60):
        odds = np.exp(clues @ weights.T)
        if step_number > 15:
            # The disguise only suggests the way: some programs have no variables to rename.
            truth = truth.sum(axis=1, keepdims=True) * odds / odds.sum(axis=1, keepdims=True)
        chances = odds / np.repeat(1 + np.add.reduceat(odds.sum(axis=1), starts), sizes)[:, None]
        weighed = [clues * chance[:, None] for chance in chances.T]
        means = np.hstack([np.add.reduceat(each, starts) for each in weighed])
        curvature = penalty - means.T @ means
        curvature += sum(np.kron(np.diag(way), each.T @ clues) for way, each in zip(np.eye(ways), weighed, strict=True))
        slope = ((truth - chances).T @ clues).ravel() - penalty @ weights.ravel()
        step = np.linalg.solve(curvature, slope).reshape(weights.shape)
        # From afar, a whole step overshoots.
        weights += step / max(1, np.abs(clues @ step.T).max() / 4)
    return weights


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    fitted = fit([example for argument in sys.argv[1:] for example in examples(argument)])
    for name, column in zip(WEIGHTS, fitted.T, strict=True):
        print(f'    "{name}": {tuple(column.round(2).tolist())},')
