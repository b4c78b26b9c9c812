"""One failing case as labelled blocks of text: what went in, what was expected, and what came out."""

import ast
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from grader.code.parsing import compiles, parse
from grader.model.base import Language, in_language
from grader.model.result import CaseResult, Finding
from grader.model.suite import PartKind
from grader.report import difference
from grader.report.difference import Lines
from grader.report.message import Message, visible
from grader.report.wording import phrase

Role = Literal["call", "given", "expected", "actual", "printed"]

_MAX_FILES = 3
# A student pastes the call into their file, so it is cut only when it is too long for that.
_CALL_WIDTH, _CALL_LINES = 1000, 40
_SIGNS = {"·": "space", "→": "tab", "↵": "line-end"}


class Block(NamedTuple):
    role: Role
    label: Message
    lines: Lines
    words: Message | None = None
    """In place of lines, where there are none."""


class Example(NamedTuple):
    blocks: tuple[Block, ...]
    notes: tuple[Message, ...]
    """How to read the blocks."""
    hint: Message | None
    """The teacher's."""
    paste: str | None
    """The call as it would stand in the student's own file, where that differs."""


def example(
    case: CaseResult, kind: PartKind, language: Language, width: int, findings: Sequence[Finding] = ()
) -> Example:
    """`findings` are those that speak of this case."""

    def block(role: Role, label: str, lines: Lines, words: str = "nothing", **fields: object) -> Block:
        instead = None if lines else phrase(f"case.{words}", language)
        return Block(role, phrase(f"case.{label}", language, **fields), lines, instead)

    blocks = []
    # Of a program without arguments, the input says all.
    if case.call and not (kind == "program" and case.stdin and case.call.endswith(".py")):
        label = "steps" if "\n" in case.call else "command" if kind == "program" else "call"
        blocks.append(block("call", label, _call(case.call)))
    if case.stdin:
        blocks.append(block("given", "stdin", difference.plain(case.stdin, width)))
    for name, text in list(case.files.items())[:_MAX_FILES]:
        blocks.append(block("given", "file", difference.plain(text, width, 6), "empty", name=name))

    expected, actual = _compared(case, width, _item_named(findings))
    empty = "empty" if case.channel == "file" else "nothing"
    # A step such as `k = Kaart(1)` has no result to show; it only has to work.
    if case.expected is not None and not (case.raised and case.channel == "value" and case.expected == "None"):
        label = "right" if case.checked else "expected"
        blocks.append(block("expected", label, expected, empty))
    if case.actual is None:
        empty = f"stop-{case.stop}" if case.stop else "no-file" if case.channel == "file" else "no-result"
    if case.status != "skipped":
        blocks.append(block("actual", "raised" if case.raised else "actual", actual, empty))
    if case.printed:
        blocks.append(block("printed", "printed", difference.plain(case.printed, width, 6)))

    hint = in_language(case.hint, language)
    # What an earlier call leaves behind shows only in a second one.
    twice = any(each.code == "keeps-state" and not each.cause.endswith("shared") for each in findings)
    notes = _notes(case, expected + actual, language)
    return Example(tuple(blocks), notes, Message.written(hint) if hint else None, _paste(case, kind, twice))


def _call(call: str) -> Lines:
    """The last step is the one that failed, so that one stays."""
    steps = call.split("\n")
    if len(steps) <= _CALL_LINES:
        return difference.plain(call, _CALL_WIDTH, _CALL_LINES)
    start = difference.plain(call, _CALL_WIDTH, _CALL_LINES // 2)
    return start + difference.plain("\n".join(steps[-5:]), _CALL_WIDTH)


def _item_named(findings: Sequence[Finding]) -> int | None:
    """A checker that refuses a list tends to give the number of the item: "Zet 23 kan niet"."""
    said = (in_language(each.fields.get("message", {}), "nl") for each in findings if each.cause == "checker")
    match = re.match(r"\w+ (\d{1,6})\b", next(said, ""))
    return int(match[1]) if match else None


def _compared(case: CaseResult, width: int, item: int | None) -> tuple[Lines, Lines]:
    expected, actual = case.expected, case.actual
    unlike = case.raised != (case.channel == "exception")
    if case.checked and expected and not unlike and case.channel == "value":
        left, right = difference.abridged(expected, width), difference.abridged(actual or "", width, item)
        # Two lists that differ only in what is left out would look the same.
        return difference.values(expected, actual, width) if left == right and actual else (left, right)
    if expected is None or actual is None or case.checked or unlike or case.status == "passed":
        return difference.plain(expected or "", width), difference.plain(actual or "", max(width, 300 * case.raised))
    if case.channel not in ("output", "errors", "session", "file"):
        return difference.values(expected, actual, width)
    left, right = difference.texts(expected, actual, width)
    # One line needs no number, and a text that has lost its start cannot be given the right ones.
    if max(len(left), len(right)) > 1 and not expected.startswith("…\n"):
        return left, right
    return tuple(difference.Line(line.pieces) for line in left), tuple(difference.Line(line.pieces) for line in right)


def _notes(case: CaseResult, lines: Lines, language: Language) -> tuple[Message, ...]:
    notes = []
    if (
        case.channel in ("output", "errors", "exit-code", "file", "arguments", "exception")
        and case.expected is not None
    ):
        notes.append(phrase(f"case.about-{case.channel}", language, name=case.file))
    if case.checked and case.expected is not None:
        notes.append(phrase("case.several", language))
    elif case.status == "failed" and case.expected == case.actual and (case.expected or "").endswith("…"):
        notes.append(phrase("case.further-on", language))
    shown = "".join(line.text for line in lines)
    written = f"{case.expected}{case.actual}"
    notes += [
        phrase(f"case.sign-{name}", language) for sign, name in _SIGNS.items() if sign in shown and sign not in written
    ]
    return tuple(notes)


def _paste(case: CaseResult, kind: PartKind, twice: bool) -> str | None:
    """Lines that show the fault at the end of the student's file. A bare call shows nothing there."""
    call = case.call or ""
    if case.expected is None or len(call) > 400 or visible(call, keep="\n") != call:
        return None
    if case.stdin or case.files:
        return None  # The lines alone would wait for input, or miss their file.
    *before, last = call.split("\n")
    # At the end of the file, the program has already run.
    before = [step for step in before if not step.startswith("python ")]
    tree = parse(last)
    if not tree or not compiles("\n".join(before)) or not compiles(last, "eval") or not compiles(f"print({last})"):
        return None
    if case.channel == "arguments":
        shown = _showing_arguments(tree)
    elif case.channel == "value" and not last.startswith("print("):
        shown = [f"print({_showing(case)}({last}))" if _showing(case) else f"print({last})"]
    else:
        shown = [last] if case.channel in ("value", "output") and kind != "program" else []
    return "\n".join([*before, *shown] * (1 + twice)) if shown else None


def _showing(case: CaseResult) -> str | None:
    """The function that the result has to go through before `print` shows what was compared."""
    sides = [side for side in ([case.expected] if case.raised else [case.expected, case.actual]) if side]
    if all(re.match(r"<\w+: \[", side) for side in sides):
        return "list"  # An iterator.
    # `print` drops the quotes of a string, and asks an object for `__str__` rather than `__repr__`.
    return None if all(re.match(r"[-\d\[({]|(True|False|None|set\(\))$", side) for side in sides) else "repr"


def _showing_arguments(tree: ast.Module) -> list[str]:
    """The call with each list, set or dictionary in a variable, which is printed afterwards."""
    match tree.body:
        case [ast.Expr(value=ast.Call(args=arguments) as call)]:
            mutable = [i for i, node in enumerate(arguments) if isinstance(node, ast.List | ast.Set | ast.Dict)]
            names = {index: f"test{index + 1}" if len(mutable) > 1 else "test" for index in mutable}
            given = [f"{name} = {ast.unparse(arguments[index])}" for index, name in names.items()]
            call.args = [ast.Name(names[i]) if i in names else node for i, node in enumerate(arguments)]
            return [*given, ast.unparse(call), f"print({', '.join(names.values())})"] if names else []
    return []
