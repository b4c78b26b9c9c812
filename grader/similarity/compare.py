"""All works against each other, an exercise at a time, and the pairs and clusters that this gives."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from grader.similarity import scoring, signals
from grader.similarity.families import connected, families
from grader.similarity.index import Index
from grader.similarity.profile import KIND_BITS, Profile, profile, profiles
from grader.similarity.surface import Kind
from grader.similarity.work import Author, ComparedWork

Verdict = Literal["too-few", "too-short", "nothing", "found"]

LEAST_PROGRAMS = 5
"""With fewer, nobody can say what is rare."""
_LEAST_FRAGMENTS = 150
"""Of the median student, without the given code: about fifteen lines."""


class Corpus:
    """The works for one exercise, compared."""

    def __init__(self, name: str, works: Iterable[ComparedWork], given: Sequence[str], jobs: int = 1) -> None:
        self.name = name
        self.works = sorted(works, key=lambda work: work.author.role != "student")
        self.numbers = {work.author.id: number for number, work in enumerate(self.works)}
        self.given = given
        known = profile({str(number): text for number, text in enumerate(given)})[0].distinct().keys
        traits = [_own(each, known) for each in profiles(self.works, jobs)]
        students = sum(work.author.role == "student" for work in self.works)
        sizes = [int(np.count_nonzero(own.keys & KIND_BITS == Kind.SHAPE)) for own in traits[:students]]
        self.size = statistics.median([size for size in sizes if size] or [0])
        self.index = Index(traits)
        lines = [own.lines for own in traits]
        del traits
        self.index.count_once(families(self.index, [work.author.teams for work in self.works]))
        self.pairs, self.histogram = signals.measure(self.index, lines, students)

    @cached_property
    def usual_fragments(self) -> int:
        """The most fragments that a program shares with one stranger and nobody else: the median of that."""
        index, counts = self.index, []
        for program in range(0, index.size, index.size // 200 + 1):
            traits = index.traits[program]
            sharers, _ = index.sharers(traits[(index.kinds[traits] == Kind.SHAPE) & (index.spread[traits] == 2)])
            strangers = sharers[index.families[sharers] != index.families[program]]
            counts.append(int(np.bincount(strangers).max(initial=0)))
        return statistics.median_high(counts)


class Match(NamedTuple):
    """A pair's works for one exercise."""

    exercise: Corpus
    left: ComparedWork
    right: ComparedWork
    evidence: float
    overlap: float


class Pair(NamedTuple):
    left: Author
    right: Author
    score: float
    matches: list[Match]
    """The strongest first."""

    def telling(self) -> list[Match]:
        """Those that count towards the score."""
        return [self.matches[0], *(match for match in self.matches[1:] if scoring.adds(match.evidence))]


class AuthorCluster(NamedTuple):
    """Authors who are linked by pairs that stand out. Most have two."""

    members: list[Author]
    pairs: list[Pair]
    links: list[Pair]
    """The strongest pairs that are enough to connect them all."""


class Similarities(NamedTuple):
    exercises: list[Corpus]
    authors: list[Author]
    pairs: list[Pair]
    """Everyone with their nearest neighbours, the highest score first."""
    verdict: Verdict
    clusters: list[AuthorCluster]
    """The strongest first. None unless the verdict is `found`."""


def compare(
    works: Iterable[ComparedWork], given: Mapping[str, Sequence[str]] | None = None, *, jobs: int = 1
) -> Similarities:
    """`given` has, by exercise, the source that everyone got. Nothing in it is evidence.

    With more `jobs` it forks, which a process with other threads should not do.
    """
    latest: dict[str, dict[str, ComparedWork]] = defaultdict(dict)
    for work in works:
        latest[work.exercise][work.author.id] = work
    exercises = [Corpus(name, own.values(), (given or {}).get(name, ()), jobs) for name, own in sorted(latest.items())]
    authors = list({work.author.id: work.author for exercise in exercises for work in exercise.works}.values())
    pairs = _pairs(exercises)
    clusters = _clusters([pair for pair in pairs if pair.score >= scoring.STANDS_OUT])
    if not any(len(exercise.works) >= LEAST_PROGRAMS for exercise in exercises):
        return Similarities(exercises, authors, pairs, "too-few", [])
    if sum(exercise.size for exercise in exercises) < _LEAST_FRAGMENTS:
        return Similarities(exercises, authors, pairs, "too-short", [])
    return Similarities(exercises, authors, pairs, "found" if clusters else "nothing", clusters)


def is_short(exercise: Corpus) -> bool:
    """By itself it tells too little."""
    return exercise.size < _LEAST_FRAGMENTS or len(exercise.works) < LEAST_PROGRAMS


def _own(traits: Profile, given: np.ndarray) -> Profile:
    kept = ~np.isin(traits.keys, given, assume_unique=True)
    return Profile(traits.keys[kept], traits.lines[kept])


def _pairs(exercises: list[Corpus]) -> list[Pair]:
    matches: dict[tuple[str, str], list[Match]] = defaultdict(list)
    alone = sum(exercise.size for exercise in exercises) < _LEAST_FRAGMENTS or len(exercises) == 1
    for exercise in exercises:
        found = exercise.pairs
        evidence = scoring.evidence(exercise.index, found, exercise.size)
        if is_short(exercise) and not alone:
            evidence = scoring.supporting(evidence)
        for a, b, strength, overlap in zip(
            *(c.tolist() for c in (found.left, found.right, evidence, found.overlap)), strict=True
        ):
            left, right = sorted((exercise.works[a], exercise.works[b]), key=_order)
            if left.author.role == "student" and not left.author.teams & right.author.teams:
                matches[left.author.id, right.author.id].append(Match(exercise, left, right, strength, overlap))
    pairs = []
    for own in matches.values():
        own.sort(key=lambda match: -match.evidence)
        # Files that may be for any of several exercises were compared for each of them, and count once.
        texts = [(*match.left.files.values(), "", *match.right.files.values()) for match in own]
        own = [match for at, match in enumerate(own) if texts[at] not in texts[:at]]
        pairs.append(Pair(own[0].left.author, own[0].right.author, scoring.score(m.evidence for m in own), own))
    return sorted(pairs, key=lambda pair: (-pair.score, pair.left.id, pair.right.id))


def _order(work: ComparedWork) -> tuple[bool, str]:
    return work.author.role != "student", work.author.id


def _clusters(pairs: list[Pair]) -> list[AuthorCluster]:
    clusters = [AuthorCluster(members, [], []) for members in connected((pair.left, pair.right) for pair in pairs)]
    cluster_of = {member: cluster for cluster in clusters for member in cluster.members}
    joined = {member: {member} for member in cluster_of}
    for pair in pairs:
        cluster_of[pair.left].pairs.append(pair)
        smaller, larger = sorted((joined[pair.left], joined[pair.right]), key=len)
        if smaller is not larger:
            larger |= smaller
            joined |= dict.fromkeys(smaller, larger)
            cluster_of[pair.left].links.append(pair)
    return clusters
