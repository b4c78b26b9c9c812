"""The one way in which points are rounded, so that every format shows the same number."""

import math

from grader.model.result import Result


def rounded(points: float, maximum: float, *, passed: bool, decimals: int = 2) -> float:
    """Half up. Work that did not pass stays below the maximum, however close it came."""
    if passed:
        return maximum
    unit = 10.0**decimals
    highest = max(math.ceil(maximum * unit - 1e-6) - 1, 0)
    return min(math.floor(points * unit + 0.5 + 1e-6), highest) / unit


def scaled(result: Result, maximum: float, decimals: int = 2) -> float | None:
    """The result's score out of another maximum; None where there is no grade."""
    if result.score is None:
        return None
    share = result.score / result.max_score if result.max_score else 0.0
    return rounded(share * maximum, maximum, passed=result.status == "passed", decimals=decimals)
