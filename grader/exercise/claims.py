"""What the author of a case says that a step must do. A session does not tell printed text from a result."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise.draft import Stated
from grader.exercise.literals import array_rounding, literal, written_object
from grader.model.observation import Observation
from grader.model.suite import Comparison, Expected
from grader.model.trial import Step
from grader.model.values import NONE, Tree, Value, contents, dump, parse
from grader.verdict.compare.numbers import is_set
from grader.verdict.compare.steps import content_mismatch, printed

_LOOKS_LIKE_A_RESULT = re.compile(r"[\w.]+\(.*\)|<.*>|\[.*\]|\(.*\)|\{.*\}", re.S)
_ADDRESS = re.compile(r"<[^<>\n]{1,200} at 0x[0-9a-fA-F]+>")


def without_reference(stated: Stated, step: Step, *, part_prints: bool, checked: bool) -> Expected:
    """A checker gets the text of an object as it stands, among what is printed."""
    known, text = stated.expected, stated.text
    if known.session and not checked and (value := written_object(stated.returns or "")):
        printed_first = known.session.removesuffix("\n").rpartition("\n")[0]
        known = replace(known, value=value, session=None, output=printed_first or None)
    if only_prints(step):
        claim = replace(known, output=known.output if text is None else text)
        return claim if part_prints or not _prints_whole_lines(step) else with_lines(claim)
    prints = part_prints or stated.prints
    if text is None:
        is_silent = prints and known.output is None and not (known.session or known.raises) and _is_expression(step)
        return replace(known, output="") if is_silent else known
    if not prints and _is_expression(step):
        if value := literal(text) or (None if checked else written_object(text)):
            return replace(known, value=value)
        start, _, last = text.removesuffix("\n").rpartition("\n")
        if _LOOKS_LIKE_A_RESULT.fullmatch(last) or (start and literal(last)):
            return replace(known, session=text)
    return replace(known, output=text)


def with_reference(stated: Stated, step: Step, seen: Observation, comparison: Comparison, *, checked: bool) -> Expected:
    """The reading that fits the reference. Where none does, the likeliest, so that the author is told of it."""
    known, text = stated.expected, stated.text
    if text is None and checked:
        return known
    rounding = None if is_set(comparison) else array_rounding(text or stated.returns or "", fewest_decimals=1)
    comparison = replace(comparison, tolerance=rounding) if rounding else comparison
    if text is not None and _cannot_be_typed(text, seen):
        return known
    if text is not None and only_prints(step):
        return replace(known, output=text)
    for reading in [known] if text is None else _readings(known, text, step, seen):
        if seen.value is not None and not content_mismatch(0, reading, seen, comparison):
            # The reference has the digits that the text leaves out, and tells which part of the text is the result.
            if reading.session is not None:
                output = printed(seen, comparison) or None
                return replace(known, session=None, value=_by_repr(seen.value), output=output)
            return replace(reading, value=seen.value) if reading.value and rounding else reading
    if text is None:
        return known
    if seen.value == NONE and seen.output:
        return replace(known, output=text)
    claim = without_reference(replace(stated, prints=False), step, part_prints=False, checked=checked)
    return replace(known, session=text) if claim.output is not None and seen.value is not None else claim


def _readings(known: Expected, text: str, step: Step, seen: Observation) -> Iterator[Expected]:
    if _is_expression(step) and (value := literal(text)) is not None:
        yield replace(known, value=value)
    if seen.value == NONE:
        yield replace(known, output=text)
    start, _, last = text.removesuffix("\n").rpartition("\n")
    if start and (value := literal(last)) is not None:
        yield replace(known, output=start + "\n", value=value)
    yield replace(known, session=text)


def _cannot_be_typed(text: str, seen: Observation) -> bool:
    """An address, or an array with cells left out, says nothing that the reference could agree with."""
    return seen.value not in (None, NONE) and bool(
        _ADDRESS.search(text) or ("..." in text and "array(" in text and '["array",' in (seen.value or ""))
    )


def _by_repr(value: Value) -> Value:
    """A case that shows the text of an object asks for that text, also where a dataclass wrote it."""

    def stripped(tree: Tree) -> Tree:
        if (held := contents(tree)) and held[0][0] in ("attributes", "shared") and tree[2] is not None:
            return tree[:3]
        return list(map(stripped, tree)) if type(tree) is list else tree

    return dump(stripped(parse(value))) if '["object",' in value else value


def without_addresses(text: str) -> str:
    """They differ from run to run."""
    return re.sub(r" at 0x[0-9a-fA-F]+>", ">", text)


def with_lines(claim: Expected) -> Expected:
    """For the stated text of a step that prints results: the value that each line reads as."""
    return claim if claim.output is None else replace(claim, lines=tuple(map(literal, claim.output.split("\n"))))


def mentions_print(step: Step) -> bool:
    return "print" in (step.source or "") and any(map(_is_print, _nodes(step)))


def only_prints(step: Step) -> bool:
    """Whether the step shows results with `print`, and has none of its own."""
    if not mentions_print(step):
        return False
    last = _statements(step)[-1]
    return not isinstance(last, ast.Expr) or (isinstance(last.value, ast.Call) and _is_print(last.value.func))


def only_makes(step: Step, class_name: str) -> bool:
    match _statements(step):
        case [ast.Expr(ast.Call(ast.Name(name)))]:
            return name == class_name
    return False


def _prints_whole_lines(step: Step) -> bool:
    calls = [node for node in _nodes(step) if isinstance(node, ast.Call) and _is_print(node.func)]
    return all(call.args and all(keyword.arg != "end" for keyword in call.keywords) for call in calls)


def _is_print(node: ast.AST) -> bool:
    return isinstance(node, ast.Name) and node.id == "print"


def _is_expression(step: Step) -> bool:
    return any(isinstance(last, ast.Expr) for last in _statements(step)[-1:])


def _nodes(step: Step) -> Iterator[ast.AST]:
    return (node for statement in _statements(step) for node in ast.walk(statement))


def _statements(step: Step) -> list[ast.stmt]:
    try:
        return list(parse_or_raise(step.source or "").body)
    except UNREADABLE:
        return []
