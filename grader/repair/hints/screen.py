"""Tries edited versions of a file on a few cases, many to a process, and keeps account of the work."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from grader.model.case_run import Mismatch
from grader.model.observation import Observation
from grader.model.suite import Expected, Part, Suite
from grader.model.trial import Candidate, Program, Trial
from grader.repair.hints.budget import PER_BATCH, PER_CHARACTER, PER_FOLDER, PER_LINE, PER_PROCESS, PER_STEP, Budget
from grader.repair.hints.nearness import nearness
from grader.sandbox import Sandbox
from grader.verdict.judge import judge

SPARE_SECONDS = 0.25
"""For a step, on top of what its lines can take. It ends work that runs no lines, such as `9 ** 9 ** 9`."""
MAX_ADDED_LINES = 200
HOPELESS_DEATHS = 2
"""Where the very first trials all cost the process its life, so would nearly every edit, and the search ends."""

Observations = tuple[Observation, ...]


class Probe(NamedTuple):
    number: int
    """Of the case in its part."""
    lines: int
    """How many it may run."""


class Outcome(NamedTuple):
    key: int
    """Equal for versions that did the same on this case."""
    mismatch: Mismatch | None
    seen: Observation
    """Of the step that failed, else of the last."""
    expected: Expected
    """Of that step."""
    nearness: float
    """From 0 to 1, which is passed."""
    counted: int = 0
    covered: tuple[int, ...] = ()
    held: tuple[tuple[str, str], ...] = ()

    @property
    def passed(self) -> bool:
        return self.mismatch is None

    @property
    def endless(self) -> bool:
        return self.seen.stop == "time-limit"


_UNTRIED = (Observation(stop="crash"),)


class Screen:
    """A filter that decides nothing: versions share a process, so what passes here still needs a real run."""

    def __init__(self, suite: Suite, program: Program, part: Part, sandbox: Sandbox, budget: Budget) -> None:
        self._suite = suite
        self._program = program
        self._part = part
        self._sandbox = sandbox
        self._budget = budget
        self._judged: dict[tuple[int, bytes], Outcome] = {}
        self._compiled: set[str] = set()
        self._trials = self._deaths = 0
        # The file's own imports are done before the candidates, which have no time for them. The empty lines are room
        # for what edits add, since a reply may not name a line past the end of the file.
        self._session = sandbox.open(replace(program, source=program.source + "\n" * MAX_ADDED_LINES))
        budget.spend(PER_PROCESS)

    def close(self) -> None:
        self._session.close()

    def run(self, sources: Sequence[str], probes: Sequence[Probe], *, cover: bool = False) -> list[list[Outcome]]:
        """For each source, the outcome of each probe. With `cover`, those tell which lines ran."""
        if not sources or not probes:
            return [[] for _ in sources]
        trials = []
        for source in sources:
            for index, probe in enumerate(probes):
                trial = self._part.cases[probe.number].trial
                watch = trial.watch if self._part.arguments else None
                fresh = index == 0 or trial.fresh
                trials.append(replace(trial, candidate=Candidate(source, probe.lines, cover), fresh=fresh, watch=watch))
        self._budget.spend(PER_BATCH + PER_CHARACTER * sum(map(len, set(sources) - self._compiled)))
        self._compiled.update(sources)
        runs = self._observed(trials, SPARE_SECONDS + 5e-6 * max(probe.lines for probe in probes))
        outcomes = self._outcomes([probe.number for _ in sources for probe in probes], runs)
        return [outcomes[start : start + len(probes)] for start in range(0, len(outcomes), len(probes))]

    def _observed(self, trials: list[Trial], seconds: float) -> list[Observations]:
        runs: list[Observations] = []
        while len(runs) < len(trials) and not self._budget.is_overdrawn:
            for seen in self._session.run(trials[len(runs) :], seconds):
                trial, last = trials[len(runs)], seen[-1]
                runs.append(seen)
                self._trials += 1
                files = PER_FOLDER if self._program.files or trial.files or trial.collect else 0
                lines = min(max(last.counted, 0), trial.candidate.lines if trial.candidate else 0)
                self._budget.spend(PER_STEP * len(seen) + PER_LINE * lines + files + len(last.value or last.output) / 8)
                self._budget.seconds -= sum(step.seconds for step in seen)
                self._deaths += last.stop == "memory-limit" or bool(last.stop and not last.counted)
                if self._deaths == self._trials == HOPELESS_DEATHS:
                    self._budget.seconds = 0
                if last.stop and not last.counted:
                    # The process died, and the meter's count with it.
                    self._budget.spend(PER_PROCESS + 1e6 * seconds)
                if self._budget.is_overdrawn:
                    break
        return runs + [_UNTRIED] * (len(trials) - len(runs))

    def _outcomes(self, numbers: list[int], runs: list[Observations]) -> list[Outcome]:
        """Most versions give one of a few answers, and each answer is judged once."""
        keys = [(number, _answer(seen)) for number, seen in zip(numbers, runs, strict=True)]
        new = {
            key: (self._part.cases[key[0]], seen)
            for key, seen in zip(keys, runs, strict=True)
            if key not in self._judged
        }
        self._budget.spend(PER_STEP * len(new))
        if any(step.check for case, _ in new.values() for step in case.expected):
            self._budget.spend(PER_PROCESS + 3 * PER_STEP * len(new))
        mismatches = judge(self._suite, self._part, list(new.values()), self._program.source, self._sandbox)
        for (key, (case, seen)), mismatch in zip(new.items(), mismatches, strict=True):
            step = min(mismatch.step, len(seen) - 1) if mismatch else len(seen) - 1
            near = nearness(case, seen, mismatch)
            self._judged[key] = Outcome(len(self._judged), mismatch, seen[step], case.expected[step], near)
        return [
            Outcome(*self._judged[key][:5], seen[-1].counted, seen[-1].covered, seen[-1].held)
            for key, seen in zip(keys, runs, strict=True)
        ]


def _answer(observations: Observations) -> bytes:
    return msgspec.msgpack.encode([replace(seen, seconds=0, counted=0, covered=(), held=()) for seen in observations])
