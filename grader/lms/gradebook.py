"""Fill in the gradebook that the instructor downloaded."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.lms.types import Download, Filled, Mark, Platform


@dataclass(frozen=True)
class Gradebook:
    platform: Platform
    column: str
    """The heading of the column that gets the grades."""


def read_gradebook(
    path: Path, *, column: str | None = None, maximum: float | None = None, titles: Iterable[str] = ()
) -> Gradebook:
    """Raises Refusal for all that would stop `fill`.

    Among several grade columns, `column` chooses; without it, the only one that is called exactly like one of
    `titles` (the exercise's name and title, `Download.assignment`). `maximum` is for a sheet that states none.
    """
    raise NotImplementedError


def fill(gradebook: Gradebook, download: Download, marks: Mapping[str, Mark]) -> Filled:
    """`marks` go by `Student.id`. Leave out who has no grade: their cell stays as it was."""
    raise NotImplementedError
