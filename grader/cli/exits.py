"""The exit codes, and the one place where an error becomes a message with such a code."""

import contextlib
import os
import sys
from collections.abc import Iterator

import click

from grader.model.base import Language
from grader.model.errors import ExerciseError, GraderError, Refusal

OK = 0
NOT_OK = 1
WRONG_CALL = 2
GRADER_FAILED = 3
INTERRUPTED = 130


@contextlib.contextmanager
def explained(language: Language) -> Iterator[None]:
    """End the command with a message instead of a traceback. `GRADER_DEBUG=1` gives the traceback."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
        raise
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        from grader.report.console import complain

        complain(_as_refusal(error), language)
        sys.exit(WRONG_CALL if isinstance(error, Refusal | ExerciseError) else GRADER_FAILED)


def reason(error: Exception) -> str:
    """What went wrong in the grader, in a line."""
    return str(error) if isinstance(error, GraderError | OSError) else f"{type(error).__name__}: {error}"


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ExerciseError):
        return Refusal("general.faulty-exercise", problems=[str(problem) for problem in error.problems])
    return Refusal("general.grader-failed", reason=reason(error))
