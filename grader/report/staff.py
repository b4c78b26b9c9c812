"""What staff see of a result beyond the student's report: the hidden cases that fail, and the repairs."""

import difflib
from typing import NamedTuple

from grader.model.base import Language
from grader.model.result import PartResult, Result
from grader.report.example import Example, example
from grader.report.message import Message, visible
from grader.report.wording import message

_MAX_EXAMPLES = 10


class RepairedLines(NamedTuple):
    line: int
    before: str
    after: str


class StaffPart(NamedTuple):
    name: str
    findings: list[Message]
    """Those that were learnt from a hidden case."""
    failed: int
    total: int
    examples: list[Example]
    """The first of the `failed` hidden cases."""
    repair: list[RepairedLines]


class StaffView(NamedTuple):
    parts: list[StaffPart]
    """Only those of which there is more to say."""


def staff_view(result: Result, language: Language, width: int) -> StaffView:
    parts = (_part(part, result.source, language, width) for part in result.parts)
    return StaffView([part for part in parts if part.findings or part.failed or part.repair])


def _part(part: PartResult, source: str, language: Language, width: int) -> StaffPart:
    hidden = [case for case in part.cases if case.kind == "hidden"]
    # Those that were skipped have no outcome to show, so they come last.
    failed = sorted((case for case in hidden if case.status != "passed"), key=lambda case: case.status == "skipped")
    repaired = next((finding.repaired for finding in part.findings if finding.repaired), None)
    return StaffPart(
        visible(part.name),
        [message(finding, part.name, language) for finding in part.findings if finding.hidden],
        len(failed),
        len(hidden),
        [example(case, part.kind, language, width) for case in failed[:_MAX_EXAMPLES]],
        _changes(source, repaired) if repaired else [],
    )


def _changes(source: str, repaired: str) -> list[RepairedLines]:
    before, after = (visible(text, keep="\n\t").rstrip().split("\n") for text in (source, repaired))
    return [
        RepairedLines(start + 1, "\n".join(before[start:end]), "\n".join(after[new_start:new_end]))
        for kind, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes()
        if kind != "equal"
    ]
