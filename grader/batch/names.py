"""A file name for each report that every system takes, and that no other report has."""

import re
import unicodedata
from collections.abc import Iterable

_UNSAFE = re.compile(r"[^\w ()',.@+-]+")
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)", re.I)
_MOST_BYTES = 80


def folded(name: str) -> str:
    """Equal for names that Windows or macOS takes for the same."""
    return unicodedata.normalize("NFKD", name.upper().casefold())


def safe(text: str) -> str:
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", text))
    name = name.encode()[:_MOST_BYTES].decode(errors="ignore").strip(" .").lstrip("-. ") or "_"
    return f"_{name}" if _DEVICE.match(name) else name


class ReportNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(folded, taken))
        self._copies: dict[str, int] = {}

    def make(self, student: str, name: str, exercise: str | None) -> str:
        stem = safe(name) if name == student else f"{safe(name)} ({safe(student)[:40]})"
        stem += f" - {safe(exercise)[:40]}" if exercise else ""
        stem = stem.encode()[:220].decode(errors="ignore")
        path = f"students/{stem}.html"
        while folded(path) in self._taken:
            self._copies[stem] = self._copies.get(stem, 1) + 1
            path = f"students/{stem}-{self._copies[stem]}.html"
        self._taken.add(folded(path))
        return path
