"""Moodle VPL: one block of comments, and then the grade.

VPL acts on how a line starts: `-` makes a title, `>` preformatted text and `http:` a link, and any line can set the
grade or end the block. So every line here starts with a character of ours. `file.py:12` becomes a link to that line.
"""

import re
from collections.abc import Iterator

from grader.model import score
from grader.report import grammar
from grader.report.message import Message
from grader.report.protocols import rows
from grader.report.view import Note, PartView, View
from grader.report.wording import phrase

# VPL's jail cuts the output at 32 kB, and the grade comes last.
MAX_BYTES = 30_000


def report(view: View, maximum: float | None = None) -> str:
    lines = ["<|--"]
    size = 0
    for line in _comments(view):
        # Not even within a line, whatever a version of VPL takes for its start.
        line = re.sub(r"(:=>|<\||--\|)(?=>|--)", r"\1 ", line)
        size += len(line.encode()) + 1
        if size > MAX_BYTES:
            lines.append(f"• {rows.say('cut', view)}")
            break
        lines.append(line)
    lines.append("--|>")
    grade = score.scaled(view.result, view.result.max_score if maximum is None else maximum)
    if grade is not None:
        lines.append(f"Grade :=>> {grammar.number('en', grade, 5)}")
    return "\n".join(lines) + "\n"


def _comments(view: View) -> Iterator[str]:
    yield f"-{view.headline}"
    yield from _notes(view.notes, view)
    for part in sorted(view.parts, key=lambda part: part is not view.lead):
        if part.status != "not-graded":
            yield from _part(part, view)
    if view.remarks:
        yield f"-{phrase('report.remarks', view.language)}"
        yield from _prose(phrase("report.remarks-are-free", view.language))
        yield from _notes(view.remarks, view)
    if view.limited:
        yield from _prose(view.limited)


def _part(part: PartView, view: View) -> Iterator[str]:
    # A title that ends in a number between brackets would be a deduction.
    yield f"-{rows.PEN.sign(part.status)} {part.name}: {part.points or part.counts}"
    yield f"• {rows.pieces(view).counts(part)}"
    yield from _notes(part.notes, view)
    if part.example:
        text = rows.pieces(view).example(part.example, rows.PEN, 0, part is view.lead)
        yield from (f"> {line}" for line in text.rstrip().split("\n"))


def _notes(notes: tuple[Note, ...], view: View) -> Iterator[str]:
    file = view.submission.rpartition("/")[2]
    for note in notes:
        yield from _prose(note.message, f"{file}:{note.line}: " if note.line else "")


def _prose(message: Message, place: str = "") -> Iterator[str]:
    return (f"• {line}" for line in (place + message.plain()).split("\n"))
