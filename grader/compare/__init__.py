"""Expected and observed to a verdict."""

from grader.compare.steps import first_mismatch

__all__ = ["first_mismatch"]
