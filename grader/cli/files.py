"""The files that a command line names: a student's in, a report out."""

import os
import sys
from pathlib import Path

from grader.code.decoding import MAX_NOTEBOOK_BYTES
from grader.model.errors import Refusal
from grader.report.signatures import START_BYTES, is_report


def read(file: str) -> bytes:
    if file == "-":
        return sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1) if sys.stdin else b""
    if os.path.isdir(file):
        raise Refusal("check.is-folder", path=file)
    try:
        with open(file, "rb") as stream:
            return stream.read(MAX_NOTEBOOK_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        # Windows hides the ending that Notepad adds.
        close = next((file + ending for ending in (".py", ".txt", ".py.txt") if os.path.isfile(file + ending)), None)
        raise Refusal("check.no-file", path=file, close=close) from None
    except OSError as error:
        raise Refusal("check.unreadable", path=file, reason=error.strerror) from None


def save(path: Path, text: str) -> None:
    """Replaces an earlier report and nothing else: `-o` typed for `-e` must not cost anyone a file."""
    content = text.encode()
    try:
        if path.is_file():
            with open(path, "rb") as file:
                start = file.read(START_BYTES)
            if start and start != content and not is_report(start):
                raise Refusal("exercise.would-overwrite", path=str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Refusal("exercise.unwritable", path=str(path), reason=error.strerror) from None
