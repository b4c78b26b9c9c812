"""Bytes to text, however an editor saved them, and text without its accents."""

import unicodedata

# Latin-1 takes any bytes, so the answer never depends on which guessing library happens to be installed.
_ENCODINGS = ("utf-8", "windows-1252", "iso-8859-1")

# Unicode does not take these apart into a letter and an accent.
_STROKED = str.maketrans("łŁøØđĐħĦı", "lLoOdDhHi")


def decode(content: bytes) -> tuple[str, str]:
    """The text with `\\n` line ends, and its encoding."""
    import logging

    from bs4 import UnicodeDammit

    # It warns of a file that holds only a byte order mark.
    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)
    read = UnicodeDammit(content, user_encodings=_ENCODINGS)
    text, encoding = read.unicode_markup or "", read.original_encoding or "utf-8"
    # Old Windows tools end a file with Ctrl-Z, and an interrupted save leaves zeros.
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n"), encoding


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).translate(_STROKED)


def is_binary(content: bytes) -> bool:
    """Whether it is no text in any encoding."""
    return b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff"))
