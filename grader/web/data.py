"""The data folder: the database, the secret and the site's address. Only its owner can read it."""

import contextlib
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

import filelock

from grader.model.errors import Refusal

DEFAULT = "site-data"
DATABASE, SECRET, ADDRESS = "site.sqlite3", "secret", "url"
_NOT_COURSE = {".git", ".venv", "__pycache__"}


@contextlib.contextmanager
def prepared(folder: Path) -> Iterator[None]:
    """Makes what is missing. Until the block ends, other commands that start on this folder wait."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / SECRET).exists() and (others := _foreign(folder)):
                # A data folder is closed to other users and hidden from git, so a course's own folder cannot be one.
                raise Refusal("serve.data-in-use", path=str(folder), name=others[0])
            stack.enter_context(filelock.FileLock(folder / "lock"))
            if not read(folder, SECRET):
                folder.chmod(0o700)
                write(folder, ".gitignore", "*")
                write(folder, SECRET, secrets.token_urlsafe(50))
        except OSError as error:
            raise Refusal("serve.data-unwritable", path=str(folder), reason=error.strerror) from None
        yield


def _foreign(folder: Path) -> list[str]:
    return [name for name in ("course.yaml", "exercises", ".git") if (folder / name).exists()]


def read(folder: Path, name: str) -> str:
    try:
        return (folder / name).read_text("utf-8").strip()
    except FileNotFoundError:
        return ""


def write(folder: Path, name: str, text: str) -> None:
    """Whole or not at all."""
    new = folder / f"{name}.new"
    with open(os.open(new, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        file.write(text + "\n")
        file.flush()
        os.fsync(file.fileno())
    new.replace(folder / name)


def course_files(course: Path) -> Iterator[str]:
    """The course's file, and all that lies in `exercises` beside it."""
    yield str(course)
    # Each exercise by itself, since it may be a link to a folder elsewhere.
    for exercise in sorted((course.parent / "exercises").glob("*")):
        yield str(exercise)
        for folder, folders, names in os.walk(exercise) if exercise.name not in _NOT_COURSE else ():
            folders[:] = sorted(set(folders) - _NOT_COURSE)
            yield from (os.path.join(folder, name) for name in sorted(names) if name not in _NOT_COURSE)
