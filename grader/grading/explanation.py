"""The second call: why the parts fail."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from grader.grading.stage import Execution, Stage
from grader.model.result import HINTS, CaseResult, Finding, PartResult, Result, remarks_last
from grader.model.suite import Part
from grader.sandbox import Sandbox
from grader.verdict.program import with_own_tests
from grader.verdict.results import case_result

# The rules are imported only where they are needed, because a file that passes should not wait for them.
if TYPE_CHECKING:
    from grader.diagnose.evidence import Work
    from grader.diagnose.explanation import Explanation

T = TypeVar("T")

RULES = ("forbidden", "required")
"""The codes of a broken rule, which goes before all else."""


def stands_beside_a_proof(finding: Finding) -> bool:
    return finding.remark or finding.hidden or finding.code in ("depends-on", "one-answer", "given-module")


def explanation(stage: Stage, sandbox: Sandbox) -> Stage:
    """Adds findings, and each part's example with its step table. Takes the verdict."""
    result, execution = stage.result, stage.execution
    if execution is None:
        return stage
    if execution.fails or execution.changes_arguments:
        result = _tolerantly(partial(_of_parts, execution, sandbox), result)
        result = _tolerantly(partial(_of_known_mistakes, execution), result)
    execution = _tolerantly(partial(_with_own_tests, sandbox), execution)
    if execution.loaded.outline.faults or execution.loaded.incidents:
        result = _tolerantly(partial(_of_file, execution), result)
    return Stage(result, execution)


def explain_hints(stage: Stage, lesser: Mapping[str, Sequence[Finding]], sandbox: Sandbox) -> Stage:
    """Lets each part's hint decide what is said first, and with which example. `lesser` is as for `explain_repair`."""
    result, execution = stage.result, stage.execution
    if execution is None:
        return stage
    for index, part in enumerate(result.parts):
        if any(finding.code in HINTS for finding in part.findings):
            result = _tolerantly(partial(_of_hint, execution, sandbox, index, lesser.get(part.name, ())), result)
    return Stage(_tolerantly(partial(_of_known_mistakes, execution), result), execution)


def _tolerantly(change: Callable[[T], T], value: T) -> T:
    """The value as it was, if the change fails: a verdict stands without its explanation."""
    try:
        return change(value)
    except Exception:
        if os.environ.get("GRADER_DEBUG"):
            raise
        return value


def _with_own_tests(sandbox: Sandbox, execution: Execution) -> Execution:
    loaded = with_own_tests(execution.suite, execution.program, execution.loaded, sandbox)
    return replace(execution, loaded=loaded)


def _work(execution: Execution) -> "Work":
    from grader.diagnose.evidence import Work

    return Work.of(execution.suite, execution.program, execution.loaded, execution.attempts)


def _of_file(execution: Execution, result: Result) -> Result:
    from grader.diagnose.file.top_level import file_findings

    of_parts = [finding for part in result.parts for finding in part.findings if not finding.hidden]
    of_file = file_findings(execution.program.source, execution.loaded, of_parts)
    return replace(result, findings=remarks_last([*of_file, *result.findings]))


def _of_parts(execution: Execution, sandbox: Sandbox, result: Result) -> Result:
    from grader.diagnose.explain import explain

    reasons = explain(_work(execution), execution.attempts, sandbox)
    pairs = zip(execution.suite.parts, result.parts, strict=True)
    return replace(result, parts=tuple(_with(part, judged, reasons[part.name]) for part, judged in pairs))


def _of_known_mistakes(execution: Execution, result: Result) -> Result:
    from grader.diagnose.known import with_known_mistake

    parts = [
        replace(judged, findings=with_known_mistake(part, execution.attempts[part.name], judged.findings))
        for part, judged in zip(execution.suite.parts, result.parts, strict=True)
    ]
    return replace(result, parts=tuple(parts))


def _of_hint(execution: Execution, sandbox: Sandbox, index: int, lesser: Sequence[Finding], result: Result) -> Result:
    from grader.diagnose.proved import explain_repair

    part, before = execution.suite.parts[index], result.parts[index]
    found = next(finding for finding in before.findings if finding.code in HINTS)
    # The proof leaves hidden cases out, so the promise has to say that it does.
    hint = replace(found, fields={**found.fields, "hidden_cases": True}) if "hidden" in before.groups else found
    after = before = replace(before, findings=tuple(hint if each is found else each for each in before.findings))
    # The trace of one case shows neither what earlier calls left behind, nor another file, nor the part's own mistake
    # behind that of a function that it calls. The hint then follows what was found before.
    keeps_lead = {"after", "file"} & hint.fields.keys() or any(each.code == "keeps-state" for each in before.findings)
    if not keeps_lead and (why := explain_repair(_work(execution), part, hint, lesser, sandbox)):
        rules = tuple(finding for finding in before.findings if finding.code in RULES)
        after = _with(part, replace(before, findings=rules), why)
        after = replace(after, findings=remarks_last([*after.findings, hint, *_earlier(before, after, hint)]))
    return replace(result, parts=(*result.parts[:index], after, *result.parts[index + 1 :]))


def _earlier(before: PartResult, after: PartResult, hint: Finding) -> Iterator[Finding]:
    """The findings from before the hint. They stay in the result, for whoever counts or looks for their codes."""
    told = {(finding.code, finding.cause) for finding in after.findings}
    lead = after.cases[after.example or 0]
    for finding in before.findings:
        if finding in after.findings:
            continue
        if stands_beside_a_proof(finding):
            yield finding
        elif finding is not hint and (finding.code, finding.cause) not in told:
            index = before.example if finding.example is None else finding.example
            case = after.cases[index or 0]
            # A first step leaves another way to fail as it is.
            stays = hint.code == "first-step" and _way_to_fail(case) != _way_to_fail(lead)
            fields = {"other_call": case.call, **finding.fields} if stays and not case.stdin else finding.fields
            yield replace(finding, superseded=not stays, example=index, fields=fields)


def _way_to_fail(case: CaseResult) -> tuple[object, ...]:
    return case.stop, case.channel, case.raised and case.actual, case.actual == "None"


def _with(part: Part, result: PartResult, why: "Explanation") -> PartResult:
    """The result with these findings added, and with their examples among its cases."""
    cases, findings = list(result.cases), list(result.findings)
    lead = None
    for cause in why.causes:
        index = None
        if cause.example:
            case = case_result(part, cause.example)
            cases += [] if case in cases else [case]
            index = cases.index(case)
            lead = index if lead is None else lead
        findings += [replace(finding, example=None if index == lead else index) for finding in cause.findings]
    # That constant answers earn nothing is about the score, so the cause goes before it.
    findings.sort(key=lambda finding: finding.code == "one-answer")
    example = result.example if lead is None else lead
    return replace(result, findings=remarks_last(findings), cases=tuple(cases), example=example, trace=why.trace)
