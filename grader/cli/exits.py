"""The exit codes, and the one place where an error becomes a message with such a code."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from grader.model.errors import ExerciseError, Refusal, reason_of

if TYPE_CHECKING:
    from grader.model.base import Language

OK = 0
NOT_OK = 1
WRONG_CALL = 2
GRADER_FAILED = 3
INTERRUPTED = 130


@contextlib.contextmanager
def explained(language: "Language") -> Iterator[None]:
    """End the command with a message instead of a traceback. `GRADER_DEBUG=1` gives the traceback."""
    try:
        yield
    except (BrokenPipeError, click.ClickException, click.Abort, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if os.environ.get("GRADER_DEBUG"):
            raise
        sys.exit(_complain(error, language))


def _complain(error: Exception, language: "Language") -> int:
    from grader.report.console import complain

    if isinstance(error, ExerciseError):
        error = Refusal("general.faulty-exercise", problems=[str(problem) for problem in error.problems])
    if isinstance(error, Refusal):
        complain(error, language)
        return WRONG_CALL
    complain(Refusal("general.grader-failed", reason=reason_of(error)), language)
    return GRADER_FAILED
