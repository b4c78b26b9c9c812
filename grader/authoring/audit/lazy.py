"""Lazy answers: the same result every time, the input handed back, the shown cases learnt by heart.

What such code would do is known without running it, so the made-up observations go straight to the judge. That works
alike for functions, classes, programs and files. `require` is no obstacle: a loop that does nothing satisfies it.
"""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.observations import Seen, as_observed
from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise.literals import literal
from grader.model.case_run import CaseRun
from grader.model.observation import Observation
from grader.model.suite import Case, Part, Suite
from grader.model.values import NONE
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError, judge

MAX_CONSTANTS = 5
MAX_ARGUMENTS = 4

Answer = Callable[[Case, int], Observation | None]
"""What the lazy code does in one step of a case; None where that cannot be told."""


class LazyAnswer(NamedTuple):
    part: Part
    description: str
    attempt: CaseRun | None
    """A further input on which it fails."""


def lazy_answers(suite: Suite, part: Part, further: Sequence[Case], sandbox: Sandbox) -> list[LazyAnswer]:
    """The laziest that passes every case of the part, if any."""
    if not further and not any(map(has_input, part.cases)):
        return []  # Where nothing goes in, a constant is the solution.
    for description, answer in _answers(part):
        try:
            attempts = _attempts(suite, part, part.cases, answer, sandbox)
            if len(attempts) == len(part.cases) and not any(attempt.mismatch for attempt in attempts):
                beyond = _attempts(suite, part, further, answer, sandbox)
                return [LazyAnswer(part, description, next((attempt for attempt in beyond if attempt.mismatch), None))]
        except CheckerError:
            continue
    return []


def _attempts(suite: Suite, part: Part, cases: Sequence[Case], answer: Answer, sandbox: Sandbox) -> list[CaseRun]:
    runs: list[tuple[Case, Seen]] = []
    for case in cases:
        steps = [answer(case, step) for step in range(len(case.expected))]
        if all(steps):
            runs.append((case, tuple(filter(None, steps))))
    return [CaseRun(*run, wrong) for run, wrong in zip(runs, judge(suite, part, runs, "", sandbox), strict=True)]


def _answers(part: Part) -> Iterator[tuple[str, Answer]]:
    shown = [case for case in part.cases if case.kind == "shown"]
    constants = _constants(part, shown or part.cases)
    for constant in constants:
        yield "gives the same result whatever the input", constant
    if part.kind == "function":
        for position in range(MAX_ARGUMENTS):
            yield f"hands back its argument{f' number {position + 1}' * bool(position)}", _argument(part, position)
    elif part.kind == "program":
        yield "prints its input back", _echo
    known = {_history(case, step): as_observed(e) for case in shown for step, e in enumerate(case.expected)}
    for otherwise in constants if shown else ():
        yield "has the shown cases hard-coded", _by_heart(known, otherwise)


def _constants(part: Part, cases: Sequence[Case]) -> list[Answer]:
    """Each gives one fixed answer for each function, method or attribute."""
    seen: dict[str | None, list[Observation]] = {}
    for case in cases:
        for step, expected in enumerate(case.expected):
            answers, answer = seen.setdefault(_asked(part, case, step), []), replace(as_observed(expected), changes=())
            if answer not in answers and len(answers) < MAX_CONSTANTS:
                answers.append(answer)

    def constant(number: int) -> Answer:
        def answer(case: Case, step: int) -> Observation | None:
            asked = _asked(part, case, step)
            if asked is None or asked not in seen:
                return None
            return seen[asked][number % len(seen[asked])]

        return answer

    return [constant(number) for number in range(max(map(len, seen.values()), default=0))]


def _asked(part: Part, case: Case, step: int) -> str | None:
    """What a step asks of the student's code. None for one that computes something of its own from the answer."""
    source = case.trial.steps[step].source
    match _last(source):
        case _ if source is None:
            return "program"
        case ast.Expr(ast.Call(ast.Name(name))) if name == part.name:
            return name
        case ast.Expr(ast.Call(ast.Attribute(_, name)) | ast.Attribute(_, name)) if part.kind == "class":
            return f".{name}"
        case ast.Expr(ast.Call(ast.Name(name), [ast.Name()])) if part.kind == "class":
            return name
        case ast.Expr(ast.Name(name)) if part.kind != "function":
            return "repr" if part.kind == "class" else name
        case ast.Expr():
            return None
    return f"statement, {case.expected[step].raises}"


def _argument(part: Part, position: int) -> Answer:
    def answer(case: Case, step: int) -> Observation | None:
        match _last(case.trial.steps[step].source):
            case ast.Expr(ast.Call(ast.Name(name), arguments)) if name == part.name and position < len(arguments):
                value = literal(ast.unparse(arguments[position]))
                return Observation(value) if value else None
        return None

    return answer


def _echo(case: Case, step: int) -> Observation:
    return Observation(NONE, case.trial.stdin or " ".join(case.trial.steps[step].argv), exit_code=0)


def _by_heart(known: dict[str, Observation], otherwise: Answer) -> Answer:
    return lambda case, step: known.get(_history(case, step)) or otherwise(case, step)


def _history(case: Case, step: int) -> str:
    """All that the code has been given by the end of this step."""
    steps = [ast.dump(last) if (last := _last(s.source)) else s for s in case.trial.steps[: step + 1]]
    return repr((steps, case.trial.stdin, case.trial.files))


def has_input(case: Case) -> bool:
    trial = case.trial
    calls = (node for step in trial.steps for node in ast.walk(_last(step.source) or ast.Pass()))
    passes = any(isinstance(node, ast.Call) and _passes_something(node) for node in calls)
    return bool(passes or trial.stdin or trial.files or any(step.argv for step in trial.steps))


def _passes_something(call: ast.Call) -> bool:
    return bool(call.args or call.keywords) and ast.unparse(call.func) not in ("print", "len", "str", "repr", "type")


def _last(source: str | None) -> ast.stmt | None:
    try:
        body: list[ast.stmt] = parse_or_raise(source or "").body
    except UNREADABLE:
        return None
    return body[-1] if body else None
