"""Keeps the feedback that a teacher wrote in Moodle's editor whole.

Moodle's worksheet has that feedback without its formatting, images and line ends. Its import then puts each cell of the
feedback column in the place of the original, also one that is unchanged or empty. So a row with such feedback has to
be passed over, and its grade has to come in a sheet without that column.
"""

import csv
import io
import re
from collections.abc import Sequence

from grader.lms.filling import Changes
from grader.lms.gradebook import Gradebook, GradebookRow
from grader.lms.sheet import text_at

_PARAGRAPH_END = "   "
"""What the worksheet has for each `</p>` and each line end."""


def paragraphs(gradebook: Gradebook, row: GradebookRow) -> int:
    """In the row's feedback. None at all for a plain line, which comes back from an import as it was."""
    roles = gradebook.headings.roles
    if "participant" not in roles or roles.get("feedback", len(row.fields)) >= len(row.fields):
        return 0
    field = row.fields[roles["feedback"]]
    return gradebook.sheet.text[field.start : field.end].count(_PARAGRAPH_END)


def identifier(gradebook: Gradebook, row: GradebookRow, *, passed_over: bool) -> str:
    """Moodle knows no `Participant -3`, and says nothing about it. To the grader it is still participant 3."""
    text = text_at(row.fields, gradebook.headings.roles["participant"])
    return re.sub(r"-?(?=\d)", "-" * passed_over, text, count=1)


def is_passed_over(gradebook: Gradebook, row: GradebookRow) -> bool:
    index = gradebook.headings.roles.get("participant")
    return index is not None and text_at(row.fields, index) != identifier(gradebook, row, passed_over=False)


def without_feedback(gradebook: Gradebook, rows: Sequence[GradebookRow], changes: Changes) -> bytes:
    """A worksheet of these rows alone, with the separator and the encoding of the whole."""
    sheet, roles = gradebook.sheet, gradebook.headings.roles
    kept = [index for index in range(len(sheet.header)) if index != roles["feedback"]]
    text = io.StringIO()
    text.write("\ufeff" * sheet.text.startswith("\ufeff"))
    writer = csv.writer(text, delimiter=sheet.separator, lineterminator="\n")
    writer.writerow(text_at(sheet.header, index) for index in kept)
    for row in rows:
        own = {**changes[row.person.line], roles["participant"]: identifier(gradebook, row, passed_over=False)}
        writer.writerow(own.get(index, text_at(row.fields, index)) for index in kept)
    return text.getvalue().encode(sheet.encoding, "xmlcharrefreplace")
