"""What this room hands out and takes in."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import datetime
from typing import Literal, Self

from msgspec import field

from grader.model.base import Data

Platform = Literal["plain", "moodle", "canvas", "brightspace", "blackboard", "dodona", "site"]


class Reason(Data, frozen=True):
    """A phrase's key, such as `lms.symlink`, with its fields (strings, numbers and lists of strings)."""

    key: str
    fields: dict[str, object] = field(default_factory=dict)


class File(Data, frozen=True):
    """A file that may hold a student's Python: a solution, a helper module or a notebook."""

    path: str
    """Within the source, unique, with `/`. A zip inside counts as a folder: `Zoë/taak.zip/ducci.py`."""
    name: str
    """As the student meant it: without the platform's prefix, Canvas's `-1`, or the `.txt` of `.py.txt`."""
    folders: tuple[str, ...]
    """Names that may tell the exercise, nearest first. Files with the same `folders` lie side by side."""
    date: datetime | None
    """When the attempt was handed in, where the platform says so. Most do not name the zone."""
    read: Callable[[], bytes]
    """Works while the download is open, in the process that opened it. Raises Refusal for a damaged file."""
    attempt: tuple[str, ...] = ()
    """Equal for the files that were handed in together."""
    exercise: str = ""
    """The exercise that it is the solution to, where the download itself says so."""


class Skipped(Data, frozen=True):
    """A file that cannot be graded. The reason does not repeat the path."""

    path: str
    reason: Reason
    refused: bool = False
    """It may well hold the work (a damaged zip, a link, a `.rar`), unlike a PDF that came along."""


class Student(Data, frozen=True):
    id: str
    """Unique in the download: the platform's id, else the folder's or file's name without `.py`."""
    name: str
    files: tuple[File, ...] = ()
    """The latest attempt (from Dodona or the site, the latest for each exercise). Sorted by path."""
    earlier: tuple[File, ...] = ()
    """The files of the other attempts, newest first."""
    attempts: int = 1
    """How many attempts there were (in Dodona, for the exercise with the most); 0 if nothing was handed in."""
    skipped: tuple[Skipped, ...] = ()
    absent: Reason | None = None
    """Why `files` is empty; None if it is not. This is never a zero."""
    remarks: tuple[Reason, ...] = ()
    """What the instructor should know: handed in late, a date that could not be read."""
    lms_id: str = ""
    username: str = ""
    email: str = ""
    feedback_folder: str = ""
    """Where Moodle or Brightspace looks for this student's feedback."""
    date: datetime | None = None
    """Of the latest attempt."""
    group: str = ""
    other: tuple[File, ...] = ()
    """The skipped files of the latest attempt that do not look like Python. A teacher may know better."""


class Download(Data, frozen=True):
    platform: Platform
    students: tuple[Student, ...]
    """Sorted by name, then id; never empty. With those who handed in nothing that can be graded."""
    skipped: tuple[Skipped, ...] = ()
    """Files that belong to no student."""
    clutter: dict[str, int] = field(default_factory=dict)
    """How often each kind of clutter was passed over, such as `{"__MACOSX": 3}`; phrase `lms.clutter`."""
    assignment: str = ""
    """The assignment's title, where the file names hold it (Blackboard), or its name (the site)."""
    resources: ExitStack = field(default_factory=ExitStack)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.resources.close()
