"""The grader's own download: every attempt with its time, and an index that says whose it is and what it is for.

The site writes it, and `batch` reads it without having to guess anything from a name.
"""

import re
import zipfile
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import IO

import msgspec

from grader.lms import limits, platforms
from grader.lms.claims import AttemptKey, Claim, Layout, Owner, shared_depth
from grader.lms.entry import SourceEntry, python_name
from grader.lms.spelling import safe_name, tidy
from grader.model.base import Data
from grader.model.errors import Refusal

INDEX = "grader-export.json"


class ExportedStudent(Data, frozen=True):
    id: str
    name: str
    group: str = ""
    email: str = ""


class ExportedAttempt(Data, frozen=True):
    student: str
    exercise: str
    id: str
    time: datetime
    number: int
    files: Mapping[str, bytes]
    """By name. The first is the one to grade; the others are modules that it may import."""


class _IndexedAttempt(Data, frozen=True):
    student: str
    exercise: str
    id: str
    time: datetime
    number: int
    files: list[tuple[str, str]]
    """Each name with its path beside the index."""


class _Index(Data, frozen=True):
    format: int
    assignment: str
    students: list[ExportedStudent]
    attempts: list[_IndexedAttempt]


def write_export(
    stream: IO[bytes], assignment: str, students: Iterable[ExportedStudent], attempts: Iterable[ExportedAttempt]
) -> dict[tuple[str, str, str], str]:
    """Gives the path of each attempt's graded file by student, exercise and id, for the decisions' column `file`."""
    listed = list(students)
    # The number keeps two students apart whose names differ only in what a file's name cannot hold.
    folders = {each.id: f"{n:04} {safe_name(each.name)} ({safe_name(each.id)})" for n, each in enumerate(listed, 1)}
    indexed = []
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for count, attempt in enumerate(attempts, 1):
            folder = f"{folders[attempt.student]}/{safe_name(attempt.exercise)}/{attempt.time:%Y-%m-%d} #{count}"
            paths: dict[str, str] = {}
            for name, content in attempt.files.items():
                path = f"{folder}/{safe_name(name)}"
                while path.casefold() in map(str.casefold, paths.values()):
                    path = re.sub("(?=[^/]*$)", "_", path, count=1)
                paths[name] = path
                archive.writestr(path, content)
            files = list(paths.items())
            indexed.append(
                _IndexedAttempt(attempt.student, attempt.exercise, attempt.id, attempt.time, attempt.number, files)
            )
        archive.writestr(INDEX, msgspec.json.format(msgspec.json.encode(_Index(1, assignment, listed, indexed))))
    return {(each.student, each.exercise, each.id): each.files[0][1] for each in indexed if each.files}


def by_index(entries: list[SourceEntry]) -> Layout | None:
    depth = shared_depth(entries)
    found = next((entry for entry in entries if entry.parts[depth:] == (INDEX,)), None)
    # Inside a platform's folder it is a student's file, and could give their work any date.
    if found is None or platforms.names_an_owner(found):
        return None
    try:
        index = msgspec.json.decode(found.peek(limits.TABLE_BYTES), type=_Index)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise Refusal("lms.export-damaged", path=found.path, reason=str(error)) from None
    owners = {s.id: Owner(s.id, tidy(s.name), lms_id=s.id, email=s.email, group=tidy(s.group)) for s in index.students}
    layout = Layout("site", [Claim(found, owner, "") for owner in owners.values()], [], [INDEX], index.assignment)
    unclaimed = {entry.parts[depth:]: entry for entry in entries if entry is not found}
    for attempt in index.attempts:
        key = AttemptKey((attempt.exercise,), attempt.id, attempt.time, attempt.number)
        for place, (name, path) in enumerate(attempt.files):
            entry = unclaimed.pop(tuple(map(tidy, path.split("/"))), None)
            if entry is None or attempt.student not in owners:
                raise Refusal("lms.export-incomplete", path=path)
            name = name if place or python_name(name) else f"{name}.py"
            exercise = "" if place else attempt.exercise
            layout.claims.append(Claim(entry, owners[attempt.student], name, attempt=key, exercise=exercise))
    layout.rest = list(unclaimed.values())
    return layout
