"""Where the grader keeps what it can always make again. A cache that is damaged or unwritable only costs time."""

import contextlib
import os
import sys
import zlib
from pathlib import Path

import platformdirs

from grader.model.private import write_private


def folder() -> Path:
    if chosen := os.environ.get("GRADER_CACHE"):
        return Path(chosen).absolute()
    return platformdirs.user_cache_path("nakijker", appauthor=False).absolute()


def read(name: str) -> bytes | None:
    """What `write` stored, if it is still whole and is this user's own."""
    try:
        with open(folder() / name, "rb", buffering=0) as file:
            if sys.platform != "win32" and os.fstat(file.fileno()).st_uid not in (os.geteuid(), 0):
                return None
            stored = file.read()
    except OSError:
        return None
    return stored[4:] if stored[:4] == _checksum(name, stored[4:]) else None


def write(name: str, content: bytes) -> None:
    """Store it in one step, since other processes read meanwhile. Suites hold hidden cases: only the user may read."""
    draft = folder() / f".{name}.{os.urandom(6).hex()}"
    try:
        draft.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_private(draft, _checksum(name, content) + content)
        draft.replace(folder() / name)
    except OSError:
        with contextlib.suppress(OSError):
            draft.unlink()


def _checksum(name: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(name.encode())).to_bytes(4)
