"""What each case is worth, and what a part earns."""

from collections import Counter
from collections.abc import Sequence

from grader.model.case_run import CaseRun
from grader.model.suite import Case, Part


def weights(cases: Sequence[Case], points: float) -> list[float]:
    """A case has its own points, or shares those left, for which shown, generated and hidden cases weigh alike."""
    left = max(points - sum(case.points or 0 for case in cases), 0)
    groups = Counter(case.kind for case in cases if case.points is None)
    return [left / len(groups) / groups[case.kind] if case.points is None else case.points for case in cases]


def earned(part: Part, attempts: Sequence[CaseRun]) -> float:
    """By a part that did not pass, before rounding."""
    worth = weights(part.cases, part.points)
    if part.scoring == "all" or not any(worth):
        return 0.0
    passed = sum(weight for weight, attempt in zip(worth, attempts, strict=True) if attempt.status == "passed")
    # In a pack for students, the hidden cases and their points are missing.
    return part.points * passed / sum(worth)
