"""The first way in which the steps of a case depart from what is expected."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.attempt import Channel, Mismatch
from grader.model.observation import Change, Observation
from grader.model.suite import Case, Comparison, Expected, Part
from grader.model.values import NONE, Value, parse, show
from grader.verdict.compare.texts import same_text
from grader.verdict.compare.values import same, same_but_for_types, type_difference

_WHOLE = 4_000_000
_FIELD_NAMES = re.compile(r"\b\w+(?=\(\w+=)|\b\w+=")
# How the sandbox writes an argument of the exercise's or the student's own class: `<Punt: x=1, y=2>`.
_OBJECT = re.compile(r'\["object","(\w+)","<\1: ((?:[^"\\]|\\.)*+)"\]')
_ATTRIBUTE = re.compile(r"\b(\w+)=")


def first_mismatch(part: Part, case: Case, observations: Sequence[Observation]) -> Mismatch | None:
    """Where a step has a checker, its result, output and files are left to that."""
    comparison = case.comparison or part.comparison
    for step, expected in enumerate(case.expected):
        seen = observations[step] if step < len(observations) else Observation(stop="crash")
        if channel := _wrong_ending(expected, seen, comparison):
            return Mismatch(step, channel)
        if not expected.check and (mismatch := content_mismatch(step, expected, seen, comparison)):
            return mismatch
        if _wrong_arguments(part, expected, seen, comparison):
            return Mismatch(step, "arguments")
    return None


def main_channel(expected: Expected) -> Channel:
    """What a step is mostly about."""
    if expected.raises:
        return "exception"
    if expected.session is not None:
        return "session"
    if expected.value not in (None, NONE):
        return "value"
    if expected.files:
        return "file"
    if expected.errors and not expected.output:
        return "errors"
    return "value" if expected.output is None else "output"


def printed(seen: Observation, comparison: Comparison) -> str:
    """The output, with the prompts in their places where they count."""
    if comparison.prompts == "ignore":
        return seen.output
    pieces, start = [], 0
    for position, prompt in seen.prompts:
        pieces += [seen.output[start:position], prompt]
        start = max(start, position)
    return "".join(pieces) + seen.output[start:]


def echo(value: Value | None) -> str:
    """What a Python session shows of a result."""
    return "" if value is None or value == NONE else show(value, _WHOLE) + "\n"


def _wrong_ending(expected: Expected, seen: Observation, comparison: Comparison) -> Channel | None:
    if seen.stop == "exit" and expected.exit_code is not None:
        return None if seen.exit_code == expected.exit_code else "exit-code"
    if seen.stop:
        return main_channel(expected)
    if not expected.raises:
        return main_channel(expected) if seen.raised or seen.value is None else None
    if not seen.raised or expected.raises.type not in (seen.raised.type, *seen.raised.bases):
        return "exception"
    message = expected.raises.message
    if message is None or comparison.messages == "ignore" or same_text(message, seen.raised.message, comparison):
        return None
    return "exception"


def content_mismatch(step: int, expected: Expected, seen: Observation, comparison: Comparison) -> Mismatch | None:
    if expected.value is not None and expected.value != seen.value:
        wanted, got = parse(expected.value), parse(seen.value or NONE)
        if not same(wanted, got, comparison):
            if not (difference := type_difference(wanted, got, comparison)):
                return Mismatch(step, "value")
            return Mismatch(step, "value", *difference, same_but_for_types(wanted, got, comparison))
    if expected.session is not None:
        result = echo(seen.value)
        # Where the result alone is right, what was printed besides is debugging.
        readings = (printed(seen, comparison) + result, result)
        # A named tuple arrives as a plain one.
        plain = _FIELD_NAMES.sub("", expected.session) if '["tuple"' in (seen.value or "") else expected.session
        if not any(same_text(stated, text, comparison) for stated in {expected.session, plain} for text in readings):
            return Mismatch(step, "session")
    if expected.output is not None and not same_text(expected.output, printed(seen, comparison), comparison):
        return Mismatch(step, "output")
    if expected.errors is not None and not same_text(expected.errors, seen.errors, comparison):
        return Mismatch(step, "errors")
    for name, text in expected.files.items():
        if (written := seen.files.get(name)) is None or not same_text(text, written, comparison):
            return Mismatch(step, "file", file=name)
    if expected.exit_code is not None and (seen.exit_code or 0) != expected.exit_code:
        return Mismatch(step, "exit-code")
    return None


def _wrong_arguments(part: Part, expected: Expected, seen: Observation, comparison: Comparison) -> bool:
    if part.arguments == "unchanged":
        return seen.returned_argument is not None or any(map(_is_real, seen.changes))
    return part.arguments == "compare" and differing_argument(expected, seen, comparison) is not None


def _is_real(change: Change) -> bool:
    """A dict whose keys only changed places is still the same."""
    return not same(parse(change.before), parse(change.after), Comparison(tolerance=0.0))


def differing_argument(expected: Expected, seen: Observation, comparison: Comparison) -> tuple[Value, Value] | None:
    """The expected and the actual final state of the first argument that does not end as the reference leaves it."""
    wanted = {change.argument: change.before for change in seen.changes}
    got = {change.argument: change.before for change in expected.changes}
    wanted |= {change.argument: change.after for change in expected.changes}
    got |= {change.argument: change.after for change in seen.changes}
    wanted |= {change.argument: _comparable(wanted[change.argument], change.after) for change in seen.changes}
    in_order = replace(comparison, order="same") if expected.value not in (None, NONE) else comparison
    pairs = ((value, got[argument]) for argument, value in wanted.items())
    return next((pair for pair in pairs if not same(parse(pair[0]), parse(pair[1]), in_order)), None)


def _comparable(wanted: Value, got: Value) -> Value:
    """A student's class need not have the reference's attributes. Then its objects count by their class alone."""
    one, other = ({n for _, text in _OBJECT.findall(each) for n in _ATTRIBUTE.findall(text)} for each in (wanted, got))
    return wanted if one == other else Value(_OBJECT.sub(r'["object","\1",null]', wanted))
