"""Why parts fail: picks the examples, gathers the evidence on them, and asks the rules."""

from collections.abc import Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from grader.code.nodes import Function
from grader.diagnose import failures, ranking
from grader.diagnose.calls.missing import absent
from grader.diagnose.evidence import Evidence, Work
from grader.diagnose.explanation import Cause, Explanation, naming_its_case, step_table
from grader.diagnose.investigation import investigated
from grader.diagnose.mistakes.hard_coding import hard_coded
from grader.diagnose.mistakes.names import reuses_builtin
from grader.diagnose.origin import origin
from grader.diagnose.results.arguments import changes_argument
from grader.diagnose.rule import every, first, found
from grader.model.case_run import CaseRun
from grader.model.result import Finding
from grader.model.suite import Part
from grader.sandbox import Sandbox


def explain(work: Work, attempts: Mapping[str, Sequence[CaseRun]], sandbox: Sandbox) -> dict[str, Explanation]:
    """By part. Of the hidden attempts, a finding for the student uses only whether they passed."""
    # The verdict stands without its explanation, so this is guarded like a rule.
    return {
        part.name: first([partial(_explain, work, part, attempts[part.name])], sandbox) or Explanation()
        for part in work.suite.parts
    }


def _explain(work: Work, part: Part, attempts: Sequence[CaseRun], sandbox: Sandbox) -> Explanation:
    passes = [attempt.status == "passed" for attempt in attempts]
    if part.kind != "program" and part.name not in work.loaded.found and not work.visible[part.name]:
        return Explanation((Cause((absent(work, part),)),))
    if part.kind == "program" and work.faults and not any(passes):
        return Explanation((Cause((found("syntax-error", "program", work.faults[0].line),)),))
    visible = _of_visible_cases(work, part, sandbox)
    causes = list(visible.causes)
    if not all(passes) and (by_heart := first([lambda work: hard_coded(work, part, attempts)], work)):
        causes = [Cause((by_heart,), causes[0].example if causes else None)]
    told = [finding for cause in causes for finding in cause.findings]
    rest = _remarks(work, part, told)[: max(ranking.MOST - len(told), 0)]
    if all(finding.code != "hard-coded" for finding in told):
        rest[:0] = _for_staff(work, part, attempts)
    return Explanation((*causes, Cause(tuple(rest))), visible.trace)


def _of_visible_cases(work: Work, part: Part, sandbox: Sandbox) -> Explanation:
    runs = work.visible[part.name]
    if not (groups := failures.by_symptom(runs)):
        return Explanation()
    # The way to fail that hides the others, and the most common of the rest.
    chosen = [groups[0], *sorted(groups[1:], key=lambda group: -len(group[1]))[:1]]
    gathered = [investigated(Evidence(work, part, runs, symptom, alike), sandbox) for symptom, alike in chosen]
    (lead, findings), *others = ranking.merge([(evidence, ranking.examine(evidence)) for evidence in gathered])
    causes = [Cause(tuple(findings), lead.example.attempt)]
    causes += [Cause(tuple(naming_its_case(f, other) for f in more), other.example.attempt) for other, more in others]
    traced_back = first([partial(origin, findings[0])], lead) if findings[0].fields.get("steps") else None
    return Explanation(tuple(causes), step_table(lead, findings[0], traced_back[-1] if traced_back else None))


def _for_staff(work: Work, part: Part, attempts: Sequence[CaseRun]) -> list[Finding]:
    """A way to fail that only hidden cases show."""
    if all(attempt.status == "passed" for attempt in attempts if attempt.case.kind == "hidden"):
        return []
    seen = {symptom for symptom, _ in failures.by_symptom(work.visible[part.name])}

    def examine(hidden: list[failures.Run]) -> Finding | None:
        for symptom, alike in failures.by_symptom(hidden):
            if symptom not in seen:
                evidence = Evidence(work, part, hidden, symptom, alike)
                return naming_its_case(ranking.examine(evidence)[0], evidence)
        return None

    # The student is told that there is such a finding, so that must not depend on how the hidden cases fail.
    finding = first([examine], failures.ran(attempts, part, hidden=True))
    finding = finding or (None if seen else found("wrong-value", "hidden"))
    return [replace(finding, hidden=True)] if finding else []


def _remarks(work: Work, part: Part, told: list[Finding]) -> list[Finding]:
    remarks = _harmless_change(work, part)
    function = work.code.definitions.get(work.own_name(part.name))
    if told and isinstance(function, Function) and all(finding.code != "shadowed-builtin" for finding in told):
        remarks += every([reuses_builtin], function)
    return remarks


def _harmless_change(work: Work, part: Part) -> list[Finding]:
    """A change to an argument that costs nothing here, but will surprise whoever calls the function."""
    visible = work.visible[part.name]
    if part.arguments is not None or any(step.changes for run in visible for step in run.case.expected):
        return []
    changing = sorted((run for run in visible if run.seen.changes and run.seen.value), key=lambda run: run.size)
    if not changing:
        return []
    evidence = Evidence(work, part, visible, "arguments", changing)
    return [replace(ranking.named(each, evidence), remark=True) for each in every([changes_argument], evidence)]
