"""What each step must do, from what the author stated and what the reference did."""

import ast
import math
import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from grader.exercise.draft import CaseDraft, PartDraft, Stated
from grader.exercise.literals import UNREADABLE, literal, parse
from grader.model.observation import Observation
from grader.model.suite import Case, Check, Comparison, Expected, ExpectedError, Part
from grader.model.trial import Step
from grader.model.values import NONE
from grader.verdict.compare.steps import content_mismatch, printed
from grader.verdict.compare.values import DEFAULT_TOLERANCE

T = TypeVar("T")
Seen = tuple[Observation, ...]
"""What the reference did in one case. Empty without a reference."""

_LOOKS_LIKE_A_RESULT = re.compile(r"[\w.]+\(.*\)|<.*>|\[.*\]|\(.*\)|\{.*\}", re.S)
_FINITE_FLOAT = re.compile(r'\["float","(-?[0-9][^"]*)"\]')
_TINY = 1e-6


class _Asked(NamedTuple):
    """What a part's cases compare, where they do not say so themselves."""

    output: bool
    silence: bool
    """Also that a call with a result prints nothing."""
    none: bool
    """That a silent call returns None. Not of a function that only ever prints."""
    raises: tuple[str, ...]


def settle(draft: PartDraft, reference: Sequence[Seen]) -> Part:
    """The part with every expectation filled in. A stated one stays, even where the reference contradicts it."""
    cases = [(case, seen, _claims(draft, case, seen)) for case, seen in zip(draft.cases, reference, strict=True)]
    raises = (*draft.raises, *(claim.raises.type for _, _, claims in cases for claim in claims if claim.raises))
    has_results = any(step.value not in (NONE, None) for seen in reference for step in seen)
    prints = draft.prints
    if prints is None:
        # That a case says `print(x)` is no sign that the student's code has to print.
        claims = [claim for case, _, claims in cases for claim in _without_prints(case, claims)]
        steps = [step for case, seen, _ in cases for step in _without_prints(case, seen)]
        only_prints = any(step.output and step.value == NONE for step in steps)
        # A function that has a result for other inputs only has a print left in it.
        if draft.part.kind == "function" and any(step.output and step.value not in (NONE, None) for step in steps):
            only_prints = False
        # An in-place function returns nothing either, and may well print while it works.
        prints = any(claim.output for claim in claims) or (only_prints and draft.part.arguments != "compare")
    printer = prints and draft.part.kind == "function"
    asked = _Asked(output=prints, silence=printer or bool(draft.prints), none=has_results or not printer, raises=raises)
    return _to_scale(replace(draft.part, cases=tuple(_case(draft, *case, asked) for case in cases)))


def _to_scale(part: Part) -> Part:
    """Where all results are tiny, as in physics, the usual tolerance would let 0.0 pass for them."""
    values = (step.value or "" for case in part.cases for step in case.expected)
    largest = max((abs(float(text)) for value in values for text in _FINITE_FLOAT.findall(value)), default=0)
    if not 0 < largest < _TINY:
        return part
    tolerance = 10 ** math.ceil(math.log10(largest)) * DEFAULT_TOLERANCE

    def scaled(comparison: Comparison) -> Comparison:
        is_set = comparison.tolerance is not None or comparison.decimals is not None
        return comparison if is_set else replace(comparison, tolerance=tolerance)

    cases = tuple(replace(case, comparison=case.comparison and scaled(case.comparison)) for case in part.cases)
    return replace(part, cases=cases, comparison=scaled(part.comparison))


def _without_prints(draft: CaseDraft, for_each_step: Sequence[T]) -> list[T]:
    return [each for step, each in zip(draft.case.trial.steps, for_each_step, strict=False) if not _is_print(step)]


def _is_print(step: Step) -> bool:
    if not step.source or "print" not in step.source:
        return False
    try:
        return any(isinstance(node, ast.Name) and node.id == "print" for node in ast.walk(parse(step.source)))
    except UNREADABLE:
        return False


def _case(part: PartDraft, draft: CaseDraft, seen: Seen, claims: list[Expected], asked: _Asked) -> Case:
    comparison = draft.case.comparison or part.part.comparison
    steps = draft.case.trial.steps
    if len(seen) == len(steps):
        claims = [_completed(*each, comparison, asked) for each in zip(claims, steps, seen, strict=True)]
        claims[-1] = replace(claims[-1], files=claims[-1].files or _files(seen[-1], draft.case.trial.files))
    if check := draft.check or part.check:
        claims = [_checked(claim, check, last=index == len(claims) - 1) for index, claim in enumerate(claims)]
    alternatives = (_case(part, other, (), _claims(part, other, ()), asked) for other in draft.alternatives)
    compares_output = any(c.output is not None or c.errors is not None or c.session or c.check for c in claims)
    trial = replace(draft.case.trial, keep_output=compares_output)
    return replace(draft.case, trial=trial, expected=tuple(claims), alternatives=tuple(alternatives))


def _checked(expected: Expected, check: Check, *, last: bool) -> Expected:
    has_content = expected.value not in (None, NONE) or expected.output or expected.session or expected.files
    wanted = not expected.raises and not expected.check and (has_content or last)
    return replace(expected, check=check) if wanted else expected


def _claims(part: PartDraft, draft: CaseDraft, seen: Seen) -> list[Expected]:
    comparison = draft.case.comparison or part.part.comparison
    return [
        _claim(stated, step, seen[index] if index < len(seen) else None, comparison, bool(part.prints))
        for index, (stated, step) in enumerate(zip(draft.stated, draft.case.trial.steps, strict=True))
    ]


def _claim(stated: Stated, step: Step, seen: Observation | None, comparison: Comparison, prints: bool) -> Expected:
    """A session does not say what was printed and what was returned. Take the reading that fits the reference."""
    known, text = stated.expected, stated.text
    prints = prints or stated.prints
    if text is None:
        silent = prints and not seen and known == Expected() and _is_expression(step)
        return replace(known, output="") if silent else known
    as_output = replace(known, output=text)
    start, _, last = text.removesuffix("\n").rpartition("\n")
    readings = []
    if _is_expression(step):
        if (value := literal(text)) is not None:
            readings.append(replace(known, value=value))
        elif _LOOKS_LIKE_A_RESULT.fullmatch(last) or (start and literal(last)):
            readings.append(replace(known, session=text))
    if seen and seen.value is not None:
        fitting = [as_output] if seen.value == NONE else []
        if start and (value := literal(last)) is not None:
            fitting.append(replace(known, output=start + "\n", value=value))
        fitting = readings + fitting if readings and readings[0].session is None else fitting + readings
        if not seen.output and seen.value.startswith('["object"'):
            fitting.append(replace(known, session=text))
        for reading in fitting:
            if not content_mismatch(0, reading, seen, comparison):
                # The reference tells which part of a session's text is the result.
                split = replace(known, value=seen.value, output=printed(seen, comparison) or None)
                return reading if reading.session is None else split
        prints = seen.value == NONE and bool(seen.output)
        readings.append(replace(known, session=text))
    return as_output if prints or not readings else readings[0]


def _completed(claim: Expected, step: Step, seen: Observation, comparison: Comparison, asked: _Asked) -> Expected:
    if seen.raised and not claim.raises and claim.value is None and claim.session is None:
        allowed = [name for name in (seen.raised.type, *seen.raised.bases) if name in asked.raises]
        return replace(claim, raises=ExpectedError(allowed[0])) if allowed else claim
    if claim.raises or claim.session is not None:
        return claim
    output, value, exit_code = claim.output, claim.value, claim.exit_code
    text = printed(seen, comparison)
    if output is None and (
        step.source is None or _is_print(step) or (asked.output and (text or asked.silence or seen.value == NONE))
    ):
        output = text
    # What a printing function returns besides is its own business, unless the reference returns something.
    if value is None and step.source is not None and not (seen.value == NONE and (output or not asked.none)):
        value = seen.value
    if exit_code is None and step.source is None:
        exit_code = seen.exit_code or 0
    return replace(claim, value=value, output=output, exit_code=exit_code, changes=seen.changes)


def _files(seen: Observation, given: dict[str, bytes]) -> dict[str, str]:
    """Of a call that raises, only those that it must leave alone: how far it got with the others is chance."""
    files = {name: text or "" for name, text in seen.files.items()}
    return {name: text for name, text in files.items() if not seen.raised or text.encode() == given.get(name)}


def _is_expression(step: Step) -> bool:
    try:
        return step.source is not None and isinstance(parse(step.source).body[-1], ast.Expr)
    except UNREADABLE:
        return False
