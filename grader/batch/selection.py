"""Which exercises are to be graded: those of an assignment, those that were named, or any."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.course.types import Assignment
from grader.exercise import catalogue
from grader.exercise.catalogue import Summary
from grader.model.errors import ExerciseError, Refusal

if TYPE_CHECKING:
    from grader.course_files.reader import CourseFile


class Selection:
    def __init__(self, chosen: dict[str, Path], assignment: Assignment | None = None, beside: Path = Path()) -> None:
        """`chosen` is empty where each file's exercise has to follow from the file."""
        self.assignment = assignment
        self.chosen = {name: catalogue.summary(path) for name, path in chosen.items()}
        self._available = catalogue.available(beside)
        self.paths = self._available | chosen
        """Of every exercise that a file may be for."""

    @classmethod
    def of_course(cls, file: "CourseFile", name: str) -> "Selection":
        assignment = file.course.assignments[name]
        return cls({exercise: file.exercises[exercise] for exercise in assignment.exercises}, assignment, file.folder)

    @functools.cached_property
    def _known(self) -> dict[str, Summary]:
        summaries = {}
        for name, path in self._available.items():
            try:
                summaries[name] = catalogue.summary(path)
            except (ExerciseError, Refusal):
                # It can still be known by its name, and its fault is told if anyone handed it in.
                summaries[name] = Summary(name, {}, {}, ())
        return summaries

    def known(self) -> dict[str, Summary]:
        """Read only when it is asked for, because a course can have hundreds."""
        return self._known

    def words(self) -> list[str]:
        """The names and titles by which a folder of the download can be an exercise's."""
        summaries = self.chosen or self.known()
        return [*self.paths, *(title for summary in summaries.values() for title in summary.title.values())]


def select(exercises: Sequence[str] = (), assignment: str | None = None, course: Path | None = None) -> Selection:
    """From the options `-e`, `-a` and `--course`. It needs no sandbox."""
    if assignment is not None and exercises:
        raise Refusal("batch.assignment-or-exercises")
    if assignment is not None or course is not None:
        return _of_course(assignment, course)
    chosen: dict[str, Path] = {}
    for path in map(catalogue.find, exercises):
        name = catalogue.summary(path).name
        if not chosen.setdefault(name, path).samefile(path):
            raise Refusal("batch.same-name", name=name, paths=[str(chosen[name]), str(path)])
    return Selection(chosen)


def _of_course(assignment: str | None, course: Path | None) -> Selection:
    from grader.course_files.reader import DEFAULT_PATH, read_course  # YAML, which a run without a course can spare.

    file = read_course(course or DEFAULT_PATH, only=assignment)
    if assignment is None:
        raise Refusal("batch.which-assignment", known=list(file.course.assignments))
    return Selection.of_course(file, assignment)
