"""CSV that remembers where each field lies, so that one can be replaced and every other byte stays.

The `csv` module cannot do that: it forgets which fields were quoted, and how lines ended.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.lms import limits
from grader.lms.folders import name_on_disk
from grader.model.base import Data
from grader.model.errors import Refusal
from grader.model.text import decode

SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20


class Field(NamedTuple):
    text: str
    """Without its quotes and outer spaces."""
    start: int
    end: int
    quoted: bool


class Sheet(Data, frozen=True):
    text: str
    """With its byte order mark and its own line ends, so that encoding it gives the file again."""
    encoding: str
    separator: str
    header: list[Field]
    body: dict[int, list[Field]]
    """The rows below the header, by their number in a spreadsheet."""


def read_file(path: Path) -> bytes:
    """Raises Refusal for what cannot be a CSV file."""
    shown = name_on_disk(str(path))
    try:
        with path.open("rb") as file:
            content = file.read(limits.TABLE_BYTES + 1)
    except FileNotFoundError as error:
        raise Refusal("lms.sheet-missing", path=shown) from error
    except OSError as error:
        raise Refusal("lms.cannot-read", path=shown, reason=error.strerror) from error
    if len(content) > limits.TABLE_BYTES:
        raise Refusal("lms.sheet-too-large", path=shown, limit=limits.TABLE_BYTES // limits.MB)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Refusal("lms.sheet-not-csv", path=shown)
    return content


def read_sheet(content: bytes, is_header: Callable[[list[str]], object], name: str = "") -> Sheet | None:
    """None if no row near the top is a header. Raises Refusal, with this `name`, at a quote that is never closed."""
    encoding = decode(content)[1]
    text = content.decode(encoding, "surrogateescape")
    for separator in SEPARATORS:
        try:
            top = islice(_rows(text[: limits.MB], separator, name), _ROWS_ABOVE_HEADER + 1)
            above = next((n for n, fields in enumerate(top) if is_header([field.text for field in fields])), None)
        except Refusal:
            continue  # With the wrong separator, quotes do not pair up.
        if above is not None:
            header, *body = islice(_rows(text, separator, name), above, None)
            return Sheet(text, encoding, separator, header, dict(enumerate(body, above + 2)))
    return None


def text_at(fields: list[Field], index: int | None) -> str:
    """A row may stop short of a column."""
    return fields[index].text if index is not None and index < len(fields) else ""


def as_text(cell: str) -> str:
    """With an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def read_number(text: str) -> float | None:
    """One that is not negative, with a decimal point or comma, also in a spreadsheet's scientific format."""
    found = re.fullmatch(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)([eE][+-]?0*\d)?", text)
    return float(text.replace(",", ".")) if found else None


def _rows(text: str, separator: str, name: str) -> Iterator[list[Field]]:
    sep = re.escape(separator)
    field = re.compile(rf'( *+"((?:[^"]++|"")*+)" *+|(?! *")[^{sep}\r\n]*+)({sep}|\r*\n|\r|\Z)')
    position, number = len(text) - len(text.lstrip("\ufeff")), 1
    row: list[Field] = []
    while position < len(text) or row:
        found = field.match(text, position)
        if not found:
            raise Refusal("lms.sheet-quote", path=name, line=number)
        quoted = found[2] is not None
        value = found[2].replace('""', '"') if quoted else found[1]
        row.append(Field(value.replace("\x1a", "").strip(), position, found.end(1), quoted))
        position = found.end()
        if found[3] != separator:
            yield row
            row, number = [], number + 1
