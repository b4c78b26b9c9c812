"""Tries each checker on right and wrong answers. One that fails on a student's answer leaves that student ungraded."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from grader.authoring.observations import Seen, as_observed, brief, call_of
from grader.exercise.draft import ExerciseDraft
from grader.model.errors import Problem
from grader.model.observation import Observation
from grader.model.suite import Case, Part, Suite
from grader.model.values import CONTAINERS, NONE, Value, parse, show, type_name
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError, judge

MAX_CASES = 4
"""Of a part, that get wrong answers."""

_EMPTY = {"int": "0", "float": '["float","0.0"]', "str": '""'} | {kind: f'["{kind}"]' for kind in CONTAINERS}


def checker_problems(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Iterator[Problem]:
    for part in suite.parts:
        checked = [case for case in part.cases if any(step.check for step in case.expected)]
        written = [(case, tuple(map(as_observed, case.expected))) for case in checked if case.kind != "generated"]
        stating = [(case, seen) for case, seen in written if any(step.value != NONE or step.output for step in seen)]
        source = exercise.reference or ""
        try:
            mismatches = judge(suite, part, stating, source, sandbox)
        except CheckerError as error:
            yield _located(exercise, error.problem, "")
            continue
        for (case, _), mismatch in zip(stating, mismatches, strict=True):
            # Without a reference, what a case states may be only a placeholder for the checker.
            if mismatch and exercise.reference and case.expected[mismatch.step].session is None:
                message = f"the checker rejects the result that the case states for {call_of(case, mismatch.step)}"
                yield Problem(exercise.file, case.line, message)
        yield from _on_wrong_answers(exercise, suite, part, checked[:MAX_CASES], sandbox)


def _on_wrong_answers(
    exercise: ExerciseDraft, suite: Suite, part: Part, cases: list[Case], sandbox: Sandbox
) -> Iterator[Problem]:
    for case in cases:
        for step, seen in _wrong_answers(case, cases):
            try:
                judge(suite, part, [(case, seen)], exercise.reference or "", sandbox)
            except CheckerError as error:
                value, output = seen[step].value or NONE, seen[step].output
                answer = brief(f"the output {output!r}" if value == NONE else show(value))
                where = f", when {call_of(case, step)} gives {answer}; a student who does that gets no grade"
                yield _located(exercise, error.problem, where)
                return


def _wrong_answers(case: Case, others: list[Case]) -> Iterator[tuple[int, Seen]]:
    """An empty answer, and that of another case."""
    right = [as_observed(step) for step in case.expected]
    step = next(index for index, expected in enumerate(case.expected) if expected.check)
    empty = Value(_EMPTY.get(type_name(parse(right[step].value or NONE)), NONE))
    answers = [Observation(value=empty, files=dict.fromkeys(right[step].files, ""))]
    answers += [as_observed(o.expected[step]) for o in others if o is not case and step < len(o.expected)][-1:]
    for answer in answers:
        yield step, (*right[:step], replace(answer, exit_code=right[step].exit_code), *right[step + 1 :])


def _located(exercise: ExerciseDraft, problem: Problem, more: str) -> Problem:
    detail = f": {problem.secret}" if problem.secret else ""
    return Problem(str(Path(exercise.file).parent / problem.file), problem.line, problem.message + detail + more)
