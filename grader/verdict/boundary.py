"""Chooses where a student's own tests begin, in a file that leaves that open. `runner.boundary` has the choices.

Only the visible cases decide, so the choice tells nothing of the hidden ones.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from grader.model.case_run import CaseRun
from grader.model.errors import CannotJudge
from grader.model.suite import Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox
from grader.verdict.timing import Clock
from grader.verdict.trials import run_parts

Attempts = Mapping[str, Sequence[CaseRun]]


def goes_better(attempts: Attempts, before: Attempts) -> bool:
    """Never at the cost of a part that passed: two parts that want different values of one variable are a mistake."""
    keeps_parts = all(all(_passes(attempts[name])) for name, tried in before.items() if all(_passes(tried)))
    return keeps_parts and _standing(attempts) > _standing(before)


def _standing(attempts: Attempts) -> tuple[int, int]:
    """How many parts pass all their visible cases, and how many such cases pass."""
    passes = [_passes(tried) for tried in attempts.values()]
    return sum(map(all, passes)), sum(map(sum, passes))


def mends_a_part(suite: Suite, attempts: Attempts, other: Program, sandbox: Sandbox, deadline: float | None) -> bool:
    """Whether `other` gets some part past its first failure. Most wrong files are spared a whole run by this."""
    passes = {name: _passes(tried) for name, tried in attempts.items()}
    ends = {name: each.index(False) + 1 for name, each in passes.items() if not all(each)}
    if not ends:
        return False
    parts = (replace(part, cases=part.cases[: ends.get(part.name, len(passes[part.name]))]) for part in suite.parts)
    suite = replace(suite, parts=tuple(parts))
    with sandbox.open(other) as session, suppress(CannotJudge):
        again = run_parts(suite, other, session, sandbox, Clock(suite, deadline))
        return any(all(_passes(again[name])) for name in ends)
    return False


def _passes(attempts: Sequence[CaseRun]) -> list[bool]:
    return [attempt.status == "passed" for attempt in attempts if attempt.case.kind != "hidden"]
