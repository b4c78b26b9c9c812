"""Other inputs, made from the visible cases, to see more of what code does without a look at the hidden ones."""

import ast
import re
from collections.abc import Iterator

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.model.suite import Case
from grader.model.trial import Step, Trial

VARIED_CASES = 3
VARIANTS = 12
WORDS = re.compile(r"-?\d{1,15}|[^\W\d]+")


def variants(case: Case) -> Iterator[Case]:
    """The case with other numbers, words and lengths in its input. Its expectations no longer hold."""
    for number in range(1, VARIANTS + 1):
        trial = _varied_trial(case.trial, number)
        if trial != case.trial:
            yield replace(case, trial=trial)


def adds_negatives(case: Case, variant: Case) -> bool:
    """Many exercises rule those out."""
    return repr(variant.trial).count("-") > repr(case.trial).count("-")


def _varied_trial(trial: Trial, number: int) -> Trial:
    steps = tuple(
        Step(step.source and _varied_source(step.source, number), tuple(_varied_text(a, number) for a in step.argv))
        for step in trial.steps
    )
    files = {name: _varied_text(data.decode("latin-1"), number).encode("latin-1") for name, data in trial.files.items()}
    return replace(trial, steps=steps, stdin=trial.stdin and _varied_text(trial.stdin, number), files=files)


def _varied_number(value: int, number: int) -> int:
    others = (value + 1, value - 1, value + 2, value + 3, 0, 1, 2, -value, 2 * value, value // 2, 10 * value, value + 7)
    return others[number % len(others)]


def _varied_text(text: str, number: int) -> str:
    """Each word changes in another way, so that two equal ones become different, and the other way round."""
    places = iter(range(len(text)))

    def other(match: re.Match[str]) -> str:
        word, turn = match[0], number + next(places) * (number % 3)
        if word.lstrip("-").isdigit():
            return str(_varied_number(int(word), turn))
        return (word + "x", word[::-1], word + word[::-1], word[1:] or "b", "a", word[0] + "e" + word)[turn % 6]

    return WORDS.sub(other, text)


def _varied_source(source: str, number: int) -> str:
    try:
        tree = parse_or_raise(source)
    except UNREADABLE:
        return source
    for place, node in enumerate(ast.walk(tree)):
        turn = number + place * (number % 3)
        match node:
            case ast.Constant(bool(value)):
                node.value = value == bool(turn % 2)
            case ast.Constant(int(value) | float(value)) if abs(value) < 1e15:
                node.value = type(value)(_varied_number(int(value), turn) + value % 1)
            case ast.Constant(str(value)):
                node.value = _varied_text(value, turn) or "a"
            case ast.List(items, ast.Load()) if number % 2:
                node.elts = (items[::-1], items[1:], items + items[:1])[turn % 3] or [ast.Constant(number)]
    return ast.unparse(tree)
