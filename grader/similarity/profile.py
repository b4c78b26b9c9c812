"""A program as a set of traits."""

import ast
import multiprocessing
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grader.similarity import surface
from grader.similarity.fragments import Fragments
from grader.similarity.mending import tree_of
from grader.similarity.normal import Normal
from grader.similarity.surface import Kind, Trait
from grader.similarity.work import ComparedWork

KIND_BITS = 7
"""A trait's key is a hash whose lowest bits are its kind. Python salts hashes, so a key is never stored."""
_CHARACTERS_PER_JOB = 100_000
_IGNORE_CTRL_C = (signal.SIGINT, signal.SIG_IGN)


class Profile(NamedTuple):
    keys: NDArray[np.int64]
    lines: NDArray[np.int32]
    """Counted through all files in turn. 0 for a wrong answer."""

    def distinct(self) -> "Profile":
        """Each trait once, with its first line."""
        keys, first = np.unique(self.keys, return_index=True)
        return Profile(keys, self.lines[first])


def profile(files: Mapping[str, str], wrong_answers: Iterable[tuple[str, str]] = ()) -> tuple[Profile, list[Trait]]:
    """Every occurrence of every trait. The second result is what the first ones of them say: all but the fragments."""
    traits: list[Trait] = [(Kind.ANSWER, f"{call}\0{answer}", 0) for call, answer in wrong_answers]
    hashes: list[int] = []
    lines: list[int] = []
    offset = 0
    for text in files.values():
        try:
            normal = Normal(tree_of(text))
            fragments = Fragments(normal.statements)
        except RecursionError:
            # Nested hundreds deep. Its text can still be compared.
            normal, fragments = Normal(ast.Module([], [])), Fragments([])
        found = surface.traits(text, set(_lines(normal.dead)), set(_lines(normal.docstrings)))
        traits += [(kind, words, line + offset) for kind, words, line in found] if offset else found
        hashes += fragments.hashes
        lines += [line + offset for line in fragments.lines]
        offset += text.count("\n") + 1
    kinds, words, places = zip(*traits, strict=True) if traits else ((), (), ())
    keys = np.array([*map(hash, words), *hashes], np.int64) & ~KIND_BITS
    keys[: len(kinds)] |= np.frombuffer(bytes(kinds), np.uint8)
    return Profile(keys, np.array([*places, *lines], np.int32)), traits


def profiles(works: Sequence[ComparedWork], jobs: int) -> list[Profile]:
    """Each trait once. Only a forked process has the same salt, and forking is safe only on Linux."""
    jobs = min(jobs, sum(len(text) for work in works for text in work.files.values()) // _CHARACTERS_PER_JOB)
    if jobs < 2 or sys.platform != "linux":
        return list(map(_distinct, works))
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), signal.signal, _IGNORE_CTRL_C) as pool:
        return list(pool.map(_distinct, works, chunksize=20))


def _distinct(work: ComparedWork) -> Profile:
    return profile(work.files, work.wrong_answers)[0].distinct()


def _lines(statements: list[ast.stmt]) -> Iterator[int]:
    for statement in statements:
        yield from range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
