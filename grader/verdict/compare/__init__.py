"""Expected and observed to a verdict."""

from grader.verdict.compare.steps import first_mismatch

__all__ = ["first_mismatch"]
