"""Each outcome as it comes in, so that a next run can go on where this one stopped.

A record is one line: a checksum, an Entry, and the line for results.jsonl, with tabs between them. One that is cut off
or damaged is passed over, and only costs grading that submission again.
"""

import contextlib
import zlib
from collections.abc import Collection
from typing import Self

import msgspec

from grader.batch.folder import Folder, checksum, write_all
from grader.batch.job import Outcome
from grader.model.base import Data
from grader.report.mistakes import Grade
from grader.report.overview_data import Move, Overview

_JOURNAL = "journal"
_SCORES = "scores.json"


class Entry(Data, frozen=True):
    key: str
    grade: Grade
    page: str
    """The checksum of the report."""


class Journal:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self.entries: dict[str, Entry] = {}
        self._places: dict[str, tuple[int, int]] = {}
        self._size = 0

    def __enter__(self) -> Self:
        path = self._folder.state / _JOURNAL
        self._file = open(path, "a+b", buffering=0)
        with open(path, "rb") as lines:
            for line in lines:
                record = line.removesuffix(b"\n")
                if record[:9] == _stamp(record[9:]):
                    with contextlib.suppress(msgspec.DecodeError):
                        self._index(msgspec.json.decode(record.split(b"\t")[1], type=Entry), self._size, len(record))
                self._size += len(line)
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def _index(self, entry: Entry, start: int, length: int) -> None:
        self.entries[entry.key] = entry
        self._places[entry.key] = (start, length)

    def add(self, outcome: Outcome) -> None:
        entry = Entry(outcome.key, outcome.grade, checksum(outcome.page))
        body = msgspec.json.encode(entry) + b"\t" + outcome.line
        record = b"\n" + _stamp(body) + body
        write_all(self._file, record)
        self._index(entry, self._size + 1, len(record) - 1)
        self._size += len(record)

    def line(self, key: str) -> bytes:
        return self._record(key).split(b"\t", 2)[2]

    def _record(self, key: str) -> bytes:
        start, length = self._places[key]
        self._file.seek(start)
        return self._file.read(length)

    def moves(self, scores: dict[tuple[str, str], tuple[str, float | None]]) -> list[Move]:
        """Given each name and score by student and exercise: what differs from the last finished run."""
        try:
            stored = (self._folder.state / _SCORES).read_bytes()
            earlier = msgspec.json.decode(stored, type=list[tuple[str, str, str, float | None]])
        except (OSError, ValueError, msgspec.DecodeError):
            return []
        moves = []
        for student, exercise, name, before in earlier:
            name, after = scores.get((student, exercise), (name, None))
            if before != after:
                moves.append(Move(name, exercise, before, after))
        return moves

    def finish(self, keys: Collection[str], overview: Overview) -> None:
        """Keep these records only, and the scores for the next run to compare with."""
        with self._folder.replacing(_SCORES) as file:
            scores = [(r.id, name, r.label, cell.grade.score) for r in overview.rows for name, cell in r.cells.items()]
            file.write(msgspec.json.encode(scores))
        if sum(self._places[key][1] + 1 for key in keys) < self._size:
            with self._folder.replacing(_JOURNAL) as file:
                file.writelines(b"\n" + self._record(key) for key in keys)
                # Windows does not replace a file that is open.
                self._file.close()


def _stamp(body: bytes) -> bytes:
    return b"%08x\t" % zlib.crc32(body)
