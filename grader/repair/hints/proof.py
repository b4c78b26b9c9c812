"""Finds a repair for each failing part, and proves it by grading the repaired file like any submission."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from grader.code.parsing import parse
from grader.code.source import Source
from grader.model.case_run import CaseRun
from grader.model.observation import Loaded, Outline
from grader.model.result import Finding
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.model.values import NONE
from grader.repair.borrowing.donors import donors_in
from grader.repair.hints.budget import PER_PROCESS, PER_PROVED_CASE, Budget
from grader.repair.hints.finding import finding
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

WORK = 900_000
"""For one file, in the units of `budget`."""
LEAST_WORK = 60_000
DEPENDENT = 0.25
"""The share of a part that calls another failing part, beside 1 for one that does not."""
MAX_PROOFS = 4
MAX_CHARACTERS = 40_000

Attempts = Mapping[str, Sequence[CaseRun]]
Broken = Collection[tuple[str, object]]
"""The rules that the student's own code breaks, each after the name of its part. A repair may not add to them."""


def line_hints(
    suite: Suite,
    program: Program,
    loaded: Loaded,
    attempts: Attempts,
    broken: Broken,
    right: Iterable[str],
    sandbox: Sandbox,
) -> Iterator[tuple[str, Finding]]:
    """Each with the name of its part, as soon as it is proved. `right` has the texts of programs that pass."""
    # Whatever a hidden case could change about a hint would tell the student something of that case.
    attempts = {name: [a for a in tried if a.case.kind != "hidden"] for name, tried in attempts.items()}
    suite = replace(suite, parts=tuple(map(_without_hidden, suite.parts)))
    failing = [part for part in suite.parts if _can_be_mended(part, program, loaded, attempts[part.name])]
    text = runnable(program.source, loaded, own_tests=False)
    tree = parse(text) if failing and len(text) <= MAX_CHARACTERS else None
    if tree is None:
        return
    mender = _Mender(
        suite,
        replace(program, source=text),
        loaded,
        Reach(Source(text, tree), loaded),
        attempts,
        broken,
        right,
        sandbox,
    )
    # A function that another one calls reaches less, so it comes first.
    failing.sort(key=lambda part: len(mender.reached[part.name]))
    own = {mender.own_name(part) for part in failing}
    weights = [DEPENDENT if mender.reached[part.name] & own - {mender.own_name(part)} else 1 for part in failing]
    left: float = WORK
    for index, part in enumerate(failing):
        if left < LEAST_WORK:
            break
        share = max(left * weights[index] / sum(weights[index:]), LEAST_WORK)
        budget = Budget(share)
        if hint := mender.hint(part, budget):
            yield part.name, hint
        left -= share - budget.left


def _without_hidden(part: Part) -> Part:
    return replace(part, cases=tuple(case for case in part.cases if case.kind != "hidden"))


def _can_be_mended(part: Part, program: Program, loaded: Loaded, attempts: Sequence[CaseRun]) -> bool:
    present = not loaded.outline.faults if part.kind == "program" else part.name in loaded.found
    elsewhere = ("" if part.kind == "program" else part.name) in program.homes
    return present and not elsewhere and any(attempt.status == "failed" for attempt in attempts)


def _least_likelihood(part: Part) -> float:
    """The fewer steps there are to pass, the sooner a far-fetched edit passes them by chance."""
    return max(2e-3, 0.3 ** sum(len(case.expected) for case in part.cases[:10]) * 0.3)


class _Mender:
    """Takes the parts of one file in turn, and remembers the repairs that later parts build on."""

    def __init__(
        self,
        suite: Suite,
        program: Program,
        loaded: Loaded,
        reach: Reach,
        attempts: Attempts,
        broken: Broken,
        right: Iterable[str],
        sandbox: Sandbox,
    ) -> None:
        self._suite = suite
        self._program = program
        self._loaded = loaded
        self._reach = reach
        self._attempts = attempts
        self._broken = broken
        self._donors = [donor for source in right for donor in donors_in(source)]
        self._sandbox = sandbox
        self._file = Version.of(program.source)
        self.reached = {part.name: reach.names(part) for part in suite.parts}
        self.own_name = reach.own_name
        self._passed = {name for name, tried in attempts.items() if {a.status for a in tried} == {"passed"}}
        self._mended: dict[str, tuple[LineChange, ...]] = {}

    def hint(self, part: Part, budget: Budget) -> Finding | None:
        names = self.reached[part.name]
        others = [other for other in self._suite.parts if other is not part and other.kind != "program"]
        # The mistake in a function that this part calls has a hint of its own. This one builds on that repair.
        after = [other.name for other in others if other.name in self._mended and self._reach.own_name(other) in names]
        given = tuple(change for name in after for change in self._mended[name])
        if after and _passes(self._graded(part, given, after, budget)):
            self._mended[part.name] = given
            return None
        start = Version(self._file.as_base(self._reach.omissions(names)).base, given).as_base()
        editable = self._reach.editable(names) - {self._reach.own_name(other) for other in others}
        # To borrow a replacement for what is forbidden is to solve the exercise, which is no small change.
        donors = [] if self._breaks_a_rule(part) else self._donors
        proposer = Proposer(self._program, self._loaded.found, editable | {self._reach.own_name(part)}, donors, budget)
        fields: dict[str, object] = {"after": after} if after else {}
        # Of a case with alternatives, an attempt holds the one that the student's code follows.
        followed = replace(part, cases=tuple(attempt.case for attempt in self._attempts[part.name]))
        with contextlib.closing(Screen(self._suite, self._program, followed, self._sandbox, budget)) as screen:
            probes = Probes(screen, self._attempts[part.name], start.text)
            search = Search(start, screen, probes, proposer, budget, _least_likelihood(part))
            for repair in islice(search.repairs(), MAX_PROOFS):
                changes = given + repair.changes
                attempts = self._graded(part, changes, after, budget)
                if _passes(attempts):
                    self._mended[part.name] = changes
                    fields |= self._rules_left(part, changes)
                    return finding("line-hint", repair, self._for_staff(changes), fields)
                if failed := [n for n, attempt in enumerate(attempts.get(part.name, ())) if attempt.status == "failed"]:
                    search.refute(repair, failed[0])
            steps = search.first_steps()
        return self._first_step(part, steps, given, after, budget)

    def _first_step(
        self, part: Part, steps: list[Version], given: tuple[LineChange, ...], after: list[str], budget: Budget
    ) -> Finding | None:
        """A likely edit after which all cases still pass that did, and most of the others too."""
        before = self._attempts[part.name]
        for step in steps[:2]:
            changes = given + step.changes
            attempts = self._graded(part, changes, after, budget)
            now = attempts.pop(part.name, [])
            if now and _is_a_step_forward(before, now) and (not attempts or _passes(attempts)):
                passes = sum(attempt.status == "passed" for attempt in now)
                fields = {"partial": True, "passes": passes, "cases": len(now)} | ({"after": after} if after else {})
                return finding("first-step", step, self._for_staff(changes), fields)
        return None

    def _breaks_a_rule(self, part: Part) -> bool:
        return any(name == part.name for name, _ in self._broken)

    def _rules_left(self, part: Part, changes: tuple[LineChange, ...]) -> dict[str, object]:
        """Where the repair leaves a rule broken, the hint may promise right results and no points."""
        if not self._breaks_a_rule(part):
            return {}
        program = replace(self._program, source=self._text(changes))
        left = rules.broken_parts(replace(self._suite, parts=(part,)), program, self._sandbox)
        return {"breaks_rule": True} if left else {}

    def _text(self, changes: tuple[LineChange, ...]) -> str:
        return Version(self._file.base, changes).text

    def _for_staff(self, changes: tuple[LineChange, ...]) -> str:
        """The repaired file, in which the student's own tests are comments if they would still stop plain Python."""
        program = replace(self._program, source=self._text(changes))
        loaded = with_own_tests(self._suite, program, replace(self._loaded, incidents=()), self._sandbox)
        return runnable(program.source, replace(loaded, outline=Outline()), own_tests=True)

    def _graded(
        self, part: Part, changes: tuple[LineChange, ...], after: list[str], budget: Budget
    ) -> dict[str, list[CaseRun]]:
        """A real run, in a fresh process. Empty where the file does not load or breaks another rule.

        Parts that passed run again too, unless they share nothing with this one.
        """
        program = replace(self._program, source=self._text(changes))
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
                return {}
            attempts = run_parts(suite, program, session, self._sandbox, clock)
        budget.spend(clock.stops * part.seconds * 1e6)
        broken = rules.broken_parts(suite, program, self._sandbox) if _passes(attempts) else {}
        now = [(name, each.fields["rule"]) for name, found in broken.items() for each in found]
        return attempts if all(rule in self._broken for rule in now) else {}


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
