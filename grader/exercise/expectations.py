"""What each step must do: what the author claims, completed with what the reference did."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from grader.exercise import claims, tiny
from grader.exercise.draft import CaseDraft, PartDraft
from grader.exercise.literals import array_rounding
from grader.exercise.reply_size import with_reply_size
from grader.model.observation import Observation
from grader.model.suite import Case, Check, Comparison, Expected, ExpectedError, Part
from grader.model.trial import Step
from grader.model.values import NONE, Tree, contents, dump, parse
from grader.verdict.compare.numbers import is_set
from grader.verdict.compare.prints import text_of
from grader.verdict.compare.steps import content_mismatch, described, printed

T = TypeVar("T")
Seen = tuple[Observation, ...]
"""What the reference did in one case. Empty without a reference."""

# A `repr` that says nothing of what the object holds.
_OPAQUE = re.compile(r"<(?:[\w.]+ object|function|bound method)\b.*>")


class _Asked(NamedTuple):
    """What a part's cases compare, where they do not say so themselves."""

    output: bool
    silence: bool
    """Also that a call with a result prints nothing."""
    none: bool
    """That a silent call returns None. Not of a function that only ever prints."""
    exit_code: bool
    """Only where some case has another than 0. Elsewhere a program may give up with `exit(1)`."""
    raises: tuple[str, ...]


class _Claimed(NamedTuple):
    draft: CaseDraft
    seen: Seen
    steps: list[Expected]


def settle(draft: PartDraft, reference: Sequence[Seen]) -> Part:
    """The part with every expectation filled in. A stated one stays, even where the reference contradicts it."""
    cases = [_claimed(draft, case, seen) for case, seen in zip(draft.cases, reference, strict=True)]
    raises = (*draft.raises, *(claim.raises.type for case in cases for claim in case.steps if claim.raises))
    has_results = any(step.value not in (NONE, None) for seen in reference for step in seen)
    prints = _is_about_printing(draft, cases) if draft.prints is None else draft.prints
    printer = prints and draft.part.kind == "function"
    codes = [claim.exit_code for case in cases for claim in case.steps]
    codes += [step.exit_code for seen in reference for step in seen if not step.raised]
    asked = _Asked(
        output=prints,
        silence=printer or bool(draft.prints),
        none=has_results or not printer,
        exit_code=any(codes),
        raises=raises,
    )
    return replace(draft.part, cases=tuple(_case(draft, case, asked) for case in cases))


def _claimed(part: PartDraft, draft: CaseDraft, seen: Seen) -> _Claimed:
    comparison = draft.case.comparison or part.part.comparison
    steps = []
    for index, (stated, step) in enumerate(zip(draft.stated, draft.case.trial.steps, strict=True)):
        checked = bool(stated.expected.check or draft.check or part.check)
        if index < len(seen):
            steps.append(claims.with_reference(stated, step, seen[index], comparison, checked=checked))
        else:
            steps.append(claims.without_reference(stated, step, part_prints=bool(part.prints), checked=checked))
    return _Claimed(draft, seen, steps)


def _is_about_printing(draft: PartDraft, cases: list[_Claimed]) -> bool:
    if any(claim.output for case in cases for claim in _without_prints(case.draft, case.steps)):
        return True
    printing = [step for case in cases for step in _without_prints(case.draft, case.seen) if step.output]
    # A function that has a result for other inputs only has a print left in it.
    if draft.part.kind == "function" and any(step.value not in (NONE, None) for step in printing):
        return False
    # An in-place function returns nothing either, and may well print while it works.
    return any(step.value == NONE for step in printing) and draft.part.arguments != "compare"


def _without_prints(draft: CaseDraft, for_each_step: Sequence[T]) -> list[T]:
    """That a case says `print(x)` is no sign that the student's code has to print."""
    pairs = zip(draft.case.trial.steps, for_each_step, strict=False)
    return [each for step, each in pairs if not claims.mentions_print(step)]


def _case(part: PartDraft, claimed: _Claimed, asked: _Asked) -> Case:
    draft, seen, expected = claimed
    case, steps = draft.case, draft.case.trial.steps
    comparison = case.comparison or part.part.comparison
    if len(seen) == len(steps):
        expected = [_completed(*each, comparison, asked) for each in zip(expected, steps, seen, strict=True)]
        expected = [_decidable(claim, steps[i], last=i == len(steps) - 1) for i, claim in enumerate(expected)]
        expected[-1] = _with_files(expected[-1], seen[-1], case.trial.files)
    elif not is_set(comparison) and (rounding := _pasted_rounding(draft)):
        case = replace(case, comparison=replace(comparison, tolerance=rounding))
    for index, claim in enumerate(expected):
        expected[index] = _no_slip(claim, seen[index] if index < len(seen) else None, comparison)
        if check := draft.check or part.check:
            expected[index] = _checked(expected[index], check, last=index == len(steps) - 1)
    alternatives = (_case(part, _claimed(part, other, ()), asked) for other in draft.alternatives)
    case = replace(case, expected=tuple(expected), alternatives=tuple(alternatives))
    return tiny.by_size(with_reply_size(case), part.part.comparison)


def _pasted_rounding(draft: CaseDraft) -> float:
    texts = (stated.text or stated.returns or "" for stated in draft.stated)
    return max(array_rounding(text, fewest_decimals=4) or 0.0 for text in texts)


def _checked(expected: Expected, check: Check, *, last: bool) -> Expected:
    has_content = expected.value not in (None, NONE) or expected.output or expected.session or expected.files
    wanted = not expected.raises and not expected.check and (has_content or last)
    return replace(expected, check=check) if wanted else expected


def _no_slip(expected: Expected, seen: Observation | None, comparison: Comparison) -> Expected:
    """Every slip is an `Exception`, so that type alone does not show that the code meant to raise."""
    error = expected.raises
    if not error or error.type not in ("Exception", "BaseException"):
        return expected
    if error.message is not None and comparison.messages == "compare":
        return expected
    accidents = (seen.raised.type,) if seen and seen.raised and not seen.raised.deliberate else ()
    return replace(expected, raises=replace(error, accidents=accidents))


def _completed(claim: Expected, step: Step, seen: Observation, comparison: Comparison, asked: _Asked) -> Expected:
    if seen.raised and not claim.raises and claim.value is None and claim.session is None:
        allowed = [name for name in (seen.raised.type, *seen.raised.bases) if name in asked.raises]
        return replace(claim, raises=ExpectedError(allowed[0])) if allowed else claim
    if claim.raises or claim.session is not None:
        return claim
    if of_results := _printed_results(claim, step, seen, comparison, asked):
        return of_results
    output, value, exit_code = claim.output, claim.value, claim.exit_code
    text = printed(seen, comparison)
    is_asked = asked.output and (text or asked.silence or seen.value == NONE)
    if output is None and (step.source is None or claims.mentions_print(step) or is_asked):
        output = text
    # What a printing function returns besides is its own business, unless the reference returns something.
    if value is None and step.source is not None and not (seen.value == NONE and (output or not asked.none)):
        value = seen.value
    if exit_code is None and step.source is None and asked.exit_code:
        exit_code = seen.exit_code or 0
    return replace(claim, value=value, output=output, exit_code=exit_code, changes=seen.changes)


def _printed_results(
    claim: Expected, step: Step, seen: Observation, comparison: Comparison, asked: _Asked
) -> Expected | None:
    """For a step such as `print(f(x))`. None for any other, and where the stated text is not the reference's."""
    if not text_of(seen.prints) or not claims.only_prints(step):
        return None
    prints = tuple(replace(piece, text=claims.without_addresses(piece.text)) for piece in seen.prints)
    own, whole = text_of(prints), claims.without_addresses(printed(seen, comparison))
    stated = claims.with_lines(Expected(output=claim.output and claims.without_addresses(claim.output)))
    texts = [whole] if asked.silence or (asked.output and whole != own) else [own, whole]
    for text in texts:
        if not content_mismatch(0, stated, Observation(NONE, text, prints=prints if text == own else ()), comparison):
            is_whole = asked.silence or text != own
            return replace(claim, output=text, prints=prints, whole_output=is_whole, changes=seen.changes)
    return None


def _decidable(expected: Expected, step: Step, *, last: bool) -> Expected:
    """Asks less of an object that a step only makes, or that cannot be compared in the middle of a case."""
    if not expected.value or not expected.value.startswith('["object",'):
        return expected
    tree = parse(expected.value)
    if not (held := contents(tree)):
        return replace(expected, value=None) if opaque_class(tree) and not last else expected
    tag, *attributes = held[0]
    if tag not in ("attributes", "shared"):
        return expected
    is_new = claims.only_makes(step, tree[1])
    if '["mark","size"]' in expected.value and (is_new or not last):
        tag, attributes = "shared", []
    elif is_new:
        tag = "shared"
    elif (step.source or "").isidentifier():
        tag = "attributes"  # The step is there to look at this variable.
    return replace(expected, value=dump([*tree[:3], [tag, *attributes], *tree[4:]]))


def opaque_class(tree: Tree) -> str | None:
    """The class of an object in a result that cannot be told from any other of that class."""
    if type(tree) is not list:
        return None
    if tree[0] != "object":
        return next(filter(None, map(opaque_class, tree[1:])), None)
    if not (held := contents(tree)):
        return str(tree[1]) if tree[2] is None or _OPAQUE.fullmatch(tree[2]) else None
    return None if held[0][0] in ("attributes", "shared") else opaque_class(held[0])


def _with_files(expected: Expected, seen: Observation, given: dict[str, bytes]) -> Expected:
    """Of a call that raises, only those that it must leave alone: how far it got with the others is chance."""
    if expected.files:
        return expected
    written = {name: seen.binary.get(name) or (text or "").encode() for name, text in seen.files.items()}
    kept = [name for name, content in written.items() if not seen.raised or content == given.get(name)]
    binary = {name: seen.binary[name] for name in kept if name in seen.binary}
    files = {name: described(binary[name]) if name in binary else seen.files[name] or "" for name in kept}
    return replace(expected, files=files, binary=binary)
