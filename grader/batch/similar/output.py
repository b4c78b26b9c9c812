"""The two files. Only their owner can read them, and they replace only what this command wrote."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from grader.model.errors import Refusal

PAGE, TABLE = "index.html", "pairs.csv"
_MARKS = {PAGE: b'<meta name="generator" content="grader similar">', TABLE: b"left,right,score,stands_out,"}


def check(folder: Path) -> None:
    try:
        if foreign := [name for name in _MARKS if os.path.lexists(folder / name) and not _is_ours(folder / name)]:
            raise Refusal("similar.foreign-files", path=str(folder), names=foreign)
    except OSError as error:
        raise Refusal("similar.cannot-write", path=str(folder), reason=error.strerror) from None


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return _MARKS[path.name] in file.read(500)


def write(folder: Path, files: Mapping[str, str]) -> None:
    """Both are whole before either appears."""
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as drafts:
            for name, text in files.items():
                draft = Path(drafts, name)
                draft.touch(0o600)
                draft.write_bytes(text.encode(errors="backslashreplace"))
            for name in files:
                os.replace(Path(drafts, name), folder / name)
    except OSError as error:
        raise Refusal("similar.cannot-write", path=str(folder), reason=error.strerror) from None
