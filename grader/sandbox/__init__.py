"""Runs trials under limits and reports what happened. docs/sandbox.md has the process model.

Importing this and making a Sandbox loads almost nothing, so that the fork server starts while the rest is imported.
"""

from typing import TYPE_CHECKING

from grader.sandbox.sandbox import Sandbox

if TYPE_CHECKING:
    from grader.sandbox.session import Session

__all__ = ["Sandbox", "Session"]


def __getattr__(name: str) -> object:
    if name != "Session":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from grader.sandbox.session import Session

    return Session
