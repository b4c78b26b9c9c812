"""A folder, a zip or a single file, sorted into students."""

from collections.abc import Iterable
from pathlib import Path

from grader.lms.types import Download


def read_download(path: Path, *, exercises: Iterable[str] = (), exclude: Iterable[Path] = ()) -> Download:
    """Raises Refusal if the source cannot be read or holds no student.

    `exercises` are the names (and titles) by which a folder can be an exercise's rather than a student's.
    `exclude` are files and folders to pass over, such as the output folder and the gradebook.
    """
    raise NotImplementedError
