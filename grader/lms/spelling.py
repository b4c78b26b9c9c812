"""Names as bytes, as text, and as something to compare."""

import contextlib
import re
import unicodedata

from grader.lms import limits
from grader.model.file_names import is_reserved
from grader.model.text import unaccented

WORD = re.compile(r"[^\W\d_]+|\d+")

_UNSAFE = re.compile(r"[^\w ()',.@+-]+")
_MOST_BYTES = 80


def decode_name(raw: bytes) -> str:
    """A zip that does not mark its names as UTF-8 has them so all the same (macOS), or in a Western code page."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        # DOS keeps its usual accented letters below 0xC0, and Windows from there on.
        return raw.decode("cp850" if re.search(b"[\x80-\xbf]", raw) else "cp1252")


def tidy(name: str) -> str:
    """One spelling for one name, of bounded length and without control characters."""
    # An unzip program that took UTF-8 for a DOS code page leaves box-drawing characters: Zo├½.
    if re.search("[\u2500-\u257f]", name):
        for page in ("cp437", "cp850", "cp866"):
            with contextlib.suppress(UnicodeError):
                name = name.encode(page).decode()
                break
    name = re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", unicodedata.normalize("NFC", name))
    if len(name) > limits.NAME_LENGTH:
        return f"{name[: limits.NAME_LENGTH - 21]}…{name[-20:]}"
    return name


def safe_name(text: str) -> str:
    """A name for a file or folder that every system takes."""
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", text))
    name = name.encode()[:_MOST_BYTES].decode(errors="ignore").strip(" .").lstrip("-. ") or "_"
    return f"_{name}" if is_reserved(name) else name


def words(text: str) -> list[str]:
    """In lower case and without accents; a number is a word of its own."""
    return WORD.findall(unaccented(text.casefold()))


def squeezed(text: str) -> str:
    return "".join(words(text))
