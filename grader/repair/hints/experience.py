"""What an edit did to a failing case in one version, it will mostly do again in another that fails it alike."""

from collections.abc import Hashable, Iterable
from itertools import zip_longest

from grader.repair.edits.edit import Edit
from grader.repair.hints.probes import gets_further
from grader.repair.hints.screen import Outcome

FUTILE = 0.15
PROVEN = 3.0
LIKELY = 0.55
"""An edit as likely as this is never put off: another mistake may have hidden its gain."""


class Experience:
    def __init__(self) -> None:
        self._factors: dict[tuple[Hashable, int], float] = {}

    def note(self, edit: Edit, before: Iterable[Outcome], after: Iterable[Outcome]) -> None:
        """`after` ends early where the edit was ruled out, and that counts for the other cases too."""
        mark = _mark(edit)
        for old, new in zip_longest(before, after):
            helps = new and gets_further(old, new)
            self._factors[mark, old.key] = FUTILE if not helps else PROVEN if new.passed else 1

    def factor(self, edit: Edit, failures: Iterable[Outcome]) -> float:
        """For the edit's weight in a version with these failures."""
        mark = _mark(edit)
        best = max(self._factors.get((mark, failure.key), 1) for failure in failures)
        return max(best, edit.likelihood >= LIKELY)


def _mark(edit: Edit) -> Hashable:
    """The same in each version in which the lines that it touches are the same."""
    text = edit.original
    return tuple(
        (text[text.rfind("\n", 0, start) + 1 : start], text[start:end], new, text[end : text.find("\n", end + 1)])
        for start, end, new in edit.patches
    )
