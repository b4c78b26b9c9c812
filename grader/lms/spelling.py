"""Names as bytes, as text, and as something to compare."""

import contextlib
import re
import unicodedata

from grader.lms import limits

WORD = re.compile(r"[^\W\d_]+|\d+")

_UNSAFE = re.compile(r"[^\w ()',.@+-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.I)
_MOST_BYTES = 80
_USUAL_ACCENTS = "éëèêïîíöôóüûúçáàâäñ"


def decode_name(raw: bytes) -> str:
    """UTF-8, else the Western code page (DOS or Windows) in which it reads most like a name."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return max((raw.decode(page, "replace") for page in ("cp850", "cp1252")), key=_likelihood)


def _likelihood(name: str) -> int:
    score = 0
    for before, letter in zip(" " + name, name, strict=False):
        if not letter.isalpha() or (letter.isupper() and before.islower()):
            score -= 2
        elif letter in _USUAL_ACCENTS:
            score += 2
        elif letter.lower() in _USUAL_ACCENTS:
            score += 1
    return score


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
    return f"_{name}" if _DEVICE.match(name) else name


def unaccented(text: str) -> str:
    """In lower case, too."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def words(text: str) -> list[str]:
    """In lower case and without accents; a number is a word of its own."""
    return WORD.findall(unaccented(text))


def squeezed(text: str) -> str:
    return "".join(words(text))
