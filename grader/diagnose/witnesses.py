"""Finds, for each place of a proved repair, a failing case that goes wrong there.

The student's program and the repaired one both run under the tracer, to find the step where they part. Of the repaired
run nothing else is used, since it may hold someone else's code.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice, zip_longest

from msgspec.structs import replace

from grader.code.source import Source
from grader.diagnose import failures, ranking, steps
from grader.diagnose.bearing import GIVES_NOTHING, MISSING, is_borne_out
from grader.diagnose.divergence import Divergence, divergence, line_map
from grader.diagnose.evidence import MAX_NODES, Evidence, Work
from grader.diagnose.investigation import BRIEFLY, is_repeat, traced
from grader.diagnose.tracing import record
from grader.model.result import Finding, Place, places
from grader.model.suite import Part
from grader.model.trial import Candidate
from grader.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.verdict.judge import judge

MAX_EXAMPLES = 8
"""The failing cases to trace in search of one for each place."""
MAX_LINES_RUN = 5_000
NEAR = 2
"""Something that is missing is placed at a line next to it, so a place can be this many lines from the step."""


@dataclass(frozen=True)
class Witness:
    """A failing case that first goes wrong at a place of the repair."""

    evidence: Evidence
    parting: Divergence
    place: Place
    """Where two mistakes share a line, with the kind of the one that this case shows."""


def witnesses(
    work: Work, part: Part, hint: Finding, lesser: Sequence[Finding], sandbox: Sandbox
) -> dict[Place, Witness]:
    """In the order in which they were found, which starts with the most common way to fail."""
    wanted = places(hint)
    found: dict[Place, Witness] = {}
    with ExitStack() as stack:

        @cache
        def session(source: str) -> Session:
            return stack.enter_context(sandbox.open(replace(work.program, source=source)))

        # A reply may not name a line past the end of the file.
        roomy = work.program.source + "\n" * (hint.repaired or "").count("\n")
        for evidence in islice(_candidates(work, part), MAX_EXAMPLES):
            run = evidence.example
            recording = traced(evidence, session(work.program.source))
            if not recording or not is_repeat(recording, run):
                continue
            evidence = dataclasses.replace(evidence, recording=recording)
            needed = _needed(hint, lesser, evidence, partial(session, roomy), sandbox)
            if needed and (witness := _witness(evidence, needed, session(needed.repaired or ""))):
                whole = next((place for place in wanted if witness.place.line in place.lines), witness.place)
                found.setdefault(whole, witness)
            if len(found) >= len(wanted):
                break
    return found


def _needed(
    hint: Finding, lesser: Sequence[Finding], evidence: Evidence, session: Callable[[], Session], sandbox: Sandbox
) -> Finding | None:
    """A change that the example passes without is not why it fails, even if the runs first part there.

    None where the hint is a first step, and does not put this example right.
    """
    case = evidence.example.case
    is_partial = hint.code == "first-step"
    survivors: list[Finding] = []
    for some in [hint] if is_partial else lesser:
        source = some.repaired or ""
        trial = replace(case.trial, candidate=Candidate(source, MAX_LINES_RUN, False), fresh=True)
        for seen in session().run([trial], BRIEFLY):
            if judge(evidence.work.suite, evidence.part, [(case, seen)], source, sandbox) == [None]:
                # Of two mistakes on one line, the student first meets the one that crashes.
                same_line = [other for other in survivors if evidence.raised and other.line == some.line]
                return (same_line or [some])[0]
            survivors += [some] * (seen[-1].value is not None and len(places(some)) == 1)
    # A crash on a line that is right is the doing of the one change that ends it.
    crashes_elsewhere = all(evidence.line not in place.lines for place in places(hint))
    if evidence.raised and len(survivors) == 1 and (crashes_elsewhere or is_partial):
        return survivors[0]
    return None if is_partial else hint


def _witness(evidence: Evidence, hint: Finding, session: Session) -> Witness | None:
    """The session has the hint's repair."""
    run, wanted = evidence.example, places(hint)
    repaired = Source.read(hint.repaired or "", max_nodes=MAX_NODES)
    right = record(session, run.case, evidence.part.seconds, repaired)
    theirs = steps.executed(repaired, right.steps[: run.step + 1]) if right else []
    mapping = line_map(evidence.code, repaired)
    parting = _at_a_test(evidence, theirs, mapping, wanted) or divergence(evidence.executed, theirs, mapping)
    parting = parting or _unseen(evidence, wanted)
    named = _named(evidence, wanted)
    if not named and (place := _behind_the_end(evidence, wanted)):
        return Witness(evidence, Divergence(len(evidence.executed) - 1, place.lines), place)
    if parting and (place := named or _nearest(evidence.code, wanted, parting)):
        return Witness(evidence, parting, place)
    return None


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


def _at_a_test(
    evidence: Evidence, theirs: Sequence[steps.Executed], mapping: dict[int, int], wanted: tuple[Place, ...]
) -> Divergence | None:
    """A mended test that makes other calls parts the runs at once. What matters is where its outcome first differs."""
    done = evidence.executed
    outer = [index for index, step in enumerate(done) if step.row.depth == 1]
    parting = divergence([done[index] for index in outer], [step for step in theirs if step.row.depth == 1], mapping)
    if not parting or parting.gap or (step := done[outer[parting.index]]).outcome is None:
        return None
    return Divergence(outer[parting.index], parting.lines) if any(step.line in p.lines for p in wanted) else None


def _unseen(evidence: Evidence, wanted: tuple[Place, ...]) -> Divergence | None:
    """The variables are the same in both runs, as when only a `print` changed. Then the place's own step will do."""
    lines = {line for place in wanted for line in place.lines}
    index = next((index for index, step in enumerate(evidence.executed) if step.line in lines), None)
    return None if index is None else Divergence(index, (evidence.executed[index].line,))


def _named(evidence: Evidence, wanted: tuple[Place, ...]) -> Place | None:
    """The place of a mistake or a `None` that a rule accounts for, although the runs may part at another."""
    if len(wanted) == 1:
        return None
    lead = ranking.examine(evidence, trace_back=False)[0]
    if evidence.symptom != "none":
        return next((place for place in wanted if lead.code in ranking.ROOT_CAUSES and is_borne_out(lead, place)), None)
    if lead.cause == "no-return":
        return next((place for place in wanted if place.kind in ("missing-return", "print-or-return")), None)
    return next((place for place in wanted if lead.line in place.lines and place.kind in GIVES_NOTHING), None)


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
        return min(gaps), (place.kind in MISSING) != parting.gap, gaps.index(min(gaps))

    place = min(wanted, key=distance)
    is_alone = len(wanted) == 1 and code.function_at(place.line) is code.function_at(parting.lines[0])
    return place if is_alone or distance(place)[0] <= NEAR else None


def _lines_between(code: Source, one: int, other: int) -> int:
    """Without blank lines and comments."""
    between = code.lines[min(one, other) : max(one, other)]
    return sum(line.strip()[:1] not in ("", "#") for line in between)
