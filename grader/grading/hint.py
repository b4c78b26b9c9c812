"""The third call: the lines where a small edit is proved to mend a part."""

import os
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from grader.grading.explanation import RULES, explain_hints, stands_beside_a_proof
from grader.grading.stage import Stage
from grader.model.case_run import CaseRun
from grader.model.result import Finding, remarks_last
from grader.repair.right import RightPrograms
from grader.sandbox import Sandbox

__all__ = ["RightPrograms", "hint"]


def hint(stage: Stage, sandbox: Sandbox, right: Iterable[str] = ()) -> Stage:
    """Adds a `line-hint`, or else a `first-step`, to the parts for which one is found. Takes the explanation.

    `right` has the texts of programs that pass: the reference, then what `RightPrograms` chose from the class.
    """
    execution = stage.execution
    if execution is None or not execution.fails or not execution.suite.hints:
        return stage
    # Loaded only now, because a file that passes should not wait for the search.
    from grader.repair.hints.files import line_hints

    ruled_out = {part.name for part in stage.result.parts if any(f.cause == "unwritten" for f in part.findings)}
    ruled_out |= {name for name, each in execution.attempts.items() if _always_too_large(each)}
    attempts = {name: () if name in ruled_out else each for name, each in execution.attempts.items()}
    broken = {(p.name, f.fields["rule"]) for p in stage.result.parts for f in p.findings if f.code in RULES}
    parts = {part.name: part for part in stage.result.parts}
    lesser: dict[str, tuple[Finding, ...]] = {}
    try:
        found = line_hints(execution.suite, execution.program, execution.loaded, attempts, broken, right, sandbox)
        for name, (finding, some) in found:
            lesser[name] = some
            parts[name] = replace(parts[name], findings=remarks_last(_with(parts[name].findings, finding)))
    except Exception:
        # The verdict stands without its hints, and those that were already proved are kept.
        if os.environ.get("GRADER_DEBUG"):
            raise
    return explain_hints(Stage(replace(stage.result, parts=tuple(parts.values())), execution), lesser, sandbox)


def _with(findings: Sequence[Finding], new: Finding) -> list[Finding]:
    """Where a part is proved to need another, what was said of its results may be that other part's doing."""
    if new.code != "depends-on":
        return [*findings, new]
    if any(finding.code == "depends-on" and not finding.hidden for finding in findings):
        return list(findings)
    rules = [finding for finding in findings if finding.code in RULES]
    rest = [finding for finding in findings if finding not in rules]
    return [*rules, new, *(replace(each, superseded=not stands_beside_a_proof(each)) for each in rest)]


def _always_too_large(attempts: Sequence[CaseRun]) -> bool:
    """No small edit mends that, and each try would build those results again."""
    results = [each.observations[-1].value for each in attempts if each.observations and each.case.kind != "hidden"]
    return all(value and value.startswith('["cut","size"') for value in results)
