"""What the comparison itself has found: a checker's message, a table's cell, a binary file."""

from grader.diagnose.evidence import Evidence
from grader.diagnose.rule import found
from grader.model.result import Finding
from grader.model.values import show_tree


def checker_says(evidence: Evidence) -> Finding | None:
    mismatch = evidence.example.mismatch
    return found("wrong-value", "checker", message=mismatch.message) if mismatch and mismatch.message else None


def differing_cell(evidence: Evidence) -> Finding | None:
    run = evidence.example
    if not run.mismatch or not run.mismatch.cell:
        return None
    wanted, actual = (show_tree(tree, 100) for tree in (run.wanted, run.actual))
    return found("wrong-value", "cell", place=run.mismatch.cell, wanted=wanted, actual=actual)


def differing_bytes(evidence: Evidence) -> Finding | None:
    run = evidence.example
    file = run.mismatch.file if run.mismatch else None
    is_binary = file in run.expected.binary and run.seen.files.get(file) is not None
    return found("wrong-value", "binary", file=file) if is_binary and not run.expected.check else None
