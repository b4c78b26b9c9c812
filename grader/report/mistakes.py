"""A result cut down to what the class overview needs: the score, and each mistake in words that students share."""

from msgspec.structs import replace

from grader.code.source import Source
from grader.model.base import Data, Language
from grader.model.result import HINTS, CaseResult, Finding, PartResult, Result, Status
from grader.report import wording
from grader.report.grammar import short
from grader.report.message import Message, visible

_EXAMPLE_LENGTH = 140
_LIMITS = ("time-limit", "memory-limit", "output-limit")


class ChangedArgument(Data, frozen=True):
    before: str | None
    after: str | None
    """None where it should have changed, and did not."""
    wanted: str | None
    """None where it should have stayed as it was."""


class MistakeExample(Data, frozen=True):
    call: str
    stdin: str | None
    expected: str | None
    actual: str | None
    checked: bool
    argument: ChangedArgument | None = None
    """Where the mistake is in what the call does to its argument."""


class Mistake(Data, frozen=True):
    part: str | None
    """None where it is about the file as a whole, or about a helper function."""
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
    if not failing:
        return Grade(result.status, result.score, parts)
    # A function that only fails through another is not a second mistake.
    causes = [part for part in failing if not (own := _leading(part.findings)) or own.code != "depends-on"]
    mistakes = _mistakes(result, causes or failing, language)
    return Grade(result.status, result.score, parts, tuple(dict.fromkeys(mistakes)))


def _mistakes(result: Result, failing: list[PartResult], language: Language) -> list[Mistake]:
    """Parts that go wrong in the same way at the same place share one mistake."""
    source = Source.read(result.source if len(failing) > 1 else "")
    by_place: dict[object, list[PartResult]] = {}
    for part in failing:
        by_place.setdefault(_place(_leading(part.findings), source) or part.name, []).append(part)
    return [
        _shared_mistake(result, parts, source, language) if len(parts) > 1 else _mistake(result, parts[0], language)
        for parts in by_place.values()
    ]


def _place(finding: Finding | None, source: Source) -> tuple[str, int] | None:
    if not finding or not finding.line:
        return None
    # A limit stops the code at whichever line of a loop it has got to.
    loops = source.loops_at(finding.line) if finding.code in _LIMITS else []
    return finding.code, loops[-1].lineno if loops else finding.line


def _shared_mistake(result: Result, parts: list[PartResult], source: Source, language: Language) -> Mistake:
    """It goes to the part in whose code it is, or else to none."""
    finding = _leading(parts[0].findings)
    function = source.function_at(finding.line if finding else None)
    if owner := next((part for part in parts if function and function.name in (part.name, part.defined_as)), None):
        return _mistake(result, owner, language)
    mistake = _mistake(result, parts[0], language)
    if not function or function not in source.tree.body:
        return replace(mistake, part=None)
    words = wording.phrase("overview.in-helper", language, mistake=Message(mistake.summary))
    return replace(mistake, part=None, summary=words.marked())


def _mistake(result: Result, part: PartResult, language: Language) -> Mistake:
    """A part without a finding of its own fails because of the file: it is empty, or has a syntax error."""
    own, of_file = _leading(part.findings), _leading(result.findings)
    if of_file and not own:
        return Mistake(None, wording.summary(of_file, None, language).marked())
    if own and (own.code, own.cause) == ("missing-function", "no-functions"):
        return Mistake(None, wording.summary(own, part.name, language).marked())
    words = (
        wording.summary(own, part.name, language) if own else wording.phrase("overview.fails", language, part=part.name)
    )
    failed = [case for case in part.cases if case.status == "failed"]
    case = part.cases[part.example] if part.example is not None else next(iter(failed), None)
    return Mistake(part.name, words.marked(), _example(case, own) if case else None)


def _leading(findings: tuple[Finding, ...]) -> Finding | None:
    return next((finding for finding in findings if not finding.remark and finding.code not in HINTS), None)


def _example(case: CaseResult, finding: Finding | None) -> MistakeExample | None:
    # The overview may well be shown in class.
    if case.kind == "hidden":
        return None
    stdin, expected, actual = (text and _clipped(text) for text in (case.stdin, case.expected, case.actual))
    return MistakeExample(_clipped(case.call or ""), stdin, expected, actual, case.checked, _argument(case, finding))


def _argument(case: CaseResult, finding: Finding | None) -> ChangedArgument | None:
    if not finding or finding.code != "changes-argument" or finding.hidden or case.channel != "arguments":
        return None
    before, after, wanted = (finding.fields.get(name) for name in ("before", "after", "wanted"))
    if not before and not wanted:
        return None
    return ChangedArgument(before and _clipped(before), after and _clipped(after), wanted and _clipped(wanted))


def _clipped(text: str) -> str:
    return visible(short(text.rstrip("\n"), _EXAMPLE_LENGTH), keep="\n")
