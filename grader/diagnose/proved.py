"""Explains a proved repair: for each of its places, an example that goes wrong there, and what that line does in it.

Every value in a finding is the student's own.
"""

import ast
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from grader.code.source import Source
from grader.diagnose import ranking
from grader.diagnose.bearing import MISSING, OF_A_VALUE, is_borne_out
from grader.diagnose.divergence import line_map
from grader.diagnose.evidence import MAX_NODES, Evidence, Work
from grader.diagnose.exceptions.general import any_exception
from grader.diagnose.explanation import Cause, Explanation, naming_its_case, step_table
from grader.diagnose.investigation import with_experiments
from grader.diagnose.origin import result_variable
from grader.diagnose.rule import found
from grader.diagnose.sentences import Sentence, describe, describe_gap
from grader.diagnose.steps import same_call_before
from grader.diagnose.witnesses import Witness, witnesses
from grader.model.result import Finding, Place, places
from grader.model.suite import Part
from grader.sandbox import Sandbox

MAX_ADDED = 2
"""More new lines than this are a piece of another solution, rather than a missing step."""
MOST_CASES = 0.8

_FOR_NOTHING = ("empty-input", "empty-test", "base-case", "missing-case")
_ADVISES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("default", "index", "index-unknown", "not-in-list", "no-index", "compare", "operands"), ()),
    **dict.fromkeys(("not-iterable", "needs-sequence", "pop-empty", "pop-index", "unpack", "index-type"), ()),
    **dict.fromkeys(("arguments", "arguments-own", "convert", "unbound-loop", "number", "end-of-input"), ()),
    "index-empty": (*_FOR_NOTHING, "order"),
    "empty": _FOR_NOTHING,
    "zero": _FOR_NOTHING,
    "key": ("missing-start", "missing-case"),
    "index-assign": ("adding",),
    "immutable": ("conversion", "initial-value"),
    "loop-over": ("loop", "conversion"),
}
"""The causes of `exception` that can have many a mistake behind them, with the kinds of repair that their advice fits.

With another kind, only the fact is told, and the repair's question follows it.
"""
_VAGUE = ("missing-step", "superfluous")


def explain_repair(
    work: Work, part: Part, hint: Finding, lesser: Sequence[Finding], sandbox: Sandbox
) -> Explanation | None:
    """One cause for each place of the hint. `lesser` has the hint with only some of its changes, the fewest first.

    None where no example is seen to go wrong at any of them, and where the repair is too loose a guide to lead with.
    """
    repaired = Source.read(hint.repaired or "", max_nodes=MAX_NODES)
    if not repaired.tree.body or not work.code.tree.body:
        return None
    mapping = line_map(work.code, repaired)
    added = [line for number, line in enumerate(repaired.lines, 1) if number not in mapping and line.strip()]
    wanted = places(hint)
    if len(added) > MAX_ADDED and any(place.kind == "missing-step" for place in wanted):
        return None
    if not (shown := witnesses(work, part, hint, lesser, sandbox)):
        return None
    causes: list[Cause] = []
    trace = None
    told = [_told(witness, sandbox) for witness in shown.values()]
    for evidence, index, findings in sorted(told, key=lambda each: _is_vague(each[2][0])):
        if causes:
            findings = [naming_its_case(finding, evidence) for finding in findings[:1]]
        else:
            trace = step_table(evidence, findings[0], index if findings[0].code == "wrong-line" else None)
        causes.append(Cause(tuple(findings), evidence.example.attempt))
    # Winning a few cases proves little, unless a rule knows the mistake.
    is_modest = hint.code == "first-step" and hint.fields["passes"] < MOST_CASES * hint.fields["cases"]
    if is_modest and causes[0].findings[0].code == "wrong-line":
        return None
    # The examples do not get as far as these, or pass them in the shadow of another mistake.
    named = {finding.line for cause in causes for finding in cause.findings if finding.proved}
    rest = [place for place in wanted if place not in shown and place.line not in named]
    later = [replace(found("wrong-line", place.kind, place.line, later=True), proved=True) for place in rest]
    return Explanation((*causes, Cause(tuple(later))), trace)


def _is_vague(finding: Finding) -> bool:
    """That a step is missing or too many, or that a line was not reached, is the least that can be said."""
    told = [step["does"] for step in finding.fields.get("steps", ())]
    if finding.fields.get("ask") in _VAGUE:
        return True
    return finding.code == "wrong-line" and (
        finding.cause in _VAGUE or ("gap" in told and finding.cause not in MISSING)
    )


def _told(witness: Witness, sandbox: Sandbox) -> tuple[Evidence, int, list[Finding]]:
    """The evidence, the index of the step that matters in it, and the findings."""
    evidence, place = with_experiments(witness.evidence, sandbox), witness.place
    index, gap = _moment(place, witness)
    step = evidence.executed[index]
    if place.kind in MISSING and not witness.parting.gap and step.line == place.line and step.row.returned:
        # Two mistakes share this line. The example shows the one in the `return`, not what is missing beside it.
        place = place._replace(kind="result") if isinstance(step.statement, ast.Return) else place
    return evidence, index, _findings(place, evidence, index, gap)


def _moment(place: Place, witness: Witness) -> tuple[int, bool]:
    """The index of the step to describe, and whether it is about what follows that step."""
    done, parting = witness.evidence.executed, witness.parting
    own = [index for index, step in enumerate(done) if step.line == place.line and not step.is_call]
    if place.kind == "missing-loop" and own:
        return own[0], False
    if done[parting.index].is_call and not parting.gap:
        return parting.index, False
    if parting.gap and place.kind in MISSING:
        return parting.index, True
    # After a gap comes the student's own next step, and that may be the line that should not have run.
    # A line that makes a call is recorded after the steps of that call.
    last = min(parting.index + parting.gap, len(done) - 1)
    for index in (*range(last, -1, -1), *(() if place.kind in MISSING else range(last + 1, len(done)))):
        if done[index].line in place.lines and not done[index].is_call:
            return index, False
    return parting.index, parting.gap


def _findings(place: Place, evidence: Evidence, index: int, gap: bool) -> list[Finding]:
    """A rule's finding where the repair bears it out, since that knows the mistake by name. Else the step itself."""
    told = ranking.examine(evidence, trace_back=evidence.symptom == "text")
    confirmed = next((finding for finding in told if is_borne_out(finding, place)), None)
    if confirmed:
        lead = _with_its_question(replace(confirmed, line=confirmed.line or place.line), place)
    else:
        done = evidence.executed
        sentence = describe_gap(done, index) if gap else describe(evidence.code, done, index)
        clues = {name: sentence.get(name, False) for name in ("equal", "records", "forgets")}
        backwards = any(finding.code == "reversed" for finding in told)
        # The question is about "that line", so the last line that is named must be the place's own.
        unreached = [{"does": "unreached", "line": place.line}] if gap and place.kind not in MISSING else []
        sentences = [sentence, *(unreached if place.line not in (sentence["line"], sentence.get("next")) else [])]
        # Of a line that the example does not get to, only its place can be the trouble there.
        kind = "placement" if len(sentences) > 1 and place.kind in OF_A_VALUE else place.kind
        if kind == "copy" and evidence.raised and evidence.raised.type in ("AttributeError", "TypeError"):
            kind = "conversion"  # `list(...)` makes a copy too, but here the original cannot be changed at all.
        sentences[:0] = _choice_of_answer(evidence, index, sentence)
        lead = found("wrong-line", kind, place.line, steps=sentences, backwards=backwards, **clues)
        if sentence["does"] == "change" and (confirmed := _type_set_here(told, evidence, index)):
            lead = replace(
                confirmed,
                line=place.line,
                fields={**confirmed.fields, "steps": [sentence], "right": False, "ask": place.kind},
            )
    # An exception or a stop is what the student sees happen, so it still needs its own words.
    effects = [finding for finding in told if finding is not confirmed and _is_effect(finding, evidence)]
    return [replace(ranking.named(lead, evidence), proved=True), *(_as_effect(each, evidence) for each in effects[:1])]


def _choice_of_answer(evidence: Evidence, index: int, sentence: Sentence) -> list[Sentence]:
    """A `return True` has no values to show. The test just before it tells which situation this is."""
    done = evidence.executed
    if sentence["does"] != "return" or sentence["written"]:
        return []
    tests = [i for i in islice(same_call_before(done, index), 1) if isinstance(done[i].statement, ast.If)]
    return [describe(evidence.code, done, test) for test in tests if done[test].outcome is not None]


def _with_its_question(finding: Finding, place: Place) -> Finding:
    """A rule's advice stays only where it is what the repair does."""
    advice = {"default": ("conversion",), "not-called": ("brackets", "arguments")}
    if finding.code == "wrong-type" and place.kind not in advice.get(finding.cause, (place.kind,)):
        return replace(finding, fields={**finding.fields, "right": False, "ask": place.kind})
    if (finding.cause, place.kind) == ("concatenate", "adding") and finding.fields["right"] in ("list", "tuple"):
        return replace(finding, fields={**finding.fields, "ask": place.kind})  # One of the two is an item.
    if finding.code != "exception" or place.kind in _ADVISES.get(finding.cause, (place.kind,)):
        return finding
    if finding.fields.get("guard") and finding.line in place.lines:
        return finding  # The student does test for this case, only too late.
    fields = {**finding.fields, "ask": place.kind}
    is_about_a_line = place.kind not in _FOR_NOTHING or place.kind == "empty-test"
    if is_about_a_line and (finding.line not in place.lines or finding.cause == "unbound-loop"):
        # The question is about "that line", so the last line that is named must be the place's own.
        fields["steps"] = [{"does": "look", "lines": [place.line]}]
    return replace(finding, fields=fields)


def _type_set_here(told: list[Finding], evidence: Evidence, index: int) -> Finding | None:
    """The finding that the result has the wrong type, if this step gives the returned variable its value."""
    is_result = result_variable(evidence) in evidence.executed[index].changes
    return next((finding for finding in told if finding.code == "wrong-type" and is_result), None)


def _is_effect(finding: Finding, evidence: Evidence) -> bool:
    return finding.code in ("exception", "wrong-output", "wrong-type", evidence.seen.stop) or finding.cause == "checker"


def _as_effect(finding: Finding, evidence: Evidence) -> Finding:
    """Without advice of its own, which would compete with that of the repair."""
    if finding.code == "exception" and finding.cause not in _ADVISES:
        finding = ranking.named(any_exception(evidence) or finding, evidence)
    fields = {name: value for name, value in finding.fields.items() if name != "steps"}
    if finding.code == "wrong-type":
        fields["right"] = False
    return replace(finding, fields={**fields, "effect": True})
