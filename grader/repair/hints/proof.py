"""Proved line hints: where a small edit of the student's own code makes every case of a part pass."""

import contextlib
import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.code.parsing import parse
from grader.code.patch import Patch, overlap, patched
from grader.code.source import Source
from grader.model.attempt import Attempt
from grader.model.observation import Loaded
from grader.model.result import Finding
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.repair.edits.catalogue import proposals
from grader.repair.edits.edit import Edit
from grader.repair.hints.reach import Reach, runnable
from grader.repair.hints.screen import PER_PROCESS, Budget, Screen
from grader.repair.hints.search import Repair, Search
from grader.sandbox import Sandbox
from grader.verdict import rules
from grader.verdict.timing import Clock
from grader.verdict.trials import run_parts

WORK = 800_000
"""For one file, in the units of `hints_screen`."""
LEAST_WORK = 60_000
PER_EDIT = 30
PER_PROVED_CASE = 200
MAX_PROOFS = 4
MAX_CHARACTERS = 40_000

_EMPTY = re.compile(r"""\[\]|(?<!\w)\(\)|\{\}|''|\"\"|set\(\)""")


def line_hints(
    suite: Suite, program: Program, loaded: Loaded, attempts: dict[str, list[Attempt]], sandbox: Sandbox
) -> dict[str, Finding]:
    """By the name of the part. A fault in the search loses hints, and never the verdict."""
    hints: dict[str, Finding] = {}
    with contextlib.suppress(Exception):
        find(suite, program, loaded, attempts, sandbox, hints)
    return hints


def find(
    suite: Suite,
    program: Program,
    loaded: Loaded,
    attempts: dict[str, list[Attempt]],
    sandbox: Sandbox,
    hints: dict[str, Finding],
) -> None:
    """Adds each hint to `hints` as soon as it is proved."""
    text = runnable(program.source, loaded)
    tree = parse(text) if len(text) <= MAX_CHARACTERS else None
    if tree is None:
        return
    reach = Reach(Source(text, tree), loaded)
    mender = _Mender(suite, replace(program, source=text), reach, attempts, sandbox)
    failing = [part for part in suite.parts if _can_be_mended(part, loaded, attempts.get(part.name, []))]
    # A function that another one calls reaches less, so it comes first.
    failing.sort(key=lambda part: len(mender.reached[part.name]))
    left: float = WORK
    for index, part in enumerate(failing):
        if left < LEAST_WORK:
            break
        share = max(left / (len(failing) - index), LEAST_WORK)
        budget = Budget(share)
        if hint := mender.hint(part, budget):
            hints[part.name] = hint
        left -= share - budget.left


def _can_be_mended(part: Part, loaded: Loaded, attempts: list[Attempt]) -> bool:
    present = not loaded.outline.faults if part.kind == "program" else part.name in loaded.found
    return present and any(attempt.status == "failed" for attempt in attempts)


class _Mender:
    def __init__(
        self, suite: Suite, program: Program, reach: Reach, attempts: dict[str, list[Attempt]], sandbox: Sandbox
    ) -> None:
        self._suite = suite
        self._program = program
        self._reach = reach
        self._attempts = attempts
        self._sandbox = sandbox
        self.reached = {part.name: reach.names(part) for part in suite.parts}
        self._passed = {name for name, tried in attempts.items() if {a.status for a in tried} == {"passed"}}
        self._mended: dict[str, tuple[Patch, ...]] = {}

    def hint(self, part: Part, budget: Budget) -> Finding | None:
        names = self.reached[part.name]
        others = [other for other in self._suite.parts if other is not part and other.kind != "program"]
        # The mistake in a function that this part calls has a hint of its own. This one builds on that repair.
        after = [other.name for other in others if other.name in self._mended and self._reach.own_name(other) in names]
        given = tuple(dict.fromkeys(patch for name in after for patch in self._mended[name]))
        if after and self._refuter(part, given, after, budget) is None:
            self._mended[part.name] = given
            return None
        fixed = (*given, *self._reach.omissions(names))
        editable = self._reach.editable(names) - {self._reach.own_name(other) for other in others}
        edits = proposals(self._program.source, editable | {self._reach.own_name(part)}, self._program.setup)
        budget.spend(PER_EDIT * len(edits))
        edits = [edit for edit in edits if not overlap(fixed + edit.patches)]

        def version(repair: Repair) -> str:
            return patched(self._program.source, fixed + _patches(repair))

        # Of a case with alternatives, an attempt holds the one that the student's code follows.
        followed = replace(part, cases=tuple(attempt.case for attempt in self._attempts[part.name]))
        with contextlib.closing(Screen(self._suite, self._program, followed, self._sandbox, budget)) as screen:
            search = Search(screen, self._attempts[part.name], budget, version)
            for _, repair in zip(range(MAX_PROOFS), search.repairs(edits), strict=False):
                patches = given + _patches(repair)
                refuter = self._refuter(part, patches, after, budget)
                if refuter is None:
                    self._mended[part.name] = patches
                    return self._finding(part, repair, after, patched(self._program.source, patches))
                if refuter >= 0:
                    search.refute(repair, refuter)
        return None

    def _refuter(self, part: Part, patches: Sequence[Patch], after: list[str], budget: Budget) -> int | None:
        """The proof, in a fresh process. None where it holds; else the number of a case of the part that fails, or -1.

        Parts that passed run again too, unless they share nothing with this one.
        """
        program = replace(self._program, source=patched(self._program.source, patches))
        related = {name for name in self._passed if not self.reached[name].isdisjoint(self.reached[part.name])}
        parts = [other for other in self._suite.parts if other.name in {part.name, *after, *related}]
        suite = replace(self._suite, parts=tuple(parts))
        clock = Clock(suite)
        # The first call that hangs ends the proof.
        took = sum(seen.seconds for p in parts for a in self._attempts[p.name] for seen in a.observations if seen.value)
        clock.seconds, clock.reserve = 3 * took + 0.9 * part.seconds, 0
        budget.spend(PER_PROCESS + PER_PROVED_CASE * sum(len(other.cases) for other in parts))
        with self._sandbox.open(program) as session:
            loaded = session.loaded
            stumbles = loaded.incidents and all(other.kind != "program" for other in self._suite.parts)
            if stumbles or loaded.outline.faults:
                return -1
            attempts = run_parts(suite, program, session, self._sandbox, clock)
        budget.spend(clock.stops * part.seconds * 1e6)
        if all(attempt.status == "passed" for tried in attempts.values() for attempt in tried):
            return -1 if rules.broken_parts(suite, program, self._sandbox) else None
        return next((number for number, attempt in enumerate(attempts[part.name]) if attempt.status == "failed"), -1)

    def _finding(self, part: Part, repair: Repair, after: list[str], repaired: str) -> Finding:
        """No field holds anything of the fix: the student reads them all."""
        failed = [attempt for attempt in self._attempts[part.name] if attempt.status == "failed"]
        visible = [attempt.case for attempt in failed if attempt.case.kind != "hidden"]
        untold = set()
        if not visible:
            untold.add("base-case")
        # One of two edits can be there for a hidden case alone.
        calls = (step.source or "" for case in visible for step in case.trial.steps)
        if any(case.kind == "hidden" for case in part.cases) and not any(map(_EMPTY.search, calls)):
            untold |= {"empty-input", "empty-test"}

        def cause(edit: Edit) -> str:
            return "default" if edit.kind in untold else edit.kind

        first, *second = sorted(repair, key=lambda edit: (edit.line, min(edit.patches)))
        fields: dict[str, object] = {}
        if first.other_lines:
            fields["also"] = list(first.other_lines)
        for edit in second:
            fields |= {"second_line": edit.line, "second_also": list(edit.other_lines)}
            if cause(edit) != cause(first):
                fields["second_cause"] = cause(edit)
        if after:
            fields["after"] = after
        return Finding("line-hint", first.line, cause(first), fields, repaired=repaired)


def _patches(repair: Repair) -> tuple[Patch, ...]:
    return tuple(patch for edit in repair for patch in edit.patches)
