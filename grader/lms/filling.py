"""A gradebook with some cells changed, in the form that its platform takes back."""

import csv
import io
import re
from collections.abc import Mapping

from grader.lms.gradebook import Gradebook
from grader.lms.sheet import Field, Sheet, text_at

Changes = Mapping[int, Mapping[int, str]]
"""The new text of cells, by the row's number and then the column's index."""


def filled(gradebook: Gradebook, changes: Changes) -> bytes:
    sheet = gradebook.sheet
    text = (
        _for_brightspace(gradebook, changes)
        if gradebook.headings.platform == "brightspace"
        else _edited(sheet, changes)
    )
    # What an old encoding lacks can only be in a feedback text, and Moodle reads that as HTML.
    return text.encode(sheet.encoding, "xmlcharrefreplace")


def _edited(sheet: Sheet, changes: Changes) -> str:
    """Every other character stays."""
    pieces, position = [], 0
    for line in sorted(changes):
        fields = sheet.body[line]
        length = len(fields)
        for index, text in sorted(changes[line].items()):
            old = fields[index] if index < len(fields) else Field("", fields[-1].end, fields[-1].end, False)
            if old.text != text:
                padding = sheet.separator * max(index + 1 - length, 0)
                pieces += [sheet.text[position : old.start], padding, _quoted(sheet, fields, old, text)]
                position, length = old.end, max(length, index + 1)
    return "".join([*pieces, sheet.text[position:]])


def _quoted(sheet: Sheet, fields: list[Field], old: Field, text: str) -> str:
    like_the_rest = old.quoted or (not old.text and all(field.quoted for field in fields if field.text))
    if like_the_rest or any(character in text for character in (sheet.separator, '"', "\n", "\r")):
        return '"' + text.replace('"', '""') + '"'
    return text


def _for_brightspace(gradebook: Gradebook, changes: Changes) -> str:
    """Its import takes the ids, grade items without the tag that its export adds, and a last column of `#`."""
    sheet, headings = gradebook.sheet, gradebook.headings
    ids = sorted(headings.roles[role] for role in ("number", "username") if role in headings.roles)
    items = sorted({column.index for column in headings.grades}.union(*changes.values()))
    header = [re.sub(r"\s*<.*>$", "", text_at(sheet.header, index)) for index in (*ids, *items)]
    text = io.StringIO()
    text.write("\ufeff" * sheet.text.startswith("\ufeff"))
    line_end = re.search(r"\r\n|\r|\n", sheet.text)
    writer = csv.writer(text, delimiter=sheet.separator, lineterminator=line_end[0] if line_end else "\r\n")
    writer.writerow([*header, text_at(sheet.header, headings.roles.get("end")) or "End-of-Line Indicator"])
    for row in gradebook.rows:
        own = changes.get(row.person.line, {})
        # With too many cells, it is not known which of them is a grade.
        if not any(field.text for field in row.fields[len(sheet.header) :]):
            writer.writerow([*(own.get(index, text_at(row.fields, index)) for index in (*ids, *items)), "#"])
    return text.getvalue()
