"""The one way in which points are rounded, so that every format shows the same number."""

import math

from grader.model.result import PartResult, Result


def rounded(points: float, maximum: float, *, passed: bool, decimals: int = 2) -> float:
    """Half up. Work that did not pass stays below the maximum, however close it came."""
    if passed:
        return maximum
    unit = 10.0**decimals
    highest = max(math.ceil(maximum * unit - 1e-6) - 1, 0)
    return min(math.floor(points * unit + 0.5 + 1e-6), highest) / unit


def scaled(result: Result, maximum: float, decimals: int = 2) -> float | None:
    """The result's score out of another maximum; None where there is no grade."""
    earned = share(result)
    return None if earned is None else rounded(earned * maximum, maximum, passed=earned == 1, decimals=decimals)


def share(result: Result) -> float | None:
    """From 0 to 1 and not rounded, for whoever scales it and rounds at the end. None where there is no grade."""
    if result.score is None:
        return None
    if result.status == "passed":
        return 1.0
    if not result.max_score:
        return 0.0
    exact = sum(map(unrounded, result.parts)) / result.max_score
    # If only a part without points failed, `exact` is 1. The stored score then stays below the maximum.
    return exact if result.parts and exact < 1 - 1e-9 else result.score / result.max_score


def unrounded(part: PartResult) -> float:
    """Its score before rounding, unless a broken rule or all-or-nothing set the score apart from the cases."""
    exact = part.max_score * sum(good / total for good, total in part.groups.values()) / max(len(part.groups), 1)
    return (
        exact
        if exact < part.max_score and rounded(exact, part.max_score, passed=False) == part.score
        else part.score or 0.0
    )
