"""Runs a submission's cases: in which order, in which process, and for how long."""

import time
from collections.abc import Sequence

from grader.grading.judge import Run, judge
from grader.model.attempt import Attempt
from grader.model.observation import Observation
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox, Session

COSTLY = ("time-limit", "memory-limit", "output-limit")
# A part that was stopped this often without ever returning is given up.
HOPELESS = 20
SHORTEST_LIMIT = 0.01
# The clock on the wall is only a backstop, so that a busy machine changes no grade.
WALL_FACTOR = 3


def program_for(suite: Suite, source: str, modules: dict[str, str]) -> Program:
    return Program(
        source,
        modules,
        suite.setup,
        suite.names,
        suite.files,
        suite.limits,
        load=any(part.kind != "program" for part in suite.parts),
        uses=any(part.forbid or part.require for part in suite.parts),
    )


class Clock:
    """The time that all cases of one submission have together."""

    def __init__(self, suite: Suite, deadline: float | None = None) -> None:
        self.seconds = suite.total_seconds
        self.deadline = min(time.monotonic() + WALL_FACTOR * self.seconds, deadline or float("inf"))
        self.available = max(min(self.seconds, self.deadline - time.monotonic()), 1)
        """What the student is told there was."""
        self.used = 0.0
        self.stops = 0
        self.ran_out = False
        self.traps: set[int | None] = set()
        """The lines at which a part hung that never returned for any input."""

    def allows(self, seconds: float) -> bool:
        """Whether there is still time for a step with this limit, even if it sleeps."""
        self.ran_out = self.ran_out or self.used > self.seconds or time.monotonic() + seconds > self.deadline
        return not self.ran_out


def run_parts(
    suite: Suite, program: Program, session: Session, sandbox: Sandbox, clock: Clock | None = None
) -> dict[str, list[Attempt]]:
    """One Attempt for each case of each part, in the suite's order."""
    clock = clock or Clock(suite)
    runners = [_PartRunner(suite, part, program, session, sandbox, clock) for part in suite.parts]
    attempts: dict[str, list[Attempt]] = {part.name: [] for part in suite.parts}
    # Every part's hidden cases come last: a process that has seen one could carry it into a case that is shown.
    for hidden in (False, True):
        for runner in runners:
            cases = [case for case in runner.part.cases if (case.kind == "hidden") == hidden]
            attempts[runner.part.name] += runner.attempts(cases)
    if any(part.cases and part.cases[-1].kind == "hidden" for part in suite.parts):
        session.restart()
    return attempts


class _PartRunner:
    def __init__(
        self, suite: Suite, part: Part, program: Program, session: Session, sandbox: Sandbox, clock: Clock
    ) -> None:
        self.suite, self.part, self.program = suite, part, program
        self.session, self.sandbox, self.clock = session, sandbox, clock
        self.stops = 0
        self.deaths = 0
        self.hung = False
        self.hung_at: set[int | None] = set()
        self.on_trial = False
        """It gets a short limit from the start, for as long as it hangs only in the traps of another part."""
        self.returned: list[float] = []

    def attempts(self, cases: list[Case]) -> list[Attempt]:
        if not cases or (self.part.kind != "program" and self.part.name not in self.session.loaded.found):
            return [Attempt(case) for case in cases]
        self.on_trial = self.on_trial or (bool(self.clock.traps) and not self.returned and not self.stops)
        attempts = self._judged(self._run(cases))
        if self.hung and not self.returned and self.deaths >= HOPELESS:
            self.clock.traps |= self.hung_at - {None}
        if self.part.kind == "program" or self.suite.fresh:
            attempts = self._apart(attempts)
        return self._with_alternatives(attempts) if any(case.alternatives for case in cases) else attempts

    def _limit(self) -> float:
        """Short once the part has shown that it hangs, so that the cases where it does not still get their turn."""
        full = self.part.seconds
        if not self.on_trial and (self.stops == 0 or self.clock.stops < 2):
            return full
        usual = sorted(self.returned)[len(self.returned) // 2] if self.returned else 0.0
        return min(full, max(full / (10 if self.stops < 4 else 100), 5 * usual, SHORTEST_LIMIT))

    def _run(self, cases: Sequence[Case]) -> list[Attempt]:
        """Not judged yet."""
        attempts: list[Attempt] = []
        while len(attempts) < len(cases) and (self.returned or self.deaths < HOPELESS):
            seconds = self._limit()
            if not self.clock.allows(min(seconds, 1)):
                break
            seconds = min(seconds, max(self.clock.deadline - time.monotonic(), SHORTEST_LIMIT))
            rest = cases[len(attempts) :]
            for case, seen in zip(rest, self.session.run([case.trial for case in rest], seconds), strict=False):
                if self.on_trial and seen[-1].stop == "time-limit" and seen[-1].line not in self.clock.traps:
                    # Slow somewhere else: this case runs again, and the part starts with a clean slate.
                    self.on_trial, self.stops, self.hung = False, 0, False
                    self.session.restart()
                    break
                attempts.append(self._noted(case, seen, seconds))
                if seen[-1].stop in COSTLY or (len(attempts) < len(cases) and not self.clock.allows(0)):
                    self.session.restart()
                    break
        return attempts + [Attempt(case) for case in cases[len(attempts) :]]

    def _noted(self, case: Case, seen: tuple[Observation, ...], seconds: float) -> Attempt:
        stop = seen[-1].stop
        took = seconds if stop == "time-limit" else sum(step.seconds for step in seen)
        self.clock.used += took
        if not stop:
            self.returned.append(took)
        elif stop in COSTLY:
            self.stops += 1
            self.clock.stops += 1
        self.deaths += stop in (*COSTLY, "exit", "crash")
        if stop == "time-limit":
            self.hung = self.hung or self.on_trial or seconds == self.part.seconds
            self.hung_at.add(seen[-1].line)
            if not self.hung:
                return Attempt(case)  # It never had its full time, so it cannot be called too slow.
        return Attempt(case, seen, None, seconds)

    def _judged(self, attempts: list[Attempt]) -> list[Attempt]:
        runs: list[Run] = [(attempt.case, attempt.observations) for attempt in attempts if attempt.observations]
        mismatches = iter(judge(self.suite, self.part, runs, self.program.source, self.sandbox))
        return [Attempt(a.case, a.observations, next(mismatches), a.seconds) if a.observations else a for a in attempts]

    def _apart(self, attempts: list[Attempt]) -> list[Attempt]:
        """For cases that are entitled to a process of their own. They get it once that is seen to matter."""
        failed = [index for index, attempt in enumerate(attempts) if _failed_quickly(attempt)]
        # The last one too: the first may be wrong in any process, and hide what is left behind for the others.
        if not any(self._alone(attempts[index]).status == "passed" for index in {*failed[:1], *failed[-1:]}):
            return attempts
        return [self._alone(attempt) if _failed_quickly(attempt) else attempt for attempt in attempts]

    def _alone(self, attempt: Attempt) -> Attempt:
        self.session.restart()
        [again] = self._judged(self._run([attempt.case]))
        return again if again.observations else attempt

    def _with_alternatives(self, attempts: list[Attempt]) -> list[Attempt]:
        for choice in range(max(len(attempt.case.alternatives) for attempt in attempts)):
            open_ = [i for i, a in enumerate(attempts) if _failed_quickly(a) and choice < len(a.case.alternatives)]
            others = self._judged(self._run([attempts[index].case.alternatives[choice] for index in open_]))
            for index, other in zip(open_, others, strict=True):
                if other.status == "passed":
                    attempts[index] = other
        return attempts


def _failed_quickly(attempt: Attempt) -> bool:
    return attempt.status == "failed" and attempt.observations[-1].stop not in COSTLY
