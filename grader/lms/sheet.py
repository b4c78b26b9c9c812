"""CSV that remembers where each cell lies, so that one can be replaced and every other byte stays.

The `csv` module cannot do that: it forgets which cells were quoted, and how lines ended.
"""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.model.errors import Refusal

SEPARATORS = ",;\t|"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Cell(NamedTuple):
    text: str
    """Without its quotes and outer spaces."""
    start: int
    end: int
    quoted: bool


class Encoding(NamedTuple):
    mark: bytes
    name: str

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.name, _errors(self.name))


def decode(content: bytes) -> tuple[str, Encoding]:
    """Encoding the text gives the same bytes again, even those that mean nothing."""
    mark, name = next(((mark, name) for mark, name in _MARKS if content.startswith(mark)), (b"", ""))
    head = content[:200]
    if not name and 4 * head.count(0) > len(head):
        name = "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    try:
        if name:
            return content[len(mark) :].decode(name, _errors(name)), Encoding(mark, name)
        return content.decode(), Encoding(b"", "utf-8")
    except UnicodeDecodeError:
        return content.decode("cp1252", "surrogateescape"), Encoding(b"", "cp1252")


def _errors(name: str) -> str:
    return "surrogatepass" if name.startswith(("utf-16", "utf-32")) else "surrogateescape"


def read_rows(text: str, separator: str) -> Iterator[list[Cell]]:
    """Raises Refusal at a quote that is never closed."""
    sep = re.escape(separator)
    cell = re.compile(rf'( *+"((?:[^"]++|"")*+)" *+|(?! *")[^{sep}\r\n]*+)({sep}|\r*\n|\r|\Z)')
    position, number = 0, 1
    row: list[Cell] = []
    while position < len(text) or row:
        found = cell.match(text, position)
        if not found:
            raise Refusal("lms.gradebook-quote", line=number)
        quoted = found[2] is not None
        value = found[2].replace('""', '"') if quoted else found[1]
        row.append(Cell(value.strip(), position, found.end(1), quoted))
        position = found.end()
        if found[3] != separator:
            yield row
            row, number = [], number + 1
