"""An exercise as its author wrote it: a suite that still lacks its generated inputs and the reference's results."""

from grader.model.base import Data, Text
from grader.model.suite import Case, Check, Expected, Part, Suite


class Stated(Data, frozen=True):
    """What the author wrote about one step."""

    line: int | None
    text: str | None = None
    """The text under a call in a session. Whether it was printed or returned is decided when the suite is built."""
    prints: bool = False
    expected: Expected = Expected()
    """What needs no interpretation: the keys of the long form, or a traceback."""
    returns: str | None = None
    """The text of that key."""


class CaseDraft(Data, frozen=True):
    case: Case
    """Without `expected`."""
    stated: tuple[Stated, ...]
    check: Check | None = None
    alternatives: tuple["CaseDraft", ...] = ()


class Generator(Data, frozen=True):
    line: int | None
    count: int
    strategies: dict[str, str]
    """Python for each argument: a strategy, or with `annotated` a type."""
    lines: dict[str, int | None] = {}
    annotated: bool = False
    session: str | None = None
    stdin: str | None = None
    argv: tuple[str, ...] = ()
    files: dict[str, str] = {}
    writes: tuple[str, ...] = ()


class MistakeDraft(Data, frozen=True):
    line: int | None
    code: str
    message: Text
    summary: Text


class PartDraft(Data, frozen=True):
    part: Part
    """Without `cases`."""
    line: int | None
    cases: tuple[CaseDraft, ...]
    generator: Generator | None = None
    prints: bool | None = None
    raises: tuple[str, ...] = ()
    check: Check | None = None
    files: dict[str, bytes] = {}
    mistakes: tuple[MistakeDraft, ...] = ()


class ExerciseDraft(Data, frozen=True):
    file: str
    """The path of exercise.yaml, as messages give it."""
    suite: Suite
    """Without `parts`."""
    parts: tuple[PartDraft, ...]
    reference: str | None = None
    reference_file: str | None = None
    statement_files: dict[str, str] = {}
    """By language."""
    read: dict[str, bytes] = {}
    """Every file that it was made from, by its path in the folder."""
