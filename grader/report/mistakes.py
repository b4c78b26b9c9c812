"""A result cut down to what the class overview needs: the score, and each mistake in words that students share."""

from grader.model.base import Data, Language
from grader.model.result import HINTS, CaseResult, Finding, PartResult, Result, Status
from grader.report import wording
from grader.report.grammar import short
from grader.report.message import visible

_EXAMPLE_LENGTH = 140


class MistakeExample(Data, frozen=True):
    call: str
    stdin: str | None
    expected: str | None
    actual: str | None
    checked: bool


class Mistake(Data, frozen=True):
    part: str | None
    """None where it is about the file as a whole."""
    summary: str
    """A marked Message that completes "14 studenten: ..."; equal for all who made this mistake."""
    example: MistakeExample | None = None


class Grade(Data, frozen=True):
    """One student's result for one exercise."""

    status: Status
    score: float | None
    parts: tuple[tuple[float | None, bool], ...]
    """The points for each part, and whether it passed."""
    mistakes: tuple[Mistake, ...] = ()
    reason: str = ""
    """Why it is not graded."""


def condense(result: Result, language: Language) -> Grade:
    parts = tuple((part.score, part.status == "passed") for part in result.parts)
    if result.status == "not-graded":
        return Grade(result.status, None, parts, reason=str(result.findings[0].fields.get("reason", "")))
    failing = [part for part in result.parts if part.status != "passed"]
    # A function that only fails through another is not a second mistake.
    causes = [part for part in failing if not (own := _leading(part.findings)) or own.code != "depends-on"]
    mistakes = [_mistake(result, part, language) for part in causes or failing]
    return Grade(result.status, result.score, parts, tuple(dict.fromkeys(mistakes)))


def _mistake(result: Result, part: PartResult, language: Language) -> Mistake:
    """A part without a finding of its own fails because of the file: it is empty, or has a syntax error."""
    own, of_file = _leading(part.findings), _leading(result.findings)
    if of_file and not own:
        return Mistake(None, wording.summary(of_file, None, language).marked())
    if own and (own.code, own.cause) == ("missing-function", "no-functions"):
        return Mistake(None, wording.summary(own, part.name, language).marked())
    words = (
        wording.summary(own, part.name, language) if own else wording.phrase("batch.fails", language, part=part.name)
    )
    failed = [case for case in part.cases if case.status == "failed"]
    case = part.cases[part.example] if part.example is not None else next(iter(failed), None)
    return Mistake(part.name, words.marked(), _example(case) if case else None)


def _leading(findings: tuple[Finding, ...]) -> Finding | None:
    return next((finding for finding in findings if not finding.remark and finding.code not in HINTS), None)


def _example(case: CaseResult) -> MistakeExample | None:
    # The overview may well be shown in class.
    if case.kind == "hidden":
        return None
    stdin, expected, actual = (text and _clipped(text) for text in (case.stdin, case.expected, case.actual))
    return MistakeExample(_clipped(case.call or ""), stdin, expected, actual, case.checked)


def _clipped(text: str) -> str:
    return visible(short(text.rstrip("\n"), _EXAMPLE_LENGTH), keep="\n")
