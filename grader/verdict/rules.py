"""`forbid` and `require`.

A part with rules runs its cases a second time, in a process where its code is watched. Watching is slow, so nothing
that the code returns there counts, and running out of time there only ends the watching.

Hidden cases are never watched: code could meet or break a rule depending on their input, and so spell it out.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.case_run import CaseRun
from grader.model.observation import Loaded, Use
from grader.model.result import Finding
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program, Rules
from grader.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.verdict.timing import COSTLY
from grader.verdict.variants import VARIED_CASES, adds_negatives, variants

# Watched code may take so many times the limit of a step: for one step, and about as much for all together.
_SLOWDOWN = 5


def broken(
    part: Part, program: Program, loaded: Loaded, attempts: Sequence[CaseRun], sandbox: Sandbox
) -> list[Finding]:
    """The rules that a part breaks, given how its cases went."""
    if not (part.forbid or part.require) or (part.kind != "program" and part.name not in loaded.found):
        return []
    ended = [each.case for each in attempts if each.observations and each.observations[-1].stop not in COSTLY]
    return _broken(part, program, ended, all(each.status == "passed" for each in attempts), sandbox)


def broken_parts(suite: Suite, program: Program, sandbox: Sandbox) -> dict[str, list[Finding]]:
    """By the name of the part, for a file that is known to pass its cases, such as the reference."""
    ruled = [part for part in suite.parts if part.forbid or part.require]
    return {part.name: found for part in ruled if (found := _broken(part, program, part.cases, True, sandbox))}


def _broken(part: Part, program: Program, cases: Sequence[Case], passes: bool, sandbox: Sandbox) -> list[Finding]:
    rules = Rules(None if part.kind == "program" else part.name, part.forbid, part.require)
    with sandbox.open(replace(program, rules=rules)) as session:
        loaded = session.loaded
        uses = {use.rule: use for use in loaded.outline.uses if use.certain}
        visible = [case for case in cases if case.kind != "hidden"]
        complete = _watch(session, part, visible, {*part.forbid, *part.require}, uses)
        if complete and any(case.kind == "hidden" for case in part.cases):
            # Only a hidden case may get as far as what is required, so variants of the visible ones stand in for it.
            others = (v for case in visible[-VARIED_CASES:] for v in variants(case) if not adds_negatives(case, v))
            if not uses.keys() >= set(part.require):
                _watch(session, part, list(others), set(part.require), uses)
            complete = bool(visible)
    # Code that fails, or that was not watched to its end, may just not have got to what its source mentions.
    met = set(uses) if passes and complete else {*uses, *(use.rule for use in loaded.outline.uses)}
    name = loaded.found.get(part.name, part.name)
    line = None if part.kind == "program" or part.name in program.homes else loaded.outline.definitions.get(name)
    forbidden = [uses[rule] for rule in part.forbid if rule in uses]
    return [
        *(
            Finding("forbidden", use.line, fields={"rule": use.rule, "function": use.function or name})
            for use in forbidden
        ),
        *(
            Finding("required", line, fields={"rule": rule, "function": name})
            for rule in part.require
            if rule not in met
        ),
    ]


def _watch(session: Session, part: Part, cases: Sequence[Case], rules: set[str], uses: dict[str, Use]) -> bool:
    """Add to `uses` what the cases show of these rules. Returns whether nothing more was to be seen."""
    trials = [replace(case.trial, watch=None, keep_output=False, collect=()) for case in cases]
    left = limit = _SLOWDOWN * part.seconds
    done = 0
    while done < len(trials) and not rules <= uses.keys():
        for observations in session.run(trials[done:], limit):
            done += 1
            left -= sum(step.seconds for step in observations)
            for use in (use for step in observations for use in step.uses if use.rule in rules):
                uses.setdefault(use.rule, use)
            if rules <= uses.keys():
                return True
            if left < 0 or observations[-1].stop in (*COSTLY, "crash"):
                return False
    return True
