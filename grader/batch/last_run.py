"""What an output folder was last used for, so that a run for something else loses none of it."""

import contextlib
import itertools
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable
from pathlib import Path

import msgspec

from grader.batch.folder import STATE
from grader.batch.journal import earlier_scores
from grader.model.base import Data

EARLIER = "earlier"
NOTE = "run.json"


class Subject(Data, frozen=True):
    """What marks are given for."""

    assignment: str = ""
    exercises: tuple[str, ...] = ()

    def differs_from(self, other: "Subject") -> bool:
        """An exercise more or less, or a name where there was none, is still the same assignment."""
        if self.assignment and other.assignment:
            return self.assignment != other.assignment
        return bool(self.exercises and other.exercises) and set(self.exercises).isdisjoint(other.exercises)


class LastRun(Data, frozen=True):
    """Paths are as `way` gives them."""

    source: str = ""
    subject: Subject = Subject()
    work: tuple[tuple[str, str], ...] = ()
    """By student and exercise."""
    decisions: str = ""

    def is_mostly_in(self, work: Collection[tuple[str, str]]) -> bool:
        return 2 * len(set(self.work).intersection(work)) >= len(self.work)

    def goes_on_in(self, now: "LastRun") -> bool:
        """Whether that is for the same class and assignment, be it from a newer download."""
        return self.is_mostly_in(now.work) and not self.subject.differs_from(now.subject)

    def encoded(self) -> bytes:
        # A path may hold lone surrogates, which `json` writes and msgspec refuses.
        return json.dumps(msgspec.to_builtins(self)).encode()


def read_last_run(folder: Path) -> LastRun:
    """Of a folder that has no note, or a damaged one, its scores still tell whose work it holds."""
    with contextlib.suppress(OSError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads((folder / STATE / NOTE).read_bytes()), LastRun)
    work = tuple(each for each in earlier_scores(folder) if each[1])
    return LastRun(subject=Subject(exercises=tuple({exercise for _, exercise in work})), work=work)


def way(folder: Path, path: Path) -> str:
    """Relative, so that a course's folder can be moved as a whole."""
    found = os.path.realpath(path)
    with contextlib.suppress(ValueError):  # On Windows there is no way to another drive.
        found = os.path.relpath(found, os.path.realpath(folder))
    return os.fsencode(found).decode(errors="surrogateescape")


def follow(folder: Path, way: str) -> Path:
    return Path(os.path.normpath(Path(os.path.realpath(folder), os.fsdecode(way.encode(errors="surrogateescape")))))


def keep_copy(folder: Path, files: Iterable[Path]) -> Path | None:
    """Copy those that exist to `earlier/1`, or the next free number. The copy is whole or absent."""
    present = [file for file in files if file.is_file() and not file.is_symlink()]
    if not present:
        return None
    (folder / EARLIER).mkdir(0o700, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder / EARLIER) as scratch:
        draft = Path(scratch, "copy")
        draft.mkdir(0o700)
        for file in present:
            copy = draft / file.relative_to(folder)
            copy.parent.mkdir(0o700, exist_ok=True)
            copy.touch(0o600)
            shutil.copyfile(file, copy)
        places = (folder / EARLIER / str(number) for number in itertools.count(1))
        return draft.rename(next(place for place in places if not os.path.lexists(place)))
