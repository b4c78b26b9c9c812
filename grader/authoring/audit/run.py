"""Do the cases catch mistakes? Grades small edits of the reference, and lazy answers."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from grader.authoring.audit.coverage import Doubt, doubts
from grader.authoring.audit.edits import EditGrader, Hole, chosen_edits
from grader.authoring.audit.inputs import FurtherCases, further_cases
from grader.authoring.audit.lazy import LazyAnswer, lazy_answers
from grader.exercise import loader
from grader.exercise.build import build
from grader.exercise.draft import ExerciseDraft
from grader.model.errors import Problem
from grader.model.suite import Suite
from grader.repair.edits import Edit
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError

Progress = Callable[[str, int, int | None], None]
"""Takes what is going on, how much of it is done, and of how much."""


@dataclass
class Audit:
    exercise: ExerciseDraft
    suite: Suite
    lazy: list[LazyAnswer] = field(default_factory=list)
    """Those that get full marks for a part."""
    further: dict[str, FurtherCases] = field(default_factory=dict)
    tried: Counter[int] = field(default_factory=Counter)
    """The number of edits, by line."""
    untried: int = 0
    holes: list[Hole] = field(default_factory=list)
    alike: list[Edit] = field(default_factory=list)
    """Edits that pass, and that no further input tells from the reference."""
    doubts: list[Doubt] = field(default_factory=list)
    checker_faults: list[Problem] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not (self.holes or self.lazy or self.doubts)


def audit(path: Path, sandbox: Sandbox, progress: Progress) -> Audit:
    """Raises ExerciseError for an exercise that does not build."""
    sandbox.hide(path.absolute())
    progress("Running the reference", 0, None)
    exercise = loader.load(path)
    suite = build(exercise, sandbox)
    found = Audit(exercise, suite)
    if exercise.reference is not None:
        progress("Finding further inputs", 0, None)
        found.further = further_cases(exercise, suite, sandbox)
        _try_edits(found, exercise.reference, sandbox, progress)
        found.doubts = doubts(exercise, suite, found.further, found.alike)
    for part in suite.parts:
        further = found.further[part.name].cases if found.further else ()
        found.lazy += lazy_answers(suite, part, further, sandbox)
    return found


def _try_edits(found: Audit, reference: str, sandbox: Sandbox, progress: Progress) -> None:
    edits, found.untried = chosen_edits(reference, found.suite)
    edit_grader = EditGrader(found.suite, reference, found.further, sandbox)
    for edit in edits:
        progress("Grading edits", found.tried.total(), len(edits))
        found.tried[edit.line] += 1
        try:
            outcome = edit_grader.outcome(edit)
        except CheckerError as error:
            found.checker_faults.append(error.problem)
            continue
        if isinstance(outcome, Hole):
            found.holes.append(outcome)
        elif outcome == "alike":
            found.alike.append(edit)
