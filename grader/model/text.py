"""Bytes to text, however an editor saved them."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(content: bytes) -> tuple[str, str]:
    """The text with `\\n` line ends, and its encoding. What cannot be read becomes U+FFFD."""
    if encoding := _wide_encoding(content):
        text = content.decode(encoding, errors="replace")
    else:
        try:
            text, encoding = content.decode(), "utf-8"
        except UnicodeDecodeError:
            text, encoding = _single_bytes(content)
    # Old Windows tools end a file with Ctrl-Z, and an interrupted save leaves zeros.
    return text.lstrip("\ufeff").rstrip("\0\x1a").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return encoding
    start = content[:400].rstrip(b"\0")
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 3 and min(even, odd) <= len(start) / 20:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _single_bytes(content: bytes) -> tuple[str, str]:
    declared = re.match(
        rb"(?:[^\n]*\n)??[ \t]*#[^\n]*?coding[:=][ \t]*((?:cp|iso|latin|mac|win)[-\w.]+)", content[:400]
    )
    if declared:
        try:
            return content.decode(declared[1].decode()), declared[1].decode()
        except (LookupError, ValueError):
            pass
    # Byte by byte, because a file that went through two editors can hold both encodings.
    escaped = content.decode(errors="surrogateescape")
    text = re.sub("[\udc80-\udcff]", lambda odd: bytes([ord(odd[0]) & 0xFF]).decode("cp1252", "replace"), escaped)
    return text, "windows-1252"
