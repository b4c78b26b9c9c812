"""The first way in which the steps of a case depart from what is expected."""

import zlib
from collections.abc import Sequence

from msgspec.structs import replace

from grader.model.case_run import Channel, Mismatch
from grader.model.observation import Change, Observation
from grader.model.suite import Case, Comparison, Expected, Part
from grader.model.values import NONE, Tree, Value, contents, dump, parse, show
from grader.verdict.compare.cells import first_cell
from grader.verdict.compare.prints import without_print
from grader.verdict.compare.texts import same_text
from grader.verdict.compare.values import same, same_but_for_types, type_difference, without_field_names

_WHOLE = 4_000_000
_FILE_KINDS = {b"\x89PNG": "PNG", b"\xff\xd8\xff": "JPEG", b"GIF8": "GIF", b"%PDF": "PDF", b"PK\3\4": "ZIP"}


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


def described(content: bytes) -> str:
    """A file that is no text, in a line that reads the same in Dutch and English."""
    kind = next((f"{name}, " for start, name in _FILE_KINDS.items() if content.startswith(start)), "")
    return f"<{kind}{len(content)} bytes, checksum {zlib.crc32(content):08x}>"


def as_compared(expected: Expected, seen: Observation, comparison: Comparison) -> tuple[Expected, Observation]:
    """The two sides of a step as a report should show them.

    A printed result is then a result, a table is its first differing cell, and a binary file is its description.
    """
    expected, seen = _unprinted(expected, seen, comparison)
    if expected.value and seen.value and expected.value != seen.value and not expected.check:
        wanted, got = parse(expected.value), parse(seen.value)
        if cell := first_cell(wanted, got, comparison):
            expected, seen = replace(expected, value=dump(cell.expected)), replace(seen, value=dump(cell.actual))
    binary = {name: data for name, data in seen.binary.items() if name in expected.binary or b"\0" in data}
    if binary:
        seen = replace(seen, files=seen.files | {name: described(data) for name, data in binary.items()})
    return expected, seen


def _unprinted(expected: Expected, seen: Observation, comparison: Comparison) -> tuple[Expected, Observation]:
    is_ordinary = expected.check or (expected.prints is None and expected.lines is None)
    return (expected, seen) if is_ordinary else without_print(expected, seen, comparison)


def _wrong_ending(expected: Expected, seen: Observation, comparison: Comparison) -> Channel | None:
    if seen.stop == "exit" and expected.exit_code is not None:
        return None if seen.exit_code == expected.exit_code else "exit-code"
    if seen.stop:
        return main_channel(expected)
    if not expected.raises:
        return main_channel(expected) if seen.raised or seen.value is None else None
    if not seen.raised or expected.raises.type not in (seen.raised.type, *seen.raised.bases):
        return "exception"
    accidents = expected.raises.accidents
    if accidents is not None and not seen.raised.deliberate and seen.raised.type not in accidents:
        return "exception"
    message = expected.raises.message
    if message is None or comparison.messages == "ignore" or same_text(message, seen.raised.message, comparison):
        return None
    return "exception"


def content_mismatch(step: int, expected: Expected, seen: Observation, comparison: Comparison) -> Mismatch | None:
    expected, seen = _unprinted(expected, seen, comparison)
    if expected.value is not None and (mismatch := _wrong_value(step, expected.value, seen.value or NONE, comparison)):
        return mismatch
    if expected.session is not None and not _same_session(expected.session, seen, comparison):
        return Mismatch(step, "session")
    if expected.output is not None and not same_text(expected.output, printed(seen, comparison), comparison):
        return Mismatch(step, "output")
    if expected.errors is not None and not same_text(expected.errors, seen.errors, comparison):
        return Mismatch(step, "errors")
    for name in expected.files:
        if not _same_file(name, expected, seen, comparison):
            return Mismatch(step, "file", file=name)
    if expected.exit_code is not None and (seen.exit_code or 0) != expected.exit_code:
        return Mismatch(step, "exit-code")
    return None


def _wrong_value(step: int, expected: Value, actual: Value, comparison: Comparison) -> Mismatch | None:
    if expected == actual:
        return None
    wanted, got = parse(expected), parse(actual)
    if same(wanted, got, comparison):
        return None
    if cell := first_cell(wanted, got, comparison):
        wanted, got = cell.expected, cell.actual
    place = cell.place if cell else None
    if not (difference := type_difference(wanted, got, comparison)):
        return Mismatch(step, "value", cell=place)
    return Mismatch(step, "value", *difference, same_but_for_types(wanted, got, comparison), cell=place)


def _same_session(expected: str, seen: Observation, comparison: Comparison) -> bool:
    result = echo(seen.value)
    # Where the result alone is right, what was printed besides is debugging.
    readings = (printed(seen, comparison) + result, result)
    stated = {expected, without_field_names(expected)} if '["tuple"' in (seen.value or "") else {expected}
    return any(same_text(one, other, comparison) for one in stated for other in readings)


def _same_file(name: str, expected: Expected, seen: Observation, comparison: Comparison) -> bool:
    if name in expected.binary:
        return expected.binary[name] == seen.binary.get(name)
    written = seen.files.get(name)
    return written is not None and same_text(expected.files[name], written, comparison)


def _wrong_arguments(part: Part, expected: Expected, seen: Observation, comparison: Comparison) -> bool:
    if part.arguments == "unchanged":
        return seen.returned_argument is not None or any(map(_is_real, seen.changes))
    return part.arguments == "compare" and differing_argument(expected, seen, comparison) is not None


def _is_real(change: Change) -> bool:
    """A dict whose keys only changed places is still the same."""
    return not same(_by_name(parse(change.before)), _by_name(parse(change.after)), Comparison(tolerance=0.0))


def _by_name(tree: Tree) -> Tree:
    """With a dict for each object's attributes: before and after a call, every one of them has to be the same."""
    if (held := contents(tree)) and held[0][0] == "attributes":
        return ["tuple", tree[1], ["dict", *map(_by_name, held[0][1:])]]
    return list(map(_by_name, tree)) if type(tree) is list else tree


def differing_argument(expected: Expected, seen: Observation, comparison: Comparison) -> tuple[Value, Value] | None:
    """The expected and the actual final state of the first argument that does not end as the reference leaves it."""
    wanted = {change.argument: change.before for change in seen.changes}
    got = {change.argument: change.before for change in expected.changes}
    wanted |= {change.argument: change.after for change in expected.changes}
    got |= {change.argument: change.after for change in seen.changes}
    in_order = replace(comparison, order="same") if expected.value not in (None, NONE) else comparison
    pairs = ((value, got[argument]) for argument, value in wanted.items())
    return next((pair for pair in pairs if not same(parse(pair[0]), parse(pair[1]), in_order)), None)
