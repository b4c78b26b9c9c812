"""Whether a part gives one answer whatever the input. That is right now and then, and earns nothing.

What the code answers in a hidden case that it fails is not looked at: the score would tell the student about it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec.structs import replace

from grader.model.case_run import CaseRun
from grader.model.observation import Observation
from grader.model.suite import Case, Comparison, Expected, Part
from grader.model.trial import Program
from grader.model.values import NONE
from grader.sandbox import Sandbox
from grader.verdict.compare.prints import text_of
from grader.verdict.compare.texts import lines_of
from grader.verdict.variants import VARIED_CASES, WORDS, variants

_ECHO = "§"
_LONGEST_ECHO = 500

View = Callable[[Case, str], Any]
"""What counts of a Value or of printed text."""


def is_guess(part: Part, attempts: Sequence[CaseRun], program: Program, sandbox: Sandbox) -> bool:
    """For a part that passes some of its cases."""
    if _has_one_answer(attempts, _as_it_is, part, program, sandbox):
        return True
    # Where every right answer repeats the input, as `3 is oneven` does, the rest of the text is the answer.
    repeats = all(_ECHO in answer for answer in _right_answers(part.cases, _without_input))
    return repeats and _has_one_answer(attempts, _without_input, part, program, sandbox)


def _has_one_answer(attempts: Sequence[CaseRun], view: View, part: Part, program: Program, sandbox: Sandbox) -> bool:
    if len(_right_answers(part.cases, view)) < 2:
        return False
    visible = [attempt for attempt in attempts if attempt.case.kind != "hidden"]
    passed = [attempt for attempt in attempts if attempt.status == "passed"]
    answers = _answers(part, [(each.case, each.observations) for each in [*(visible or attempts), *passed]], view)
    if len(answers) != 1:
        return False
    if not visible:
        return True
    if any(each.mismatch for each in visible) and len(_right_answers([each.case for each in visible], view)) > 1:
        return True
    # The visible cases all take one answer, so only other inputs can show whether the code has another.
    varied = [case for attempt in visible[:VARIED_CASES] for case in variants(attempt.case)]
    ran = answered = 0
    with sandbox.open(program) as session:
        for case, seen in zip(varied, session.run([case.trial for case in varied], part.seconds), strict=False):
            ran += 1
            # An error says nothing, since the input may be one that the exercise rules out.
            if all(step.value is not None for step in seen):
                if _answers(part, [(case, seen)], view) != answers:
                    return False
                answered += 1
    return answered > 0 and ran == len(varied)


def _asks(expected: Expected) -> bool:
    return replace(expected, value=None, output=None, exit_code=None) != Expected() or bool(
        expected.output or expected.exit_code or expected.value not in (None, NONE)
    )


def _compared_steps(case: Case) -> list[int]:
    """Steps that only have to work, such as `k = Kaart(1)`, have no answer."""
    return [index for index, expected in enumerate(case.expected) if _asks(expected)] or [len(case.expected) - 1]


def _right_answers(cases: Iterable[Case], view: View) -> set[str]:
    steps = ((case, replace(case.expected[index], check=None)) for case in cases for index in _compared_steps(case))
    return {
        repr(replace(step, value=step.value and view(case, step.value), output=step.output and view(case, step.output)))
        for case, step in steps
    }


def _answers(part: Part, runs: Iterable[tuple[Case, Sequence[Observation]]], view: View) -> set[str]:
    steps = (
        (case, index, seen[min(index, len(seen) - 1)]) for case, seen in runs if seen for index in _compared_steps(case)
    )
    return {
        _answer(
            case.expected[index],
            replace(step, value=step.value and view(case, step.value), output=view(case, step.output)),
            case.comparison or part.comparison,
        )
        for case, index, step in steps
    }


def _as_it_is(case: Case, text: str) -> str:
    return text


def _without_input(case: Case, text: str) -> str:
    """Text with a mark in place of each word or number of the input. A Value that is no string stays as it is."""
    trial = case.trial
    if text[:1] == "[" or len(trial.steps) > 1 or len(text) > _LONGEST_ECHO:
        return text
    [step] = trial.steps
    given = " ".join([trial.stdin or "", *step.argv, (step.source or "").partition("(")[2]])
    for word in WORDS.findall(given[:_LONGEST_ECHO]):
        text = re.sub(rf"(?<![\w-]){word}(?!\w)", _ECHO, text, count=1)
    return text


def _answer(expected: Expected, seen: Observation, comparison: Comparison) -> str:
    """Only what is compared, so that a debug print makes no second answer. The same for `f(x)` and `print(f(x))`."""
    if seen.value is None:
        return repr((seen.stop, seen.raised and seen.raised.type))
    value, output = seen.value, seen.output if expected.output is not None or expected.session else ""
    if expected.lines is not None or (expected.prints is not None and not expected.whole_output):
        values = [piece.value for piece in seen.prints if piece.value]
        value, output = (values[0], "") if len(values) == 1 else (value, text_of(seen.prints))
    errors = seen.errors if expected.errors is not None else ""
    changes = [change.after for change in seen.changes] if expected.changes else []
    exit_code = 0 if expected.exit_code is None else seen.exit_code or 0
    return repr((value, lines_of(output, comparison), errors, exit_code, list(seen.files.values()), changes))
