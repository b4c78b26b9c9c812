"""The data folder: the database, the secret and the site's address. Only its owner can read it."""

import contextlib
import fcntl
import os
import secrets
from collections.abc import Iterator
from pathlib import Path

from grader.model.errors import Refusal

DEFAULT = "site-data"
DATABASE, SECRET, ADDRESS = "site.sqlite3", "secret", "url"


@contextlib.contextmanager
def prepared(folder: Path) -> Iterator[None]:
    """Makes what is missing. Until the block ends, other commands that start on this folder wait."""
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / SECRET).exists() and (others := _foreign(folder)):
                # It is about to be closed to other users and hidden from git, which must not befall a course or a home.
                raise Refusal("serve.data-in-use", path=str(folder), name=others[0])
            lock = stack.enter_context(open(folder / "lock", "w"))
            fcntl.flock(lock, fcntl.LOCK_EX)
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
