"""The Python API, as `grader` exports it. All of it must keep working for ever: docs/api.md says what that covers."""

import contextlib
import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

from grader.code.decoding import MAX_NOTEBOOK_BYTES
from grader.exercise import catalogue
from grader.grading import grade as grading
from grader.model.base import in_language
from grader.model.errors import ExerciseError as ExerciseError
from grader.model.errors import GraderError as GraderError
from grader.model.errors import Refusal
from grader.model.result import CaseResult as CaseResult
from grader.model.result import Finding as Finding
from grader.model.result import PartResult as PartResult
from grader.model.result import Result as Result
from grader.model.result import for_student
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.report import render as rendering
from grader.report import wording
from grader.report.formats import FORMATS, Format
from grader.sandbox import Sandbox

Language = Literal["nl", "en"]
Source = str | bytes | os.PathLike[str]
"""The code itself as `str`, a file's content in any encoding as `bytes`, or a file's `Path`."""


class UsageError(ValueError):
    """A wrong call: no such exercise, file, interpreter, format or language."""


@dataclass(frozen=True, eq=False)
class Exercise:
    """An exercise with its cases built. `load_exercise` makes one; any `Grader` can use it, any number of times."""

    name: str
    max_score: float
    parts: tuple[str, ...]
    """The names of the functions, classes or programs that earn points."""
    _suite: Suite = field(repr=False)
    _path: Path = field(repr=False)

    def title(self, language: Language = "nl") -> str:
        return in_language(self._suite.title, _language(language)) or self.name


class Grader:
    """Keeps one sandbox warm over many calls. Each submission still gets a fresh process.

    `python` is the interpreter (3.10 or later) that runs the students' code. Use it in a `with` block, or `close` it.
    """

    def __init__(self, *, python: str | os.PathLike[str] | None = None) -> None:
        with _plain_errors():
            self._sandbox: Sandbox | None = Sandbox(None if python is None else os.fspath(python))

    def load_exercise(self, name_or_path: str | os.PathLike[str]) -> Exercise:
        """As `grader.load_exercise`."""
        with _plain_errors():
            path = catalogue.find(os.fspath(name_or_path))
            suite = catalogue.load(path, self._open())
        return Exercise(suite.name, suite.max_score, tuple(part.name for part in suite.parts), suite, path.absolute())

    def grade(
        self,
        exercise: Exercise | str | os.PathLike[str],
        source: Source,
        *,
        name: str | None = None,
        modules: Mapping[str, Source] | None = None,
        hints: bool = True,
        time_limit: float | None = None,
        for_staff: bool = False,
    ) -> Result:
        """As `grader.grade`."""
        sandbox = self._open()
        if time_limit is not None and not time_limit >= 1:
            raise UsageError(f"time_limit must be at least 1 second, not {time_limit!r}")
        if not isinstance(exercise, Exercise):
            exercise = self.load_exercise(exercise)
        if name is None:
            name = Path(source).name if isinstance(source, os.PathLike) else "submission.py"
        helpers = {module: _content(content) for module, content in (modules or {}).items()}
        if wrong := [module for module in helpers if not module.isidentifier()]:
            raise UsageError(f"the keys of modules are names to import, without .py; {wrong[0]!r} is not one")
        submission = Submission(name.encode(errors="replace").decode(), _content(source), helpers)
        sandbox.hide(exercise._path)
        # What is left is for the explanation.
        deadline = None if time_limit is None else time.monotonic() + 0.8 * time_limit
        result = grading.grade(exercise._suite, submission, sandbox, hints=hints, deadline=deadline)
        return result if for_staff else for_student(result)

    def close(self) -> None:
        """End the sandbox's processes and remove its folder."""
        if self._sandbox:
            self._sandbox.close()
            self._sandbox = None

    def _open(self) -> Sandbox:
        if self._sandbox is None:
            raise UsageError("this Grader is closed")
        return self._sandbox

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load_exercise(name_or_path: str | os.PathLike[str]) -> Exercise:
    """From a folder, a pack, or a name in `./exercises` or among the bundled ones. Built once, then cached on disk.

    Raises UsageError where there is no such exercise, ExerciseError for a faulty one, and GraderError where the
    sandbox fails.
    """
    with Grader() as grader:
        return grader.load_exercise(name_or_path)


def grade(
    exercise: Exercise | str | os.PathLike[str],
    source: Source,
    *,
    name: str | None = None,
    modules: Mapping[str, Source] | None = None,
    hints: bool = True,
    time_limit: float | None = None,
    for_staff: bool = False,
) -> Result:
    """Grade one submission in a sandbox. A `str` as `source` is the code itself; name a file with a `Path`.

    `name` is the file's name in the report, and `modules` are the student's other files, by the name they are imported
    under. With `time_limit`, cases that do not fit in about that many seconds are skipped.

    The result is safe to show to the student, unless `for_staff` keeps the hidden cases and the repairs in it.
    Nothing in a submission makes this raise; a failure of the sandbox gives the status `not-graded`.
    """
    with Grader() as grader:
        return grader.grade(
            exercise, source, name=name, modules=modules, hints=hints, time_limit=time_limit, for_staff=for_staff
        )


def render(result: Result, format: Format = "text", language: Language = "nl") -> str:
    """The report that `grader check -f FORMAT` gives. It is for the student, also from a result for staff."""
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    return rendering.render(result, format, _language(language))


def explain(finding: Finding, part: PartResult | None, language: Language = "nl") -> str:
    """The finding in words, with backticks around code. `part` is the one that it is in; None for the file's own."""
    return wording.message(finding, part.name if part else None, _language(language)).plain()


def _language(language: Language) -> Language:
    if language not in ("nl", "en"):
        raise UsageError(f"unknown language {language!r}; choose from nl, en")
    return language


def _content(source: Source) -> bytes:
    if isinstance(source, str):
        return source.encode(errors="replace")
    if isinstance(source, bytes):
        return source
    if not isinstance(source, os.PathLike):
        raise TypeError(f"a source is a str, bytes or a Path, not {type(source).__name__}")
    try:
        with open(source, "rb") as file:
            return file.read(MAX_NOTEBOOK_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read {os.fspath(source)}: {error.strerror}") from None


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise UsageError(wording.phrase(refusal.key, "en", **refusal.fields).plain()) from refusal
