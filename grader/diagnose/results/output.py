"""How printed text, or a written file, differs in the example."""

import ast
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from grader.code.nodes import called
from grader.code.source import Source
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import first, found, short
from grader.model import values
from grader.model.result import Finding
from grader.model.suite import Comparison

_NUMBER = re.compile(r"(-?\d{1,40}(?:\.\d{1,40})?)")


MAX_CHARACTERS = 100_000


@dataclass
class Texts:
    """Both texts by line, without what the exercise overlooks."""

    evidence: Evidence
    actual: list[str]
    wanted: list[str]
    comparison: Comparison
    file: str | None

    def same(self, actual: str, wanted: str) -> bool:
        rules = self.comparison
        if rules.capitals == "ignore":
            actual, wanted = actual.casefold(), wanted.casefold()
        if rules.whitespace in ("collapse", "ignore"):
            glue = " " if rules.whitespace == "collapse" else ""
            actual, wanted = glue.join(actual.split()), glue.join(wanted.split())
        if rules.tolerance is None and rules.decimals is None:
            return actual == wanted
        margin = max(rules.tolerance or 0, 0 if rules.decimals is None else 10.0**-rules.decimals)
        pairs = _number_pairs(actual, wanted)
        return pairs is not None and all(abs(float(one) - float(other)) <= margin for one, other in pairs)

    def all_same(self, actual: list[str], wanted: list[str]) -> bool:
        return len(actual) == len(wanted) and all(map(self.same, actual, wanted))

    @property
    def place(self) -> int:
        """The number of lines that are right before the first that is not."""
        verdicts = list(map(self.same, self.actual, self.wanted))
        return verdicts.index(False) if False in verdicts else len(verdicts)

    def finding(self, cause: str, line: int | None = None, code: str = "wrong-output", **fields: Any) -> Finding:
        place = self.place
        actual, wanted = (lines[place] if place < len(lines) else "" for lines in (self.actual, self.wanted))
        # Long lines are shown from just before where they part.
        start = max(
            next((i for i, pair in enumerate(zip(actual, wanted, strict=False)) if len(set(pair)) > 1), 0) - 40, 0
        )
        shown = {
            name: short(repr("…" * bool(start) + text[start:]))
            for name, text in (("actual", actual), ("wanted", wanted))
        }
        # Empty lines that are overlooked would throw the count off.
        number = place + 1 if self.comparison.whitespace in ("exact", "inner", "trailing") else None
        return found(code, cause, line, **{"file": self.file, "number": number, **shown, **fields})


def _number_pairs(actual: str, wanted: str) -> list[tuple[str, str]] | None:
    """The numbers of two lines that are the same but for those."""
    ours, theirs = _NUMBER.split(actual), _NUMBER.split(wanted)
    return list(zip(ours[1::2], theirs[1::2], strict=True)) if ours[::2] == theirs[::2] else None


def _lines(text: str, comparison: Comparison) -> list[str]:
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
    if comparison.whitespace == "inner":
        text = text.strip("\n")
    if comparison.whitespace in ("exact", "inner"):
        return text.removesuffix("\n").split("\n") if text else []
    lines = [line.rstrip() for line in text.rstrip().split("\n")] if text.strip() else []
    return lines if comparison.whitespace == "trailing" else [line for line in lines if line]


def _squeezed(lines: list[str]) -> str:
    return "".join("".join(lines).split())


def nothing_printed(texts: Texts) -> Finding | None:
    if texts.actual:
        return None
    evidence = texts.evidence
    if texts.file:
        return texts.finding("empty-file")
    if evidence.example.source and evidence.seen.value not in (None, values.NONE):
        return found("returns-instead-of-prints")
    code = evidence.code
    unused = [name for name in code.definitions if not any(called(node) == name for node in code.nodes)]
    if not evidence.example.source and unused and not any(isinstance(node, ast.Expr) for node in code.tree.body):
        return texts.finding("never-called", code.definitions[unused[-1]].lineno, function=unused[-1])
    return texts.finding("nothing")


def _questions(code: Source) -> Iterator[tuple[int, str]]:
    """The fixed texts that are printed right before an `input()`, with their line."""
    blocks = [block for node in code.nodes for _, block in ast.iter_fields(node) if isinstance(block, list)]
    for statement, following in (pair for block in blocks for pair in pairwise(block)):
        match statement:
            case ast.Expr(ast.Call(func=ast.Name(id="print"), args=[ast.Constant(value=str(text))], keywords=options)):
                ends = [option.value for option in options if option.arg == "end"]
                end = getattr(ends[0], "value", "") if ends else "\n"
                if text.strip() and any(called(node) == "input" for node in ast.walk(following)):
                    yield statement.lineno, f"{text}{end}"


def prompt_printed(texts: Texts) -> Finding | None:
    """Without what is printed right before `input()`, the output is right."""
    output = texts.evidence.seen.output
    if texts.file or texts.comparison.prompts == "compare":
        return None
    questions = sorted((line, text) for line, text in _questions(texts.evidence.code) if text in output)
    for _, text in questions:
        output = output.replace(text, "")
    if questions and texts.all_same(_lines(output, texts.comparison), texts.wanted):
        return texts.finding("prompt", questions[0][0], prompt=short(questions[0][1].strip()))
    return None


def print_as_prompt(texts: Texts) -> Finding | None:
    for node in texts.evidence.reached(ast.Call) if not texts.file else ():
        if called(node) == "input" and "print" in map(called, node.args):
            return texts.finding("print-in-input", node.lineno)
    return None


def white_space(texts: Texts) -> Finding | None:
    by_line = [[_squeezed([line]) for line in lines if line.strip()] for lines in (texts.actual, texts.wanted)]
    if _squeezed(texts.actual) != _squeezed(texts.wanted) and not texts.all_same(*by_line):
        return None
    actual, wanted = ([line for line in lines if line.strip()] for lines in (texts.actual, texts.wanted))
    if texts.all_same(actual, wanted):
        return texts.finding("blank-lines", more=len(texts.actual) > len(texts.wanted))
    if len(actual) != len(wanted):
        return texts.finding("line-breaks", has=len(texts.actual), needs=len(texts.wanted))
    between = not texts.all_same([line.strip() for line in actual], [line.strip() for line in wanted])
    prints = [node for node in texts.evidence.reached(ast.Call) if called(node) == "print"]
    joins = any(len(node.args) > 1 or any(isinstance(each, ast.BinOp) for each in node.args) for node in prints)
    return texts.finding("spaces", between=between and joins)


def capitals(texts: Texts) -> Finding | None:
    same = texts.all_same([line.lower() for line in texts.actual], [line.lower() for line in texts.wanted])
    return texts.finding("capitals") if same else None


def decimals(texts: Texts) -> Finding | None:
    if len(texts.actual) != len(texts.wanted):
        return None
    differing = []
    for actual, wanted in zip(texts.actual, texts.wanted, strict=True):
        if not texts.same(actual, wanted):
            if (pairs := _number_pairs(actual, wanted)) is None:
                return None
            differing += [pair for pair in pairs if pair[0] != pair[1]]
    for pair in differing:
        places = [len(number.partition(".")[2]) for number in pair]
        if places[0] == places[1] or len({f"{float(number):.{min(places)}f}" for number in pair}) > 1:
            return None
    if not differing:
        return None
    actual, wanted = differing[0]
    count = len(wanted.partition(".")[2])
    return texts.finding("decimals", actual=actual, wanted=wanted, decimals=count, divides=texts.evidence.divides)


def punctuation(texts: Texts) -> Finding | None:
    def words(lines: list[str]) -> list[list[str]]:
        return [re.findall(r"-?\d+(?:\.\d+)?|[^\W\d]+", line) for line in lines]

    return (
        texts.finding("punctuation")
        if any(words(texts.wanted)) and words(texts.actual) == words(texts.wanted)
        else None
    )


def line_order(texts: Texts) -> Finding | None:
    if sorted(texts.actual) != sorted(texts.wanted):
        return None
    return texts.finding("order", backwards=len(texts.wanted) > 2 and texts.actual == texts.wanted[::-1])


def _surplus(texts: Texts, longer: list[str], shorter: list[str]) -> list[str] | None:
    """The lines to strike from the longer text to be left with the other."""
    surplus, matched = [], 0
    for line in longer:
        if matched < len(shorter) and texts.same(line, shorter[matched]):
            matched += 1
        else:
            surplus.append(line)
    return surplus if matched == len(shorter) else None


def extra_lines(texts: Texts) -> Finding | None:
    if not (extra := _surplus(texts, texts.actual, texts.wanted)):
        return None
    if set(extra) == {"None"} and not texts.file:
        return texts.finding("none")
    return texts.finding("extra", count=len(extra))


def missing_lines(texts: Texts) -> Finding | None:
    if not (missing := _surplus(texts, texts.wanted, texts.actual)):
        return None
    return texts.finding("missing", count=len(missing), last=texts.place == len(texts.actual))


def extra_words(texts: Texts) -> Finding | None:
    if len(texts.actual) != len(texts.wanted):
        return None
    pairs = [pair for pair in zip(texts.actual, texts.wanted, strict=True) if not texts.same(*pair)]
    labelled = all(
        wanted and re.search(rf"[^\W\d].*[\s:=]{re.escape(wanted)}\.?$", actual[:200]) for actual, wanted in pairs
    )
    return texts.finding("label") if pairs and labelled else None


def first_difference(texts: Texts) -> Finding | None:
    if texts.place >= min(len(texts.actual), len(texts.wanted)):
        return None
    return texts.finding("line", code="wrong-value")


_ANY_ORDER = (nothing_printed, prompt_printed, print_as_prompt)


_IN_ORDER = (
    white_space,
    capitals,
    decimals,
    line_order,
    extra_lines,
    missing_lines,
    punctuation,
    extra_words,
    first_difference,
)


def missing_file(evidence: Evidence) -> Finding | None:
    file = evidence.example.mismatch.file if evidence.example.mismatch else None
    return found("missing-file", file=file) if file and evidence.seen.files.get(file) is None else None


def wrong_text(evidence: Evidence) -> Finding | None:
    run, seen = evidence.example, evidence.seen
    assert run.mismatch
    actual, wanted = seen.output, run.expected.output
    if file := run.mismatch.file:
        actual, wanted = seen.files.get(file) or "", run.expected.files.get(file)
    elif run.mismatch.channel == "errors":
        return found("wrong-output", "errors")
    elif run.mismatch.channel == "session":
        shown = "" if seen.value in (None, values.NONE) else values.show(seen.value or values.NONE, MAX_CHARACTERS)
        actual, wanted = actual + shown, run.expected.session
        if not seen.output:
            return found("wrong-value", actual=short(shown or "None"), wanted=short((wanted or "None").strip()))
    elif run.comparison.prompts == "compare":
        for position, prompt in reversed(seen.prompts):
            actual = actual[:position] + prompt + actual[position:]
    if wanted is None or len(actual) + len(wanted) > MAX_CHARACTERS:
        return None
    texts = Texts(evidence, _lines(actual, run.comparison), _lines(wanted, run.comparison), run.comparison, file)
    if texts.all_same(texts.actual, texts.wanted):
        return None
    by_line = run.comparison.order == "same" and run.comparison.whitespace != "ignore"
    return first(_ANY_ORDER + _IN_ORDER * by_line, texts)


def wrong_exit_code(evidence: Evidence) -> Finding:
    return found(
        "wrong-exit-code", wanted=evidence.example.expected.exit_code or 0, actual=evidence.seen.exit_code or 0
    )


RULES: tuple[Rule, ...] = (missing_file, wrong_text)
