"""List a folder on disk. Links are never followed, and only ordinary files are opened."""

import os
import stat
from collections import Counter
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from grader.lms import limits
from grader.lms.entry import VENV_MARKERS, SourceEntry, clutter_kind
from grader.lms.spelling import tidy
from grader.lms.types import Reason
from grader.model.errors import Refusal
from grader.model.text import decode


def name_on_disk(name: str) -> str:
    raw = os.fsencode(name)
    # Most names are UTF-8, and a class has thousands.
    return name if raw == name.encode(errors="replace") else decode(raw)[0]


def list_folder(root: Path, exclude: Iterable[Path], clutter: Counter[str]) -> list[SourceEntry]:
    """Raises OSError if the root itself cannot be listed."""
    excluded = {os.path.realpath(path) for path in exclude}
    entries: list[SourceEntry] = []

    def visit(folder: str, names: tuple[str, ...]) -> None:
        with os.scandir(folder) as listing:
            children = sorted(listing, key=lambda child: child.name)
        if names and any(child.name in VENV_MARKERS for child in children) and not _holds_python(children):
            clutter["venv"] += 1
            return
        count, passed_over = len(entries), False
        for child in children:
            if kind := clutter_kind(child.name):
                clutter[kind] += 1
            elif child.path in excluded:
                passed_over = True
            else:
                passed_over |= add(child, (*names, name_on_disk(child.name)))
            if len(entries) > limits.SOURCE_ENTRIES:
                raise Refusal("lms.source-too-large", path=name_on_disk(str(root)), limit=limits.SOURCE_ENTRIES)
        # A folder that only leads to the output folder is not a student who handed in nothing.
        if names and len(entries) == count and not passed_over:
            entries.append(SourceEntry("/".join(names), tuple(map(tidy, names)), hollow=True))

    def add(child: os.DirEntry[str], names: tuple[str, ...]) -> bool:
        """Whether it is a folder that leads to something excluded."""
        problem, size = None, 0
        try:
            status = child.stat(follow_symlinks=False)
            if stat.S_ISLNK(status.st_mode):
                problem = Reason("lms.symlink")
            elif stat.S_ISREG(status.st_mode):
                size = status.st_size
            elif not stat.S_ISDIR(status.st_mode):
                problem = Reason("lms.special-file")
            elif len(names) > limits.FOLDER_DEPTH:
                problem = Reason("lms.folder-too-deep", {"limit": limits.FOLDER_DEPTH})
            else:
                visit(child.path, names)
                return any(path.startswith(child.path + os.sep) for path in excluded)
        except OSError as error:
            problem = Reason("lms.unreadable", {"reason": error.strerror})
        entries.append(
            SourceEntry("/".join(names), tuple(map(tidy, names)), size, partial(_read, child.path, size), problem)
        )
        return False

    visit(os.path.realpath(root), ())
    return entries


def single_file(path: Path) -> SourceEntry:
    name, size = name_on_disk(path.name), path.stat().st_size
    return SourceEntry(name, (tidy(name),), size, partial(_read, os.path.realpath(path), size))


def _holds_python(children: list[os.DirEntry[str]]) -> bool:
    # `python -m venv .` puts the marker beside the student's own files.
    return any(child.name.endswith((".py", ".ipynb")) for child in children)


def _read(path: str, size: int) -> bytes:
    # The flags keep the listing's promises if the file has been swapped for a link or a pipe since.
    flags = getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    try:
        with open(path, "rb", opener=lambda name, mode: os.open(name, mode | flags)) as file:
            content = file.read(size + 1) if stat.S_ISREG(os.fstat(file.fileno()).st_mode) else None
    except OSError as error:
        raise Refusal("lms.unreadable", reason=error.strerror) from error
    if content is None or len(content) != size:
        raise Refusal("lms.changed")
    return content
