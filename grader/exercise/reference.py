"""The reference solution's text, for hints. A suite never holds it."""

from collections.abc import Iterator
from pathlib import Path

from grader.exercise import catalogue


def references(path: Path) -> Iterator[str]:
    """The exercise's reference; nothing for a pack or an exercise without one.

    The files are read only when the iterator is used, so a submission that passes does not wait for that.
    """
    if source := catalogue.reference(path):
        yield source
