"""The grade table, as CSV and as a workbook."""

import csv
import functools
import io
from collections.abc import Iterator
from datetime import datetime
from typing import Any, BinaryIO

from grader.lms.sheet import as_text
from grader.model.base import Language
from grader.report.grammar import number
from grader.report.message import Message, visible
from grader.report.overview_data import Overview, Row
from grader.report.wording import phrase

Value = str | float | None


def table(overview: Overview, language: Language) -> Iterator[list[Value]]:
    """The headings, then a line for each student. Where there is no grade there is no number."""

    @functools.cache
    def word(key: str) -> str:
        return phrase(f"batch.{key}", language).bare()

    several = len(overview.suites) > 1
    headings: list[Value] = [word("student"), word("name"), word("status")]
    headings.append(f"{word('total')} (/{number(language, overview.max_score)})")
    for name, suite in overview.suites.items():
        prefix = f"{name}: " if several else ""
        headings += [f"{name} (/{number(language, overview.assignment.exercises[name])})"] if several else []
        headings += [f"{prefix}{part.name} (/{number(language, part.points)})" for part in suite.parts]
    yield [*headings, word("remark")]
    for row in overview.rows:
        line: list[Value] = [visible(row.id), visible(row.name), word(overview.status(row)), overview.total(row)]
        for name, suite in overview.suites.items():
            cell = row.cells.get(name)
            line += [row.mark.exercises[name].out_of()] if several else []
            line += [points for points, _ in cell.grade.parts] if cell else [None] * len(suite.parts)
        yield [*line, _remark(overview, row, language)]


def _remark(overview: Overview, row: Row, language: Language) -> str:
    remarks = list(dict.fromkeys(cell.reason for cell in row.cells.values() if cell.reason))
    if row.has_reasons:
        remarks.append(phrase("batch.sentence", language, line=row.explanation))
    elif row.cells and (missing := [name for name in overview.suites if name not in row.cells]):
        remarks.append(phrase("batch.missing", language, exercises=missing))
    remarks += [Message.written(comment) for comment in row.comments]
    remarks += [phrase("batch.draft", language)] * row.draft
    remarks += [note.text for note in row.notes if not note.path]
    return " ".join(remark.bare().replace("\n", " ") for remark in remarks)


def write_csv(stream: BinaryIO, lines: list[list[Value]], language: Language) -> None:
    """As Excel expects it in that language. Without the BOM it would garble accents."""
    with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
        writer = csv.writer(text, delimiter=";" if language == "nl" else ",")
        writer.writerows([_for_csv(value, language) for value in line] for line in lines)


def _for_csv(value: Value, language: Language) -> str:
    if isinstance(value, str):
        return as_text(value)
    return "" if value is None else number(language, value)


def write_xlsx(stream: BinaryIO, lines: list[list[Value]], language: Language) -> None:
    import xlsxwriter

    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        # Otherwise it holds the time of the run, and no two runs give the same file.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet = book.add_worksheet(phrase("batch.grades", language).bare())
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E9EFFC"})
        text = book.add_format({"num_format": "@"})
        for down, line in enumerate(lines):
            for across, value in enumerate(line):
                if value and isinstance(value, str):
                    _write_text(sheet, down, across, value, text if down else heading)
                elif isinstance(value, int | float):
                    sheet.write_number(down, across, value)
        for across, column in enumerate(zip(*lines, strict=True)):
            widest = max(len(value) for value in column if isinstance(value, str))
            sheet.set_column(across, across, min(widest + 4, 60))
        sheet.freeze_panes(1, 2)
        sheet.autofilter(0, 0, len(lines) - 1, len(lines[0]) - 1)
    stream.write(packed.getvalue())


def _write_text(sheet: Any, down: int, across: int, text: str, style: object) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own rich text, and copy it into the XML as it is.
        sheet.write_rich_string(down, across, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(down, across, text, style)
