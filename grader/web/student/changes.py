"""What changed between two attempts."""

import difflib
from typing import Literal, NamedTuple

from markupsafe import Markup

from grader.report import grammar
from grader.report.highlight import highlight

# Comparing takes quadratic time at worst, and this runs in the web process.
MAX_LINES, _MAX_LINE = 1000, 300


class DiffLine(NamedTuple):
    kind: Literal["same", "removed", "added"]
    number: int
    """In the older file for a removed line, else in the newer."""
    code: Markup


def changes(before: str, after: str) -> list[list[DiffLine]] | None:
    """Each stretch of changes with a few lines around it. None where the files are too long to compare."""
    old, new = (text.rstrip("\n").split("\n") for text in (before, after))
    if max(len(old), len(new)) > MAX_LINES:
        return None
    groups = list(difflib.SequenceMatcher(None, old, new).get_grouped_opcodes(3))
    old_html, new_html = (highlight("\n".join(grammar.short(row, _MAX_LINE) for row in rows)) for rows in (old, new))
    stretches = []
    for group in groups:
        lines: list[DiffLine] = []
        for tag, old_start, old_end, new_start, new_end in group:
            if tag != "equal":
                lines += (DiffLine("removed", n + 1, Markup(old_html[n])) for n in range(old_start, old_end))
            kind: Literal["same", "added"] = "same" if tag == "equal" else "added"
            lines += (DiffLine(kind, n + 1, Markup(new_html[n])) for n in range(new_start, new_end))
        stretches.append(lines)
    return stretches
