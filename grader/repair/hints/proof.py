"""Finds a repair for each failing part, and proves it by grading the repaired file like any submission."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from grader.code.source import Source
from grader.model.case_run import CaseRun
from grader.model.observation import Loaded, Outline
from grader.model.result import Finding
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.model.values import NONE
from grader.repair.borrowing.donors import donors_in
from grader.repair.hints.budget import PER_PROCESS, PER_PROVED_CASE, Budget
from grader.repair.hints.finding import Hint, finding, lesser
from grader.repair.hints.groundwork import Basis, Groundwork
from grader.repair.hints.merit import Assessor
from grader.repair.hints.probes import Probes
from grader.repair.hints.proposals import Proposer
from grader.repair.hints.reach import Reach, runnable
from grader.repair.hints.screen import Screen
from grader.repair.hints.search import Search
from grader.repair.hints.version import LineChange, Version
from grader.sandbox import Sandbox
from grader.verdict import rules
from grader.verdict.program import with_own_tests
from grader.verdict.timing import Clock
from grader.verdict.trials import run_parts

MAX_PROOFS = 4

Attempts = Mapping[str, Sequence[CaseRun]]
Broken = Collection[tuple[str, object]]
"""The rules that the student's own code breaks, each after the name of its part. A repair may not add to them."""
Changes = tuple[LineChange, ...]


def _least_likelihood(part: Part) -> float:
    """The fewer steps there are to pass, the sooner a far-fetched edit passes them by chance."""
    return max(2e-3, 0.3 ** sum(len(case.expected) for case in part.cases[:10]) * 0.3)


class _ProofClock(Clock):
    def allows(self, seconds: float, used_by_part: float) -> bool:
        """The first call that hangs ends the proof."""
        return not self.stops and super().allows(seconds, used_by_part)


class Mender:
    """Takes the parts of one file in turn. Later parts build on the repairs of earlier ones."""

    def __init__(
        self,
        suite: Suite,
        program: Program,
        source: Source,
        loaded: Loaded,
        attempts: Attempts,
        broken: Broken,
        right: Sequence[str],
        sandbox: Sandbox,
    ) -> None:
        """`source` is the program's text without what Python cannot load."""
        self._suite = suite
        self._program = replace(program, source=source.text)
        self._loaded = loaded
        self._reach = Reach(source, loaded)
        self._attempts = attempts
        self._broken = broken
        self._donors = [donor for text in right for donor in donors_in(text)]
        self._sandbox = sandbox
        self._file = Version.of(source.text)
        self._reached = {part.name: self._reach.names(part) for part in suite.parts}
        self._passed = {part.name for part in suite.parts if {a.status for a in attempts[part.name]} == {"passed"}}
        self._groundwork = Groundwork(suite, source, self._reach, self._passed, right)

    def in_order(self, parts: Iterable[Part]) -> list[Part]:
        """A function that another one calls reaches less, so it comes first."""
        return sorted(parts, key=lambda part: len(self._reached[part.name]))

    def findings(self, part: Part, budget: Budget) -> Iterator[Hint]:
        basis = self._groundwork.under(part)
        tried = self._graded(part, basis.changes, budget) if basis.changes else {}
        if _passes(tried):
            if basis.helpers:
                line = self._reach.line_of_call(basis.names, basis.helpers[0])
                fields = _after(basis._replace(helpers=[])) | self._rules_left(part, basis.changes)
                fields["helpers"] = basis.helpers
                repaired = self._for_staff(basis.changes)
                yield Hint(Finding("line-hint", line, "missing-helper", fields, repaired=repaired))
            else:
                yield Hint(self._dependence(part, basis.parts))
            self._groundwork.mended[part.name] = ()
        elif hint := self._hint(part, basis, tried.get(part.name) or self._attempts[part.name], budget):
            if "after" in hint.finding.fields and basis.parts:
                yield Hint(self._dependence(part, basis.parts))
            yield hint

    def _dependence(self, part: Part, others: list[str]) -> Finding:
        own = self._reach.own_name(part)
        names = [self._loaded.found.get(other, other) for other in others]
        lines = {name: self._reach.line_of_call({own}, name) for name in names}
        other = min(names, key=lambda name: lines[name] is None)
        cause = "result" if other in self._loaded.found.values() else "absent"
        return Finding("depends-on", lines[other], cause, {"name": own or part.name, "other": other})

    def _hint(self, part: Part, basis: Basis, before: Sequence[CaseRun], budget: Budget) -> Hint | None:
        """`before` is how the cases go with only the basis."""
        bare = self._file.as_base(self._reach.omissions(basis.names | self._at_hand(part))).base
        start = Version(bare, basis.changes).as_base()
        others = {self._reach.own_name(other) for other in self._suite.parts if other.kind != "program"}
        editable = self._reach.editable(self._reached[part.name]) - others | {self._reach.own_name(part)}
        proposer = Proposer(self._program, self._loaded.found, editable, self._donors, budget)
        # Of a case with alternatives, an attempt holds the one that the student's code follows.
        followed = replace(part, cases=tuple(attempt.case for attempt in before))
        with contextlib.closing(Screen(self._suite, self._program, followed, self._sandbox, budget)) as screen:
            probes = Probes(screen, before, start.text)
            forbidden = [rule for rule in part.forbid if (part.name, rule) in self._broken]
            assessor = Assessor(start, probes, forbidden, others)
            search = Search(start, screen, probes, proposer, assessor, budget, _least_likelihood(part))
            for repair in islice(search.repairs(), MAX_PROOFS):
                attempts = self._graded(part, basis.changes + repair.changes, budget)
                if _passes(attempts):
                    self._groundwork.mended[part.name] = repair.changes
                    whole = self._whole_repair(part, basis, repair, budget)
                    return Hint(whole, lesser(whole.code, Version(bare, repair.changes)))
                if failed := [n for n, attempt in enumerate(attempts.get(part.name, ())) if attempt.status == "failed"]:
                    search.refute(repair, failed[0])
            steps = search.first_steps()
        step = self._first_step(part, basis, steps, before, budget)
        return Hint(step) if step else None

    def _at_hand(self, part: Part) -> set[str]:
        """The passing parts that right programs call here, with what those need. The student may have forgotten to."""
        bodies = [donor.routine.statements for donor in self._donors if donor.routine.name == part.name]
        called = self._passed.intersection(token for body in bodies for line in body for token in line.tokens)
        return {name for other in called for name in self._reached[other]}

    def _whole_repair(self, part: Part, basis: Basis, repair: Version, budget: Budget) -> Finding:
        """What is wrong in the functions that the part calls may not matter to its cases."""
        stands_alone = not basis.changes or _passes(self._graded(part, repair.changes, budget))
        changes = repair.changes if stands_alone else basis.changes + repair.changes
        fields = ({} if stands_alone else _after(basis)) | self._rules_left(part, changes)
        return finding("line-hint", repair, self._for_staff(changes), fields)

    def _first_step(
        self, part: Part, basis: Basis, steps: list[Version], before: Sequence[CaseRun], budget: Budget
    ) -> Finding | None:
        """A likely edit after which all cases still pass that did, and most of the others too."""
        for step in steps[:3]:
            changes = basis.changes + step.changes
            attempts = self._graded(part, changes, budget)
            now = attempts.pop(part.name, [])
            if now and _is_a_step_forward(before, now) and (not attempts or _passes(attempts)):
                passes = sum(attempt.status == "passed" for attempt in now)
                fields = {"partial": True, "passes": passes, "cases": len(now)} | _after(basis)
                return finding("first-step", step, self._for_staff(changes), fields)
        return None

    def _rules_left(self, part: Part, changes: Changes) -> dict[str, object]:
        """Where the repair leaves a rule broken, the hint may promise right results and no points."""
        if all(name != part.name for name, _ in self._broken):
            return {}
        program = replace(self._program, source=self._text(changes))
        left = rules.broken_parts(replace(self._suite, parts=(part,)), program, self._sandbox)
        return {"breaks_rule": True} if left else {}

    def _text(self, changes: Changes) -> str:
        return Version(self._file.base, changes).text

    def _for_staff(self, changes: Changes) -> str:
        """The repaired file, in which the student's own tests are comments if they would still stop plain Python."""
        program = replace(self._program, source=self._text(changes))
        loaded = with_own_tests(self._suite, program, replace(self._loaded, incidents=()), self._sandbox)
        return runnable(program.source, replace(loaded, outline=Outline()), own_tests=True)

    def _graded(self, part: Part, changes: Changes, budget: Budget) -> dict[str, list[CaseRun]]:
        """A real run, in a fresh process. Empty where the file does not load or breaks another rule.

        Parts that passed run again too, unless they share nothing with this one.
        """
        program = replace(self._program, source=self._text(changes))
        related = {name for name in self._passed if not self._reached[name].isdisjoint(self._reached[part.name])}
        parts = [other for other in self._suite.parts if other.name in {part.name, *related}]
        suite = replace(self._suite, parts=tuple(parts))
        clock = _ProofClock(suite)
        took = sum(seen.seconds for p in parts for a in self._attempts[p.name] for seen in a.observations if seen.value)
        # Ample, so that a slow machine proves what a fast one does.
        clock.seconds, clock.reserve = 3 * took + 10 * part.seconds, 0
        budget.spend(PER_PROCESS + PER_PROVED_CASE * sum(len(other.cases) for other in parts))
        with self._sandbox.open(program) as session:
            loaded = session.loaded
            stumbles = loaded.incidents and all(other.kind != "program" for other in self._suite.parts)
            if stumbles or loaded.outline.faults:
                return {}
            attempts = run_parts(suite, program, session, self._sandbox, clock)
        budget.spend(clock.stops * part.seconds * 1e6)
        broken = rules.broken_parts(suite, program, self._sandbox) if _passes(attempts) else {}
        now = [(name, each.fields["rule"]) for name, found in broken.items() for each in found]
        return attempts if all(rule in self._broken for rule in now) else {}


def _after(basis: Basis) -> dict[str, object]:
    return {"after": [*basis.parts, *basis.helpers]} if basis.parts or basis.helpers else {}


def _passes(attempts: Attempts) -> bool:
    return bool(attempts) and all(attempt.status == "passed" for tried in attempts.values() for attempt in tried)


def _is_a_step_forward(before: Sequence[CaseRun], now: Sequence[CaseRun]) -> bool:
    pairs = list(zip(before, now, strict=True))
    failed = [(old, new) for old, new in pairs if old.status != "passed"]
    mended = [old for old, new in failed if new.status == "passed"]
    if len(mended) == len(failed) or any(old.status == "passed" != new.status for old, new in pairs):
        return False
    # Code that gave no answer at all had a sure mistake. Where it gave a wrong one, an edit may pass cases by luck.
    had_no_answer = all(not old.observations or old.observations[-1].value in (None, NONE) for old in mended)
    return len(mended) >= (0.5 if had_no_answer else 0.8) * len(failed)
