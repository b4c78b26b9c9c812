"""Weighs edits by how a version fails: on which lines it ran, where it crashed, and what was wrong with its answer."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.observation import Observation
from grader.model.values import NONE
from grader.repair.edits.clues import Clues
from grader.repair.edits.edit import Edit
from grader.repair.hints.screen import Outcome

_MOVING = {"indentation", "placement", "missing-return", "missing-start", "missing-update", "empty-input", "base-case"}
"""Kinds that can matter although their line did not run."""
_ADDING = {"missing-step", "missing-loop", "missing-case", "shared-default", "parameters"}
_RETURNING = {"missing-return", "print-or-return", "in-place", "unused-result", "indentation", "result"}
_CONVERTING = {"conversion", "initial-value", "adding", "operator"}
_ENDING = {"missing-update", "base-case", "indentation", "comparison", "jump", "condition"}


class Suspicion:
    def __init__(self, outcomes: Sequence[Outcome]) -> None:
        """The outcomes are of one version, with the lines that ran."""
        failures = [outcome for outcome in outcomes if not outcome.passed] or outcomes
        passes = [outcome for outcome in outcomes if outcome.passed]
        self._innocent = {line for outcome in passes for line in outcome.covered}
        self._ran = {line for outcome in failures for line in outcome.covered}
        self._crashed = {outcome.seen.line for outcome in failures if outcome.seen.raised}
        seen = [(outcome, replace(outcome.seen, held=outcome.held)) for outcome in outcomes]
        self.clues = Clues(
            [(outcome.expected, each) for outcome, each in seen if not outcome.passed],
            [each for outcome, each in seen if outcome.passed],
        )
        self._lacks_a_result = any(_involves_none(outcome.seen) for outcome in failures)
        self._kinds: set[str] = set()
        for outcome in failures:
            if outcome.endless:
                self._kinds |= _ENDING
            elif outcome.seen.value == NONE:
                self._kinds |= _RETURNING
            elif outcome.mismatch and outcome.mismatch.types:
                self._kinds |= _CONVERTING
            elif outcome.mismatch and outcome.mismatch.channel == "arguments":
                self._kinds.add("copy")

    def reaches(self, edit: Edit) -> bool:
        """Whether the edit could change one of these failures."""
        return edit.kind in _MOVING or edit.kind in _ADDING or not self._ran.isdisjoint((edit.line, *edit.other_lines))

    def weight(self, edit: Edit) -> float:
        factor = (1.5 if edit.line in self._crashed else 1) * (1.5 if edit.kind in self._kinds else 1)
        # A line that runs only when things go wrong is suspect, provided that enough lines ran when they went right.
        if edit.line not in self._innocent and 2 * len(self._innocent) >= len(self._ran):
            factor *= 2
        if edit.kind == "missing-return" and not self._lacks_a_result:
            factor *= 0.3
        return edit.likelihood * factor * self.reaches(edit)


def _involves_none(seen: Observation) -> bool:
    return "null" in (seen.value or "") or "None" in (seen.raised.message if seen.raised else seen.output)
