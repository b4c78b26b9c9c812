"""Runs a submission's cases: in which order, and in which process."""

from collections.abc import Sequence

from grader.model.case_run import CaseRun
from grader.model.errors import CannotJudge, HiddenFault
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program
from grader.runner.wire import HANGS
from grader.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.verdict.judge import Run, judge
from grader.verdict.timing import COSTLY, Clock, PartClock


def run_parts(
    suite: Suite, program: Program, session: Session, sandbox: Sandbox, clock: Clock | None = None
) -> dict[str, list[CaseRun]]:
    """One CaseRun for each case of each part, in the suite's order."""
    clock = clock or Clock(suite)
    runners = [_PartRunner(suite, part, program, session, sandbox, clock) for part in suite.parts]
    attempts: dict[str, list[CaseRun]] = {part.name: [] for part in suite.parts}
    # Every part's hidden cases come last: a process that has seen one could carry it into a case that is shown.
    for hidden in (False, True):
        clock.ran_out_before_hidden = clock.ran_out
        for runner in runners:
            cases = [case for case in runner.part.cases if (case.kind == "hidden") == hidden]
            try:
                attempts[runner.part.name] += runner.attempts(cases)
            except CannotJudge as error:
                if hidden:
                    raise HiddenFault from error
                raise
    if any(part.cases and part.cases[-1].kind == "hidden" for part in suite.parts):
        session.restart()
    return attempts


class _PartRunner:
    def __init__(
        self, suite: Suite, part: Part, program: Program, session: Session, sandbox: Sandbox, clock: Clock
    ) -> None:
        self.suite, self.part, self.program = suite, part, program
        self.session, self.sandbox = session, sandbox
        self.clock = PartClock(part.seconds, clock)

    def attempts(self, cases: list[Case]) -> list[CaseRun]:
        if not cases or (self.part.kind != "program" and self.part.name not in self.session.loaded.found):
            return [CaseRun(case) for case in cases]
        self.clock.begin()
        attempts = self._judged(self._run(cases))
        if self.clock.always_hangs():
            self.clock.mark_endless(self._own_lines())
        if self.part.kind == "program" or self.suite.fresh or cases[0].trial.fresh:
            attempts = self._repeated(self._apart(attempts))
        return self._with_alternatives(attempts) if any(case.alternatives for case in cases) else attempts

    def _own_lines(self) -> range:
        """From a function's first line up to the next definition."""
        loaded = self.session.loaded
        starts = loaded.outline.definitions
        first = starts.get(loaded.found.get(self.part.name, "")) if self.part.kind == "function" else None
        if first is None:
            return range(0)
        return range(
            first, min((line for line in starts.values() if line > first), default=self.program.source.count("\n") + 2)
        )

    def _run(self, cases: Sequence[Case]) -> list[CaseRun]:
        """Not judged yet."""
        attempts: list[CaseRun] = []
        while len(attempts) < len(cases) and (seconds := self.clock.limit()) is not None:
            rest = cases[len(attempts) :]
            for case, seen in zip(rest, self.session.run([case.trial for case in rest], seconds), strict=False):
                if self.clock.clears_suspicion(seen[-1]):
                    break
                counts = self.clock.note(seen, seconds)
                attempts.append(CaseRun(case, seen, None, seconds) if counts else CaseRun(case))
                # After a hang, the session itself starts over.
                if seen[-1].stop in HANGS:
                    break
                if seen[-1].stop in COSTLY or (len(attempts) < len(cases) and not self.clock.has_time()):
                    self.session.restart()
                    break
        return attempts + [CaseRun(case) for case in cases[len(attempts) :]]

    def _judged(self, attempts: list[CaseRun]) -> list[CaseRun]:
        runs: list[Run] = [(attempt.case, attempt.observations) for attempt in attempts if attempt.observations]
        mismatches = iter(judge(self.suite, self.part, runs, self.program.source, self.sandbox))
        return [CaseRun(a.case, a.observations, next(mismatches), a.seconds) if a.observations else a for a in attempts]

    def _apart(self, attempts: list[CaseRun]) -> list[CaseRun]:
        """For cases that are entitled to a process of their own. They get it once that is seen to matter."""
        failed = [index for index, attempt in enumerate(attempts) if _failed_quickly(attempt)]
        # The last one too: the first may be wrong in any process, and hide what is left behind for the others.
        if not any(self._alone(attempts[index]).status == "passed" for index in {*failed[:1], *failed[-1:]}):
            return attempts
        return [self._alone(attempt) if _failed_quickly(attempt) else attempt for attempt in attempts]

    def _alone(self, attempt: CaseRun) -> CaseRun:
        self.session.restart()
        [again] = self._judged(self._run([attempt.case]))
        return again if again.observations else attempt

    def _repeated(self, attempts: list[CaseRun]) -> list[CaseRun]:
        # After a hang, time is short, and the steps before might hang again.
        if any(attempt.status != "passed" and not _failed_quickly(attempt) for attempt in attempts):
            return attempts
        repeats = [
            (index, case)
            for index, attempt in enumerate(attempts)
            if attempt.status == "passed"
            for case in attempt.case.repeats
        ]
        if repeats:
            again = self._judged(self._run([case for _, case in repeats]))
            for (index, _), attempt in zip(repeats, again, strict=True):
                # What goes wrong in the steps before is another case's failure.
                before = len(attempt.case.expected) - len(attempts[index].case.expected)
                is_own = attempt.mismatch and attempt.mismatch.step >= before
                if is_own and _failed_quickly(attempt) and attempts[index].status == "passed":
                    attempts[index] = attempt
        return attempts

    def _with_alternatives(self, attempts: list[CaseRun]) -> list[CaseRun]:
        for choice in range(max(len(attempt.case.alternatives) for attempt in attempts)):
            open_ = [i for i, a in enumerate(attempts) if _failed_quickly(a) and choice < len(a.case.alternatives)]
            others = self._judged(self._run([attempts[index].case.alternatives[choice] for index in open_]))
            for index, other in zip(open_, others, strict=True):
                if other.status == "passed":
                    attempts[index] = other
        return attempts


def _failed_quickly(attempt: CaseRun) -> bool:
    return attempt.status == "failed" and attempt.observations[-1].stop not in COSTLY
