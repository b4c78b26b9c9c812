"""Puts the teacher's own words first, where a part behaves like one of the exercise's known wrong solutions."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.case_run import CaseRun
from grader.model.result import Finding
from grader.model.suite import Part
from grader.verdict.mistakes import recognised

CODE = "known-mistake"

# After one of these, the part's answers are not its own work, and match a known mistake only by chance.
_OTHER_CAUSES = ("depends-on", "syntax-error", "keeps-state", "missing-function", "misspelled-function")
_BROKEN_RULES = ("forbidden", "required")
# These describe how the answer differs, or guess why. The teacher's message does both better.
_DESCRIPTIONS = (
    *("wrong-value", "wrong-order", "wrong-length", "wrong-scale", "missing-item", "extra-item", "off-by-one"),
    *("edge-case", "reversed", "opposite"),
)


def with_known_mistake(part: Part, attempts: Sequence[CaseRun], findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """The part's findings. Call it again after they have changed."""
    others = [finding for finding in findings if finding.code != CODE]
    told = [finding for finding in others if not finding.hidden and not finding.remark]
    is_own_work = not any(finding.code in _OTHER_CAUSES or finding.cause == "unwritten" for finding in told)
    known = recognised(part, attempts) if is_own_work else None
    if known is None:
        return tuple(others)
    lead = Finding(CODE, None, fields={"message": known.message, "summary": known.summary or known.message})
    rules = [finding for finding in others if finding.code in _BROKEN_RULES]
    rest = [replace(f, superseded=True) if _only_describes(f) else f for f in others if f not in rules]
    return (*rules, lead, *rest)


def _only_describes(finding: Finding) -> bool:
    return finding.code in _DESCRIPTIONS and finding.cause != "checker" and not finding.proved and not finding.hidden
