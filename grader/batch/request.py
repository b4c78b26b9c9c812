"""What the instructor asked for."""

import os
from pathlib import Path

from grader.batch.names import safe
from grader.model.base import Data, Language

REPORTS = Path("reports")


class Request(Data, frozen=True):
    source: Path
    exercise: str | None
    output: Path | None
    jobs: int | None
    gradebook: Path | None
    gradebook_column: str | None
    gradebook_max: float | None
    cluster: str | None
    language: Language
    python: str | None
    hints: bool
    allow_limited: bool
    regrade: bool

    @property
    def source_name(self) -> str:
        return os.fsencode(os.path.basename(os.path.abspath(self.source))).decode(errors="replace")

    @property
    def folder(self) -> Path:
        """By default one for each source and exercise, so that grading another exercise replaces nothing."""
        if self.output:
            return self.output
        name = safe(self.source_name if os.path.isdir(self.source) else Path(self.source_name).stem)
        if self.exercise:
            path = Path(os.path.abspath(self.exercise))
            name += "-" + safe((path.parent if path.name == "exercise.yaml" else path).name.removesuffix(".zip"))
        return REPORTS / name
