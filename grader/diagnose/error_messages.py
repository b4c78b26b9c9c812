"""What the text of an exception tells."""

import re

from grader.diagnose.evidence import Evidence
from grader.diagnose.rule import short
from grader.model.observation import Raised


def says(raised: Raised | None, kind: str, pattern: str = "") -> re.Match[str] | None:
    return re.search(pattern, raised.message[:400]) if raised and raised.type == kind else None


def undefined_name(raised: Raised | None) -> str | None:
    match = says(raised, "NameError", r"^name '(\w+)' is not defined")
    return match[1] if match else None


def missing_module(raised: Raised | None) -> str | None:
    match = says(raised, "ModuleNotFoundError", r"^No module named '([\w.]+)'")
    return match[1] if match else None


def unbound_name(evidence: Evidence) -> str | None:
    match = says(evidence.raised, "UnboundLocalError", r"variable '(\w+)'")
    return match[1] if match else None


def error_text(raised: Raised) -> str:
    """The last line of Python's traceback."""
    return short(f"{raised.type}: {raised.message}".removesuffix(": "), 160)
