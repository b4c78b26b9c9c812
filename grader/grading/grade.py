"""All three calls, for whoever waits for the whole result."""

import time
from collections.abc import Iterable

from grader.grading.explanation import explanation
from grader.grading.hint import hint
from grader.grading.verdict import verdict
from grader.model.result import Result
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.sandbox import Sandbox

HINT_RESERVE = 8
"""Before a deadline, hints are searched only with this many seconds to spare."""


def deadline_within(time_limit: float | None, started: float) -> float | None:
    """For the cases. What is left of the limit is for the explanation."""
    return None if time_limit is None else started + 0.8 * time_limit


def grade(
    suite: Suite,
    submission: Submission,
    sandbox: Sandbox,
    *,
    hints: bool = True,
    deadline: float | None = None,
    right: Iterable[str] = (),
) -> Result:
    """The result for staff. `deadline` is on `time.monotonic`'s clock; cases that it cuts off are skipped.

    `right` has the texts of programs that pass, for `hint`.
    """
    stage = explanation(verdict(suite, submission, sandbox, deadline=deadline), sandbox)
    if hints and (deadline is None or deadline - time.monotonic() > HINT_RESERVE):
        stage = hint(stage, sandbox, right)
    return stage.result
