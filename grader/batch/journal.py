"""What is done, as it comes in, so that a next run can go on where this one stopped.

Each line holds a checksum, a Record and the line for results.jsonl, with tabs between them. One that is cut off or
damaged is passed over, and only costs doing that task again.
"""

import contextlib
import zlib
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Self

import msgspec

from grader.batch.folder import STATE, OutputFolder, private, write_all
from grader.model.base import Data
from grader.report.mistakes import Grade

Scores = Mapping[tuple[str, str], tuple[str, float | None]]
"""The student's name and their points, by student and exercise."""

_JOURNAL = "journal"
_SCORES = "scores.json"


class Record(Data, frozen=True):
    """Of a graded submission, or of its reports."""

    key: str
    grade: Grade | None = None
    share: float | None = None
    pages: tuple[str, ...] = ()
    """The checksum of each report."""


class Journal:
    def __init__(self, folder: OutputFolder) -> None:
        self._folder = folder
        self.records: dict[str, Record] = {}
        self._places: dict[str, tuple[int, int]] = {}
        self._size = 0

    def __enter__(self) -> Self:
        path = self._folder.state / _JOURNAL
        self._file = open(path, "a+b", buffering=0, opener=private)
        with open(path, "rb") as lines:
            for line in lines:
                text = line.removesuffix(b"\n")
                if text[:9] == _stamp(text[9:]):
                    with contextlib.suppress(msgspec.DecodeError):
                        self._index(msgspec.json.decode(text.split(b"\t")[1], type=Record), self._size, len(text))
                self._size += len(line)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _index(self, record: Record, start: int, length: int) -> None:
        self.records[record.key] = record
        self._places[record.key] = (start, length)

    def add(self, record: Record, line: bytes = b"") -> Record:
        body = msgspec.json.encode(record) + b"\t" + line
        text = b"\n" + _stamp(body) + body
        write_all(self._file, text)
        self._index(record, self._size + 1, len(text) - 1)
        self._size += len(text)
        return record

    def line(self, key: str) -> bytes:
        return self._text(key).split(b"\t", 2)[2]

    def _text(self, key: str) -> bytes:
        start, length = self._places[key]
        self._file.seek(start)
        return self._file.read(length)

    def finish(self, keys: Collection[str], scores: Scores) -> None:
        """Keep these records only, and the scores for the next run to compare with."""
        with self._folder.replacing(_SCORES) as file:
            file.write(msgspec.json.encode([(*subject, *score) for subject, score in scores.items()]))
        if sum(self._places[key][1] + 1 for key in keys) < self._size:
            with self._folder.replacing(_JOURNAL) as file:
                file.writelines(b"\n" + self._text(key) for key in keys)
                # Windows does not replace a file that is open.
                self._file.close()


def forget_scores(folder: OutputFolder) -> None:
    (folder.state / _SCORES).unlink(missing_ok=True)


def earlier_scores(folder: Path) -> Scores:
    """Of the last finished run in this output folder."""
    try:
        stored = msgspec.json.decode(
            (folder / STATE / _SCORES).read_bytes(), type=list[tuple[str, str, str, float | None]]
        )
    except (OSError, ValueError, msgspec.DecodeError):
        return {}
    return {(student, exercise): (name, score) for student, exercise, name, score in stored}


def _stamp(body: bytes) -> bytes:
    return b"%08x\t" % zlib.crc32(body)
