"""YAML to Exercise, with errors that give file, line and a likely mend."""

from grader.spec.exercise import Exercise
from grader.spec.loader import load, read

__all__ = ["Exercise", "load", "read"]
