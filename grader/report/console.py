"""Standard output and standard error, whatever they are connected to."""

import codecs
import os
import shutil
import sys
from typing import TextIO

from grader.model.base import Language
from grader.model.errors import Refusal
from grader.report.wording import phrase

_LOOKALIKES = {
    "✓": "+", "✗": "x", "─": "-", "│": "|", "·": ".", "•": "*", "…": "...", "→": ">", "↵": "$", "×": "x",  # noqa: RUF001
    "‘": "'", "’": "'", "“": '"', "”": '"', "–": "-", "—": "-", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=",  # noqa: RUF001
}  # fmt: skip


class Document(str):
    """Text in a format that is UTF-8 by definition, whatever the console's encoding."""

    __slots__ = ()


def write(text: str) -> None:
    """To standard output. A reader that has left, such as `head`, changes nothing, not even the exit code."""
    _send(text, sys.stdout)


def complain(refusal: Refusal, language: Language) -> None:
    _send(phrase(refusal.key, language, **refusal.fields).plain() + "\n", sys.stderr)


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "") not in ("", "0"):
        return True
    if os.environ.get("TERM") == "dumb" or not (sys.stdout and sys.stdout.isatty()):
        return False
    if sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return True


def width() -> int:
    """The columns to fill. Away from a terminal, that is the same on every machine."""
    return max(40, min(shutil.get_terminal_size((100, 24)).columns, 100))


def _send(text: str, stream: TextIO | None) -> None:
    if stream is None:
        return
    try:
        if isinstance(text, Document) and hasattr(stream, "buffer"):
            stream.flush()
            stream.buffer.write(text.encode(errors="backslashreplace"))
        else:
            encoding = stream.encoding or "utf-8"
            stream.write(text.encode(encoding, "grader-lookalike").decode(encoding))
        stream.flush()
    except BrokenPipeError:
        # Python flushes once more when it ends, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    """For a character that the console cannot show. The report's own signs get an ASCII stand-in.

    Any other gets its escape, because it may be just what differs between two values.
    """
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _LOOKALIKES.get(character) or ascii(character)[1:-1], error.start + 1


codecs.register_error("grader-lookalike", _lookalike)
