"""What runs of a program have shown, to aim edits with: how it fails, and the types of its variables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from grader.model import values
from grader.model.observation import Observation
from grader.model.suite import Expected

MAX_LINES = 30
MAX_CHARACTERS = 300


class Clues:
    def __init__(self, failures: Sequence[tuple[Expected, Observation]], passes: Sequence[Observation]) -> None:
        self.types: dict[str, set[str]] = defaultdict(set)
        """By a variable's name, in whichever function. `name[]` stands for its items."""
        in_failures = {pair for _, seen in failures for pair in seen.held}
        for name, kind in in_failures.union(*(seen.held for seen in passes)):
            self.types[name] |= {kind} - {"empty"}
        self.never_empty = {name for name, _ in in_failures if (name, "empty") not in in_failures}
        """In the failing runs."""
        answers = [wanted.value for wanted, _ in failures if wanted.value]
        self.results = {values.type_name(values.parse(value)) for value in answers if len(value) <= MAX_CHARACTERS}
        """The types of the right answers."""
        self.raises = sorted({wanted.raises.type for wanted, _ in failures if wanted.raises})
        self.errors = [(seen.line, seen.raised) for _, seen in failures if seen.raised]
        self.texts = list(dict.fromkeys(pair for failure in failures for pair in _differing_lines(*failure)))
        """Lines that were printed or returned, each with the line that should have been."""


def _differing_lines(expected: Expected, seen: Observation) -> Iterator[tuple[str, str]]:
    pairs = [(seen.output, expected.output or expected.session or "")]
    if seen.value and expected.value and len(seen.value) + len(expected.value) <= MAX_LINES * MAX_CHARACTERS:
        results = [values.parse(value) for value in (seen.value, expected.value)]
        if values.type_name(results[1]) in ("str", "float"):
            ours, theirs = (tree if type(tree) is str else values.show_tree(tree) for tree in results)
            pairs.append((ours, theirs))
    for actual, wanted in pairs:
        for ours, theirs in zip(actual.splitlines()[:MAX_LINES], wanted.splitlines(), strict=False):
            if ours != theirs and len(ours) + len(theirs) <= MAX_CHARACTERS:
                yield ours, theirs


NO_CLUES = Clues((), ())
