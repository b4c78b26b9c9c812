"""Each case of a class starts from the loaded file, so a list that all objects share would go unnoticed.

A case is therefore also done after itself, and after the longest one. That is asked of students only where the
reference passes it, which a class that counts its objects does not, and where the exercise shares nothing itself: what
a second `Lid('An')` does to a register of members, or a second deck to the cards of `setup`, is the student's choice.
"""

import ast
from collections.abc import Iterator

from msgspec.structs import replace

from grader.code.parsing import parse
from grader.code.scopes import bound_names, names_read
from grader.exercise.reply_size import with_reply_size
from grader.model.errors import CannotJudge
from grader.model.suite import Case, Part, Suite
from grader.model.trial import Program, Step
from grader.sandbox import Sandbox
from grader.verdict.judge import judge

MAX_REPEATED = 10
# How much each list, dict and set of the file and of its classes holds.
_SHARED_SIZES = Step("""[
    len(held)
    for file in [__import__("student")]
    for owner in (file, *(each for each in vars(file).values() if isinstance(each, type)))
    for name, held in vars(owner).items()
    if isinstance(held, (list, dict, set)) and not name.endswith("__")
]""")


def with_repeats(suite: Suite, part: Part, reference: Program, sandbox: Sandbox) -> Part:
    given = _variables(suite.setup)
    chosen = [case for case in part.cases if part.kind == "class" and _can_be_repeated(case, given)][:MAX_REPEATED]
    if not chosen:
        return part
    with sandbox.open(reference) as session:

        def shares(case: Case) -> bool:
            trial = replace(case.trial, steps=(_SHARED_SIZES, *case.trial.steps, _SHARED_SIZES))
            [seen] = session.run([trial], part.seconds)
            return seen[0].value != seen[-1].value

        def passes(case: Case) -> bool:
            [seen] = session.run([case.trial], part.seconds)
            try:
                return judge(suite, part, [(case, seen)], reference.source, sandbox) == [None]
            except CannotJudge:
                return False

        chosen = [case for case in chosen if not shares(case)]
        cases = [
            replace(case, repeats=tuple(filter(passes, _repeats(case, chosen)))) if case in chosen else case
            for case in part.cases
        ]
    return replace(part, cases=tuple(cases))


def _variables(setup: str) -> set[str]:
    statements = (parse(setup) or ast.Module([], [])).body
    return bound_names([each for each in statements if isinstance(each, (ast.Assign, ast.AnnAssign))])


def _can_be_repeated(case: Case, given: set[str]) -> bool:
    """Input, files and the `given` variables may be used up by the first time."""
    trial = case.trial
    if case.kind != "shown" or trial.stdin or trial.files or trial.collect or case.alternatives:
        return False
    return not any(given & names_read(tree) for step in trial.steps if (tree := parse(step.source or "")))


def _repeats(case: Case, chosen: list[Case]) -> Iterator[Case]:
    longest = max(chosen, key=lambda each: len(each.expected))
    for before in (case,) if case is longest else (case, longest):
        if before.comparison == case.comparison:
            trial = replace(case.trial, steps=before.trial.steps + case.trial.steps)
            yield with_reply_size(replace(case, trial=trial, expected=before.expected + case.expected, line=None))
