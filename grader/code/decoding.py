"""A handed-in file to Python source, or to the reason that it is none."""

import json
import re
from itertools import accumulate

from grader.model import text as texts
from grader.model.base import Data
from grader.model.result import Finding

MAX_SOURCE_BYTES = 256_000
MAX_NOTEBOOK_BYTES = 20_000_000

_SIGNATURES = {
    "word": rb"PK\x03\x04(\x14\x00\x06\x00|.{0,4000}(word/|\[Content_Types\]|opendocument))|\xd0\xcf\x11\xe0",
    "archive": rb"PK\x03\x04|Rar!\x1a|7z\xbc\xaf|\x1f\x8b",
    "pdf": rb"%PDF-",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyphei",
    "rtf": rb"\{\\rtf",
    "html": rb"(\xef\xbb\xbf)?\s*<(?i:!doctype html|html)",
    # Without a byte order mark, which is what tells that encoding. Python cannot run such a file either.
    "utf16": rb"([^\0]\0){4}|(\0[^\0]){4}",
}
_SIGNATURE = re.compile(b"|".join(b"(?P<%b>%b)" % (kind.encode(), start) for kind, start in _SIGNATURES.items()), re.S)


class DecodedFile(Data, frozen=True):
    text: str
    findings: tuple[Finding, ...] = ()
    usable: bool = True
    cells: tuple[int, ...] = ()
    """As `Result.cells`."""


def decode(content: bytes) -> DecodedFile:
    if signature := _SIGNATURE.match(content, endpos=5000):
        return _refused("not-python", str(signature.lastgroup))
    if len(content) > MAX_NOTEBOOK_BYTES:
        return _refused("not-python", "too-large", limit_kb=MAX_SOURCE_BYTES // 1000)
    text, encoding = texts.decode(content)
    odd = len(re.findall("[\0-\x08\x0e-\x1a\x1c-\x1f\ufffd]", text[:5000]))
    if odd > 3 and odd > len(text[:5000]) / 20:
        return _refused("not-python")
    cells: tuple[int, ...] = ()
    if re.match(r'\s*\{\s*"(cells|metadata|nbformat)"\s*:', text):
        if (code := _code_cells(text)) is None:
            return _refused("not-python", "notebook")
        text, cells = code
    if len(text.encode()) > MAX_SOURCE_BYTES:
        return _refused("not-python", "too-large", limit_kb=MAX_SOURCE_BYTES // 1000)
    if not re.search(r"^[^\S\n]*+[^#\s]", text, re.M):
        return DecodedFile(
            text, (Finding("empty-file", None, "comments" if text.strip() else "default"),), usable=False
        )
    if encoding == "utf-8":
        return DecodedFile(text, cells=cells)
    cause = "damaged" if "\ufffd" in text else "default"
    return DecodedFile(text, (Finding("encoding", None, cause, {"encoding": encoding}, remark=True),), cells=cells)


def _refused(code: str, cause: str = "default", **fields: object) -> DecodedFile:
    return DecodedFile("", (Finding(code, None, cause, fields),), usable=False)


def _code_cells(notebook: str) -> tuple[str, tuple[int, ...]] | None:
    """The code as one text, and the line on which each cell starts. An empty cell takes no lines."""
    try:
        cells = ["".join(cell["source"]) for cell in json.loads(notebook)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    codes = [_without_magics(cell.replace("\r\n", "\n").rstrip()) for cell in cells]
    starts = accumulate((code.count("\n") + 3 if code else 0 for code in codes[:-1]), initial=1)
    return "\n\n\n".join(filter(None, codes)).encode(errors="replace").decode() + "\n", tuple(starts)


def _without_magics(cell: str) -> str:
    if re.match(r"\s*%%(?!time|capture|writefile|file)", cell):
        return re.sub("^", "# ", cell, flags=re.M)
    return re.sub(r"^([ \t]*+)((?:%%?[a-z]\w+(?: .*)?|![a-z].*))$", r"\1pass  # \2", cell, flags=re.M)
