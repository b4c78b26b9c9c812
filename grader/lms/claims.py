"""What a layout says about an entry: whose it is, and of which attempt."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct, field

from grader.lms.entry import SourceEntry
from grader.lms.types import Platform, Reason
from grader.model.base import Data


class Owner(Data, frozen=True):
    id: str
    name: str
    lms_id: str = ""
    username: str = ""
    email: str = ""
    group: str = ""
    scope: tuple[str, ...] = ()
    """Owners with the same id and scope are one student."""


class AttemptKey(Data, frozen=True):
    """What the files of one attempt have in common, and what orders it among the others."""

    track: tuple[str, ...] = ()
    """Only attempts on one track, such as an exercise in Dodona, replace each other."""
    label: str = ""
    date: datetime | None = None
    number: int | None = None
    """An id that rises with time, for want of a date."""


class Claim(Data, frozen=True):
    entry: SourceEntry
    owner: Owner
    name: str
    """As the student gave it; empty where the entry only shows that the student or the attempt exists."""
    folders: tuple[str, ...] = ()
    attempt: AttemptKey | None = AttemptKey()
    """None where the platform says that nothing was handed in."""
    feedback_folder: str = ""
    remark: Reason | None = None
    exercise: str = ""
    """Where the layout says which exercise this file is the solution to."""


class Layout(Struct):
    platform: Platform
    claims: list[Claim] = field(default_factory=list)
    rest: list[SourceEntry] = field(default_factory=list)
    index_files: list[str] = field(default_factory=list)
    """The kind of each of the platform's own files that was passed over."""
    assignment: str = ""


def shared_depth(entries: Iterable[SourceEntry]) -> int:
    """How many folders deep all entries lie together."""
    folders = [entry.parts[:-1] for entry in entries]
    first, last = min(folders, default=()), max(folders, default=())
    return next((depth for depth, name in enumerate(first) if name != last[depth]), len(first))


def below(entry: SourceEntry, depth: int, flat_name: str = "") -> tuple[str, tuple[str, ...]]:
    """The name and folders of an entry whose path names its owner at `depth`; `flat_name` is the rest of that name."""
    inner = (*([flat_name] if flat_name else []), *entry.parts[depth + 1 :])
    outer = entry.parts[:depth][::-1]
    if entry.hollow:
        return "", outer
    if not inner:
        # Not a folder after all: a link, or a zip of the folder.
        return entry.parts[-1], outer
    return inner[-1], (*inner[-2::-1], *outer)
