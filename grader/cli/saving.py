"""Writes what `-o` asks for."""

import os
from pathlib import Path

from grader.model.errors import Refusal

_WORK = (".py", ".pyw", ".py.txt", ".ipynb", ".yaml", ".yml", ".zip")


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
