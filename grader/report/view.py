"""What a report says, and in which order. The formats differ only in how they write it down."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from grader.model import score
from grader.model.base import Language, in_language
from grader.model.result import Finding, PartResult, Result, Status
from grader.report import grammar
from grader.report.example import Example, example
from grader.report.message import Message, visible
from grader.report.wording import message, phrase

_MAX_NOTES, _MAX_REMARKS, _MAX_EXAMPLES = 4, 6, 8
# With one of these there is no code to speak of, so nothing that a part says can help.
_UNREADABLE = ("empty-file", "not-python", "encoding")


class Note(NamedTuple):
    """A finding in words."""

    kind: Literal["fault", "hint", "remark"]
    message: Message
    line: int | None
    source: str | None
    """The text of that line."""


class PartView(NamedTuple):
    name: str
    status: Status
    points: Message
    counts: Message
    groups: tuple[Message, ...]
    """The counts by kind of case, where those say more than `counts`."""
    notes: tuple[Note, ...]
    example: Example | None
    result: PartResult


class View(NamedTuple):
    title: str
    submission: str
    status: Status
    verdict: Message
    points: Message | None
    notes: tuple[Note, ...]
    """Faults of the whole file. They go before every part."""
    lead: PartView | None
    """The part to start with, unless a fault of the file leads."""
    parts: tuple[PartView, ...]
    remarks: tuple[Note, ...]
    limited: Message | None
    language: Language
    result: Result

    @property
    def headline(self) -> str:
        return f"{self.verdict} {self.points}." if self.points else str(self.verdict)

    def all_notes(self) -> list[Note]:
        """Each note once, the most urgent first."""
        parts = sorted(self.parts, key=lambda part: part is not self.lead)
        return list(dict.fromkeys([*self.notes, *(note for part in parts for note in part.notes), *self.remarks]))


def view(result: Result, language: Language, width: int = 100) -> View:
    """Of a result that has been through `for_student`. Values are shortened to `width` characters."""
    source = result.source.split("\n")

    def notes(findings: Iterable[Finding], part: str | None) -> list[Note]:
        return list(dict.fromkeys(_note(finding, part, source, language) for finding in findings))

    in_parts = [finding for part in result.parts for finding in part.findings]
    faults = [finding for finding in result.findings if not finding.remark]
    unreadable = any(finding.code in _UNREADABLE for finding in faults)
    own = [finding for finding in faults if unreadable or finding not in in_parts]
    file_notes = tuple(notes(own[:_MAX_NOTES], None))
    remarks = notes([finding for finding in result.findings if finding.remark][:_MAX_REMARKS], None)

    order = sorted((part for part in result.parts if part.status == "failed"), key=_urgency)
    explained = {part.name for part in order[:_MAX_EXAMPLES]}
    parts = []
    for part in result.parts:
        found = [] if unreadable else [finding for finding in part.findings if not finding.remark]
        remarks += notes([finding for finding in part.findings if finding.remark][:_MAX_REMARKS], part.name)
        shown = None
        if part.name in explained and not unreadable:
            shown = _example(part, language, width)
        kept = _most_useful(found) if part.name in explained else found[:1]
        parts.append(_part(part, tuple(notes(kept, part.name)), shown, language))

    lead = next((part for part in parts if order and part.result is order[0] and not file_notes), None)
    return View(
        title=_name(in_language(result.title, language) or result.exercise),
        submission=_name(result.submission),
        status=result.status,
        verdict=phrase(f"report.{_verdict(result)}", language),
        points=None if result.score is None else _points("points", result, language),
        notes=file_notes,
        lead=lead if lead and (lead.notes or lead.example) else None,
        parts=tuple(parts),
        remarks=tuple(dict.fromkeys(remarks))[:_MAX_REMARKS],
        limited=phrase("report.limited", language) if result.isolation == "limited" and result.parts else None,
        language=language,
        result=result,
    )


def points(graded: Result | PartResult) -> float:
    """The score to show, or 0 where there is none."""
    return score.rounded(graded.score or 0, graded.max_score, passed=graded.status == "passed")


def _verdict(result: Result) -> str:
    if result.status != "failed":
        return result.status
    share = points(result) / result.max_score if result.max_score else 0
    # A few lucky cases are no reason for praise.
    return "nearly" if share >= 0.8 else "partly" if share >= 0.2 else "failed"


def _name(text: str) -> str:
    return grammar.short(visible(text), 120)


def _urgency(part: PartResult) -> int:
    codes = [finding.code for finding in part.findings if not finding.remark]
    if "syntax-error" in codes:
        return 0
    return 1 if codes and codes[0] != "depends-on" else 2 if not codes else 3


def _most_useful(findings: list[Finding]) -> list[Finding]:
    """The root cause and what follows it, and always a proved hint."""
    hints = [finding for finding in findings if finding.code == "line-hint"][:2]
    return [finding for finding in findings if finding.code != "line-hint"][: _MAX_NOTES - 1] + hints


def _note(finding: Finding, part: str | None, source: list[str], language: Language) -> Note:
    line = finding.line
    text = source[line - 1].strip() if line and 0 < line <= len(source) else ""
    return Note(
        "hint" if finding.code == "line-hint" else "remark" if finding.remark else "fault",
        message(finding, part, language),
        line if line and line > 0 else None,
        grammar.short(visible(text[:200].expandtabs(4)), 160) or None,
    )


def _example(part: PartResult, language: Language, width: int) -> Example | None:
    if part.example is None or not 0 <= part.example < len(part.cases):
        return None
    case = part.cases[part.example]
    if case.kind == "hidden":
        return None
    shown = example(case, part.kind, language, width)
    if shown.paste and part.defined_as:
        # It goes into the student's file, which knows the function by its other name.
        return shown._replace(
            paste=re.sub(rf"(?<![\w.'\"]){re.escape(part.name)}(?=\()", lambda _: str(part.defined_as), shown.paste)
        )
    return shown


def _points(key: str, graded: Result | PartResult, language: Language) -> Message:
    numbers = {"score": points(graded), "maximum": graded.max_score}
    key += "-of-one" if key == "points" and graded.max_score == 1 else ""
    return phrase(f"report.{key}", language, **{name: grammar.number(language, x) for name, x in numbers.items()})


def _part(part: PartResult, notes: tuple[Note, ...], shown: Example | None, language: Language) -> PartView:
    if part.status == "not-graded":
        counts = phrase("report.part-not-graded", language)
    elif part.total == 1:
        counts = phrase("report.one-passed" if part.passed else "report.one-failed", language)
    else:
        key = "some-passed" if part.passed < part.total else "both-passed" if part.total == 2 else "all-passed"
        counts = phrase(f"report.{key}", language, passed=part.passed, total=part.total)
    groups = tuple(
        phrase(f"report.group-{kind}", language, passed=passed, total=total)
        for kind, (passed, total) in part.groups.items()
        if part.status == "failed" and len(part.groups) > 1 and 0 < part.passed < part.total
    )
    earned = Message("") if part.score is None else _points("part-points", part, language)
    if part.status == "failed" and part.passed == part.total:
        counts = phrase("report.rule-broken", language)
    return PartView(_name(part.name), part.status, earned, counts, groups, notes, shown, part)
