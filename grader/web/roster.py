"""A roster as a spreadsheet saves it, read into rows. Needs no database."""

import csv
import io
import re
import zipfile
from typing import NamedTuple

from grader.model.errors import Refusal
from grader.model.text import decode
from grader.web import names

MAX_BYTES = 10_000_000
_ROWS_ABOVE_HEADER = 20
_MAX_ROWS, _MAX_COLUMNS = 50_000, 100
"""Of a workbook."""
_HEADINGS = {
    "id": "id studentnummer studentnumber studentid studentnr leerlingnummer stamnummer idnummer idnumber "
    "gebruikersnaam username emailadres emailaddress email",
    "name": "name naam volledigenaam fullname",
    "first": "voornaam firstname roepnaam",
    "particle": "tussenvoegsel tussenvoegsels voorvoegsel",
    "last": "achternaam familienaam lastname surname",
    "role": "role rol",
    "group": "group groep groups groepen klas",
}
"""Squeezed. Of the headings for one column, the earliest here that the roster has is taken."""
_ROLES = {
    "": None,
    "student": "student",
    "assistant": "assistant",
    "assistent": "assistant",
    "teacher": "teacher",
    "docent": "teacher",
}


class RosterRow(NamedTuple):
    identifier: str
    name: str
    role: str | None
    """None leaves it as it is, and makes a newcomer a student."""
    group: str | None
    """None where the roster has no such column. Empty for no group."""


def read_roster(content: bytes) -> list[RosterRow]:
    """Raises Refusal, which names the line."""
    if len(content) > MAX_BYTES:
        raise Refusal("serve.roster-too-large", megabytes=MAX_BYTES // 1_000_000)
    is_workbook = content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    found: dict[str, RosterRow] = {}
    for line, cells in _records(_first_sheet(content) if is_workbook else decode(content)[0]):
        row = _row(line, cells)
        if found.setdefault(row.identifier, row) != row:
            raise Refusal("serve.roster-twice", line=line, id=row.identifier)
    if not found:
        raise Refusal("serve.roster-empty")
    return list(found.values())


def _first_sheet(workbook: bytes) -> str:
    """As CSV. A number with a format such as 00000 keeps the zeros that the teacher sees."""
    import openpyxl

    text = io.StringIO()
    try:
        if sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(workbook)).infolist()) > 5 * MAX_BYTES:
            raise Refusal("serve.roster-too-large", megabytes=MAX_BYTES // 1_000_000)
        sheet = openpyxl.load_workbook(io.BytesIO(workbook), read_only=True, data_only=True).worksheets[0]
        for row in sheet.iter_rows(max_row=_MAX_ROWS + 1, max_col=_MAX_COLUMNS):
            cells = [_as_shown(cell.value, cell.number_format) for cell in row]
            csv.writer(text).writerow(cells if any(cells) else ())
    except Refusal:
        raise
    except Exception:  # What openpyxl raises depends on which of its parts meets the damage.
        raise Refusal("serve.roster-workbook") from None
    if "".join(text.getvalue().splitlines()[_MAX_ROWS:]):
        raise Refusal("serve.roster-workbook")
    return text.getvalue()


def _as_shown(value: object, pattern: str | None) -> str:
    if isinstance(value, int | float) and value == int(value):
        return str(int(value)).zfill(len(pattern) if pattern and not pattern.strip("0") else 0)
    return "" if value is None else " ".join(str(value).split())


def _records(text: str) -> list[tuple[int, dict[str, str]]]:
    """The rows under the header, each with its line."""
    lines = io.StringIO(text).readlines()
    for start, line in enumerate(lines[:_ROWS_ABOVE_HEADER]):
        for separator in ",;\t|":
            header = _header(line.split(separator))
            if "id" in header and ("name" in header or "last" in header):
                return _below(header, lines, start + 1, separator)
    raise Refusal("serve.roster-header")


def _header(cells: list[str]) -> list[str | None]:
    """What each column holds."""
    squeezed = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    taken = {
        next((each for each in known.split() if each in squeezed), None): name for name, known in _HEADINGS.items()
    }
    return [taken.get(heading) for heading in squeezed]


def _full_name(cells: dict[str, str]) -> str:
    first, name = cells.get("first", ""), cells.get("name", "")
    # Beside `Voornaam`, a Flemish list has the family name under `Naam`.
    if name and ("last" in cells or f" {first} " in f" {name.replace(',', ' ')} "):
        return name
    return " ".join(filter(None, (first, cells.get("particle"), cells.get("last") or name)))


def _below(header: list[str | None], lines: list[str], start: int, separator: str) -> list[tuple[int, dict[str, str]]]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise Refusal("serve.roster-column-twice", name=twice[0])
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    records = []
    line = start + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells[len(header) :]):
                raise Refusal("serve.roster-cells", line=line, separator=separator)
            padded = [*(names.tidy(cell, 2 * names.LONGEST) for cell in cells), *[""] * len(header)]
            record = {name: cell for name, cell in zip(header, padded, strict=False) if name}
            # A quote that is never closed takes in the lines below it.
            if any(
                "\n" in cell.strip() and separator in cell for name, cell in zip(header, cells, strict=False) if name
            ):
                raise Refusal("serve.roster-quote", line=line)
            if any(record.values()) and not {"id", "last" if "last" in header else "name"} <= set(_header(cells)):
                records.append((line, record | {"name": _full_name(record)}))
            line = start + reader.line_num + 1
    except csv.Error:
        raise Refusal("serve.roster-quote", line=line) from None
    return records


def _row(line: int, cells: dict[str, str]) -> RosterRow:
    for column, text in cells.items():
        if (not text and column in ("id", "name")) or len(text) > names.LONGEST:
            raise Refusal(
                "serve.roster-long" if text else "serve.roster-missing", line=line, column=column, most=names.LONGEST
            )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cells["id"]):
        raise Refusal("serve.roster-rounded", line=line, id=cells["id"])
    role = cells.get("role", "")
    if role.casefold() not in _ROLES:
        raise Refusal("serve.roster-role", line=line, role=role)
    return RosterRow(cells["id"], cells["name"], _ROLES[role.casefold()], cells.get("group"))
