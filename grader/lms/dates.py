"""The dates in Brightspace's folder names, which follow the instructor's language."""

import re
from datetime import datetime

from grader.lms.spelling import words

# How each month starts in Dutch, English, French and German.
_MONTHS = (
    "jan",
    "feb fev",
    "maa mrt mar",
    "apr avr",
    "mei may mai",
    "jun juin",
    "jul juil",
    "aug aou",
    "sep",
    "okt oct",
    "nov",
    "dec dez",
)


def read_date(text: str) -> datetime | None:
    """`Oct 9, 2025 926 PM`, `9 okt. 2025 21:26`, `2025-10-09 21_26` and the like."""
    tokens = words(text)
    numbers = [token for token in tokens if token.isdigit()]
    letters = [token for token in tokens if not token.isdigit()]
    named = [n for word in letters for n, starts in enumerate(_MONTHS, 1) if word.startswith(tuple(starts.split()))]
    half = re.search(r"(?<![a-z])([ap])\.? ?m\b(?!\s*\d)", text.lower())
    try:
        if named:
            # The last, because a French Tuesday also starts with "mar".
            month, (day, year, *clock) = str(named[-1]), numbers
            if len(day) == 4:
                day, year = year, day
        elif len(numbers[0]) == 4:
            year, month, day, *clock = numbers
        elif half:
            month, day, year, *clock = numbers
        else:
            day, month, year, *clock = numbers
        if len(clock) == 1:
            digits = clock[0].zfill(4 if len(clock[0]) <= 4 else 6)
            clock = [digits[:2], digits[2:4], digits[4:] or "0"]
        hour, minute, second = map(int, [*clock, "0", "0", "0"][:3])
        if half:
            hour = hour % 12 + (12 if half[1] == "p" else 0)
        return datetime(int(year), int(month), int(day), hour, minute, second) if len(year) == 4 else None
    except (ValueError, IndexError, OverflowError):
        return None
