"""A student's work, as it was handed in."""

from grader.model.base import Data


class Submission(Data, frozen=True):
    name: str
    """The file's name, for the report only."""
    content: bytes
    """In any encoding; a notebook is fine."""
    modules: dict[str, bytes] = {}
    """The student's other Python files, by module name."""
