"""Which rules apply to which symptom, and the order in which a student hears what they find."""

from msgspec.structs import replace

from grader.code.nodes import spans
from grader.diagnose import origin, trees
from grader.diagnose.calls import limits, signatures, special_methods
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.exceptions import expected, general
from grader.diagnose.mistakes import (
    branches,
    classes,
    conditions,
    dependencies,
    loops,
    mutation,
    names,
    none_values,
    state,
    statements,
)
from grader.diagnose.results import (
    arguments,
    collections,
    comparison,
    edge_cases,
    numbers,
    output,
    patterns,
    returns,
)
from grader.diagnose.rule import every, first, found
from grader.model.result import Finding

MOST = 3


WHOLE_STORIES: tuple[Rule, ...] = (
    returns.unwritten,
    signatures.unreadable_method,
    state.keeps_state,
    state.objects_share,
    dependencies.fails_in_other_part,
    general.in_helper_file,
    *special_methods.RULES,
    comparison.differing_cell,
    comparison.differing_bytes,
)
"""After one of these, there is nothing to add."""

MISTAKES: tuple[Rule, ...] = (
    dependencies.uses_failing_part,
    *names.RULES,
    *none_values.RULES,
    *mutation.RULES,
    *loops.RULES,
    *conditions.RULES,
    *statements.RULES,
    *classes.RULES,
)
"""Each may add why the example fails."""

BY_SYMPTOM: dict[str, tuple[Rule, ...]] = {
    "call": (*signatures.RULES, general.any_exception),
    "stop": limits.RULES,
    "exception": general.RULES,
    "none": returns.NO_RESULT,
    "type": (returns.wrong_type,),
    "raises": expected.RULES,
    "text": (branches.prints_other_answer, *output.RULES),
    "exit-code": (output.wrong_exit_code,),
    "checker": (comparison.checker_says, returns.wrong_type, output.missing_file),
    "value": (*patterns.RULES, *numbers.RULES, *collections.RULES),
    "arguments": (arguments.changes_argument,),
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
    "first-match",
    "changed-while-looping",
    "reads-overwritten",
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
    "leftover-item",
    "never-updated",
)
"""These say why, so they go before the findings that say what."""
AFTERTHOUGHTS = ("edge-case", "wrong-value", "defined-twice")


def rank(finding: Finding) -> int:
    if finding.code in ROOT_CAUSES:
        return ROOT_CAUSES.index(finding.code) - len(ROOT_CAUSES)
    return AFTERTHOUGHTS.index(finding.code) + 1 if finding.code in AFTERTHOUGHTS and finding.cause != "checker" else 0


def examine(evidence: Evidence, *, trace_back: bool = True) -> list[Finding]:
    """What there is to say about one kind of failure, the root cause first. Never nothing."""
    story = first(WHOLE_STORIES, evidence)
    findings = [story] if story else sorted(_why_and_what(evidence), key=rank)
    if trace_back and not story and rank(findings[0]) >= 0:
        findings[0] = first([lambda evidence: origin.traced_back(findings[0], evidence)], evidence) or findings[0]
    return [named(finding, evidence) for finding in findings]


def _why_and_what(evidence: Evidence) -> list[Finding]:
    findings = list(every(MISTAKES, evidence))
    if all(rank(finding) >= 0 for finding in findings):
        findings += every([branches.never_updated], evidence)
    other_part = next((finding.fields["other"] for finding in findings if finding.code == "depends-on"), None)
    if other_part:
        # What is wrong inside that function is told with its own part.
        findings = [each for each in findings if not spans(evidence.code.definitions[other_part], each.line)]
    # How a result differs says little where another function made it so.
    if not other_part or evidence.symptom not in ("value", "type", "text"):
        findings += filter(None, [first(BY_SYMPTOM[evidence.symptom], evidence)])
        if all(rank(finding) >= 0 for finding in findings):
            findings += every([edge_cases.edge_case], evidence)
    if any(finding.code == "shadowed-builtin" for finding in findings):
        # A start value for the variable would not bring the built-in back.
        findings = [finding for finding in findings if not finding.cause.startswith("unbound")]
    if all(finding.code == "defined-twice" for finding in findings):
        findings.append(first([collections.plain_difference], evidence) or found("wrong-value", "refused"))
    return findings


def named(finding: Finding, evidence: Evidence) -> Finding:
    return replace(finding, fields={"name": evidence.name, **finding.fields})


Examined = tuple[Evidence, list[Finding]]


def merge(examined: list[Examined]) -> list[Examined]:
    """The failures to show, the one to start with first, and the few findings to give of each."""
    (lead, findings), *rest = sorted(examined, key=lambda pair: _urgency(pair, examined))
    if findings[0].code in ("keeps-state", "depends-on", "syntax-error") or findings[0].cause == "unwritten":
        return [(lead, findings[:MOST])]
    others = [
        (evidence, [finding])
        for evidence, more in rest
        if _is_news(more[0], findings) or more[0].code != "none-from-method"
        for finding in [finding for finding in more[:2] if _is_news(finding, findings)][:1]
    ]
    return [(lead, findings[: MOST - len(others)]), *others]


def _urgency(pair: Examined, examined: list[Examined]) -> int:
    evidence, (finding, *_) = pair
    # Running out of time on a large input may only follow from what is wrong on a smaller one.
    if evidence.symptom == "stop" and finding.cause in limits.MAYBE_SLOW:
        earlier = evidence.runs[: min(map(evidence.runs.index, evidence.alike))]
        if any(run in earlier for other, _ in examined for run in other.alike):
            return 2
    # To mend empty input, or any rare crash in a function that gives no answer, leaves nearly all cases failing.
    is_of_empty = any(trees.length(argument) == 0 for argument in evidence.example.arguments)
    common = [told[0].code for other, told in examined if len(other.alike) > 4 * len(evidence.alike)]
    if (common and is_of_empty) or (rank(finding) == 0 and "prints-instead-of-returns" in common):
        return 2
    return min(rank(finding), 1)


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
        same_branch = earlier.code == "never-updated" and finding.code in ("constant-result", "returns-input")
        same_end = earlier.code == "missing-return" and (finding.code, finding.line) == ("returns-none", earlier.line)
        if same_kind or same_loop or same_call or same_end or same_branch:
            return False
    return True
