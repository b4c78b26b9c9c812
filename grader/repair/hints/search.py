"""A best-first search for the likeliest repair of one part.

One queue holds all that is still to try, the most promising first. A version that gets further than the one it was
made from becomes a lead: edits are worked out afresh for it, so that mistakes are mended one after another. Mistakes
that hide each other give no such sign. For those, the differences with a right program are tried in combination, and
the likeliest edits in pairs.
Once a repair is found, the search goes on for a while with only those candidates that could be likelier.
"""

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations, count
from math import comb, prod
from typing import NamedTuple

from grader.code.patch import overlap, patched
from grader.repair.borrowing.transplants import Transplant
from grader.repair.edits.edit import Edit
from grader.repair.hints.budget import Budget
from grader.repair.hints.experience import Experience
from grader.repair.hints.merit import Assessor
from grader.repair.hints.probes import Probes, gets_worse, progress
from grader.repair.hints.proposals import Proposals, Proposer
from grader.repair.hints.screen import Outcome, Probe, Screen
from grader.repair.hints.suspicion import Suspicion
from grader.repair.hints.version import FURTHER_MISTAKE, Version

MAX_CHANGES = 4
LEAD = 0.6
"""The weight of the first edits of a lead, as a share of its promise."""
NEAREST_DONORS = 6
"""The others are looked at only when the likely edits have not helped."""
MAX_CROSSED = 12
MAX_PAIRED = 28
"""So many of the likeliest edits are also tried two at a time."""
PAIR = 0.25
"""The weight of two edits together, as a share of the product of their weights."""
FIRST_BATCH = 12
BATCH = 48
BATCH_WORK = 100_000
LIKELY_FIRST_STEP = 0.7
SURE = 0.93
"""An edit as likely as this is followed even where it shows no gain, since another mistake may hide that."""
GOOD_MERIT = 0.1
WORK_TO_IMPROVE = 80_000
"""What the search may still spend after a good repair; four times as much after a poor one."""
_ANSWERS = ("empty-input", "missing-return", "result", "missing-start")
"""Kinds that fill in a value. Any value ends a crash or a `None`, so that alone is no sign of the right one."""


@dataclass
class Lead:
    version: Version
    promise: float
    outcomes: list[Outcome]
    """On all probes."""
    failing: list[tuple[Probe, Outcome]]
    """The one or two cases that its edits are tried on first."""
    before: str
    """The text that it was made from."""
    improvements: list[tuple[tuple[Edit, ...], "Lead"]] = field(default_factory=list)
    """Its edits after which more cases pass, each with the lead that it became."""


class _Candidate(NamedTuple):
    lead: Lead
    edits: tuple[Edit, ...]
    put_off: bool = False

    @property
    def likelihood(self) -> float:
        return self.lead.version.likelihood * prod(FURTHER_MISTAKE * edit.likelihood for edit in self.edits)


class Search:
    def __init__(
        self,
        start: Version,
        screen: Screen,
        probes: Probes,
        proposer: Proposer,
        assessor: Assessor,
        budget: Budget,
        least: float,
    ) -> None:
        """A repair that is less likely than `least` is not looked for."""
        self._screen = screen
        self._probes = probes
        self._proposer = proposer
        self._budget = budget
        self._least = least
        self._assessor = assessor
        self._queue: list[tuple[float, int, _Candidate | Callable[[], None]]] = []
        self._order = count()
        self._start = start.text
        self._tried = {start.text}
        self._assessed: set[str] = set()
        self._behaviours: Counter[tuple[object, ...]] = Counter()
        self._experience = Experience()
        self._found: list[tuple[float, Version]] = []
        self._first_steps: list[Lead] = []
        """The leads that one edit of the student's own text gave."""
        self._follow(start, 1.0, probes.own, start.text)

    def repairs(self) -> Iterator[Version]:
        """Those that pass the screen, the best first, for as long as the budget lasts."""
        largest = max(2, min(BATCH, BATCH_WORK // (self._probes.lines + len(self._start))))
        size = min(FIRST_BATCH, largest)
        while True:
            left_at_first = None
            while self._queue and self._budget.left > self._floor(left_at_first):
                self._try(self._take(size))
                size = min(2 * size, largest)
                if self._found and left_at_first is None:
                    left_at_first = self._budget.left
            if not self._found:
                return
            yield self._found.pop(0)[1]

    def first_steps(self) -> list[Version]:
        """For when no repair is found: very likely single edits after which more cases pass, the best first."""
        leads = [lead for lead in self._first_steps if lead.version.likelihood >= LIKELY_FIRST_STEP]
        leads = [lead for lead in leads if 2 * len(_passed(lead)) >= len(lead.outcomes)]
        best = sorted(leads, key=lambda lead: -lead.promise)[:4]
        return [lead.version for lead in best if self._assessor.merit(lead.version) >= 0.7 * lead.version.likelihood]

    def _floor(self, left_at_first: float | None) -> float:
        """Where the search stops, given the budget that was left when it found its first repair."""
        if left_at_first is None:
            return 0
        return max(left_at_first - WORK_TO_IMPROVE * (1 if self._found[0][0] >= GOOD_MERIT else 4), 0)

    def refute(self, repair: Version, number: int) -> None:
        """This repair passed the screen, but not that case in a real run."""
        self._probes.promote(number)
        # The others that were found may well fail it too, and each would cost a proof.
        self._found = [pair for pair in self._found if self._probes.failing_check(pair[1].text) is None]
        self._follow_refuted(repair, 0.8 * repair.likelihood, number, self._start)

    @property
    def _bar(self) -> float:
        return max(self._least, self._found[0][0] if self._found else 0)

    def _push(self, weight: float, item: _Candidate | Callable[[], None]) -> None:
        heapq.heappush(self._queue, (-weight, next(self._order), item))

    def _take(self, size: int) -> dict[str, _Candidate]:
        batch: dict[str, _Candidate] = {}
        while self._queue and len(batch) < size and self._budget.left > 0:
            weight, _, item = heapq.heappop(self._queue)
            if not isinstance(item, _Candidate):
                item()
            elif not item.put_off and (factor := self._known(item)) < 1:
                self._push(-weight * factor, item._replace(put_off=True))
            elif item.likelihood > self._bar:
                patches = [patch for edit in item.edits for patch in edit.patches]
                if not overlap(patches) and (text := patched(item.lead.version.text, patches)) not in self._tried:
                    self._tried.add(text)
                    batch[text] = item
        return batch

    def _known(self, candidate: _Candidate) -> float:
        """Until a version wins a case, its changes may only have brought to light what another edit does."""
        lead = candidate.lead
        if len(candidate.edits) > 1 or all(self._probes.own[index].passed for index in _passed(lead)):
            return 1
        return self._experience.factor(candidate.edits[0], (outcome for _, outcome in lead.failing))

    def _follow(self, version: Version, promise: float, outcomes: list[Outcome], before: str) -> Lead:
        failing = [pair for pair in zip(self._probes.all, outcomes, strict=True) if not pair[1].passed]
        lead = Lead(version, promise, outcomes, _most_telling(failing), before)
        if failing and len(version.changes) < MAX_CHANGES:
            self._push(promise * LEAD, partial(self._vet, lead))
        return lead

    def _follow_refuted(self, version: Version, promise: float, number: int, before: str) -> Lead:
        probe = Probe(number, 2 * self._probes.lines)
        *outcomes, failure = self._screen.run([version.text], [*self._probes.all, probe])[0]
        lead = Lead(version, promise, outcomes, [(probe, failure)], before)
        if not failure.passed and len(version.changes) < MAX_CHANGES:
            self._push(promise * LEAD, partial(self._vet, lead))
        return lead

    def _vet(self, lead: Lead) -> None:
        """A few probes are often won by luck, and to run the checks costs far less than to follow a false lead."""
        if lead.version.changes and lead.version.likelihood * FURTHER_MISTAKE > self._bar:
            lost, won = self._probes.lost_and_won(lead.before, lead.version.text)
            lead.promise *= max((won + 1) / (won + 1 + 3 * lost), 0.15)
        self._push(lead.promise * LEAD, partial(self._expand, lead))

    def _expand(self, lead: Lead) -> None:
        """Queues the edits of a lead."""
        version = lead.version
        if version.likelihood * FURTHER_MISTAKE * 0.9 <= self._bar:
            return
        probes = list(dict.fromkeys([*self._probes.all, *(probe for probe, _ in lead.failing)]))
        (outcomes,) = self._screen.run([version.text], probes, cover=True)
        suspicion = Suspicion(outcomes)
        proposals = self._proposer.proposals(version.text, NEAREST_DONORS, suspicion.clues)
        self._enqueue(lead, suspicion, proposals)
        if len(version.changes) < 2:
            self._push(PAIR * lead.promise, partial(self._pair, lead, suspicion, proposals.edits))
            self._push(0.3 * lead.promise, partial(self._widen, lead, suspicion))

    def _pair(self, lead: Lead, suspicion: Suspicion, edits: Sequence[Edit]) -> None:
        """The second mistake may be on a line that the first keeps from running, so only one edit must be in reach."""
        likely = [edit for edit in edits if not edit.needs and edit.kind != "empty-input"]
        for pair in combinations(heapq.nlargest(MAX_PAIRED, likely, key=lambda edit: edit.likelihood), 2):
            if any(map(suspicion.reaches, pair)):
                self._push(PAIR * lead.promise * prod(edit.likelihood for edit in pair), _Candidate(lead, pair))

    def _widen(self, lead: Lead, suspicion: Suspicion) -> None:
        if not self._found or self._found[0][0] < GOOD_MERIT:
            self._enqueue(lead, suspicion, self._proposer.from_further_donors(lead.version.text, NEAREST_DONORS))

    def _enqueue(self, lead: Lead, suspicion: Suspicion, proposals: Proposals) -> None:
        for edit in proposals.edits:
            if not edit.needs and (weight := suspicion.weight(edit)):
                candidate = _Candidate(lead, (edit,))
                self._push(lead.promise * weight * max(self._known(candidate), 1), candidate)
        for transplant in proposals.transplants:
            differences = len(transplant.edits)
            for size in range(2, min(differences, MAX_CHANGES - len(lead.version.changes)) + 1):
                # All differences together pass, so the fewer ways there are to choose some, the likelier each is.
                weight = lead.promise * 1.3 * transplant.closeness * 0.85**size / comb(differences, size) ** 0.4
                self._push(weight, partial(self._combine, lead, transplant, size, weight, suspicion))

    def _combine(self, lead: Lead, transplant: Transplant, size: int, weight: float, suspicion: Suspicion) -> None:
        for edits in combinations(transplant.edits, size):
            brought = frozenset().union(*(edit.brings for edit in edits))
            if all(edit.needs <= brought for edit in edits) and any(map(suspicion.reaches, edits)):
                typical = prod(edit.likelihood for edit in edits) ** (1 / size)
                self._push(weight * min(1, typical / 0.45) ** 0.5, _Candidate(lead, edits))

    def _try(self, batch: dict[str, _Candidate]) -> None:
        passing = []
        for lead in {id(candidate.lead): candidate.lead for candidate in batch.values()}.values():
            own = {text: candidate for text, candidate in batch.items() if candidate.lead is lead}
            for text, outcomes in self._on_failing_cases(lead, own).items():
                if all(outcome.passed for outcome in outcomes):
                    passing.append(text)
                elif len(own[text].edits) == 1 and (gain := _gain(own[text], [o for _, o in lead.failing], outcomes)):
                    # It is no repair, so its other cases can wait until it is its turn to be a lead.
                    weight = self._promise(own[text], gain, outcomes)
                    weight *= 1.5 if any(outcome.passed for outcome in outcomes) else LEAD
                    self._push(weight, partial(self._run_all, {text: own[text]}))
        self._run_all({text: batch[text] for text in sorted(passing, key=lambda text: -batch[text].likelihood)})

    def _on_failing_cases(self, lead: Lead, batch: dict[str, _Candidate]) -> dict[str, list[Outcome]]:
        """Without those that the first case rules out: an edit that makes it worse, a combination that fails it."""
        (probe, old), *others = lead.failing
        seen = dict(zip(batch, self._screen.run(list(batch), [probe]), strict=True))
        singles = {text: candidate.edits[0] for text, candidate in batch.items() if len(candidate.edits) == 1}
        alive = [text for text, (new,) in seen.items() if new.passed or (text in singles and not gets_worse(old, new))]
        for text, more in zip(alive, self._screen.run(alive, [probe for probe, _ in others]), strict=True):
            seen[text] += more
        for text, edit in singles.items():
            self._experience.note(edit, [outcome for _, outcome in lead.failing], seen[text])
        return {text: seen[text] for text in alive}

    def _run_all(self, batch: dict[str, _Candidate]) -> None:
        texts = [text for text, candidate in batch.items() if candidate.likelihood > self._bar]
        for text, outcomes in zip(texts, self._screen.run(texts, self._probes.all), strict=True):
            if batch[text].likelihood > self._bar:
                self._weigh(batch[text], self._probes.patiently(text, self._probes.all, outcomes))

    def _promise(
        self, candidate: _Candidate, gain: float, outcomes: list[Outcome], refuter: int | None = None
    ) -> float:
        """Of candidates that do the same, the first is the likeliest, and the others count ever less."""
        behaviour = (refuter, *(outcome.key for outcome in outcomes))
        self._behaviours[behaviour] += 1
        likelihood = prod(edit.likelihood for edit in candidate.edits)
        return float(
            candidate.lead.promise
            * gain
            * likelihood
            / self._behaviours[behaviour] ** (1 if len(outcomes) > 2 else 0.5)
        )

    def _worth(self, candidate: _Candidate, outcomes: list[Outcome]) -> float:
        """A factor for a lead. To follow one costs as much as a hundred candidates, so passed cases count most."""
        pairs = list(zip(candidate.lead.outcomes, outcomes, strict=True))
        if any(new.passed and not old.passed for old, new in pairs):
            return (
                1
                + sum(new.passed - old.passed for old, new in pairs) / len(pairs)
                + all(new.passed for _, new in pairs)
            )
        # Of the many ways to fill in one place that win no case, only the first few are worth a look.
        edit = candidate.edits[0]
        self._behaviours[place := (edit.line, edit.kind)] += 1
        return (0.3 if edit.kind in _ANSWERS else 1) / self._behaviours[place]

    def _weigh(self, candidate: _Candidate, outcomes: list[Outcome]) -> None:
        """Takes a candidate that got further as a repair, as a lead, or not at all."""
        parent = candidate.lead
        passes = all(outcome.passed for outcome in outcomes)
        gain = 0.9 if passes else _gain(candidate, parent.outcomes, outcomes)
        if not gain:
            return
        version = parent.version.edited(candidate.edits)
        if self._assessor.is_hopeless(version):
            return
        refuter = self._probes.failing_check(version.text) if passes else None
        if passes and refuter is None:
            self._accept(version)
            return
        promise = self._promise(candidate, gain, outcomes, refuter) * self._worth(candidate, outcomes)
        lead = (
            self._follow(version, promise, outcomes, parent.version.text)
            if refuter is None
            else self._follow_refuted(version, promise, refuter, parent.version.text)
        )
        if len(version.changes) == 1:
            self._first_steps.append(lead)
        self._cross(candidate, lead)

    def _cross(self, candidate: _Candidate, lead: Lead) -> None:
        """Two edits of one version that each make other cases pass may well mend two independent mistakes."""
        parent = candidate.lead
        passed, before = _passed(lead), _passed(parent)
        if before < passed and len(parent.version.changes) + 2 * len(candidate.edits) <= MAX_CHANGES:
            for edits, sibling in parent.improvements[:MAX_CROSSED]:
                if not (passed <= _passed(sibling) or _passed(sibling) <= passed):
                    self._push(2 * min(lead.promise, sibling.promise), _Candidate(parent, edits + candidate.edits))
            parent.improvements.append((candidate.edits, lead))

    def _accept(self, version: Version) -> None:
        version = self._reduced(version)
        if version.text in self._assessed:
            return
        self._assessed.add(version.text)
        merit = self._assessor.merit(version)
        if merit > self._least:
            self._found = sorted([*self._found, (merit, version)], key=lambda pair: -pair[0])
            if len(version.changes) > 1 and self._found[0][1] is version:
                self._seek_better_changes(version)

    def _reduced(self, version: Version) -> Version:
        """Without the changes that it passes without."""
        for change in sorted(version.changes, key=lambda change: change.likelihood):
            smaller = version.without(change)
            if smaller.changes and smaller.text != version.text and self._probes.passes(smaller.text):
                version = smaller
        return version

    def _seek_better_changes(self, repair: Version) -> None:
        """With the other mistakes mended, a likelier edit may do for the least likely change."""
        weakest = min(repair.changes, key=lambda change: change.likelihood)
        rest = repair.without(weakest)
        if weakest.likelihood < 0.6 and rest.text != repair.text:
            (outcomes,) = self._screen.run([rest.text], self._probes.all)
            if not all(outcome.passed for outcome in outcomes):
                self._follow(rest, 2.0, outcomes, self._start)
            elif (number := self._probes.failing_check(rest.text)) is not None:
                self._follow_refuted(rest, 2.0, number, self._start)


def _gain(candidate: _Candidate, before: Sequence[Outcome], after: Sequence[Outcome]) -> float:
    is_sure = all(edit.likelihood >= SURE for edit in candidate.edits)
    return max(progress(before, after), 0.4 * is_sure)


def _passed(lead: Lead) -> set[int]:
    return {index for index, outcome in enumerate(lead.outcomes) if outcome.passed}


def _most_telling(failing: Sequence[tuple[Probe, Outcome]]) -> list[tuple[Probe, Outcome]]:
    """A case that takes some steps is seldom passed by chance. The shortest shows progress soonest."""
    if len(failing) < 2:
        return list(failing)
    long = max(failing, key=lambda pair: min(pair[1].counted, 20))
    return [long, min((pair for pair in failing if pair is not long), key=lambda pair: pair[1].counted)]
