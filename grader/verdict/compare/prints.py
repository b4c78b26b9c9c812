"""A step such as `print(f(x))` asks for a result, so what it prints is compared as `f(x)` would be."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from grader.model.observation import Observation, Printed
from grader.model.suite import Comparison, Expected
from grader.model.values import Tree, Value, contents, parse, type_name
from grader.verdict.compare.texts import same_text
from grader.verdict.compare.values import same

# As Python prints a float: `2.50` is text that a float does not give.
_FLOAT = re.compile(r"-?[0-9]{1,20}\.(?:0|[0-9]{0,23}[1-9])(?:e[+-][0-9]{2,3})?(?![0-9])")


def text_of(prints: Sequence[Printed]) -> str:
    return "".join(piece.text for piece in prints)


def by_called_code(seen: Observation) -> str:
    """What was printed besides, as far as it came before the step's own text."""
    return seen.output.removesuffix(text_of(seen.prints))


def without_print(expected: Expected, seen: Observation, comparison: Comparison) -> tuple[Expected, Observation]:
    """As an ordinary step: the first printed value that differs is its result. If none does, the text is compared."""
    ordinary = replace(expected, prints=None, lines=None, whole_output=False)
    if seen.value is None:
        return ordinary, seen
    if expected.prints is None:
        return ordinary, replace(seen, output=_as_stated(expected, seen, comparison), prompts=())
    wanted = [piece for piece in expected.prints if piece.value]
    got = [piece for piece in seen.prints if piece.value]
    if len(wanted) != len(got) or (comparison.order == "any" and len(wanted) > 1):
        return ordinary, _with_own_text(seen, text_of(seen.prints), expected)
    texts = []
    for one, other in zip(wanted, got, strict=True):
        right, given = parse(one.value or Value("")), parse(other.value or Value(""))
        if same(right, given, comparison):
            texts.append(one.text)
        elif _is_text(right) and type_name(right) == type_name(given):
            texts.append(other.text)
        else:
            return Expected(one.value), replace(seen, value=other.value, output=by_called_code(seen))
    accepted = iter(texts)
    output = "".join(next(accepted) if piece.value else piece.text for piece in seen.prints)
    return ordinary, _with_own_text(seen, output, expected)


def _with_own_text(seen: Observation, text: str, expected: Expected) -> Observation:
    if not expected.whole_output:
        return replace(seen, output=text, prompts=())
    is_last = seen.output.endswith(text_of(seen.prints))
    return replace(seen, output=by_called_code(seen) + text) if is_last else seen


def _is_text(tree: Tree) -> bool:
    """A string, or an object that is shown by its `__str__`: the settings for printed text apply to these."""
    return type(tree) is str or (type(tree) is list and tree[0] == "object" and not contents(tree))


def _as_stated(expected: Expected, seen: Observation, comparison: Comparison) -> str:
    """Without a reference there is only text, and nothing says how much of it the called code has to print."""
    own = text_of(seen.prints)
    stated = expected.output or ""
    is_on_own_lines = own.strip() and not by_called_code(seen).rpartition("\n")[2]
    if not own or (is_on_own_lines and same_text(stated, seen.output, comparison)):
        return seen.output
    return "".join(_respelled(seen.prints, stated.split("\n"), expected.lines or (), comparison))


def _respelled(
    prints: Sequence[Printed], lines: Sequence[str], values: Sequence[Value | None], comparison: Comparison
) -> Iterator[str]:
    """The pieces, with each value written as its line states it, if it is the same value."""
    number = 0
    for piece in prints:
        text = piece.text
        if piece.value and piece.value[0] != '"' and number < min(len(lines), len(values)):
            spellings = {lines[number]: parse(whole)} if (whole := values[number]) else {}
            spellings |= {written: ["float", written] for written in _FLOAT.findall(lines[number])}
            given = parse(piece.value)
            text = next((written for written, tree in spellings.items() if same(tree, given, comparison)), text)
        number += text.count("\n")
        yield text
