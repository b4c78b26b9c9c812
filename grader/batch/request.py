"""What the instructor asked for."""

import os
from pathlib import Path

from grader.lms.folders import name_on_disk
from grader.model.base import Data, Language


class Request(Data, frozen=True):
    """Each field is the option of `grader batch` with that name."""

    source: Path
    exercises: tuple[str, ...] = ()
    assignment: str | None = None
    course: Path | None = None
    decisions: Path | None = None
    no_decisions: bool = False
    output: Path | None = None
    jobs: int | None = None
    """With more than 1 the workers are forked, which a program with threads of its own must not do."""
    gradebook: Path | None = None
    gradebook_column: str | None = None
    gradebook_max: float | None = None
    replace_grades: bool = False
    cluster: str | None = None
    language: Language = "nl"
    python: str | None = None
    hints: bool = True
    allow_limited: bool = False
    regrade: bool = False
    hide: tuple[Path, ...] = ()
    """More that the students' code must not read, for a program that uses `batch` as a library."""
    keep_earlier: bool = True
    """False where a program has a folder for each assignment, and wants no copy of it for each new download."""

    @property
    def source_name(self) -> str:
        return name_on_disk(os.path.basename(os.path.abspath(self.source)))
