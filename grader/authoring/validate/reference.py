"""Runs the reference again under other circumstances: its results must not change, and it must have time to spare.

The sandbox gives every run the same seeds, so merely running twice would find little.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.observations import Seen, call_of, observe, sides
from grader.exercise.draft import ExerciseDraft
from grader.model.case_run import CaseRun
from grader.model.errors import Problem
from grader.model.suite import Case, Suite
from grader.model.text import decode
from grader.model.trial import Step
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError, judge
from grader.verdict.program import program_for

# CPU time for the same work varies twofold, and a student's solution is seldom as quick as the teacher's.
MARGIN = 3
SEEDS = (1, 2, 3)
# So many that a random result seldom repeats each time, which would be blamed on kept state.
RERUNS = 10
DAY = 86_400
CLOCK_SHIFTS = (401 * DAY + 7 * 3600 + 1531, 200 * DAY + 14 * 3600 + 677)

_SHIFTED_CLOCK = """
import datetime, time
real, local, universal, written = time.time, time.localtime, time.gmtime, time.strftime
time.time = lambda: real() + shift
time.time_ns = lambda: int(time.time() * 1e9)
time.localtime = lambda at=None: local(time.time() if at is None else at)
time.gmtime = lambda at=None: universal(time.time() if at is None else at)
time.strftime = lambda form, at=None: written(form, at or time.localtime())

class Shifted(datetime.datetime):
    now = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))
    utcnow = classmethod(lambda cls: cls.now(datetime.timezone.utc).replace(tzinfo=None))

datetime.datetime = Shifted
"""

_MENDS = {
    "chance": ("on another run", "it depends on the clock, on chance or on a memory address"),
    "state": ("after other calls", "it keeps state between calls; if that is meant, write `fresh: true`"),
    "random": ("with another random seed", "it depends on `random`; seed it in the case, or use a checker"),
    "clock": ("on another day", "it depends on the clock; make the date an argument"),
    "order": ("with another hash seed", "it depends on the order of a set; sort it, or write `compare: {order: any}`"),
}

Place = tuple[int, int]
"""The index of a part, and of a case in it."""


class _Variation(NamedTuple):
    before_load: str = ""
    before_case: str = ""


def reference_problems(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> list[Problem]:
    runs = _Runs(exercise, suite, sandbox)
    found: dict[int, Problem] = {}
    try:
        for cause, differing in runs.differences():
            for (index, _), attempt in sorted(differing.items()):
                if index not in found:
                    found[index] = _unsteady(exercise, suite, index, attempt, cause)
    except CheckerError:
        pass  # `checker_problems` reports a checker that cannot take a wrong answer.
    return [*found.values(), *_slow(exercise, suite, runs.seconds)]


class _Runs:
    def __init__(self, exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> None:
        self.suite, self.sandbox = suite, sandbox
        self.source = exercise.reference or ""
        self.places = [(index, number) for index, part in enumerate(suite.parts) for number in range(len(part.cases))]
        self.seconds: dict[Place, list[float]] = {}
        """For each step, of the quickest run."""

    def differences(self) -> Iterator[tuple[str, dict[Place, CaseRun]]]:
        """Each cause, with the cases whose results it changes."""
        places = self.places
        differing = self.failing([*reversed(places), *places])
        for place in {index: (index, number) for index, number in sorted(differing, reverse=True)}.values():
            alone = [self.results(place) for _ in range(RERUNS)]
            yield "state" if alone.count(alone[0]) == len(alone) else "chance", {place: differing[place]}
        steps = (step.source or "" for part in self.suite.parts for case in part.cases for step in case.trial.steps)
        helpers = (decode(content)[0] for name, content in self.suite.files.items() if name[-3:] == ".py")
        code = "\n".join([self.source, self.suite.setup, *steps, *helpers])
        for seed in SEEDS if "random" in code else ():
            seeding = f"__import__('random').seed({seed})"
            yield "random", self.failing(places, _Variation(seeding, seeding))
        if re.search(r"\b(date)?time\b", code):
            # The stand-in for `datetime` is not quite the real one, so only what the shift itself changes counts.
            anyway = self.failing(places, _shifted(0))
            for shift in CLOCK_SHIFTS:
                yield "clock", {at: a for at, a in self.failing(places, _shifted(shift)).items() if at not in anyway}
        # Each of these costs a sandbox, so they are left out where the code has no way to make a set.
        for seed in SEEDS if re.search(r"set|hash|keys|items|import|\{", code) else ():
            with Sandbox(self.sandbox.python, hash_seed=seed) as other:
                yield "order", self.failing(places, sandbox=other)

    def results(self, place: Place) -> list[object]:
        [(_, seen)] = self._observed([place], _Variation(), self.sandbox)
        return [replace(step, seconds=0) for step in seen]

    def failing(
        self, places: list[Place], variation: _Variation | None = None, sandbox: Sandbox | None = None
    ) -> dict[Place, CaseRun]:
        observed = self._observed(places, variation or _Variation(), sandbox or self.sandbox)
        failed: dict[Place, CaseRun] = {}
        for index, part in enumerate(self.suite.parts):
            # A run that is too slow is no other result; `_slow` speaks of that.
            own = [(at, seen) for at, seen in observed if at[0] == index and seen[-1].stop != "time-limit"]
            runs = [(self._case(place), seen) for place, seen in own]
            mismatches = judge(self.suite, part, runs, self.source, self.sandbox)
            failed |= {at: CaseRun(*run, m) for (at, _), run, m in zip(own, runs, mismatches, strict=True) if m}
        return failed

    def _case(self, place: Place) -> Case:
        return self.suite.parts[place[0]].cases[place[1]]

    def _observed(self, places: list[Place], variation: _Variation, sandbox: Sandbox) -> list[tuple[Place, Seen]]:
        program = program_for(self.suite, self.source, {})
        program = replace(program, setup=f"{variation.before_load}\n{program.setup}")
        first = (Step(variation.before_case),) if variation.before_case else ()
        trials = [self._case(place).trial for place in places]
        trials = [replace(trial, steps=first + trial.steps) for trial in trials]
        limit = max(part.seconds for part in self.suite.parts)
        with sandbox.open(program) as session:
            runs = list(observe(session, trials, limit, fresh=self.suite.fresh))
        observed = [(place, seen[len(first) :] or seen) for place, seen in zip(places, runs, strict=False)]
        for place, seen in observed:
            took = [limit if step.stop == "time-limit" else step.seconds for step in seen]
            self.seconds[place] = min(self.seconds.get(place, took), took, key=sum)
        return observed


def _shifted(shift: int) -> _Variation:
    """Once in a process: a program's setup runs again for every case."""
    return _Variation(
        f"__import__('datetime').datetime.__name__ == 'Shifted' or exec({_SHIFTED_CLOCK!r}, {{'shift': {shift}}})"
    )


def _unsteady(exercise: ExerciseDraft, suite: Suite, index: int, attempt: CaseRun, cause: str) -> Problem:
    assert attempt.mismatch
    when, mend = _MENDS[cause]
    first, then = sides(suite.parts[index], attempt)
    call = call_of(attempt.case, attempt.mismatch.step)
    message = f"the reference is not deterministic: for {call} it gives {first}, but {when} {then}; {mend}"
    return Problem(exercise.file, attempt.case.line, message)


def _slow(exercise: ExerciseDraft, suite: Suite, seconds: dict[Place, list[float]]) -> Iterator[Problem]:
    for index, part in enumerate(suite.parts):
        steps = [(t, at[1], step) for at, took in seconds.items() if at[0] == index for step, t in enumerate(took)]
        took, number, step = max(steps, default=(0, 0, 0))
        if took * MARGIN > part.seconds:
            case = part.cases[number]
            yield Problem(
                exercise.file,
                case.line,
                f"the reference is close to the time limit: {call_of(case, step)} takes {took:.2f} s of the "
                f"{part.seconds:g} s; raise `limits.seconds` to {MARGIN} times that or more, or take a smaller case",
            )
    total = sum(map(sum, seconds.values()))
    if total * MARGIN > suite.total_seconds:
        yield Problem(
            exercise.file,
            exercise.parts[0].line,
            f"the reference is close to the time limit: all cases together take {total:.1f} s of the "
            f"{suite.total_seconds:g} s; raise `limits.total_seconds`, or lower `count`",
        )
