"""Tries edited programs on a few cases, many to a process, and keeps account of the work."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from grader import runner
from grader.model.attempt import Mismatch
from grader.model.observation import Observation
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program, Step, Trial
from grader.model.values import parse
from grader.repair.hints.budget import PER_BATCH, PER_CHARACTER, PER_FOLDER, PER_LINE, PER_PROCESS, PER_TRIAL, Budget
from grader.repair.hints.nearness import nearness
from grader.runner.start import PACKAGE
from grader.sandbox import Sandbox
from grader.verdict.judge import judge

PATIENCE = 2
"""A version that runs out of lines this often skips its other probes."""
SPARE_SECONDS = 0.25
"""On top of several times what a batch can count to. Only for what no count stops, such as `9 ** 9 ** 9`."""

_ANSWERS = msgspec.json.Decoder(list[list[tuple[str, Annotated[int, msgspec.Meta(ge=0, le=1 << 24)], frozenset[int]]]])
_OBSERVATIONS = msgspec.json.Decoder(tuple[Observation, ...])


class Probe(NamedTuple):
    number: int
    """Of the case in its part."""
    lines: int
    """How many it may run."""


class Outcome(NamedTuple):
    key: str
    """Equal for versions that did the same."""
    mismatch: Mismatch | None
    seen: Observation
    """Of the step that failed, else of the last."""
    nearness: float = 0
    """From 0 to 1, which is passed."""
    counted: int = 0
    covered: frozenset[int] = frozenset()

    @property
    def tried(self) -> bool:
        return bool(self.key)

    @property
    def passed(self) -> bool:
        return self.mismatch is None

    @property
    def endless(self) -> bool:
        return self.seen.stop == "time-limit"


UNTRIED = Outcome("", Mismatch(0, "value"), Observation(stop="crash"))


@cache
def _setup() -> str:
    """The screen as a member of the runner's package, whose modules are already loaded in the sandbox."""
    return f"__package__ = {PACKAGE!r}\n" + Path(runner.__file__).with_name("screen.py").read_text("utf-8")


class Screen:
    """Sends the cases' inputs into the sandbox and judges here what comes back."""

    def __init__(self, suite: Suite, program: Program, part: Part, sandbox: Sandbox, budget: Budget) -> None:
        self._suite = suite
        self._program = program
        self._part = part
        self._sandbox = sandbox
        self._budget = budget
        self._judged: dict[tuple[int, str], Outcome] = {}
        self._session = sandbox.open(Program("", program.modules, _setup(), limits=program.limits))
        budget.spend(PER_PROCESS)

    def close(self) -> None:
        self._session.close()

    def run(self, sources: Sequence[str], probes: Sequence[Probe], *, cover: bool = False) -> list[list[Outcome]]:
        """For each source, the outcome of each probe."""
        if not sources or not probes:
            return [[] for _ in sources]
        counts = sum(sorted(probe.lines for probe in probes)[0 if cover else -PATIENCE :])
        trials = [self._part.cases[probe.number].trial for probe in probes]
        overhead = sum(PER_TRIAL + PER_FOLDER * bool(self._program.files or t.files or t.collect) for t in trials)
        most = sum(PER_CHARACTER * len(source) + overhead + PER_LINE * counts for source in sources)
        seconds = SPARE_SECONDS + 3e-6 * most
        answers = self._answers(sources, probes, cover, seconds)
        if answers is None:
            self._budget.spend(seconds * 1e6)
            return [[UNTRIED] * len(probes) for _ in sources]
        self._budget.spend(PER_BATCH + PER_CHARACTER * sum(map(len, sources)))
        self._budget.spend(sum(overhead + PER_LINE * sum(counted for _, counted, _ in answer) for answer in answers))
        self._judge([(p.number, text) for answer in answers for p, (text, _, _) in zip(probes, answer, strict=False)])
        outcomes = []
        for answer in answers:
            tried = [
                Outcome(*self._judged[probe.number, text][:4], counted, covered)
                for probe, (text, counted, covered) in zip(probes, answer, strict=False)
            ]
            outcomes.append(tried + [UNTRIED] * (len(probes) - len(tried)))
        return outcomes

    def _answers(
        self, sources: Sequence[str], probes: Sequence[Probe], cover: bool, seconds: float
    ) -> list[list[tuple[str, int, frozenset[int]]]] | None:
        program = self._program
        job = {
            "sources": sources,
            "trials": [self._trial(self._part.cases[probe.number], probe.lines) for probe in probes],
            "setup": program.setup,
            "names": program.names,
            "seeds": "random" in program.source or "random" in program.setup,
            "cover": cover,
            "patience": len(probes) if cover else PATIENCE,
        }
        trial = Trial((Step(f"screen({json.dumps(job)!r})"),))
        for (seen,) in self._session.run([trial], seconds):
            if seen.value and isinstance(text := parse(seen.value), str):
                try:
                    answers = _ANSWERS.decode(text)
                except (msgspec.DecodeError, UnicodeError):
                    break
                if len(answers) == len(sources):
                    return answers
        self._session.restart()
        return None

    def _trial(self, case: Case, lines: int) -> dict[str, object]:
        trial = case.trial
        return {
            "steps": [step.argv if step.source is None else step.source for step in trial.steps],
            "stdin": trial.stdin,
            "files": {name: content.hex() for name, content in (self._program.files | trial.files).items()},
            "collect": trial.collect,
            "watch": trial.watch if self._part.arguments else None,
            "keep_output": trial.keep_output,
            "lines": lines,
        }

    def _judge(self, answers: list[tuple[int, str]]) -> None:
        """Most versions give one of a few answers, and each answer is judged once."""
        new = [answer for answer in dict.fromkeys(answers) if answer not in self._judged]
        runs = [(self._part.cases[number], _observations(text)) for number, text in new]
        self._budget.spend(sum(PER_TRIAL + len(text) / 4 for _, text in new))
        if any(step.check for case, _ in runs for step in case.expected):
            self._budget.spend(PER_PROCESS + 3 * PER_TRIAL * len(runs))
        mismatches = judge(self._suite, self._part, runs, self._program.source, self._sandbox)
        for answer, (case, observations), mismatch in zip(new, runs, mismatches, strict=True):
            step = min(mismatch.step, len(observations) - 1) if mismatch else -1
            self._judged[answer] = Outcome(
                answer[1], mismatch, observations[step], nearness(case, observations, mismatch)
            )


def _observations(text: str) -> tuple[Observation, ...]:
    try:
        return _OBSERVATIONS.decode(text) or (UNTRIED.seen,)
    except (msgspec.DecodeError, UnicodeError):
        return (UNTRIED.seen,)
