"""A name or an id as a roster, a form or an LMS gives it, in one spelling."""

import re
import unicodedata

LONGEST = 200

# A terminal's colour codes, and characters that a database refuses, that cannot be seen, or that turn text around.
_UNSEEN = re.compile(
    "\x1b\\[[0-9;]*m|[\0-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ud800-\udfff\ufeff]"
)


def tidy(text: str, longest: int = LONGEST) -> str:
    """One line, by default of a length that fits a name's column."""
    words = " ".join(unicodedata.normalize("NFC", text[: 5 * longest]).split())
    return _UNSEEN.sub("", words)[:longest].strip()
