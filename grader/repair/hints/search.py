"""Looks for one or two small edits after which a part passes the cases that it is screened on.

Single edits come first, the likeliest first. One that gets further than the student's own code becomes a lead, and
second edits are tried on top of the leads.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from grader.code.patch import overlap
from grader.model.attempt import Attempt
from grader.model.values import NONE
from grader.repair.edits.edit import Edit
from grader.repair.hints.screen import Budget, Outcome, Probe, Screen

T = TypeVar("T")
Repair = tuple[Edit, ...]

FAILING_PROBES = 4
PASSING_PROBES = 3
CHECKS = 24
"""The cases that a version must pass after the probes, before it is worth a proof."""
MIN_LINES = 700
MAX_LINES = 60_000
BATCH = 48
BATCH_WORK = 100_000
MAX_LEADS = 24
SHARE_FOR_SINGLES = 0.7

_MOVING = {"indentation", "placement", "missing-return", "missing-start", "missing-update", "empty-input", "base-case"}
"""Kinds that can matter although their line did not run."""
_TESTING = {"comparison", "condition", "name", "bound", "index", "order", "constant", "off-by-one", "operator"}
_RETURNING = {"missing-return", "print-or-return", "in-place", "unused-result", "indentation", "result"}
_CONVERTING = {"conversion", "initial-value", "adding", "operator"}
_ENDING = {"missing-update", "base-case", "indentation", "comparison", "jump", "condition"}


class _Lead(NamedTuple):
    edit: Edit
    promise: float
    outcomes: list[Outcome]


class Search:
    def __init__(
        self, screen: Screen, attempts: Sequence[Attempt], budget: Budget, version: Callable[[Repair], str]
    ) -> None:
        """`version` gives the text to run for a repair."""
        self._screen = screen
        self._budget = budget
        self._version = version
        failing, passing, self._rest = _telling(attempts)
        first = [Probe(number, MAX_LINES if _ended(attempts[number]) else MIN_LINES) for number in failing + passing]
        (outcomes,) = screen.run([version(())], first, cover=True)
        counts = [outcome.counted for outcome in outcomes if not outcome.endless]
        self._lines = min(max(MIN_LINES, 4 * max(counts, default=0)), MAX_LINES)
        # A batch cannot be stopped halfway, so it shrinks where each version may take long.
        self._batch = max(2, min(BATCH, BATCH_WORK // (self._lines + len(version(())))))
        # The screen is the judge of what fails here: it does not see all that a real run sees.
        ranked = sorted(zip(first, outcomes, strict=True), key=lambda pair: pair[1].passed)
        self._probes = [Probe(probe.number, self._lines) for probe, _ in ranked]
        self._own = [outcome for _, outcome in ranked]
        self._leads: list[_Lead] = []

    def repairs(self, edits: Sequence[Edit]) -> Iterator[Repair]:
        """Those that pass the screen, for as long as the budget lasts."""
        if not any(outcome.text and not outcome.passed for outcome in self._own):
            return
        reserve = self._budget.left * (1 - SHARE_FOR_SINGLES)
        for batch in _batches([edit for _, edit in _weighed(edits, self._own)], self._batch):
            if self._budget.left <= reserve:
                break
            yield from self._plainest_first(self._checked(self._singles(batch)), edits)
        yield from self._plainest_first(self._pairs(edits), edits)

    def _plainest_first(self, repairs: Iterator[Repair], edits: Sequence[Edit]) -> Iterator[Repair]:
        for repair in repairs:
            yield from dict.fromkeys([self._plainest(repair, edits), repair])

    def _plainest(self, repair: Repair, edits: Sequence[Edit]) -> Repair:
        """The repair that says most truly what is wrong."""
        # The singles may have run out of budget before they came to the second edit.
        if len(repair) == 2 and self._holds(repair[1:]):
            repair = repair[1:]
        # An odd edit may work only because it switches a branch off. Then the mistake is that the branch is there.
        for index, odd in enumerate(repair):
            removal = next((edit for edit in edits if edit.kind == "superfluous" and edit.line == odd.line), None)
            branches = odd.original.split("\n")[odd.line - 1].lstrip().startswith(("if ", "if(", "elif"))
            if removal and branches and odd.kind in _TESTING and odd.likelihood < 0.7 and not odd.other_lines:
                other = (*repair[:index], removal, *repair[index + 1 :])
                if not overlap(patch for edit in other for patch in edit.patches) and self._holds(other):
                    repair = other
        return repair

    def _holds(self, repair: Repair) -> bool:
        (outcomes,) = self._screen.run([self._version(repair)], self._probes)
        return all(outcome.passed for outcome in outcomes) and any(self._checked([repair]))

    def _singles(self, edits: list[Edit]) -> list[Repair]:
        failing = sum(not outcome.passed for outcome in self._own)
        sources = [self._version((edit,)) for edit in edits]
        starts = self._screen.run(sources, self._probes[:failing])
        changed = [index for index, start in enumerate(starts) if _progress(self._own, start)]
        ends = self._screen.run([sources[index] for index in changed], self._probes[failing:], again=True)
        passing: list[Repair] = []
        for index, end in zip(changed, ends, strict=True):
            outcomes = self._patient(sources[index], starts[index] + end, self._probes)
            if all(outcome.passed for outcome in outcomes):
                passing.append((edits[index],))
            elif progress := _progress(self._own, outcomes):
                self._leads.append(_Lead(edits[index], progress * edits[index].likelihood, outcomes))
        return passing

    def _patient(self, source: str, outcomes: list[Outcome], probes: list[Probe]) -> list[Outcome]:
        """A version that fails only by running out of lines may just need more than the student's own code did."""
        if self._budget.left < 4 * MAX_LINES or not any(outcome.passed for outcome in outcomes):
            return outcomes
        failed = [probe for probe, outcome in zip(probes, outcomes, strict=True) if not outcome.passed]
        if not failed or any(o.text and not o.passed and not o.endless for o in outcomes):
            return outcomes
        longest = max(outcome.counted for outcome in outcomes if outcome.passed)
        if longest * 8 < self._lines:
            return outcomes
        more = [Probe(probe.number, min(20 * probe.lines, MAX_LINES)) for probe in failed]
        retried = iter(self._screen.run([source], more, again=True)[0])
        return [outcome if outcome.passed else next(retried) for outcome in outcomes]

    def _checked(self, repairs: list[Repair]) -> Iterator[Repair]:
        """Those that pass more cases too. A case that one of them fails will probe the next."""
        for repair in repairs:
            if self._budget.left <= 0:
                return
            source = self._version(repair)
            for numbers in (self._rest[:3], self._rest[3:CHECKS]):
                probes = [Probe(number, min(10 * self._lines, MAX_LINES)) for number in numbers]
                outcomes = self._patient(source, self._screen.run([source], probes, again=True)[0], probes)
                if failed := [n for n, outcome in zip(numbers, outcomes, strict=True) if not outcome.passed]:
                    self.refute(repair, failed[0])
                    break
            else:
                yield repair

    def refute(self, repair: Repair, number: int) -> None:
        """This repair passed the probes but fails that case."""
        self._rest = [number, *(other for other in self._rest if other != number)]
        if len(repair) == 1:
            self._leads.append(_Lead(repair[0], repair[0].likelihood, []))

    def _pairs(self, edits: Sequence[Edit]) -> Iterator[Repair]:
        leads = self._best_leads()
        probes = self._probes + [Probe(number, 2 * self._lines) for number in self._rest[:3]]
        retold = self._screen.run([self._version((lead.edit,)) for lead in leads], probes, cover=True)
        pairs: list[tuple[float, int, Repair]] = []
        for lead, outcomes in zip(leads, retold, strict=True):
            failed = [index for index, outcome in enumerate(outcomes) if not outcome.passed]
            if failed:
                telling = max(failed, key=lambda index: min(outcomes[index].counted, 40))
                weighed = _weighed(edits, outcomes, moved=_moves_lines(lead.edit))
                pairs += [(lead.promise * weight, telling, (lead.edit, edit)) for weight, edit in weighed[:400]]
        pairs.sort(key=lambda pair: -pair[0])
        for batch in _batches(_distinct(pairs), 3 * self._batch):
            if self._budget.left <= 0:
                return
            alive: set[Repair] = set()
            for index in sorted({index for index, _ in batch}):
                group = [repair for telling, repair in batch if telling == index]
                for chosen in ([probes[index]], probes[:2], probes[2:]):
                    results = self._screen.run([*map(self._version, group)], chosen, again=len(chosen) > 1)
                    group = [r for r, result in zip(group, results, strict=True) if all(o.passed for o in result)]
                alive.update(group)
            yield from self._checked([repair for _, repair in batch if repair in alive])

    def _best_leads(self) -> list[_Lead]:
        """Of leads that do the same, the likeliest counts most."""
        seen: dict[tuple[str, ...], int] = {}
        leads = []
        for lead in sorted(self._leads, key=lambda lead: -lead.promise):
            behaviour = tuple(outcome.text for outcome in lead.outcomes)
            seen[behaviour] = seen.get(behaviour, 0) + 1
            leads.append(lead._replace(promise=lead.promise / seen[behaviour]))
        return sorted(leads, key=lambda lead: -lead.promise)[:MAX_LEADS] if self._budget.left > 0 else []


def _telling(attempts: Sequence[Attempt]) -> tuple[list[int], list[int], list[int]]:
    """Failing and passing cases to probe with, and the order in which to check the others."""
    numbers = [number for number, attempt in enumerate(attempts) if attempt.case.kind != "hidden"]
    if all(attempts[number].status != "failed" for number in numbers):
        numbers = list(range(len(attempts)))
    failed = [number for number in numbers if attempts[number].status == "failed"]
    passed = [number for number in numbers if attempts[number].status == "passed"]
    symptoms: dict[object, int] = {}
    for number in failed:
        seen = attempts[number].observations[-1]
        symptoms.setdefault((seen.stop, seen.raised and seen.line, seen.value == NONE), number)
    smallest = [number for number in failed if attempts[number].case.kind == "generated"][:1]
    failing = list(dict.fromkeys([*symptoms.values(), *smallest, *_spread(failed, FAILING_PROBES)]))[:FAILING_PROBES]
    passing = _spread(passed, PASSING_PROBES)
    early = [number for number in numbers if attempts[number].case.kind == "generated"][:4]
    rest = dict.fromkeys([*_spread(failed, CHECKS // 3), *early, *_spread(numbers, CHECKS)])
    return failing, passing, [number for number in rest if number not in failing and number not in passing]


def _ended(attempt: Attempt) -> bool:
    return not any(seen.stop or (seen.raised and seen.raised.type == "RecursionError") for seen in attempt.observations)


def _spread(items: list[int], count: int) -> list[int]:
    return items if len(items) <= count else [items[index * len(items) // count] for index in range(count)]


def _progress(before: list[Outcome], after: list[Outcome]) -> float:
    """How much nearer a version is, from 0 to 1. It may be given the first few outcomes only."""
    pairs = list(zip(before, after, strict=False))
    failing = sum(not old.passed for old, _ in pairs)
    gained = sum(new.passed and not old.passed for old, new in pairs)
    lost = sum(old.passed and not new.passed for old, new in pairs)
    if gained:
        return (0.5 + 0.5 * gained / failing) * 0.3**lost
    further = any(_stage(new) > _stage(old) or _crashes_later(old, new) for old, new in pairs if not old.passed)
    return 0.35 * further * 0.3**lost


def _stage(outcome: Outcome) -> int:
    if outcome.mismatch is None or outcome.seen.value is None:
        return 0
    if outcome.mismatch.types and not outcome.mismatch.only_types:
        return 1 if outcome.seen.value == NONE else 2 if not outcome.mismatch.path else 3
    return 5 if outcome.mismatch.only_types or outcome.mismatch.channel == "arguments" else 4


def _crashes_later(old: Outcome, new: Outcome) -> bool:
    return bool(old.seen.raised and (new.seen.raised or new.endless)) and new.counted > old.counted + 1


def _weighed(edits: Sequence[Edit], outcomes: list[Outcome], moved: bool = False) -> list[tuple[float, Edit]]:
    """The edits that could mend these failures, the likeliest first. `moved`: their line numbers have shifted."""
    failures = [outcome for outcome in outcomes if not outcome.passed and outcome.text]
    shifts = (-2, -1, 0, 1) if moved else (0,)
    ran = {line + shift for outcome in failures for line in outcome.covered for shift in shifts}
    crashed = {(outcome.seen.line or 0) + shift for outcome in failures if outcome.seen.raised for shift in shifts}
    suspected: set[str] = set()
    for outcome in failures:
        if outcome.endless:
            suspected |= _ENDING
        elif outcome.seen.value == NONE:
            suspected |= _RETURNING
        elif outcome.mismatch and outcome.mismatch.types:
            suspected |= _CONVERTING
        elif outcome.mismatch and outcome.mismatch.channel == "arguments":
            suspected.add("copy")
    weighed = []
    for edit in edits:
        if edit.line in ran or edit.kind in _MOVING or not ran.isdisjoint(edit.other_lines):
            weight = edit.likelihood * (1.5 if edit.line in crashed else 1) * (1.5 if edit.kind in suspected else 1)
            weighed.append((weight, edit))
    return sorted(weighed, key=lambda pair: -pair[0])


def _moves_lines(edit: Edit) -> bool:
    return any("\n" in text or "\n" in edit.original[start:end] for start, end, text in edit.patches)


def _distinct(pairs: list[tuple[float, int, Repair]]) -> Iterator[tuple[int, Repair]]:
    tried = set()
    for _, telling, (first, second) in pairs:
        patches = frozenset(first.patches + second.patches)
        if first is not second and patches not in tried and not overlap(first.patches + second.patches):
            tried.add(patches)
            yield telling, (first, second)


def _batches(items: Iterator[T] | list[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
