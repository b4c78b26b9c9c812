"""Whether printed text, or a written file, is what was expected."""

import re
import unicodedata
from functools import partial

from grader.model.suite import Comparison
from grader.verdict.compare.values import close, paired

_NUMBER = re.compile(r"(-?[0-9]{1,300}(?:\.[0-9]{1,300})?(?:[eE][-+]?[0-9]{1,3})?)")


def same_text(expected: str, actual: str, comparison: Comparison) -> bool:
    if expected == actual:
        return True
    wanted, got = _lines(expected, comparison), _lines(actual, comparison)
    if comparison.tolerance is None and comparison.decimals is None:
        return wanted == got
    if len(wanted) != len(got):
        return False
    alike = partial(_same_line, comparison=comparison)
    return paired(wanted, got, alike) if comparison.order == "any" else all(map(alike, wanted, got))


def _lines(text: str, comparison: Comparison) -> list[str]:
    # An é is an é, whether it was typed as one character or as two.
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n"))
    if comparison.capitals == "ignore":
        text = text.casefold()
    match comparison.whitespace:
        case "exact":
            lines = text.removesuffix("\n").split("\n") if text else []
        case "inner":
            lines = text.strip("\n").split("\n")
        case "trailing":
            lines = [line.rstrip() for line in text.rstrip().split("\n")]
        case "collapse":
            lines = [" ".join(words) for line in text.split("\n") if (words := line.split())]
        case "ignore":
            lines = [joined for line in text.split("\n") if (joined := "".join(line.split()))]
    if comparison.order == "any":
        lines.sort(key=_by_number)
    return ["".join(lines)] if comparison.whitespace == "ignore" else lines


def _by_number(line: str) -> tuple[list[str], list[float], str]:
    """As text, 9.999 and 10.00 would lie far apart."""
    pieces = _NUMBER.split(line)
    return pieces[::2], list(map(float, pieces[1::2])), line


def _same_line(expected: str, actual: str, comparison: Comparison) -> bool:
    wanted, got = _NUMBER.split(expected), _NUMBER.split(actual)
    return wanted[::2] == got[::2] and all(
        _same_number(*pair, comparison) for pair in zip(wanted[1::2], got[1::2], strict=True)
    )


def _same_number(expected: str, actual: str, comparison: Comparison) -> bool:
    if expected.lstrip("-").isdigit() and actual.lstrip("-").isdigit():
        return expected == actual
    return close(float(expected), float(actual), comparison)
