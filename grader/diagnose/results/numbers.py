"""How a wrong number differs from the right one. A claim holds for all these failures, not just a tiny one."""

import math
from collections.abc import Callable

from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.model import values
from grader.model.result import Finding

Number = int | float


def _numbers(evidence: Evidence) -> list[tuple[Number, Number]]:
    """Actual and wanted, if all of them are finite numbers."""
    pairs = []
    for run in evidence.alike:
        actual, wanted = values.number(run.actual), values.number(run.wanted)
        if actual is None or wanted is None or not (abs(actual) < 1e300 and abs(wanted) < 1e300):
            return []
        pairs.append((actual, wanted))
    return pairs


def _numbers_all(evidence: Evidence, holds: Callable[[Number, Number], bool]) -> bool:
    pairs = _numbers(evidence)
    telling = len(set(pairs)) > 1 or any(abs(wanted) > 2 or wanted % 1 for _, wanted in pairs)
    return telling and all(holds(actual, wanted) for actual, wanted in pairs)


def wrong_sign(evidence: Evidence) -> Finding | None:
    return found("opposite", "sign") if _numbers_all(evidence, lambda actual, wanted: actual == -wanted) else None


def imprecise(evidence: Evidence) -> Finding | None:
    def rounding_error(actual: Number, wanted: Number) -> bool:
        return type(wanted) is int and abs(wanted) > 2**53 and math.isclose(actual, wanted, rel_tol=1e-12)

    return found("rounding", "large") if _numbers_all(evidence, rounding_error) else None


def off_by_one(evidence: Evidence) -> Finding | None:
    for cause, step in (("high", 1), ("low", -1)):
        if _numbers_all(evidence, lambda actual, wanted, step=step: actual - wanted == step):  # type: ignore[misc]
            return found("off-by-one", cause)
    return None


def rounded(evidence: Evidence) -> Finding | None:
    if trees.kind(evidence.example.wanted) != "float":
        return None
    if _numbers_all(evidence, lambda actual, wanted: actual in (math.floor(wanted), math.trunc(wanted))):
        return found("rounding", "cut-off")
    for decimals in range(7):
        pairs = _numbers(evidence)
        if pairs and all(round(wanted, decimals) == actual for actual, wanted in pairs):
            return found("rounding", "rounded", decimals=decimals)
        if len(pairs) > (decimals == 0) and all(round(actual, decimals) == wanted for actual, wanted in pairs):
            return found("rounding", "not-rounded", decimals=decimals)
    return None


def nearly(evidence: Evidence) -> Finding | None:
    floats = all(trees.kind(run.wanted) == "float" for run in evidence.alike)
    if not floats or not _numbers_all(evidence, lambda actual, wanted: math.isclose(actual, wanted, rel_tol=0.005)):
        return None
    comparison = evidence.example.comparison
    margin = None if comparison.tolerance is None else f"{comparison.tolerance:g}"
    return found("rounding", "close", margin=margin, decimals=comparison.decimals)


def scaled(evidence: Evidence) -> Finding | None:
    pairs = _numbers(evidence)
    if len(set(pairs)) < 3 or not all(actual and wanted for actual, wanted in pairs):
        return None
    for factor in (2, 10, 100, 1000):
        if all(math.isclose(actual, wanted * factor) for actual, wanted in pairs):
            return found("wrong-scale", "large", factor=factor)
        if all(math.isclose(actual * factor, wanted) for actual, wanted in pairs):
            return found("wrong-scale", "small", factor=factor)
    return None


RULES: tuple[Rule, ...] = (
    wrong_sign,
    imprecise,
    off_by_one,
    rounded,
    nearly,
    scaled,
)
