"""Whether two floats are the same. docs/exercise-format.md states the rule for teachers."""

import math

from grader.model.suite import Comparison

DEFAULT_TOLERANCE = 1e-9
TINY = 1e-6
"""Under this, the default tolerance would forgive too much. It is also the share by which such a float may be off."""


def is_set(comparison: Comparison) -> bool:
    """Whether the teacher says how far numbers may be off."""
    return comparison.tolerance is not None or comparison.decimals is not None


def close(expected: float, actual: float, comparison: Comparison) -> bool:
    if expected == actual or (expected != expected and actual != actual):
        return True
    try:
        if not is_set(comparison):
            is_tiny = comparison.to_scale and 0 < abs(expected) < TINY
            allowed = TINY * abs(expected) if is_tiny else DEFAULT_TOLERANCE
            return math.isclose(expected, actual, rel_tol=DEFAULT_TOLERANCE, abs_tol=allowed)
        allowed = comparison.tolerance or 0.0
        if (decimals := comparison.decimals) is not None:
            if round(expected, decimals) == round(actual, decimals):
                return True
            allowed = max(allowed, 0.5 * 10.0**-decimals)
        # The margin keeps 0.3 within 0.1 of 0.4.
        return math.isclose(expected, actual, rel_tol=1e-14 if allowed else 0, abs_tol=allowed * (1 + 1e-9))
    except OverflowError:
        return False
