"""Whether printed text, or a written file, is what was expected."""

import math
import re
import unicodedata
from functools import partial

from grader.model.suite import Comparison
from grader.verdict.compare.numbers import close, is_set
from grader.verdict.compare.values import paired

_NUMBER = re.compile(r"(-?[0-9]{1,300}(?:\.[0-9]{1,300})?(?:[eE][-+]?[0-9]{1,3})?)")
# A space between two numbers is needed, or `1 0.50` would be read as `10.50`.
_NEEDLESS_SPACE = re.compile(r"(?<![0-9]) | (?![0-9])")
# A float that nobody rounded has fifteen digits or more. The last ones depend on the order of the calculation.
_UNROUNDED = re.compile(r"[1-9][0-9.]{15}")
_NOISE = 1e-13


def same_text(expected: str, actual: str, comparison: Comparison) -> bool:
    if expected == actual:
        return True
    wanted, got = lines_of(expected, comparison), lines_of(actual, comparison)
    if comparison.whitespace == "ignore":
        return _same_without_whitespace(wanted, got, comparison)
    return wanted == got or _same_numbers(wanted, got, comparison)


def _same_without_whitespace(expected: list[str], actual: list[str], comparison: Comparison) -> bool:
    if "".join(expected).replace(" ", "") == "".join(actual).replace(" ", ""):
        return True
    wanted, got = ([_NEEDLESS_SPACE.sub("", " ".join(lines))] for lines in (expected, actual))
    return _same_numbers(expected, actual, comparison) or _same_numbers(wanted, got, comparison)


def _same_numbers(expected: list[str], actual: list[str], comparison: Comparison) -> bool:
    """Whether the lines differ only in numbers, and no more than the teacher allows or floats do."""
    if len(expected) != len(actual):
        return False
    if not (is_set(comparison) or any(_shows_noise(*pair, comparison) for pair in zip(expected, actual, strict=True))):
        return False
    alike = partial(_same_line, comparison=comparison)
    return paired(expected, actual, alike) if comparison.order == "any" else all(map(alike, expected, actual))


def _shows_noise(expected: str, actual: str, comparison: Comparison) -> bool:
    return bool(_UNROUNDED.search(expected) or (comparison.unrounded and _UNROUNDED.search(actual)))


def lines_of(text: str, comparison: Comparison) -> list[str]:
    """As far as they are compared."""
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
            lines = [_NEEDLESS_SPACE.sub("", " ".join(words)) for line in text.split("\n") if (words := line.split())]
    if comparison.order == "any":
        joins = comparison.whitespace == "ignore" and not is_set(comparison)
        lines.sort(key=lambda line: _by_number(line.replace(" ", "") if joins else line))
    return lines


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
    wanted, got = float(expected), float(actual)
    if is_set(comparison):
        return close(wanted, got, comparison)
    are_floats = _shows_noise(expected, actual, comparison) and (repr(wanted), repr(got)) == (expected, actual)
    return expected == actual or (are_floats and math.isclose(wanted, got, rel_tol=_NOISE))
