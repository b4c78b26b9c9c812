"""The files that a command line names: a student's in, a report out."""

import os
import sys
from pathlib import Path

from grader.code.decoding import MAX_NOTEBOOK_BYTES
from grader.model.errors import Refusal

_WORK = (".py", ".pyw", ".py.txt", ".ipynb", ".yaml", ".yml", ".zip")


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


def save(path: Path, text: str, *, keep: tuple[str, ...] = ()) -> None:
    """An earlier report may be replaced, but `-o` typed for `-e` must not cost anyone a solution.

    `keep` has further endings of names that are never overwritten.
    """
    if os.path.isfile(path) and path.name.lower().endswith((*_WORK, *keep)):
        raise Refusal("exercise.would-overwrite", path=str(path))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
    except OSError as error:
        raise Refusal("exercise.unwritable", path=str(path), reason=error.strerror) from None
