"""A file name for each report that every system takes, and that no other report has."""

import os
import unicodedata
from collections.abc import Iterable

from grader.lms.spelling import safe_name


def folded(name: str) -> str:
    """Equal for names that Windows or macOS takes for the same."""
    return unicodedata.normalize("NFKD", name.upper().casefold())


def on_disk(name: str) -> str:
    """Spelled so that it reaches the disk as UTF-8, which is what a link to it says, also under an ASCII locale."""
    return os.fsdecode(name.encode())


class ReportNames:
    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(folded, taken))
        self._copies: dict[str, int] = {}

    def make(self, student: str, name: str, exercise: str | None) -> str:
        stem = safe_name(name) if name == student else f"{safe_name(name)} ({safe_name(student)[:40]})"
        stem += f" - {safe_name(exercise)[:40]}" if exercise else ""
        stem = stem.encode()[:220].decode(errors="ignore")
        file = f"{stem}.html"
        while folded(file) in self._taken:
            self._copies[stem] = self._copies.get(stem, 1) + 1
            file = f"{stem}-{self._copies[stem]}.html"
        self._taken.add(folded(file))
        return file
