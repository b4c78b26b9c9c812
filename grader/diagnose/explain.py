"""Why parts fail: picks each one's example, runs it once more for the evidence, and asks the rules in `diagnose`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from grader.diagnose import calling, form, habits, ranking, runs, shifting, workings
from grader.diagnose.code import Code, Function
from grader.diagnose.evidence import Evidence, Work
from grader.diagnose.rule import every, first, found
from grader.diagnose.tracing import record
from grader.model.attempt import Attempt
from grader.model.observation import Loaded, Observation
from grader.model.result import Finding, Trace
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox
from grader.verdict.judge import judge

BRIEFLY = 0.3
"""CPU seconds for an extra run that may hang. The tracer has seen enough well before that."""


@dataclass(frozen=True)
class Explanation:
    findings: tuple[Finding, ...] = ()
    example: Attempt | None = None
    """The failure that the first finding speaks of. Never a hidden case."""
    trace: Trace | None = None


def explain(
    suite: Suite, program: Program, loaded: Loaded, attempts: Mapping[str, Sequence[Attempt]], sandbox: Sandbox
) -> dict[str, Explanation]:
    visible = {part.name: runs.ran(attempts[part.name], part) for part in suite.parts}
    work = Work(suite, Code(program.source, loaded.outline.faults), loaded, visible)
    # The verdict stands without its explanation, so this is guarded like a rule.
    return {
        part.name: first([partial(_explain, work, part, attempts[part.name], program)], sandbox) or Explanation()
        for part in suite.parts
    }


def _explain(work: Work, part: Part, attempts: Sequence[Attempt], program: Program, sandbox: Sandbox) -> Explanation:
    if part.kind != "program" and part.name not in work.loaded.found and not any(a.observations for a in attempts):
        return Explanation((calling.absent(work, part),))
    if part.kind == "program" and work.code.faults and not any(attempt.status == "passed" for attempt in attempts):
        return Explanation((found("syntax-error", "program", work.code.faults[0].line),))
    visible = work.visible[part.name]
    findings: list[Finding] = []
    example = trace = None
    if groups := runs.by_symptom(visible):
        # The most telling way to fail, and the most common of the others.
        chosen = [groups[0], *sorted(groups[1:], key=lambda group: -len(group[1]))[:1]]
        cases = [Evidence(work, part, visible, symptom, alike) for symptom, alike in chosen]
        traces = [_investigate(evidence, program, sandbox) for evidence in cases]
        lead, findings = ranking.merge([(evidence, ranking.examine(evidence)) for evidence in cases])
        example = lead.example.attempt
        trace = next(table for evidence, table in zip(cases, traces, strict=True) if evidence is lead)
    if any(attempt.mismatch for attempt in attempts):
        findings = list(every([lambda work: workings.hard_coded(work, part, attempts)], work)) or findings
    findings += _from_hidden(work, part, attempts, findings)
    remarks = _remarks(work, part)
    function = work.code.definitions.get(work.own_name(part.name))
    if groups and isinstance(function, Function) and all(finding.code != "shadowed-builtin" for finding in findings):
        remarks += every([habits.reuses_builtin], function)
    findings += remarks[: max(ranking.MOST - sum(not finding.hidden for finding in findings), 0)]
    return Explanation(tuple(findings), example, trace)


def _investigate(evidence: Evidence, program: Program, sandbox: Sandbox) -> Trace | None:
    """Add what the example does in a fresh process to the evidence, and give its step table."""
    run, suite = evidence.example, evidence.work.suite
    if evidence.symptom == "call" or _would_hang_again(evidence):
        return None
    hurried = replace(suite, parts=(), limits=replace(suite.limits, seconds=BRIEFLY))
    recording = record(hurried if run.seen.stop else suite, program, run.case, sandbox)
    if recording is None or run.step >= len(recording.steps):
        return None
    step = recording.steps[run.step]
    stopped_alike = run.seen.stop and step.observation.stop == run.seen.stop
    if not step.complete or stopped_alike or _outcome(step.observation) == _outcome(run.seen):
        evidence.recorded = step
        evidence.copy_matters = _ends_otherwise(evidence, first([shifting.over_a_copy], evidence), program, sandbox)
        work = evidence.work
        passing = [name for name, ran in work.visible.items() if ran and not any(each.mismatch for each in ran)]
        return recording.table(run.step, [work.own_name(name) for name in passing])
    # It does something else on its own. A stop may only mean that its time had been cut.
    if run.source and not run.seen.stop and len(recording.steps) == len(run.case.expected):
        (mismatch,) = judge(suite, evidence.part, [(run.case, recording.observations)], program.source, sandbox)
        evidence.passes_alone = mismatch is None
    return None


def _ends_otherwise(evidence: Evidence, source: str | None, program: Program, sandbox: Sandbox) -> bool:
    """Whether the example does something else with this source."""
    if source is None:
        return False
    run = evidence.example
    with sandbox.open(replace(program, source=source)) as session:
        steps = next(iter(session.run([run.case.trial], min(evidence.part.seconds, BRIEFLY))), ())
    return (
        run.step < len(steps) and steps[run.step].value is not None and _outcome(steps[run.step]) != _outcome(run.seen)
    )


def _would_hang_again(evidence: Evidence) -> bool:
    """The tracer ends a run after so many lines, but cannot end a wait or one long calculation."""
    if evidence.seen.stop not in ("time-limit", "memory-limit", "crash"):
        return evidence.seen.stop == "blocked"
    code = evidence.code
    function = code.function_at(evidence.line)
    looping = any(code.loops_at(line) for line in (evidence.line, *(n.lineno for n in code.calls_of(function))))
    recursive = function is not None and function.name in code.reach(function.name)
    return "sleep" in code.line(evidence.line) or not (looping or recursive)


def _outcome(seen: Observation) -> tuple[object, ...]:
    return seen.value, seen.stop, seen.raised and seen.raised.type, seen.output, seen.files, seen.changes


def _from_hidden(work: Work, part: Part, attempts: Sequence[Attempt], known: list[Finding]) -> list[Finding]:
    """For staff: a way to fail that only hidden cases show."""
    hidden = runs.ran(attempts, part, hidden=True)
    seen = {symptom for symptom, _ in runs.by_symptom(work.visible[part.name])} if hidden else set()
    for symptom, alike in runs.by_symptom(hidden):
        if symptom not in seen and not any(finding.code == "hard-coded" for finding in known):
            evidence = Evidence(work, part, hidden, symptom, alike)
            return [replace(ranking.about_other(ranking.examine(evidence)[0], evidence), hidden=True)]
    return []


def _remarks(work: Work, part: Part) -> list[Finding]:
    """A change to an argument that costs nothing here, but will surprise whoever calls the function."""
    visible = work.visible[part.name]
    if part.arguments is not None or any(
        step.changes for case in part.cases if case.kind != "hidden" for step in case.expected
    ):
        return []
    changing = sorted((run for run in visible if run.seen.changes and run.seen.value), key=lambda run: run.size)
    if not changing:
        return []
    evidence = Evidence(work, part, visible, "arguments", changing)
    return [replace(ranking.named(each, evidence), remark=True) for each in every([form.changes_argument], evidence)]
