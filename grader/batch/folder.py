"""The output folder. A file there is whole or absent, and only what the grader wrote is ever replaced or removed.

A ledger holds the name and checksum of each file, noted before the file appears. So after any crash it is still known
which files are the grader's, and which of those the instructor has edited since.
"""

import contextlib
import errno
import io
import itertools
import os
import re
import sys
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO, Self

import msgspec

from grader.model.errors import Refusal

STATE = ".grader"
KEPT = "edited"
_NAME = re.compile(r"(students/)?[^./\\:][^/\\:]*")


def checksum(content: bytes) -> str:
    return f"{len(content)}-{zlib.crc32(content):08x}"


def _checksum_of(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    size = crc = 0
    with open(path, "rb", buffering=0) as file:
        while piece := file.read(1 << 16):
            size, crc = size + len(piece), zlib.crc32(piece, crc)
    return f"{size}-{crc:08x}"


def write_all(file: io.FileIO, content: bytes) -> None:
    """On a disk that fills up, one write may take only a part."""
    rest = memoryview(content)
    while rest:
        rest = rest[file.write(rest) :]


class Folder:
    """A context manager that holds the folder for one run."""

    def __init__(self, path: Path, needed: Collection[str] = ()) -> None:
        """It is refused, and left as it was, if someone else's file has one of the `needed` names."""
        self.path = path
        self._needed = needed
        self.state = path / STATE
        self.kept: list[str] = []
        """Where edited files were moved to."""
        self._drafts = self.state / "drafts"
        self._report_draft = self._drafts / "report"
        self._numbers = itertools.count()
        self._written: dict[str, list[str]] = {}
        self._open = contextlib.ExitStack()

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            try:
                self._refuse_foreign()
                self._drafts.mkdir(parents=True, exist_ok=True)
                lock = stack.enter_context(open(self.state / "lock", "ab", buffering=0))
                if not _lock(lock):
                    raise Refusal("batch.folder-in-use", path=str(self.path))
                self._ledger = stack.enter_context(open(self.state / "written", "ab", buffering=0))
                (self.path / "students").mkdir(exist_ok=True)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise
                raise Refusal("batch.folder-unusable", path=str(self.path), reason=error.strerror) from None
            self._drop_drafts()
            stack.callback(self._drop_drafts)
            self._written = self._read_ledger()
            self._open = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def _refuse_foreign(self) -> None:
        # In this order, a file that another run has just placed is in the ledger too.
        present = {name for name in self._needed if os.path.lexists(self.path / name)}
        if present and (taken := sorted(present - self._read_ledger().keys())):
            raise Refusal("batch.foreign-files", path=str(self.path), names=taken)

    def _read_ledger(self) -> dict[str, list[str]]:
        written: dict[str, list[str]] = {}
        ledger = self.state / "written"
        for line in ledger.read_bytes().split(b"\n") if ledger.exists() else ():
            with contextlib.suppress(ValueError, msgspec.DecodeError):
                name, mark = msgspec.json.decode(line, type=tuple[str, str])
                if _NAME.fullmatch(name):
                    written.setdefault(name, []).append(mark)
        return written

    def _drop_drafts(self) -> None:
        with contextlib.suppress(OSError):
            for draft in self._drafts.iterdir():
                draft.unlink()

    def foreign(self) -> list[str]:
        """What lies among the reports and is not the grader's."""
        names = (f"students/{name}" for name in os.listdir(self.path / "students"))
        return [name for name in names if name not in self._written]

    def written(self) -> list[str]:
        return list(self._written)

    def holds(self, name: str, mark: str) -> bool:
        return mark in self._written.get(name, ()) and _checksum_of(self.path / name) == mark

    def write(self, name: str, content: bytes) -> None:
        with open(self._report_draft, "wb", buffering=0) as file:
            write_all(file, content)
        self._note(name, checksum(content))
        self._place(self._report_draft, name)

    @contextlib.contextmanager
    def draft(self, drafts: dict[str, Path], name: str) -> Iterator[BinaryIO]:
        """A file that nobody sees until `drafts` is published."""
        drafts[name] = self._drafts / str(next(self._numbers))
        with open(drafts[name], "wb") as file:
            yield file

    def publish(self, drafts: dict[str, Path]) -> None:
        """All are written by now, so a full disk does not leave some new and some old."""
        for name, draft in drafts.items():
            self._note(name, _checksum_of(draft) or "")
        for name, draft in drafts.items():
            self._place(draft, name)

    @contextlib.contextmanager
    def replacing(self, name: str) -> Iterator[BinaryIO]:
        """Write one of the grader's own files in the state folder anew."""
        drafts: dict[str, Path] = {}
        with self.draft(drafts, name) as file:
            yield file
        os.replace(drafts[name], self.state / name)

    def remove(self, name: str) -> None:
        self._make_way(name)
        (self.path / name).unlink(missing_ok=True)
        del self._written[name]

    def finish(self, current: Collection[str]) -> None:
        """Remove what earlier runs wrote and this one did not, and forget earlier versions of the rest."""
        for name in self._written.keys() - current:
            self.remove(name)
        self._ledger.close()
        with self.replacing("written") as file:
            for name, marks in self._written.items():
                file.write(b"\n" + msgspec.json.encode((name, marks[-1])))

    def _place(self, draft: Path, name: str) -> None:
        self._make_way(name)
        os.replace(draft, os.path.join(self.path, name))

    def _note(self, name: str, mark: str) -> None:
        # The line end goes first, so that a line that was cut off spoils only itself.
        write_all(self._ledger, b"\n" + msgspec.json.encode((name, mark)))
        self._written.setdefault(name, []).append(mark)

    def _make_way(self, name: str) -> None:
        """Move aside what is there, unless it is as the grader wrote it, or empty as after a power cut."""
        if not os.path.lexists(os.path.join(self.path, name)):
            return
        path = self.path / name
        if _checksum_of(path) in (checksum(b""), *self._written[name]):
            return
        (self.path / KEPT).mkdir(exist_ok=True)
        places = (f"{KEPT}/{path.stem}-{copy}{path.suffix}" for copy in itertools.count(1))
        place = next(place for place in places if not os.path.lexists(self.path / place))
        os.rename(path, self.path / place)
        self.kept.append(place)


def _lock(file: io.FileIO) -> bool:
    """The system lets go of it when this process ends, however it ends. A forked worker does not inherit it."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        # Some network drives have no locks at all.
        return error.errno not in (errno.EACCES, errno.EAGAIN)
    return True
