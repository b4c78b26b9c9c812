"""Source and observations in, findings out. Nothing here runs a student's code. docs/feedback.md lists the rules."""

from collections.abc import Sequence

from grader.model.observation import Loaded
from grader.model.result import Finding


def file_findings(source: str, loaded: Loaded, of_parts: Sequence[Finding] | None = None) -> list[Finding]:
    """What is wrong with the file as a whole. Given the parts' findings, it knows which faults cost points."""
    from grader.diagnose import toplevel

    return toplevel.findings(source, loaded, of_parts)
