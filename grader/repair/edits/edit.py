"""An edit is a few patches of the original text, so the layout stays and two edits can be laid on top of each other."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from grader.code.patch import Patch, patched

Kind = Literal[
    "adding",
    "arguments",
    "assignment",
    "base-case",
    "bound",
    "branch",
    "branch-order",
    "brackets",
    "comparison",
    "condition",
    "constant",
    "conversion",
    "copy",
    "direction",
    "empty-input",
    "empty-test",
    "expression",
    "function",
    "in-place",
    "indentation",
    "index",
    "initial-value",
    "jump",
    "key",
    "loop",
    "missing-case",
    "missing-helper",
    "missing-loop",
    "missing-return",
    "missing-start",
    "missing-step",
    "missing-update",
    "name",
    "off-by-one",
    "operator",
    "order",
    "parameters",
    "placement",
    "precedence",
    "print-or-return",
    "raise",
    "rest",
    "result",
    "rounding",
    "runs-on",
    "separator",
    "shared-default",
    "superfluous",
    "text",
    "unknown-name",
    "unused-result",
    "whole-item",
]
"""The mistake that the edit would mend. Each has its words in `report/findings/wrong-line.toml`."""


class Edit(NamedTuple):
    original: str
    patches: tuple[Patch, ...]
    line: int
    """In the original. For something that is missing, the line next to where it belongs."""
    kind: Kind
    likelihood: float
    """From 0 to 1: how readily a beginner makes this mistake here."""
    other_lines: tuple[int, ...] = ()
    """Where the same edit is made in more places."""
    borrowed: bool = False
    """It was taken from a right program, and may hold a piece of that."""
    needs: frozenset[str] = frozenset()
    """The variables that it reads and the original does not have, so that another edit must bring them."""
    brings: frozenset[str] = frozenset()

    def also_at(self, lines: Iterable[int]) -> "Edit":
        return self._replace(other_lines=tuple(sorted(set(lines) - {self.line})))

    @property
    def source(self) -> str:
        return patched(self.original, self.patches)
