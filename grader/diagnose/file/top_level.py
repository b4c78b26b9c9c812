"""Findings about the file as a whole: what Python cannot read, and code outside the functions that does not end."""

import ast
from collections.abc import Sequence

from msgspec.structs import replace

from grader.code.source import Source
from grader.diagnose.error_messages import error_text, missing_module, undefined_name
from grader.diagnose.file import syntax
from grader.diagnose.file.left_out import binds
from grader.diagnose.rule import found
from grader.model.observation import Incident, Loaded, SyntaxFault
from grader.model.result import Finding

MOST = 3
"""Of each kind. A pasted page of prose has a fault on every line."""


def file_findings(source: str, loaded: Loaded, of_parts: Sequence[Finding] | None = None) -> list[Finding]:
    """Given the parts' findings, it knows which faults cost points."""
    code = Source(source, ast.Module([], []))
    costly = None if of_parts is None else {each.line for each in of_parts if each.code == "syntax-error"}
    faults = [
        replace(
            syntax.explain(fault, code.line(fault.line)),
            remark=fault.name is None if costly is None else fault.line not in costly,
        )
        for fault in loaded.outline.faults[:200]
    ]
    pasted = [finding for finding in faults if finding.cause == "prompt"]
    faults = sorted(
        (each for each in faults if each not in pasted[1:] or not each.remark), key=lambda each: each.remark
    )
    incidents = [
        replace(_incident(incident), remark=not _is_costly(incident, of_parts or []))
        for index, incident in enumerate(loaded.incidents[:50])
        if not _follows_from_earlier(incident, loaded, index, code)
    ]
    inputs = [finding for finding in incidents if finding.code == "top-level-input"]
    errors = [finding for finding in incidents if finding.code == "top-level-error"]
    return faults[:MOST] + inputs[:1] + errors[:MOST]


def _is_costly(incident: Incident, of_parts: Sequence[Finding]) -> bool:
    """Whether a part fails for want of a name that this statement would have defined."""
    lines = [each.line for each in of_parts if each.cause in ("import", "unfinished")]
    # A function that counts on a test's `input()` is itself at fault.
    if incident.observation.stop != "input":
        lines += [each.fields.get("defined") for each in of_parts if each.cause == "name-unfinished"]
    return any(line and incident.first <= line <= incident.last for line in lines)


def _follows_from_earlier(incident: Incident, loaded: Loaded, index: int, code: Source) -> bool:
    """It only lacks a name that a statement which was left out, or cut short, would have defined."""
    name = undefined_name(incident.observation.raised)
    stretches: list[SyntaxFault | Incident] = [*loaded.outline.faults, *loaded.incidents[:index]]
    return name is not None and any(binds(code, name, stretch.first, stretch.last) for stretch in stretches)


def _incident(incident: Incident) -> Finding:
    seen = incident.observation
    # The line to change is the one outside the functions, wherever the trouble came up.
    line = seen.line if seen.line and incident.first <= seen.line <= incident.last else incident.first
    if seen.stop == "input":
        return found("top-level-input", "default", line)
    if seen.stop in ("exit", "time-limit", "memory-limit", "output-limit", "blocked"):
        return found("top-level-error", seen.stop, line)
    if not seen.raised:
        return found("top-level-error", "crash", line)
    if name := undefined_name(seen.raised):
        return found("top-level-error", "name", line, unknown=name, inner=seen.line if seen.line != line else None)
    if module := missing_module(seen.raised):
        return found("top-level-error", "module", line, module=module)
    error = error_text(seen.raised)
    return found("top-level-error", "default", line, error=error, inner=seen.line if seen.line != line else None)
