"""The Python API, as `grader` exports it. All of it must keep working for ever: docs/api.md says what that covers."""

import contextlib
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Literal, Self

from grader.code.decoding import MAX_NOTEBOOK_BYTES, decode
from grader.exercise import catalogue
from grader.exercise.reference import references
from grader.grading.explanation import explanation
from grader.grading.grade import deadline_within
from grader.grading.grade import grade as grade_whole
from grader.grading.hint import RightPrograms, hint
from grader.grading.stage import Stage
from grader.grading.verdict import verdict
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
"""The code itself as `str`, a file's content as `bytes`, or a file's `Path`."""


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


@dataclass(frozen=True, eq=False)
class Grading:
    """A submission on its way through `verdict`, `explanation` and `hint`. Each gives a new one."""

    result: Result
    _stage: Stage = field(repr=False)
    _exercise: Exercise = field(repr=False)
    _for_staff: bool = field(repr=False)
    _calls: int = field(repr=False)
    """How many of the three it has been through."""


class Grader:
    """Keeps sandboxes warm over many calls, one for each call that runs at the same time, so threads can share it.

    Each submission still gets a fresh process. `python` is the interpreter (3.10 or later) that runs the students'
    code. Use it in a `with` block, or `close` it.
    """

    def __init__(self, *, python: str | os.PathLike[str] | None = None) -> None:
        self._python = None if python is None else os.fspath(python)
        self._lock = threading.Lock()
        self._closed = False
        self._exercise_paths: set[Path] = set()
        with _plain_errors():
            self._idle = [Sandbox(self._python)]

    def load_exercise(self, name_or_path: str | os.PathLike[str]) -> Exercise:
        """As `grader.load_exercise`."""
        with _plain_errors():
            path = catalogue.find(os.fspath(name_or_path))
            with self._sandbox(path.absolute()) as sandbox:
                suite = catalogue.load(path, sandbox)
        return Exercise(suite.name, suite.max_score, tuple(part.name for part in suite.parts), suite, path.absolute())

    def grade(
        self,
        exercise: Exercise | str | os.PathLike[str],
        source: Source,
        *,
        name: str | None = None,
        modules: Mapping[str, Source] | None = None,
        hints: bool = True,
        right: Iterable[Source] = (),
        time_limit: float | None = None,
        for_staff: bool = False,
    ) -> Result:
        """As `grader.grade`."""
        loaded, submission = self._loaded(exercise), _submission(source, name, modules)
        programs = _right_programs(loaded, right)
        with self._sandbox(loaded._path) as sandbox:
            deadline = _deadline(time_limit)
            result = grade_whole(loaded._suite, submission, sandbox, hints=hints, deadline=deadline, right=programs)
        return result if for_staff else for_student(result)

    def verdict(
        self,
        exercise: Exercise | str | os.PathLike[str],
        source: Source,
        *,
        name: str | None = None,
        modules: Mapping[str, Source] | None = None,
        time_limit: float | None = None,
        for_staff: bool = False,
    ) -> Grading:
        """The first of the three calls that `grade` makes: the final score, without the reasons."""
        loaded, submission = self._loaded(exercise), _submission(source, name, modules)
        with self._sandbox(loaded._path) as sandbox:
            stage = verdict(loaded._suite, submission, sandbox, deadline=_deadline(time_limit))
        return _grading(stage, loaded, for_staff, 1)

    def explanation(self, grading: Grading) -> Grading:
        """The second call: why the parts fail. One that has its explanation comes back as it is."""
        return self._next(grading, explanation, 2)

    def hint(self, grading: Grading, *, right: Iterable[Source] = ()) -> Grading:
        """The third call: the line hints. It makes the second first, where that is still to be done."""
        programs = _right_programs(grading._exercise, right)
        return self._next(self.explanation(grading), partial(hint, right=programs), 3)

    def close(self) -> None:
        """End the sandboxes' processes and remove their folders. A call that is under way finishes first."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
        for sandbox in idle:
            sandbox.close()

    def _loaded(self, exercise: Exercise | str | os.PathLike[str]) -> Exercise:
        return exercise if isinstance(exercise, Exercise) else self.load_exercise(exercise)

    def _next(self, grading: Grading, call: Callable[[Stage, Sandbox], Stage], number: int) -> Grading:
        if grading._calls >= number:
            return grading
        with self._sandbox(grading._exercise._path) as sandbox:
            return _grading(call(grading._stage, sandbox), grading._exercise, grading._for_staff, number)

    @contextlib.contextmanager
    def _sandbox(self, exercise_path: Path) -> Iterator[Sandbox]:
        """One that no other call uses meanwhile, and from which every exercise so far is hidden."""
        with self._lock:
            if self._closed:
                raise UsageError("this Grader is closed")
            self._exercise_paths.add(exercise_path)
            hidden = sorted(self._exercise_paths)
            idle = self._idle.pop() if self._idle else None
        sandbox = idle or Sandbox(self._python)
        try:
            sandbox.hide(*hidden)
            yield sandbox
        finally:
            with self._lock:
                if not (closed := self._closed):
                    self._idle.append(sandbox)
            if closed:
                sandbox.close()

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
    right: Iterable[Source] = (),
    time_limit: float | None = None,
    for_staff: bool = False,
) -> Result:
    """Grade one submission in a sandbox. A `str` as `source` is the code itself; name a file with a `Path`.

    `name` is the file's name in the report, and `modules` are the student's other files, by the name they are imported
    under. With `time_limit`, cases that do not fit in about that many seconds are skipped. `right` are other programs
    that pass, such as classmates': with them, more mistakes get a hint.

    The result is safe to show to the student, unless `for_staff` keeps the hidden cases and the repairs in it.
    Nothing in a submission makes this raise; a failure of the sandbox gives the status `not-graded`.
    """
    with Grader() as grader:
        return grader.grade(
            exercise,
            source,
            name=name,
            modules=modules,
            hints=hints,
            right=right,
            time_limit=time_limit,
            for_staff=for_staff,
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


def _submission(source: Source, name: str | None, modules: Mapping[str, Source] | None) -> Submission:
    if name is None:
        name = Path(source).name if isinstance(source, os.PathLike) else "submission.py"
    helpers = {module: _content(content) for module, content in (modules or {}).items()}
    if wrong := [module for module in helpers if not module.isidentifier()]:
        raise UsageError(f"the keys of modules are names to import, without .py; {wrong[0]!r} is not one")
    return Submission(name.encode(errors="replace").decode(), _content(source), helpers)


def _deadline(time_limit: float | None) -> float | None:
    if time_limit is not None and not time_limit >= 1:
        raise UsageError(f"time_limit must be at least 1 second, not {time_limit!r}")
    return deadline_within(time_limit, time.monotonic())


def _grading(stage: Stage, exercise: Exercise, for_staff: bool, calls: int) -> Grading:
    return Grading(stage.result if for_staff else for_student(stage.result), stage, exercise, for_staff, calls)


def _right_programs(exercise: Exercise, right: Iterable[Source]) -> Iterable[str]:
    if isinstance(right, str | bytes | os.PathLike):
        raise UsageError("right is a list of programs, not one program")
    chosen = RightPrograms(decode(_content(program)).text for program in right).chosen()
    return chain(references(exercise._path), chosen)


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
