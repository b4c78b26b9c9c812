"""Runs trials under limits and reports what happened. docs/sandbox.md has the process model."""

from grader.sandbox.sandbox import Sandbox

__all__ = ["Sandbox"]
