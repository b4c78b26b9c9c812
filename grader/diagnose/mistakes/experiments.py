"""Changes to the source that test a suspicion. Each gives the changed source, or None where it has no suspect.

The example is run with that source, and `Evidence.experiments` tells the rules what came of it.
"""

from collections.abc import Callable

from grader.diagnose.calls.limits import without_prints
from grader.diagnose.evidence import Evidence
from grader.diagnose.mistakes.mutation import loop_over_copy, read_from_copy, take_last_match

EXPERIMENTS: dict[str, Callable[[Evidence], str | None]] = {
    experiment.__name__: experiment for experiment in (loop_over_copy, read_from_copy, take_last_match, without_prints)
}
