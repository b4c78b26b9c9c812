"""Runs trials under limits and reports what happened. docs/sandbox.md has the process model."""

from grader.sandbox.sandbox import Sandbox
from grader.sandbox.session import Session

__all__ = ["Sandbox", "Session"]
