"""The gradebook that the instructor downloaded: who is in it, and what it says about their submissions."""

import html
import re
from datetime import datetime
from pathlib import Path

from grader.lms.dates import has_half_day, read_date
from grader.lms.folders import name_on_disk
from grader.lms.headings import Headings, read_headings
from grader.lms.matching import Person
from grader.lms.sheet import Field, Sheet, read_file, read_sheet, text_at
from grader.lms.spelling import squeezed, tidy
from grader.lms.types import Reason
from grader.model.base import Data
from grader.model.errors import Refusal

_CANVAS_MAXIMA = {"pointspossible", "mogelijkepunten", "puntenmogelijk"}
_LOCKED = {"no", "nee", "neen", "false", "onwaar", "n", "0"}
# Moodle's Status holds several facts, with " - " between them.
_DRAFT = re.compile(r"\s*(draft|concept)\b", re.I)
_EXTENSION = re.compile(r"(?:extension granted until|extra tijd gegeven tot):(.*?\d:\d\d(?:\s?[AP]M)?)", re.I)


class GradebookRow(Data, frozen=True):
    person: Person
    fields: list[Field]
    problem: Reason | None = None
    """Why no grade can go into it."""
    submitted: datetime | None = None
    """On the clock of whoever downloaded it, as is `extension`."""
    extension: datetime | None = None
    """One that was granted in Moodle."""
    draft: bool = False


class Gradebook(Data, frozen=True):
    sheet: Sheet
    headings: Headings
    rows: tuple[GradebookRow, ...]
    maxima: list[Field]
    """Canvas's row `Points Possible`; empty elsewhere."""


def read_gradebook(path: Path) -> Gradebook:
    """Raises Refusal for a file that is none."""
    shown = name_on_disk(str(path))
    sheet = read_sheet(read_file(path), read_headings, shown)
    headings = sheet and read_headings([field.text for field in sheet.header])
    if not sheet or not headings:
        raise Refusal("lms.gradebook-unknown", path=shown)
    rows, maxima = [], []
    for line, fields in sheet.body.items():
        values = {role: text_at(fields, index) for role, index in headings.roles.items()}
        person = _person(line, values)
        if not person.lms_id and any(squeezed(text) in _CANVAS_MAXIMA for text in (fields[0].text, *values.values())):
            maxima = fields
        elif person.label:
            rows.append(_row(sheet, person, fields, values))
    if not rows:
        raise Refusal("lms.gradebook-empty")
    return Gradebook(sheet, headings, tuple(rows), maxima)


def _row(sheet: Sheet, person: Person, fields: list[Field], values: dict[str, str]) -> GradebookRow:
    problem = None
    if any(field.text for field in fields[len(sheet.header) :]):
        problem = Reason("lms.row-too-long")
    elif squeezed(values.get("changeable", "")) in _LOCKED:
        problem = Reason("lms.row-locked")
    status, submitted = values.get("status", ""), values.get("submitted", "")
    extension = _EXTENSION.search(status)
    # Moodle spells out the month. A date in digits is a spreadsheet's doing, and semicolons tell a European one.
    day_first = True if sheet.separator == ";" and not has_half_day(submitted) else None
    return GradebookRow(
        person,
        fields,
        problem,
        submitted=read_date(submitted, day_first=day_first) if re.search(r"\d[:.]\d\d", submitted) else None,
        extension=read_date(extension[1], day_first=None) if extension else None,
        draft=bool(_DRAFT.match(status)),
    )


def _person(line: int, values: dict[str, str]) -> Person:
    def value(role: str) -> str:
        # Brightspace puts # before an id, and Canvas and Excel write ="..." or '... to keep a text a text.
        return tidy(re.sub(r'^[#\']|^="(.*)"$', r"\1", " ".join(values.get(role, "").split()))).strip()

    number = re.fullmatch(r"\D*(\d+)(?:[.,]0+)?", value("participant") or value("id"))
    return Person(
        line,
        name=value("name") or f"{value('first')} {value('last')}".strip(),
        lms_id=number[1] if number else "",
        number=value("number"),
        username=value("username"),
        email=value("email"),
        group=html.unescape(value("group")),
        section=value("section"),
    )
