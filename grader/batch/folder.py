"""The output folder. A file there is whole or absent, and only what the grader wrote is ever replaced or removed.

A ledger holds the name and checksum of each file, noted before the file appears. So after any crash it is still known
which files are the grader's, and which of those the instructor has edited since.

Nearly every file holds students' code, grades or hidden cases, so only the owner can read any of them.
"""

import contextlib
import errno
import io
import itertools
import os
import re
import zlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO, Self

import filelock
import msgspec

from grader.batch.names import on_disk
from grader.lms.folders import name_on_disk
from grader.model.errors import Refusal

STATE = ".grader"
KEPT = "edited"
STUDENTS = "students"
STAFF = "staff"
_NAME = re.compile(rf"({STUDENTS}/|{STAFF}/)?[^./\\:][^/\\:]*")
# The workers of a run that was killed take a moment to notice, and hold its lock until then.
_LOCK_SECONDS = 2


def private(path: str, flags: int) -> int:
    """An opener for `open`."""
    return os.open(path, flags, 0o600)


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


def is_as_written(folder: Path, name: str) -> bool:
    return _checksum_of(folder / name) in _read_ledger(folder).get(name, ())


def _read_ledger(folder: Path) -> dict[str, list[str]]:
    """The checksums that the grader has given each name."""
    written: dict[str, list[str]] = {}
    ledger = folder / STATE / "written"
    for line in ledger.read_bytes().split(b"\n") if os.path.isfile(ledger) else ():
        with contextlib.suppress(ValueError, msgspec.DecodeError):
            name, digest = msgspec.json.decode(line, type=tuple[str, str])
            if _NAME.fullmatch(name):
                written.setdefault(name, []).append(digest)
    return written


def _close_off(path: Path, mode: int) -> None:
    # Some drives, such as a USB stick, have no permissions to set.
    with contextlib.suppress(OSError):
        path.chmod(mode)


class OutputFolder:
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
                self.path.mkdir(0o700, parents=True, exist_ok=True)
                for name in (STATE, STUDENTS, STAFF):
                    (self.path / name).mkdir(0o700, exist_ok=True)
                    _close_off(self.path / name, 0o700)
                self._drafts.mkdir(0o700, exist_ok=True)
                stack.enter_context(filelock.FileLock(self.state / "lock", _LOCK_SECONDS))
                self._ledger = stack.enter_context(open(self.state / "written", "ab", buffering=0, opener=private))
            except filelock.Timeout:
                raise Refusal("batch.folder-in-use", path=str(self.path)) from None
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise
                raise Refusal("batch.folder-unusable", path=str(self.path), reason=error.strerror) from None
            self._drop_drafts()
            stack.callback(self._drop_drafts)
            self._written = _read_ledger(self.path)
            self._open = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def _refuse_foreign(self) -> None:
        # The ledger is read last, so that a file that another run has just placed is in it.
        present = {name for name in self._needed if os.path.lexists(self.path / name)}
        if present and (taken := sorted(present - _read_ledger(self.path).keys())):
            raise Refusal("batch.foreign-files", path=str(self.path), names=taken)

    def _drop_drafts(self) -> None:
        with contextlib.suppress(OSError):
            for draft in self._drafts.iterdir():
                draft.unlink()

    def foreign(self) -> list[str]:
        """The names of the files that lie among the reports and are not the grader's."""
        found = [(room, name_on_disk(name)) for room in (STUDENTS, STAFF) for name in os.listdir(self.path / room)]
        return [name for room, name in found if f"{room}/{name}" not in self._written]

    def file(self, name: str) -> Path:
        return self.path / on_disk(name)

    def written(self) -> list[str]:
        return list(self._written)

    def holds(self, name: str, digest: str) -> bool:
        return digest in self._written.get(name, ()) and _checksum_of(self.file(name)) == digest

    def write(self, name: str, content: bytes) -> None:
        with open(self._report_draft, "wb", buffering=0, opener=private) as file:
            write_all(file, content)
        self._note(name, checksum(content))
        self._place(self._report_draft, name)

    @contextlib.contextmanager
    def draft(self, drafts: dict[str, Path], name: str) -> Iterator[BinaryIO]:
        """A file that nobody sees until `drafts` is published."""
        drafts[name] = self._drafts / str(next(self._numbers))
        with open(drafts[name], "wb", opener=private) as file:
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
        self.file(name).unlink(missing_ok=True)
        del self._written[name]

    def finish(self, current: Collection[str]) -> None:
        """Remove what earlier runs wrote and this one did not, and forget earlier versions of the rest."""
        for name in self._written.keys() - current:
            self.remove(name)
        self._ledger.close()
        with self.replacing("written") as file:
            for name, digests in self._written.items():
                file.write(b"\n" + msgspec.json.encode((name, digests[-1])))

    def _place(self, draft: Path, name: str) -> None:
        path = self.file(name)
        if os.path.lexists(path):
            # A run that changes nothing touches nothing, so it does not mind a file that is open in Excel.
            if _checksum_of(path) == self._written[name][-1]:
                draft.unlink()
                _close_off(path, 0o600)
                return
            self._make_way(name)
        os.replace(draft, path)

    def _note(self, name: str, digest: str) -> None:
        # The line end goes first, so that a line that was cut off spoils only itself.
        write_all(self._ledger, b"\n" + msgspec.json.encode((name, digest)))
        self._written.setdefault(name, []).append(digest)

    def _make_way(self, name: str) -> None:
        """Move aside what is there, unless it is as the grader wrote it, or empty as after a power cut."""
        path = self.file(name)
        if not os.path.lexists(path) or _checksum_of(path) in (checksum(b""), *self._written[name]):
            return
        (self.path / KEPT).mkdir(exist_ok=True)
        _close_off(self.path / KEPT, 0o700)
        places = (f"{KEPT}/{path.stem}-{copy}{path.suffix}" for copy in itertools.count(1))
        place = next(place for place in places if not os.path.lexists(self.path / place))
        os.rename(path, self.path / place)
        self.kept.append(name_on_disk(place))
