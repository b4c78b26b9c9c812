"""Case runs to the scores and the readable cases of a Result."""

import ast
import functools
import re
from collections.abc import Sequence

from grader.code.parsing import parse_or_raise
from grader.model import text as texts
from grader.model.case_run import CaseRun, Channel
from grader.model.observation import Observation
from grader.model.result import CaseResult, Finding, PartResult, Trace
from grader.model.score import rounded
from grader.model.suite import CaseKind, Comparison, Expected, Part
from grader.model.trial import Step
from grader.model.values import NONE, Value, show
from grader.verdict.compare.prints import by_called_code
from grader.verdict.compare.steps import as_compared, described, differing_argument, echo, main_channel, printed
from grader.verdict.scoring import earned

MAX_TEXT = 8000
MAX_PRINTED = 500
FAILING_GENERATED = 3
_WITHOUT_CONTENT = (Expected(), Expected(value=NONE))

_show_expected = functools.lru_cache(maxsize=4096)(functools.partial(show, limit=MAX_TEXT))


def part_result(
    part: Part,
    attempts: Sequence[CaseRun],
    findings: Sequence[Finding] = (),
    example: CaseRun | None = None,
    trace: Trace | None = None,
    *,
    breaks_rule: bool = False,
) -> PartResult:
    groups: dict[CaseKind, tuple[int, int]] = {}
    listed = []
    failing = 0
    for attempt in attempts:
        kind, status = attempt.case.kind, attempt.status
        good, total = groups.get(kind, (0, 0))
        groups[kind] = (good + (status == "passed"), total + 1)
        failing += kind == "generated" and status == "failed"
        if kind != "generated" or (status == "failed" and failing <= FAILING_GENERATED) or attempt is example:
            listed.append(attempt)
    good = sum(good for good, _ in groups.values())
    passed = good == len(attempts) and not breaks_rule
    points = part.points if passed else 0.0 if breaks_rule else earned(part, attempts)
    return PartResult(
        name=part.name,
        status="passed" if passed else "failed",
        score=rounded(points, part.points, passed=passed),
        max_score=part.points,
        passed=good,
        total=len(attempts),
        findings=tuple(findings),
        cases=tuple(case_result(part, attempt) for attempt in listed),
        kind=part.kind,
        groups=groups,
        example=next(
            (i for i, attempt in enumerate(listed) if attempt is example and attempt.case.kind != "hidden"), None
        ),
        trace=trace,
    )


def case_result(part: Part, attempt: CaseRun) -> CaseResult:
    """The step that failed; else the last one that has something to show."""
    case, mismatch = attempt.case, attempt.mismatch
    comparison = case.comparison or part.comparison
    step = mismatch.step if mismatch else _last_with_content(case.expected)
    ran = step < len(attempt.observations)
    observed = attempt.observations[step] if ran else Observation()
    expected, seen = as_compared(case.expected[step], observed, comparison)
    channel = mismatch.channel if mismatch else main_channel(expected)
    file = (mismatch and mismatch.file) or next(iter(expected.files), None)
    wanted, got = _sides(channel, expected, seen, comparison, file)
    # With the exception that was asked for, the fault lies in something else.
    raised = not seen.stop and (channel == "exception" or not expected.raises) and seen.raised
    if raised:
        got = f"{raised.type}: {raised.message}".removesuffix(": ")
    elif wanted and got and channel in ("output", "errors", "session", "file"):
        wanted, got = _from_the_difference(wanted, got)
    return CaseResult(
        kind=case.kind,
        status=attempt.status,
        call=_call(case.trial.steps[: step + 1], mismatch.cell if mismatch else None),
        expected=_cut(wanted, MAX_TEXT),
        actual=_cut(got, MAX_TEXT) if ran and not seen.stop else None,
        channel=channel,
        raised=bool(raised),
        stop=seen.stop,
        stdin=_cut(case.trial.stdin or None, MAX_TEXT),
        printed=_cut(_printed_besides(case.expected[step], observed, channel) or None, MAX_PRINTED),
        file=file if channel == "file" else None,
        files={name: _start(content) for name, content in case.trial.files.items()} if mismatch else {},
        checked=bool(expected.check),
        hint=case.hint if attempt.status != "passed" else {},
    )


def _last_with_content(steps: Sequence[Expected]) -> int:
    index = len(steps) - 1
    while index > 0 and steps[index] in _WITHOUT_CONTENT:
        index -= 1
    return index


def _printed_besides(expected: Expected, seen: Observation, channel: Channel) -> str:
    is_apart = expected.lines is not None or (expected.prints is not None and not expected.whole_output)
    if seen.value is not None and is_apart:
        return by_called_code(seen) if seen.output != by_called_code(seen) else ""
    return seen.output if channel != "output" or seen.value is None else ""


def _call(steps: Sequence[Step], cell: str | None) -> str:
    """With `cell`, the last step leads to that cell of its result."""
    *before, last = map(_as_typed, steps)
    if cell:
        match parse_or_raise(last).body[-1]:
            case ast.Expr(ast.Call(ast.Name("print"), [shown]) | shown) if "\n" not in last and ";" not in last:
                last = ast.unparse(ast.Attribute(shown, "_", ast.Load())).removesuffix("._") + cell
            case _:
                last += f"  # {cell}"
    return "\n".join([*before, last])


def _sides(
    channel: Channel, expected: Expected, seen: Observation, comparison: Comparison, file: str | None
) -> tuple[str | None, str | None]:
    match channel:
        case "output":
            return expected.output, printed(seen, comparison)
        case "errors":
            return expected.errors, seen.errors
        case "session":
            return expected.session, printed(seen, comparison) + echo(seen.value)
        case "file":
            return expected.files.get(file or ""), seen.files.get(file or "")
        case "exit-code":
            return str(expected.exit_code), str(seen.exit_code or 0)
        case "exception" if error := expected.raises:
            return f"{error.type}: {error.message}" if error.message else error.type, _shown(seen.value, expected)
        case "arguments" if pair := differing_argument(expected, seen, comparison):
            return show(pair[0], MAX_TEXT), show(pair[1], MAX_TEXT)
    return expected.value and _show_expected(expected.value), _shown(seen.value, expected)


def _shown(value: Value | None, expected: Expected) -> str | None:
    if value is None:
        return None
    return _show_expected(value) if value == expected.value else show(value, MAX_TEXT)


def _from_the_difference(expected: str, actual: str) -> tuple[str, str]:
    """Long texts lose the start that they share, or cutting them off would leave no difference to see."""
    if min(len(expected), len(actual)) > MAX_TEXT // 2:
        pairs = enumerate(zip(expected, actual, strict=False))
        first = next((index for index, (one, other) in pairs if one != other), min(len(expected), len(actual)))
        if first > MAX_TEXT // 2 and expected != actual:
            start = expected.rfind("\n", first - 1000, first - 200) + 1 or first - 200
            return f"…\n{expected[start:]}", f"…\n{actual[start:]}"
    return expected, actual


def _as_typed(step: Step) -> str:
    if step.source is not None:
        return step.source
    quoted = (
        text if re.fullmatch(r"[-+\w.,/=:]+", text) else '"' + text.replace('"', '\\"') + '"' for text in step.argv
    )
    return " ".join(["python programma.py", *quoted])


def _start(content: bytes) -> str:
    if texts.is_binary(content):
        return described(content)
    return _cut(texts.decode(content)[0], MAX_PRINTED) or ""


def _cut(text: str | None, limit: int) -> str | None:
    return text if text is None or len(text) <= limit + 1 else text[:limit] + "…"
