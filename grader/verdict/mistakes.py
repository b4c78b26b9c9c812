"""Whether code goes wrong just as one of the teacher's known wrong solutions does, on the cases that are not hidden."""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.case_run import CaseRun
from grader.model.suite import Answers, Comparison, KnownMistake, Part, WrongAnswer
from grader.model.values import dump, parse
from grader.verdict.compare.attributes import Undecidable
from grader.verdict.compare.steps import as_compared, printed
from grader.verdict.compare.texts import same_text
from grader.verdict.compare.values import same
from grader.verdict.timing import COSTLY

SKIPPED = WrongAnswer("skipped")
ENDLESS = "endless"


def wrong_answers(part: Part, attempts: Sequence[CaseRun]) -> Answers:
    visible = (attempt for attempt in attempts if attempt.case.kind != "hidden")
    return tuple(None if attempt.status == "passed" else _wrong_answer(part, attempt) for attempt in visible)


def recognised(part: Part, attempts: Sequence[CaseRun]) -> KnownMistake | None:
    """None where two fit: one of their messages would be wrong."""
    answers = wrong_answers(part, attempts) if part.mistakes else ()
    fitting = [known for known in part.mistakes if alike(part, known.answers, answers)]
    return fitting[0] if len(fitting) == 1 else None


def alike(part: Part, known: Answers, other: Answers) -> bool:
    """They fail the same cases, each in the same way. A case that either had no time left for says nothing."""
    failed = [
        (one, another, case.comparison or part.comparison)
        for case, one, another in zip(part.cases, known, other, strict=False)
        if (one or another) and SKIPPED not in (one, another)
    ]
    return bool(failed) and all(one and another and _same_answer(one, another, how) for one, another, how in failed)


def _wrong_answer(part: Part, attempt: CaseRun) -> WrongAnswer:
    """Only what the case fails on, so that a debug print or an exception's wording makes no difference."""
    case, mismatch = attempt.case, attempt.mismatch
    if mismatch is None:
        return SKIPPED
    step = min(mismatch.step, len(attempt.observations) - 1)
    comparison = case.comparison or part.comparison
    expected, seen = as_compared(case.expected[step], attempt.observations[step], comparison)
    if seen.stop:
        # Which limit an endless loop runs into first depends on how it is written, and on the machine.
        return WrongAnswer(ENDLESS if seen.stop in COSTLY else seen.stop, step)
    if seen.raised and (mismatch.channel == "exception" or not expected.raises):
        return WrongAnswer("raises", step, text=seen.raised.type)
    answer = WrongAnswer(mismatch.channel, step)
    match mismatch.channel:
        case "output":
            return replace(answer, text=printed(seen, comparison))
        case "session":
            return replace(answer, value=seen.value, text=printed(seen, comparison))
        case "errors":
            return replace(answer, text=seen.errors)
        case "file":
            return replace(answer, text=seen.files.get(mismatch.file or ""))
        case "exit-code":
            return replace(answer, value=dump(seen.exit_code or 0))
        case "arguments":
            return replace(answer, value=dump(["list", *(parse(change.after) for change in seen.changes)]))
    return replace(answer, value=seen.value)


def _same_answer(known: WrongAnswer, other: WrongAnswer, comparison: Comparison) -> bool:
    if (known.way, known.step) != (other.way, other.step):
        return False
    if known.text != other.text and not (known.text and other.text and same_text(known.text, other.text, comparison)):
        return False
    if known.value == other.value or known.value is None or other.value is None:
        return known.value == other.value
    try:
        return same(parse(known.value), parse(other.value), comparison)
    except Undecidable:
        return False
