"""Grades Python exercises in a sandbox and explains the result to beginners.

The names in `__all__` are the Python API (docs/api.md); every module in the package is internal. They load on first
use, because the command line imports this file too.
"""

from typing import TYPE_CHECKING

__all__ = [
    "CaseResult",
    "Exercise",
    "ExerciseError",
    "Finding",
    "Grader",
    "GraderError",
    "Grading",
    "PartResult",
    "Result",
    "UsageError",
    "explain",
    "grade",
    "load_exercise",
    "render",
]

if TYPE_CHECKING:
    from grader.api import Exercise, Grader, Grading, UsageError, explain, grade, load_exercise, render
    from grader.model.errors import ExerciseError, GraderError
    from grader.model.result import CaseResult, Finding, PartResult, Result
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(__import__("grader.api", fromlist=[name]), name)

    def __dir__():
        return sorted({*globals(), *__all__})
