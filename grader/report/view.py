"""What a report says, and in which order. The formats differ only in how they write it down."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from grader.model.base import Language, in_language
from grader.model.result import HINTS, Finding, PartResult, Result, Status, TraceRow
from grader.report import grammar, tally
from grader.report.example import Example, example
from grader.report.message import Message, visible
from grader.report.wording import message, phrase, place_in_notebook, promise

_MAX_NOTES, _MAX_REMARKS, _MAX_EXAMPLES, _MAX_STEPS = 4, 6, 8, 8
_NAMES_A_CASE = ("other_call", "other_input")
# With one of these there is no code to speak of, so nothing that a part says can help.
_UNREADABLE = ("empty-file", "not-python", "encoding")


class Note(NamedTuple):
    """A finding in words."""

    kind: Literal["fault", "hint", "remark"]
    message: Message
    line: int | None
    source: str | None
    """The text of that line."""
    place: Message | None = None
    """That line in words: "regel 4", or "regel 2 van cel 3"."""
    number: str = ""
    """The same for a margin: "4", or "cel 3, 2"."""


class StepView(NamedTuple):
    """One row of the few that a text report shows."""

    number: str
    source: str
    effect: str
    after_gap: bool


class CauseView(NamedTuple):
    """One thing that is wrong, with the example that shows it."""

    notes: tuple[Note, ...]
    example: Example | None
    steps: tuple[StepView, ...] = ()


class PartView(NamedTuple):
    name: str
    status: Status
    points: Message
    counts: Message
    groups: tuple[Message, ...]
    """The counts by kind of case, where those say more than `counts`."""
    notes: tuple[Note, ...]
    """For a format that shows only `example`: a note about another case names its call."""
    example: Example | None
    result: PartResult
    causes: tuple[CauseView, ...] = ()
    """The same notes for a format that shows each cause with its own example."""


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
    words = _Words(result, language, width)
    in_parts = [finding for part in result.parts for finding in part.findings]
    faults = [finding for finding in result.findings if not finding.remark]
    unreadable = any(finding.code in _UNREADABLE for finding in faults)
    own = [finding for finding in faults if unreadable or finding not in in_parts]
    file_notes = words.notes(own[:_MAX_NOTES], None)
    remarks = list(words.notes([finding for finding in result.findings if finding.remark][:_MAX_REMARKS], None))

    order = sorted((part for part in result.parts if part.status == "failed"), key=_urgency)
    explained = {part.name for part in order[:_MAX_EXAMPLES]}
    parts = []
    for part in result.parts:
        found = [] if unreadable else _most_useful(part.findings)
        remarks += words.notes([finding for finding in part.findings if finding.remark][:_MAX_REMARKS], part.name)
        if part.name in explained and not unreadable:
            parts.append(_part(part, words.notes(found, part.name), words.causes(part, found), language))
        else:
            notes = words.notes(found[:1], part.name)
            parts.append(_part(part, notes, (CauseView(notes, None),) if notes else (), language))

    lead = next((part for part in parts if order and part.result is order[0] and not file_notes), None)
    return View(
        title=_name(in_language(result.title, language) or result.exercise),
        submission=_name(result.submission),
        status=result.status,
        verdict=tally.verdict(result, language),
        points=None if result.score is None else tally.total(result, language),
        notes=file_notes,
        lead=lead if lead and (lead.notes or lead.example) else None,
        parts=tuple(parts),
        remarks=tuple(dict.fromkeys(remarks))[:_MAX_REMARKS],
        limited=phrase("report.limited", language) if result.isolation == "limited" and result.parts else None,
        language=language,
        result=result,
    )


def _name(text: str) -> str:
    return grammar.short(visible(text), 120)


def _urgency(part: PartResult) -> int:
    codes = [finding.code for finding in part.findings if not finding.remark and not finding.superseded]
    if "syntax-error" in codes:
        return 0
    return 3 if "depends-on" in codes else 1 if codes else 2


def _most_useful(findings: Iterable[Finding]) -> list[Finding]:
    """The root cause and what follows it, and always a proved hint. That goes before what only names a symptom."""
    current = [finding for finding in findings if not finding.remark and not finding.superseded]
    hints = [finding for finding in current if finding.code in HINTS][:2]
    others = [finding for finding in current if finding.code not in (*HINTS, "one-answer")]
    unwritten = any(finding.cause == "unwritten" for finding in others)
    about_score = [finding for finding in current if finding.code == "one-answer" and not unwritten]
    if about_score:
        # That the answer never changes is said once.
        others[1:] = [finding for finding in others[1:] if finding.code != "constant-result"]
        if others and others[0].code == "constant-result":
            about_score = [replace(about_score[0], fields={"told": True})]
    if any(finding.proved for finding in others):
        return others[: _MAX_NOTES + 2] + hints + about_score
    others = others[: _MAX_NOTES - 1]
    only_symptom = bool(others) and others[0].code == "wrong-value" and others[0].cause != "checker"
    only_symptom = only_symptom and not others[0].fields.get("steps")
    return (hints + others if only_symptom else others + hints) + about_score


class _Words:
    """Puts the findings of one result into words."""

    def __init__(self, result: Result, language: Language, width: int) -> None:
        self.source = result.source.split("\n")
        self.cells = result.cells
        self.language = language
        self.width = width

    def notes(self, findings: Sequence[Finding], part: str | None) -> tuple[Note, ...]:
        return tuple(dict.fromkeys(note for _, note in self._worded(findings, part)))

    def causes(self, part: PartResult, findings: Sequence[Finding]) -> tuple[CauseView, ...]:
        """A finding without an example of its own goes with the part's, and a place that no example reaches last."""
        bare = [replace(f, fields={k: v for k, v in f.fields.items() if k not in _NAMES_A_CASE}) for f in findings]
        grouped: dict[int | None, list[Note]] = {part.example: []}
        for finding, note in self._worded(bare, part.name):
            key = None if finding.fields.get("later") else part.example if finding.example is None else finding.example
            grouped.setdefault(key, []).append(note)
        causes = [CauseView(tuple(dict.fromkeys(notes)), self._example(part, key)) for key, notes in grouped.items()]
        if part.trace:
            causes[0] = causes[0]._replace(steps=tuple(map(self._step, part.trace.excerpt[:_MAX_STEPS])))
        return tuple(cause for cause in causes if cause.notes or cause.example)

    def _worded(self, findings: Sequence[Finding], part: str | None) -> Iterator[tuple[Finding, Note]]:
        """Where proved findings have explained the hint, only its promise is left, and that ends the last of them."""
        proved = [finding for finding in findings if finding.proved]
        hint = next((finding for finding in findings if finding.code in HINTS), None) if proved else None
        for finding in findings:
            if finding is not hint:
                text = message(finding, part, self.language, self.cells)
                if hint and finding is proved[-1]:
                    text = Message.joined([text, promise(hint, part, self.language, self.cells)])
                yield finding, self._note(finding, text)

    def _note(self, finding: Finding, text: Message) -> Note:
        kind: Literal["fault", "hint", "remark"]
        kind = "hint" if finding.code in HINTS else "remark" if finding.remark else "fault"
        if not (line := finding.line) or line < 0:
            return Note(kind, text, None, None)
        if self.cells:
            cell, within = place_in_notebook(line, self.cells)
            place = phrase(
                "report.line", self.language, line=phrase("report.in-cell", self.language, line=within, cell=cell)
            )
        else:
            place = phrase("report.line", self.language, line=line)
        return Note(kind, text, line, self._line(line, 160) or None, place, self._number(line))

    def _number(self, line: int) -> str:
        if not self.cells:
            return str(line)
        cell, within = place_in_notebook(line, self.cells)
        return phrase("report.cell-margin", self.language, cell=cell, line=within).bare()

    def _line(self, line: int, limit: int) -> str:
        text = self.source[line - 1].strip() if 0 < line <= len(self.source) else ""
        return grammar.short(visible(text[:200].expandtabs(4)), limit)

    def _step(self, row: TraceRow) -> StepView:
        changes = [f"{name} = {grammar.short(text, 48)}" for name, text in list(row.variables.items())[:4]]
        returned = row.returned and grammar.short(row.returned, 48)
        source = self._line(row.line, 48)
        outcome = {True: "true", False: "false", None: None}[row.outcome]
        if source.startswith("for "):
            outcome = "ended" if row.outcome is False else None
        words = [phrase(f"report.step-{outcome}", self.language).bare()] if outcome else []
        words += changes
        if returned:
            words.append(f"{phrase('report.steps-returned', self.language).bare()} {returned}")
        return StepView(self._number(row.line), source, visible(", ".join(words)), bool(row.skipped))

    def _example(self, part: PartResult, index: int | None) -> Example | None:
        if index is None or not 0 <= index < len(part.cases) or part.cases[index].kind == "hidden":
            return None
        about = [each for each in part.findings if index == (part.example if each.example is None else each.example)]
        shown = example(part.cases[index], part.kind, self.language, self.width, about)
        if shown.paste and part.defined_as:
            # It goes into the student's file, which knows the function by its other name.
            own = rf"(?<![\w.'\"]){re.escape(part.name)}(?=\()"
            return shown._replace(paste=re.sub(own, lambda _: str(part.defined_as), shown.paste))
        return shown


def _part(part: PartResult, notes: tuple[Note, ...], causes: tuple[CauseView, ...], language: Language) -> PartView:
    words = tally.part_points(part, language), tally.counts(part, language), tally.groups(part, language)
    return PartView(_name(part.name), part.status, *words, notes, causes[0].example if causes else None, part, causes)
