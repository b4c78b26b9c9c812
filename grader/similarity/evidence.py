"""What two programs have in common, for a reader: the stretches that match, and the rare things that both do."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from grader.similarity.compare import Corpus, Match
from grader.similarity.profile import KIND_BITS, profile
from grader.similarity.surface import Kind
from grader.similarity.work import ComparedWork

_MOST_PLACES = 4
"""A trait that stands in more places of one program does not say which lines belong together."""
_GAP = 4
_LEAST_WEIGHT = 4.0
"""Of a stretch, in traits that only these two have."""
_RARE = 0.5
_MOST_OTHERS = 2
_MOST_QUIRKS = 3
"""Of each kind."""


class Stretch(NamedTuple):
    """Lines that match. They are counted from 1, through all of a work's files in turn."""

    left: list[int]
    right: list[int]


class Quirk(NamedTuple):
    kind: Kind
    text: str
    """A name, a line of the left program, or a call."""
    others: int
    """How many others have it, but for close copies of these two."""
    left: int
    right: int
    answer: str = ""


class PairEvidence(NamedTuple):
    stretches: list[Stretch]
    quirks: list[Quirk]
    renamed: list[tuple[str, str]]
    """Names that stand in the same places."""
    fragments: int
    """How many fragments of their normal forms only these two have, with their close copies."""
    usual_fragments: int
    """The median of that for a student and their nearest neighbour."""
    has_close_copies: bool
    """Some third program is nearly the same as one of the two, or comes from their team."""


class _Side:
    def __init__(self, work: ComparedWork) -> None:
        found, self.traits = profile(work.files, work.wrong_answers)
        self.keys: list[int] = found.keys.tolist()
        self.lines = ["", *(line for text in work.files.values() for line in text.split("\n"))]
        self.places: dict[int, dict[int, None]] = defaultdict(dict)
        for key, line in zip(self.keys, found.lines.tolist(), strict=True):
            self.places[key][line] = None
        self.names: dict[int, list[str]] = defaultdict(list)
        for kind, word, line in self.traits:
            if kind == Kind.NAME:
                self.names[line].append(word)


def explain(match: Match) -> PairEvidence:
    exercise, index = match.exercise, match.exercise.index
    left, right = _Side(match.left), _Side(match.right)
    one, other = exercise.numbers[match.left.author.id], exercise.numbers[match.right.author.id]
    shared = np.intersect1d(index.traits[one], index.traits[other], assume_unique=True)
    keys: list[int] = index.keys[shared].tolist()
    rarity = dict(zip(keys, index.rarity[shared].tolist(), strict=True))
    beside = index.spread[shared] - len({index.families[one], index.families[other]})
    others = dict(zip(keys, beside.tolist(), strict=True))
    links = _links(left, right, rarity)
    return PairEvidence(
        list(_stretches(links)),
        _quirks(left, right, {key: n for key, n in others.items() if n <= _MOST_OTHERS and rarity[key] >= _RARE}),
        _renamed(left, right, links),
        sum(key & KIND_BITS == Kind.SHAPE and count == 0 for key, count in others.items()),
        exercise.usual_fragments,
        int(np.isin(index.families, index.families[[one, other]]).sum()) > 2,
    )


def given_lines(exercise: Corpus, work: ComparedWork) -> set[int]:
    given = {line.strip() for text in exercise.given for line in text.split("\n")}
    lines = (line.strip() for text in work.files.values() for line in text.split("\n"))
    # A short line such as `else:` is the student's own as often as not.
    return {number for number, line in enumerate(lines, 1) if len(line) > 10 and line in given}


def _links(left: _Side, right: _Side, rarity: dict[int, float]) -> dict[tuple[int, int], float]:
    """Each line with at most one line of the other program, and the weight of what they share."""
    weights: dict[tuple[int, int], float] = defaultdict(float)
    for key, weight in rarity.items():
        here, there = left.places[key], right.places[key]
        if key & KIND_BITS != Kind.ANSWER and (most := max(len(here), len(there))) <= _MOST_PLACES:
            for a in here:
                for b in there:
                    weights[a, b] += weight / most

    def rank(link: tuple[int, int]) -> tuple[float, int, int]:
        """Lines whose neighbours match too go first."""
        a, b = link
        around = sum(weights.get((a + step, b + step), 0) for step in (-2, -1, 1, 2))
        return -round(weights[link] + min(around / 2, weights[link]), 6), a, b

    links, used_left, used_right = {}, set(), set()
    for a, b in sorted(weights, key=rank):
        if a not in used_left and b not in used_right:
            used_left.add(a)
            used_right.add(b)
            links[a, b] = weights[a, b]
    return links


def _stretches(links: dict[tuple[int, int], float]) -> Iterator[Stretch]:
    runs: list[list[tuple[int, int]]] = []
    for a, b in sorted(links):
        near = (run for run in reversed(runs[-_GAP:]) if a - run[-1][0] <= _GAP and abs(b - run[-1][1]) <= _GAP)
        if run := next(near, None):
            run.append((a, b))
        else:
            runs.append([(a, b)])
    for run in runs:
        if sum(links[link] for link in run) >= _LEAST_WEIGHT * (2 if len(run) == 1 else 1):
            yield Stretch([a for a, _ in run], sorted(b for _, b in run))


def _quirks(left: _Side, right: _Side, others: dict[int, int]) -> list[Quirk]:
    found: dict[tuple[Kind, str], Quirk] = {}
    support: Counter[tuple[Kind, str]] = Counter()
    first = {key: trait for key, trait in reversed(list(zip(left.keys, left.traits, strict=False))) if key in others}
    for key, (kind, words, line) in first.items():
        there = next(iter(right.places[key]))
        if kind == Kind.ANSWER:
            text, _, answer = words.partition("\0")
        elif kind == Kind.NAME and len(words) > 2 and not _is_from_library(words, left.lines[line]):
            text, answer = words, ""
        elif kind in (Kind.COMMENT, Kind.TEXT, Kind.DEAD) and _are_alike(kind, left.lines[line], right.lines[there]):
            text, answer = _quoted(kind, left.lines[line]), ""
        elif kind == Kind.COMMENT and " " not in words and len(words) > 7 and not others[key]:
            text, answer = words, ""
        else:
            continue
        quirk = Quirk(kind, text, others[key], line, there, answer)
        found[kind, text] = min(found.get((kind, text), quirk), quirk)
        support[kind, text] += 1
    ranked = sorted(found.values(), key=lambda q: (q.others, -support[q.kind, q.text], -len(q.text), q.left, q.text))
    order = (Kind.ANSWER, Kind.COMMENT, Kind.NAME, Kind.DEAD, Kind.TEXT)
    return [quirk for kind in order for quirk in [each for each in ranked if each.kind == kind][:_MOST_QUIRKS]]


def _is_from_library(name: str, first_line: str) -> bool:
    """Nobody made up `deque` or `popleft`."""
    return "import" in first_line.split() or f".{name}" in first_line.replace("self.", "")


def _quoted(kind: Kind, line: str) -> str:
    """The comment or the strings of a line, or all of it."""
    if kind == Kind.COMMENT and "#" in line:
        return line[line.index("#") :].strip()
    if kind == Kind.COMMENT:
        return line.strip().strip("\"'")
    quotes = [at for at, character in enumerate(line) if character in "\"'"]
    return line[quotes[0] : quotes[-1] + 1] if kind == Kind.TEXT and len(quotes) > 1 else line.strip()


def _are_alike(kind: Kind, one: str, other: str) -> bool:
    """What the page quotes for both must stand in both."""
    bare = str.maketrans("", "", " \t\"'")
    return _quoted(kind, one).translate(bare) == _quoted(kind, other).translate(bare) != ""


def _renamed(left: _Side, right: _Side, links: dict[tuple[int, int], float]) -> list[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for a, b in sorted(links):
        if len(left.names[a]) == len(right.names[b]):
            counts.update(zip(left.names[a], right.names[b], strict=True))
    totals = Counter(name for names in left.names.values() for name in names)
    steady = (names for names, count in counts.most_common() if count >= 3 and 2 * count > totals[names[0]])
    return [(one, other) for one, other in steady if one != other][: 2 * _MOST_QUIRKS]
