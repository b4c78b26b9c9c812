"""The second call: why the parts fail."""

import dataclasses
import os

from msgspec.structs import replace

from grader.grading.stage import Execution, Stage
from grader.model.result import PartResult, remarks_last
from grader.sandbox import Sandbox
from grader.verdict.program import with_own_tests
from grader.verdict.results import part_result


def explanation(stage: Stage, sandbox: Sandbox) -> Stage:
    """Adds findings, and each part's example with its step table. Takes the verdict."""
    result, execution = stage.result, stage.execution
    if execution is None:
        return stage
    try:
        if execution.fails or execution.changes_arguments:
            result = replace(result, parts=_explained(result.parts, execution, sandbox))
        loaded = with_own_tests(execution.suite, execution.program, execution.loaded, sandbox)
        execution = dataclasses.replace(execution, loaded=loaded)
        if loaded.outline.faults or loaded.incidents:
            from grader.diagnose import file_findings

            of_parts = [finding for part in result.parts for finding in part.findings]
            of_file = file_findings(execution.program.source, loaded, of_parts)
            result = replace(result, findings=remarks_last([*of_file, *result.findings]))
    except Exception:
        # The verdict stands without its explanation.
        if os.environ.get("GRADER_DEBUG"):
            raise
    return Stage(result, execution)


def _explained(judged: tuple[PartResult, ...], execution: Execution, sandbox: Sandbox) -> tuple[PartResult, ...]:
    # Loaded only now, because a file that passes should not wait for the rules.
    from grader.diagnose.explain import explain

    reasons = explain(execution.suite, execution.program, execution.loaded, execution.attempts, sandbox)
    parts = []
    for part, before in zip(execution.suite.parts, judged, strict=True):
        why = reasons[part.name]
        shown = part_result(part, execution.attempts[part.name], example=why.example)
        findings = remarks_last([*before.findings, *why.findings])
        parts.append(replace(before, findings=findings, cases=shown.cases, example=shown.example, trace=why.trace))
    return tuple(parts)
