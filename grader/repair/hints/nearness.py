"""How near a failing run comes to what its case expects. The search follows the edits that raise it."""

import re
from collections.abc import Sequence
from itertools import pairwise

from grader.model.case_run import Mismatch
from grader.model.observation import Observation
from grader.model.suite import Case
from grader.model.values import NONE
from grader.repair.borrowing.routine import Bag, bag, likeness

_COMPARED_CHARACTERS = 600


def nearness(case: Case, observations: Sequence[Observation], mismatch: Mismatch | None) -> float:
    """1 where it passes. Each step before the one that fails counts in full."""
    if mismatch is None:
        return 1
    step = min(mismatch.step, len(observations) - 1)
    expected, seen = case.expected[step], observations[step]
    if seen.value is None:
        near = 0.0
    elif mismatch.only_types or mismatch.channel == "arguments":
        near = 0.75
    elif mismatch.channel != "value":
        near = 0.2 + 0.5 * likeness(_pieces(expected.output or expected.session or ""), _pieces(seen.output))
    elif seen.value == NONE:
        near = 0.1
    else:
        alike = likeness(_pieces(expected.value or ""), _pieces(seen.value))
        near = 0.15 + 0.4 * alike + (0 if mismatch.types else 0.15)
    return (step + near) / len(case.expected)


def _pieces(text: str) -> Bag:
    words = re.findall(r"-?\w+", text[:_COMPARED_CHARACTERS])
    return bag([*words, *pairwise(words)])
