"""The output folder where none is given: one for each source and each choice of exercises."""

import contextlib
import itertools
import os
from collections.abc import Collection
from pathlib import Path

from grader.batch.folder import STATE, OutputFolder
from grader.batch.journal import earlier_scores
from grader.batch.names import on_disk
from grader.batch.request import Request
from grader.batch.selection import Selection
from grader.lms.folders import name_on_disk
from grader.lms.spelling import safe_name

REPORTS = Path("reports")
_SOURCE = "source"


def default_folder(request: Request, selection: Selection, work: Collection[tuple[str, str]]) -> Path:
    """`reports/download`, or `reports/B-download` once another `download` has that. `work` is by student, exercise."""
    source = Path(os.path.abspath(request.source))
    name = safe_name(request.source_name if source.is_dir() else Path(request.source_name).stem)
    if selection.chosen:
        name += "-" + safe_name(selection.assignment.name if selection.assignment else "-".join(selection.chosen))
    longer = f"{safe_name(name_on_disk(source.parent.name))}-{name}"
    names = itertools.chain([name, longer], (f"{longer}-{copy}" for copy in itertools.count(2)))
    return next(folder for name in names if _is_for(folder := REPORTS / on_disk(name), source, work))


def remember_source(folder: OutputFolder, source: Path) -> None:
    with folder.replacing(_SOURCE) as file:
        file.write(_way(folder.path, source))


def _is_for(folder: Path, source: Path, work: Collection[tuple[str, str]]) -> bool:
    with contextlib.suppress(OSError):
        return (folder / STATE / _SOURCE).read_bytes() == _way(folder, source)
    # Release 1.0 did not note the source. There, the same work of the same students tells.
    earlier = earlier_scores(folder).keys()
    return 2 * sum(each in work for each in earlier) >= len(earlier)


def _way(folder: Path, source: Path) -> bytes:
    """Relative, so that a course's folder can be moved as a whole."""
    source_path = os.path.realpath(source)
    with contextlib.suppress(ValueError):  # On Windows there is no way to another drive.
        source_path = os.path.relpath(source_path, os.path.realpath(folder))
    return os.fsencode(source_path)
