"""What there is to say about one part."""

import ast
from dataclasses import dataclass

from msgspec.structs import replace

from grader.diagnose import steps
from grader.diagnose.evidence import Evidence
from grader.diagnose.rule import short
from grader.model.case_run import CaseRun
from grader.model.result import Finding, Trace

_NOT_ABOUT_STEPS = (
    "wrong-type",
    "wrong-output",
    "prints-instead-of-returns",
    "returns-instead-of-prints",
    "missing-function",
    "misspelled-function",
    "depends-on",
    "hard-coded",
    "unused-parameter",
    "syntax-error",
    "shadowed-builtin",
    "missing-f",
)
_DEPEND_ON_VALUES = ("index", "pop", "key", "not-in-list", "unbound", "zero", "empty", "recursion", "assert", "raise")


@dataclass(frozen=True)
class Cause:
    """One thing that is wrong, and the findings that tell of it."""

    findings: tuple[Finding, ...]
    example: CaseRun | None = None
    """The failure that they speak of. Never a hidden case."""


@dataclass(frozen=True)
class Explanation:
    causes: tuple[Cause, ...] = ()
    """The most urgent first."""
    trace: Trace | None = None
    """Of the first example."""


def naming_its_case(finding: Finding, evidence: Evidence) -> Finding:
    """For a finding about another case than the part's example. A format that shows only that one then names it."""
    run = evidence.example
    if run.source:
        calls = "; ".join(step.source or "" for step in run.case.trial.steps[: run.step + 1])
        return replace(finding, fields={**finding.fields, "other_call": short(calls, 160)})
    given = run.case.trial.stdin or " ".join(run.case.trial.steps[run.step].argv)
    return replace(finding, fields={**finding.fields, "other_input": short(repr(given.rstrip("\n")), 160)})


def _steps_help(lead: Finding) -> bool:
    """They do where the values or the order of the steps matter, and not for a misspelt name or a wrong type."""
    if lead.code == "exception":
        return lead.cause.startswith(_DEPEND_ON_VALUES) and lead.cause != "index-type"
    if lead.code == "returns-none":
        return lead.cause in ("after-loop", "no-else", "path", "explicit", "bare")
    if lead.code.endswith("-limit"):
        return lead.cause in ("unchanged", "repeats", "grows", "no-exit", "loop")
    return lead.code not in _NOT_ABOUT_STEPS and lead.cause != "checker"


def step_table(evidence: Evidence, lead: Finding, focus: int | None = None) -> Trace | None:
    """With an excerpt around the step with the index `focus`, or else around the line of the leading finding."""
    if evidence.recording is None:
        return None
    work, done = evidence.work, evidence.executed
    passing = [work.own_name(name) for name, runs in work.visible.items() if runs and not any(r.mismatch for r in runs)]
    table = evidence.recording.table(evidence.example.step, passing)
    if not done or not _steps_help(lead):
        return table
    if focus is None:
        on_line = [index for index, step in enumerate(done) if step.line == lead.line]
        is_whole = bool(evidence.recorded and evidence.recorded.complete and not _has_gap(evidence))
        if evidence.seen.stop:
            # A loop that never ends shows its pattern in its first rounds.
            focus = max(on_line[:2], default=None)
        elif is_whole or lead.cause.startswith("recursion"):
            focus = max(on_line, default=len(done) - 1) if is_whole else min(len(done) - 1, 5)
    if focus is None:
        return table
    rows = steps.excerpt(done, focus)
    if evidence.symptom != "none":
        # That `__init__`, or a function that prints, ends without a result is no news.
        ends = {node.lineno for node in evidence.code.nodes if isinstance(node, ast.Return)}
        rows = tuple(
            replace(row, returned=None) if row.depth == 1 and row.returned == "None" and row.line not in ends else row
            for row in rows
        )
    return replace(table, excerpt=rows)


def _has_gap(evidence: Evidence) -> bool:
    return evidence.recording is not None and any(row.skipped for step in evidence.recording.steps for row in step.rows)
