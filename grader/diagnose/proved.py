"""Explains a proved repair: for each of its places, an example that goes wrong there, and what that line does in it.

The student's program and the repaired one both run under the tracer, to find the step where they part. Of the repaired
run nothing else is used, since it may hold someone else's code: every value in a finding is the student's own.
"""

import ast
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest

from msgspec.structs import replace

from grader.code.source import Source
from grader.diagnose import failures, ranking, steps
from grader.diagnose.divergence import Divergence, divergence, line_map
from grader.diagnose.evidence import MAX_NODES, Evidence, Work
from grader.diagnose.exceptions.general import any_exception
from grader.diagnose.explanation import Cause, Explanation, naming_its_case, step_table
from grader.diagnose.investigation import is_repeat, traced, with_experiments
from grader.diagnose.origin import ONLY_SYMPTOMS, result_variable
from grader.diagnose.rule import found
from grader.diagnose.sentences import describe, describe_gap
from grader.diagnose.tracing import record
from grader.model.result import Finding, Place, places
from grader.model.suite import Part
from grader.sandbox import Sandbox

MAX_EXAMPLES = 8
"""The failing cases to trace in search of one for each place."""
MAX_ADDED = 2
"""More new lines than this are a piece of another solution, rather than a missing step."""
MOST_CASES = 0.8
NEAR = 2
"""Something that is missing is placed at a line next to it, so a place can be this many lines from the step."""

_MISSING = ("missing-step", "missing-case", "missing-update", "missing-return", "empty-input", "base-case")
_GIVES_NOTHING = ("missing-return", "print-or-return", "in-place", "unused-result", "empty-input", "missing-case")
_OF_A_VALUE = ("off-by-one", "index", "name", "operator", "constant", "conversion", "bound", "comparison")
_EXPLAINS = {
    "exception": ("empty-input", "empty-test", "base-case", "missing-case", "missing-start", "unknown-name"),
    "returns-none": _GIVES_NOTHING,
    "missing-return": _GIVES_NOTHING,
    "none-from-method": ("in-place",),
    "prints-instead-of-returns": _GIVES_NOTHING,
    "returns-instead-of-prints": ("print-or-return",),
    "list-is-no-tuple": ("empty-input", "empty-test", "missing-case", "missing-return"),
    "first-match": ("direction", "missing-step"),
    "changed-while-looping": ("copy", "direction"),
    "changes-argument": ("copy",),
    "reads-overwritten": ("copy", "missing-step"),
    "return-in-loop": ("indentation", "placement", "missing-return"),
    "wrong-type": ("conversion",),
    "wrong-output": ("text", "conversion", "superfluous"),
    "wrong-text": ("text",),
    "time-limit": ("missing-update",),
    "memory-limit": ("missing-update",),
    "output-limit": ("missing-update",),
}
"""By a finding's code: the kinds of repair that mend what it says, on whichever line they are made."""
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


@dataclass(frozen=True)
class Witness:
    """A failing case that first goes wrong at a place of the repair."""

    evidence: Evidence
    parting: Divergence


def explain_repair(work: Work, part: Part, hint: Finding, sandbox: Sandbox) -> Explanation | None:
    """One cause for each place of the hint.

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
    if not (witnesses := _witnesses(work, part, repaired, mapping, wanted, sandbox)):
        return None
    causes: list[Cause] = []
    trace = None
    told = [_told(place, witness, sandbox) for place, witness in witnesses.items()]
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
    rest = [place for place in wanted if place not in witnesses and place.line not in named]
    later = [replace(found("wrong-line", place.kind, place.line, later=True), proved=True) for place in rest]
    return Explanation((*causes, Cause(tuple(later))), trace)


def _is_vague(finding: Finding) -> bool:
    """That a step is missing or too many, or that a line was not reached, is the least that can be said."""
    told = [step["does"] for step in finding.fields.get("steps", ())]
    return finding.code == "wrong-line" and (
        finding.cause in _VAGUE or ("gap" in told and finding.cause not in _MISSING)
    )


def _told(place: Place, witness: Witness, sandbox: Sandbox) -> tuple[Evidence, int, list[Finding]]:
    """The evidence, the index of the step that matters in it, and the findings."""
    evidence = with_experiments(witness.evidence, sandbox)
    index, gap = _moment(place, witness)
    step = evidence.executed[index]
    if place.kind in _MISSING and not witness.parting.gap and step.line == place.line and step.row.returned:
        # Two mistakes share this line. The example shows the one in the `return`, not what is missing beside it.
        place = place._replace(kind="result") if isinstance(step.statement, ast.Return) else place
    return evidence, index, _findings(place, evidence, index, gap)


def _witnesses(
    work: Work, part: Part, repaired: Source, mapping: dict[int, int], wanted: tuple[Place, ...], sandbox: Sandbox
) -> dict[Place, Witness]:
    """In the order in which they were found, which starts with the most common way to fail."""
    witnesses: dict[Place, Witness] = {}
    with sandbox.open(work.program) as own, sandbox.open(replace(work.program, source=repaired.text)) as other:
        for evidence in islice(_candidates(work, part), MAX_EXAMPLES):
            run = evidence.example
            recording = traced(evidence, own)
            if not recording or not is_repeat(recording, run):
                continue
            evidence = dataclasses.replace(evidence, recording=recording)
            right = record(other, run.case, part.seconds, repaired)
            theirs = steps.executed(repaired, right.steps[: run.step + 1]) if right else []
            parting = divergence(evidence.executed, theirs, mapping) or _unseen(evidence, wanted)
            if place := _behind_the_end(evidence, wanted):
                witnesses.setdefault(place, Witness(evidence, Divergence(len(evidence.executed) - 1, place.lines)))
            elif parting and (place := _named(evidence, wanted) or _nearest(work.code, wanted, parting)):
                witnesses.setdefault(place, Witness(evidence, parting))
            if len(witnesses) == len(wanted):
                break
    return witnesses


def _candidates(work: Work, part: Part) -> Iterator[Evidence]:
    """The best example of each way to fail, then the second best of each, and so on."""
    runs = work.visible[part.name]
    groups = sorted(failures.by_symptom(runs), key=lambda group: -len(group[1]))
    rounds = [
        [
            Evidence(work, part, runs, symptom, [run, *(other for other in alike if other is not run)])
            # Tracing a call that hangs is slow, and the next one would hang in the same way.
            for run in (alike[:1] if symptom == "stop" else _varied(alike))
        ]
        for symptom, alike in groups
        if symptom != "call"
    ]
    return (evidence for candidates in zip_longest(*rounds) for evidence in candidates if evidence)


def _varied(alike: list[failures.Run]) -> list[failures.Run]:
    """The best examples, with the smallest among them, which often has a cause of its own."""
    return list(dict.fromkeys([*alike[:3], min(alike, key=lambda run: run.size), *alike[3:MAX_EXAMPLES]]))


def _unseen(evidence: Evidence, wanted: tuple[Place, ...]) -> Divergence | None:
    """The variables are the same in both runs, as when only a `print` changed. Then the place's own step will do."""
    lines = {line for place in wanted for line in place.lines}
    index = next((index for index, step in enumerate(evidence.executed) if step.line in lines), None)
    return None if index is None else Divergence(index, (evidence.executed[index].line,))


def _named(evidence: Evidence, wanted: tuple[Place, ...]) -> Place | None:
    """The place of a `None` that a rule accounts for. The runs may have parted earlier, to no effect on this case."""
    if evidence.symptom != "none" or len(wanted) == 1:
        return None
    lead = ranking.examine(evidence, trace_back=False)[0]
    if lead.cause == "no-return":
        return next((place for place in wanted if place.kind in ("missing-return", "print-or-return")), None)
    return next((place for place in wanted if lead.line in place.lines and place.kind in _GIVES_NOTHING), None)


def _behind_the_end(evidence: Evidence, wanted: tuple[Place, ...]) -> Place | None:
    """The place that makes a run hang or crash. Where the runs part first can be another mistake."""
    ran = {step.line for step in evidence.executed}
    if evidence.symptom == "stop":
        fitting = [place for place in wanted if place.kind == "missing-update" and not ran.isdisjoint(place.lines)]
    elif evidence.symptom == "exception" and evidence.raised:
        fitting = [place for place in wanted if place.kind == "conversion" and not ran.isdisjoint(place.lines)]
        fitting = fitting if evidence.raised.type == "TypeError" else []
        fitting = fitting or [place for place in wanted if evidence.line in place.lines]
    else:
        return None
    return fitting[0] if len(fitting) == 1 < len(wanted) else None


def _nearest(code: Source, wanted: tuple[Place, ...], parting: Divergence) -> Place | None:
    def distance(place: Place) -> tuple[int, bool, int]:
        gaps = [min(_lines_between(code, line, own) for own in place.lines) for line in parting.lines]
        return min(gaps), (place.kind in _MISSING) != parting.gap, gaps.index(min(gaps))

    place = min(wanted, key=distance)
    is_alone = len(wanted) == 1 and code.function_at(place.line) is code.function_at(parting.lines[0])
    return place if is_alone or distance(place)[0] <= NEAR else None


def _lines_between(code: Source, one: int, other: int) -> int:
    """Without blank lines and comments."""
    between = code.lines[min(one, other) : max(one, other)]
    return sum(line.strip()[:1] not in ("", "#") for line in between)


def _moment(place: Place, witness: Witness) -> tuple[int, bool]:
    """The index of the step to describe, and whether it is about what follows that step."""
    done, parting = witness.evidence.executed, witness.parting
    own = [index for index, step in enumerate(done) if step.line == place.line and not step.is_call]
    if place.kind == "missing-loop" and own:
        return own[0], False
    if done[parting.index].is_call and not parting.gap:
        return parting.index, False
    if parting.gap and place.kind in _MISSING:
        return parting.index, True
    # After a gap comes the student's own next step, and that may be the line that should not have run.
    # A line that makes a call is recorded after the steps of that call.
    last = min(parting.index + parting.gap, len(done) - 1)
    for index in (*range(last, -1, -1), *(() if place.kind in _MISSING else range(last + 1, len(done)))):
        if done[index].line in place.lines and not done[index].is_call:
            return index, False
    return parting.index, parting.gap


def _findings(place: Place, evidence: Evidence, index: int, gap: bool) -> list[Finding]:
    """A rule's finding where the repair bears it out, since that knows the mistake by name. Else the step itself."""
    told = ranking.examine(evidence, trace_back=evidence.symptom == "text")
    confirmed = next((finding for finding in told if _is_borne_out(finding, place)), None)
    if confirmed:
        lead = _with_its_question(replace(confirmed, line=confirmed.line or place.line), place)
    else:
        done = evidence.executed
        sentence = describe_gap(done, index) if gap else describe(evidence.code, done, index)
        clues = {name: sentence.get(name, False) for name in ("equal", "records", "forgets")}
        backwards = any(finding.code == "reversed" for finding in told)
        # The question is about "that line", so the last line that is named must be the place's own.
        unreached = [{"does": "unreached", "line": place.line}] if gap and place.kind not in _MISSING else []
        sentences = [sentence, *(unreached if place.line not in (sentence["line"], sentence.get("next")) else [])]
        # Of a line that the example does not get to, only its place can be the trouble there.
        kind = "placement" if len(sentences) > 1 and place.kind in _OF_A_VALUE else place.kind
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


def _with_its_question(finding: Finding, place: Place) -> Finding:
    """A rule's advice stays only where it is what the repair does."""
    if finding.code == "wrong-type" and finding.cause == "default" and place.kind != "conversion":
        return replace(finding, fields={**finding.fields, "right": False, "ask": place.kind})
    if finding.code != "exception" or place.kind in _ADVISES.get(finding.cause, (place.kind,)):
        return finding
    fields = {**finding.fields, "ask": place.kind}
    if place.kind not in _FOR_NOTHING and (finding.line not in place.lines or finding.cause == "unbound-loop"):
        # The question is about "that line", so the last line that is named must be the place's own.
        fields["steps"] = [{"does": "look", "lines": [place.line]}]
    return replace(finding, fields=fields)


def _type_set_here(told: list[Finding], evidence: Evidence, index: int) -> Finding | None:
    """The finding that the result has the wrong type, if this step gives the returned variable its value."""
    is_result = result_variable(evidence) in evidence.executed[index].changes
    return next((finding for finding in told if finding.code == "wrong-type" and is_result), None)


def _is_borne_out(finding: Finding, place: Place) -> bool:
    if finding.code == "wrong-branch":
        return bool(finding.fields.get("steps")) and finding.line in place.lines
    if finding.code in (*ONLY_SYMPTOMS, "opposite", "reversed", "defined-twice") and finding.cause not in (
        "set",
        "sorted",
    ):
        return False
    if finding.code == "returns-none" and finding.cause in ("after-loop", "loop-skipped", "no-else"):
        # These ask for another `return`, which is no help where the loop or the test is what is wrong.
        return place.kind in _GIVES_NOTHING
    if finding.cause == "not-called" and place.kind not in ("brackets", "arguments"):
        return False  # To add the brackets would not do.
    if finding.code == "return-in-loop" and place.kind in _OF_A_VALUE:
        return False  # That `return` may stay where it is.
    if finding.code == "wrong-output" and place.kind in ("separator", "bound", "loop", "comparison", "condition"):
        return False  # It tells what differs, and the repair knows why.
    if finding.code == "wrong-output" and not finding.line:
        return finding.cause not in ("extra", "missing", "order", "nothing") or place.kind in _EXPLAINS[finding.code]
    lines = {finding.line, *(finding.fields.get(name) for name in ("loop", "used", "update", "guard"))}
    return place.kind in _EXPLAINS.get(finding.code, ()) or not lines.isdisjoint(place.lines)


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
