"""A built suite as a zip: what students and platforms get in place of the exercise's folder."""

import io
import zipfile
import zlib
from pathlib import Path

import msgspec

from grader.model.errors import Refusal
from grader.model.suite import Suite

FORMAT = 2
"""Raise it whenever an earlier release would misjudge a suite of this one. That release then refuses the pack."""
ENTRY = "suite.json"
MAX_BYTES = 200_000_000


class _Header(msgspec.Struct):
    format: int
    suite: msgspec.Raw = msgspec.Raw(b"null")


def dump(suite: Suite) -> bytes:
    """The same suite always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        content = msgspec.json.encode({"format": FORMAT, "suite": suite})
        archive.writestr(zipfile.ZipInfo(ENTRY), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read(path: Path) -> Suite:
    """From the zip, or from the folder that it became: some browsers unpack what they download."""
    try:
        header = msgspec.json.decode(_content(path), type=_Header)
        if header.format > FORMAT:
            raise Refusal("check.newer-pack", path=str(path))
        suite = msgspec.json.decode(header.suite, type=Suite)
    except (OSError, KeyError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        raise Refusal("check.not-a-pack", path=str(path)) from None
    cases = [case for part in suite.parts for case in part.cases]
    if not suite.parts or not all(0 < len(case.expected) == len(case.trial.steps) for case in cases):
        raise Refusal("check.not-a-pack", path=str(path))
    if header.format == FORMAT:
        return suite
    # Loaded only now, because a student with a newer pack should not wait for it.
    from grader.exercise.migration import migrated

    return migrated(suite)


def _content(path: Path) -> bytes:
    if path.is_dir():
        return (path / ENTRY).read_bytes()
    with zipfile.ZipFile(path) as archive:
        entry = archive.getinfo(min((n for n in archive.namelist() if n.split("/")[-1] == ENTRY), key=len))
        if entry.file_size > MAX_BYTES:
            raise ValueError(entry.file_size)
        with archive.open(entry) as file:
            return file.read(MAX_BYTES)
