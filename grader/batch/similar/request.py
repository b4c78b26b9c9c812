"""What the instructor asked for."""

import os
from pathlib import Path

from grader.lms.folders import name_on_disk
from grader.model.base import Data, Language


class SimilarRequest(Data, frozen=True):
    source: Path
    exercises: tuple[str, ...]
    assignment: str | None
    course: Path | None
    starters: tuple[Path, ...]
    earlier: tuple[Path, ...]
    groups: Path | None
    output: Path | None
    language: Language
    anonymous: bool
    show: int
    behaviour: bool
    python: str | None
    allow_limited: bool


def name_of(path: Path) -> str:
    name = name_on_disk(os.path.basename(os.path.abspath(path)))
    return name if os.path.isdir(path) else Path(name).stem
