"""The two files. Only their owner can read them, and they replace only what this command wrote."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from grader.batch.folder import STATE
from grader.batch.last_run import NOTE, LastRun, keep_copy, read_last_run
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


def write(folder: Path, files: Mapping[str, str], this_run: LastRun) -> Path | None:
    """Both are whole before either appears. Gives the place of the last run's, if that was for something else."""
    last = read_last_run(folder)
    goes_on = last.source == this_run.source and last.goes_on_in(this_run)
    files = {**files, f"{STATE}/{NOTE}": this_run.encoded().decode()}
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        (folder / STATE).mkdir(0o700, exist_ok=True)
        copy = None if goes_on else keep_copy(folder, (folder / name for name in _MARKS))
        with tempfile.TemporaryDirectory(prefix=".", dir=folder) as drafts:
            for name, text in files.items():
                draft = Path(drafts, Path(name).name)
                draft.touch(0o600)
                draft.write_bytes(text.encode(errors="backslashreplace"))
            for name in files:
                os.replace(Path(drafts, Path(name).name), folder / name)
        return copy
    except OSError as error:
        raise Refusal("similar.cannot-write", path=str(folder), reason=error.strerror) from None
