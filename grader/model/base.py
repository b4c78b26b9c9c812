"""What all data types share."""

from typing import Literal

import msgspec

Language = Literal["nl", "en"]
LANGUAGES: tuple[Language, ...] = ("nl", "en")

Text = dict[str, str]
"""A teacher's words by language. Text written without a language is filed under `nl`."""


class Data(msgspec.Struct, frozen=True, omit_defaults=True):
    """Plain, immutable, and ready for JSON."""


def in_language(text: Text, language: str) -> str:
    """The text in this language, else in the first one it was written in."""
    return text.get(language) or next(iter(text.values()), "")
