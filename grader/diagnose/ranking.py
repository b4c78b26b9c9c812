"""Which rules apply to which symptom, and the order in which a student hears what they find."""

from msgspec.structs import replace

from grader.diagnose import (
    calling,
    differences,
    edges,
    exceptions,
    form,
    habits,
    notation,
    objects,
    output,
    stops,
    workings,
)
from grader.diagnose.code import spans
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import every, first, found, short
from grader.model.result import Finding

MOST = 3


def checker_says(evidence: Evidence) -> Finding | None:
    mismatch = evidence.example.mismatch
    return found("wrong-value", "checker", message=mismatch.message) if mismatch and mismatch.message else None


BY_SYMPTOM: dict[str, tuple[Rule, ...]] = {
    "call": (*calling.RULES, objects.text_method_gives_other, exceptions.any_exception),
    "stop": stops.RULES,
    "exception": (objects.text_method_gives_other, *exceptions.RULES),
    "none": form.NONE,
    "type": (form.wrong_type,),
    "raises": exceptions.EXPECTED,
    "text": (objects.no_text_method, *output.RULES),
    "exit-code": (output.wrong_exit_code,),
    "checker": (checker_says, form.wrong_type, output.missing_file),
    "value": (objects.no_text_method, *differences.RULES),
    "arguments": (form.changes_argument,),
}
"""The first rule that finds something describes the failure."""

ROOT_CAUSES = (
    "syntax-error",
    "hard-coded",
    "keeps-state",
    "depends-on",
    "shadowed-builtin",
    "none-from-method",
    "missing-return",
    "changed-while-looping",
    "return-in-loop",
    "reset-in-loop",
    "shared-rows",
    "half-condition",
    "swapped-operator",
    "missing-f",
    "caret-for-power",
    "list-is-no-tuple",
    "no-effect",
    "unused-parameter",
)
"""These say why, so they go before the findings that say what."""
AFTERTHOUGHTS = ("edge-case", "wrong-value", "defined-twice")


def rank(finding: Finding) -> int:
    if finding.code in ROOT_CAUSES:
        return ROOT_CAUSES.index(finding.code) - len(ROOT_CAUSES)
    return AFTERTHOUGHTS.index(finding.code) + 1 if finding.code in AFTERTHOUGHTS and finding.cause != "checker" else 0


def examine(evidence: Evidence) -> list[Finding]:
    """What there is to say about one kind of failure, the root cause first. Never nothing."""
    stories = (calling.unreadable_method, workings.keeps_state, workings.fails_in_other_part)
    if whole_story := first(stories, evidence):
        findings = [whole_story]
    else:
        findings = list(every((workings.uses_failing_part, *habits.RULES, *notation.RULES, *objects.RULES), evidence))
        leaning = next((finding.fields["other"] for finding in findings if finding.code == "depends-on"), None)
        if leaning:
            # What is wrong inside that function is told with its own part.
            findings = [each for each in findings if not spans(evidence.code.definitions[leaning], each.line)]
        # How a result differs says little where another function made it so.
        if not leaning or evidence.symptom not in ("value", "type", "text"):
            findings += filter(None, [first(BY_SYMPTOM[evidence.symptom], evidence)])
            if all(rank(finding) >= 0 for finding in findings):
                findings += every([edges.edge_case], evidence)
        if findings and findings[0].code == "shadowed-builtin":
            # A start value for the variable would not bring the built-in back.
            findings = [finding for finding in findings if not finding.cause.startswith("unbound")]
        if all(finding.code == "defined-twice" for finding in findings):
            findings.append(first([differences.plain_difference], evidence) or found("wrong-value", "refused"))
    return [named(finding, evidence) for finding in sorted(findings, key=rank)]


def named(finding: Finding, evidence: Evidence) -> Finding:
    return replace(finding, fields={"name": evidence.name, **finding.fields})


def merge(examined: list[tuple[Evidence, list[Finding]]]) -> tuple[Evidence, list[Finding]]:
    """The failure to show, and the few findings to give. Those about another failure say which one."""
    (lead, findings), *rest = sorted(examined, key=lambda pair: min(rank(pair[1][0]), 1))
    if findings[0].code in ("keeps-state", "depends-on", "syntax-error"):
        return lead, findings[:MOST]
    others = [
        about_other(finding, evidence)
        for evidence, more in rest
        if _is_news(more[0], findings) or more[0].code != "none-from-method"
        for finding in [finding for finding in more[:2] if _is_news(finding, findings)][:1]
    ]
    return lead, findings[: MOST - len(others)] + others


def _is_news(finding: Finding, told: list[Finding]) -> bool:
    """Not the same mistake once more, nor what follows from it."""
    for earlier in told:
        same_kind = (earlier.code, earlier.cause) == (finding.code, finding.cause)
        same_loop = (
            earlier.code == "return-in-loop"
            and finding.code == "returns-none"
            and finding.line == earlier.fields["loop"]
        )
        same_call = earlier.code == "none-from-method" and (finding.cause, finding.line) == ("method", earlier.line)
        same_end = earlier.code == "missing-return" and (finding.code, finding.line) == ("returns-none", earlier.line)
        if same_kind or same_loop or same_call or same_end:
            return False
    return True


def about_other(finding: Finding, evidence: Evidence) -> Finding:
    run = evidence.example
    if run.source:
        steps = "; ".join(step.source or "" for step in run.case.trial.steps[: run.step + 1])
        return replace(finding, fields={**finding.fields, "other_call": short(steps, 160)})
    given = run.case.trial.stdin or " ".join(run.case.trial.steps[run.step].argv)
    return replace(finding, fields={**finding.fields, "other_input": short(repr(given.rstrip("\n")), 160)})
