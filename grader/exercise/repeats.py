"""Each case of a class starts from the loaded file, so a list that all objects share would go unnoticed.

A case is therefore also done after itself, and after the longest one. That is asked of students only where the
reference passes it, which a class that counts its objects does not.
"""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.exercise.expectations import fitted
from grader.model.errors import CannotJudge
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox
from grader.verdict.judge import judge

MAX_REPEATED = 10


def with_repeats(suite: Suite, part: Part, reference: Program, sandbox: Sandbox) -> Part:
    chosen = [case for case in part.cases if part.kind == "class" and _can_be_repeated(case)][:MAX_REPEATED]
    if not chosen:
        return part
    longest = max(chosen, key=lambda case: len(case.expected))
    with sandbox.open(reference) as session:

        def passes(case: Case) -> bool:
            [seen] = session.run([case.trial], part.seconds)
            try:
                return judge(suite, part, [(case, seen)], reference.source, sandbox) == [None]
            except CannotJudge:
                return False

        cases = [
            replace(case, repeats=tuple(filter(passes, _repeats(case, longest)))) if case in chosen else case
            for case in part.cases
        ]
    return replace(part, cases=tuple(cases))


def _can_be_repeated(case: Case) -> bool:
    """Input and files are used up by the first time."""
    trial = case.trial
    return case.kind == "shown" and not (trial.stdin or trial.files or trial.collect or case.alternatives)


def _repeats(case: Case, longest: Case) -> Iterator[Case]:
    for before in (case,) if case is longest else (case, longest):
        if before.comparison == case.comparison:
            trial = replace(case.trial, steps=before.trial.steps + case.trial.steps)
            yield fitted(replace(case, trial=trial, expected=before.expected + case.expected, line=None))
