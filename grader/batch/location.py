"""The output folder where none is given: one for each source and each choice of exercises."""

import itertools
import os
from collections.abc import Callable, Collection
from pathlib import Path

from grader.batch.last_run import read_last_run, way
from grader.batch.names import on_disk
from grader.batch.selection import Selection
from grader.lms.folders import name_on_disk
from grader.lms.spelling import safe_name

REPORTS = Path("reports")


def default_folder(source: Path, selection: Selection, work: Collection[tuple[str, str]]) -> Path:
    """For `batch`. `work` is by student and exercise."""

    def is_free(folder: Path) -> bool:
        last = read_last_run(folder)
        # Release 1.0 did not note the source. There, the same work of the same students tells.
        return last.source == way(folder, source) if last.source else last.is_mostly_in(work)

    return folder_for(source, selection, "", is_free)


def folder_for(source: Path, selection: Selection, suffix: str, is_free: Callable[[Path], bool]) -> Path:
    """`reports/download`, or `reports/B-download` once another `download` has that."""
    source = Path(os.path.abspath(source))
    name = safe_name(name_on_disk(source.name if source.is_dir() else source.stem))
    if selection.chosen:
        name += "-" + safe_name(selection.assignment.name if selection.assignment else "-".join(selection.chosen))
    longer = f"{safe_name(name_on_disk(source.parent.name))}-{name}"
    names = itertools.chain([name, longer], (f"{longer}-{copy}" for copy in itertools.count(2)))
    return next(folder for name in names if is_free(folder := REPORTS / on_disk(name + suffix)))
