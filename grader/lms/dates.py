"""Dates as platforms and spreadsheets write them, in the language of whoever downloaded or typed them."""

import functools
import re
from datetime import datetime, time
from typing import TYPE_CHECKING

from grader.model.text import unaccented

if TYPE_CHECKING:
    from dateutil import parser

# Dutch, English, French and German.
_MONTHS = """
    jan januari january janv janvier januar
    feb febr februari february fevr fevrier februar
    mrt maa maart mar march mars marz
    apr april avr avril
    mei may mai
    jun juni june juin
    jul juli july juil juillet
    aug augustus august aout
    sep sept september septembre
    okt oktober oct october octobre
    nov november novembre
    dec december decembre dez dezember
"""
_DIGITS = re.compile(r"(?<![\d:])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_YEAR_FIRST = re.compile(r"(?<!\d)\d{4}[-/.](\d\d?)[-/.]\d")
# A file's name cannot hold a colon, so there `21:26` has become `21_26`, `21.26` or `2126`.
_CLOCK = re.compile(r"(?<=\d{4})(\D+)(\d\d?)[_.hu]?(\d\d)(?:[_.]?(\d\d))?(?=\s*([ap]\.? ?m\.?|uur)?$)")
_ISO_CLOCK = re.compile(r"^(\d{4}-\d\d?-\d\d?)\D+(\d\d?)[_.hu]?(\d\d)(?:[_.]?(\d\d))?$")


@functools.cache
def _parser() -> "parser.parser":
    from dateutil import parser  # A plain folder of files has no dates.

    class Languages(parser.parserinfo):
        MONTHS = [tuple(line.split()) for line in _MONTHS.strip().splitlines()]  # type: ignore[misc]
        WEEKDAYS = []

    return parser.parser(Languages())


def read_date(text: str, *, day_first: bool | None = True, whole_day: time = time.min) -> datetime | None:
    """`Oct 9, 2025 926 PM`, `dinsdag, 29 december 2026, 11:26`, `17/02/2027 22:00` and the like; else None.

    With `day_first` None, `02/03/2027` is not guessed at. A date alone stands for the time `whole_day` on it.
    """
    text = " ".join(unaccented(text[:100].casefold()).split())
    text = re.sub(r"\b(utc|gmt)(?=[+-]\d)", "", re.sub(r"\b(utc|gmt)$", "+0000", text))
    text = _ISO_CLOCK.sub(lambda m: f"{m[1]} {m[2]}:{m[3]}:{m[4] or '00'}", text)
    text = _CLOCK.sub(lambda m: f" {m[2]}:{m[3]}:{m[4] or '00'} " if ":" not in text else m[0], text)
    year_first = _YEAR_FIRST.search(text)
    if day_first is None and not year_first and is_day_first(text) is None and _is_ambiguous(text):
        return None
    try:
        # What the text leaves out comes from the default, so two defaults give one answer only for a whole date.
        one, other = (
            _parser().parse(text, default, fuzzy=True, dayfirst=bool(day_first) and not year_first)
            for default in (datetime(2001, 1, 1, 0), datetime(2002, 3, 2, 1))
        )
        one.utcoffset()
    except (ValueError, OverflowError, ArithmeticError):
        return None
    if one.date() != other.date() or not 2000 <= one.year < 2200 or (year_first and one.month != int(year_first[1])):
        return None
    return one if one == other else datetime.combine(one, whole_day)


def is_day_first(text: str) -> bool | None:
    """What a date in digits proves about the order: True for `17/02/2027`, False for `2/17/2027`, else None."""
    found = None if _YEAR_FIRST.search(text) else _DIGITS.search(text)
    if not found or (int(found[1]) > 12) == (int(found[3]) > 12):
        return None
    return int(found[1]) > 12


def has_half_day(text: str) -> bool:
    """Who writes AM or PM also writes the month first."""
    return bool(re.search(r"(?<![a-z])[ap]\.? ?m\b(?!\s*\d)", text.lower()))


def _is_ambiguous(text: str) -> bool:
    found = _DIGITS.search(text)
    return bool(found and int(found[1]) != int(found[3]))
