"""One file of the source, on disk or in a zip, and what can be told of it before it has an owner."""

import re
from collections.abc import Callable

from grader.code.definitions import defined_names
from grader.lms import limits
from grader.lms.types import Reason
from grader.model.base import Data
from grader.model.errors import Refusal
from grader.model.text import decode

_PYTHON = re.compile(r"(\.pyw?|\.py3)+( ?\(\d+\))?(\.txt)?\s*\Z", re.I)
_NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?\s*\Z", re.I)
_ZIP = re.compile(r"\.zip\Z", re.I)
_OTHER_ARCHIVE = re.compile(r"\.(rar|7z|tgz|zipx|tar|(tar\.)?(gz|bz2|xz|zst))\Z", re.I)
_TEXT = re.compile(r"\.txt\Z", re.I)

_CLUTTER = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini", ".directory", ".localized"),
    *("__pycache__", ".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis"),
    *(".git", ".github", ".gitignore", ".gitattributes", ".gitkeep", ".svn", ".hg"),
    *(".idea", ".vscode", ".vs", ".spyproject", "node_modules"),
    *("venv", ".venv", "site-packages"),
}
VENV_MARKERS = ("pyvenv.cfg", "conda-meta")


class SourceEntry(Data, frozen=True, eq=False):
    path: str
    """As the source spells it."""
    parts: tuple[str, ...]
    """The path's names, normalised."""
    size: int = 0
    load: Callable[[], bytes] = bytes
    """Gives at most `size` bytes."""
    problem: Reason | None = None
    """Why it will not be opened."""
    hollow: bool = False
    """A folder with nothing in it but clutter. It can still stand for a student."""

    def peek(self, limit: int = limits.PYTHON_BYTES) -> bytes:
        """The content as evidence: empty if it cannot be had."""
        if self.problem or self.size > limit:
            return b""
        try:
            return self.load()
        except Refusal:
            return b""


def clutter_kind(name: str) -> str | None:
    if name.lower() in _CLUTTER:
        return name
    if name.startswith(("._", "~$", ".~lock.")):
        return name[:2] + "*"
    return "*:Zone.Identifier" if name.endswith("Zone.Identifier") else None


def python_name(name: str) -> str | None:
    """`ducci.py` for `ducci.PY`, `ducci.py.py` and `ducci.py.txt`; None if the name promises no Python."""
    if found := _NOTEBOOK.search(name):
        return name[: found.start()] + ".ipynb"
    found = _PYTHON.search(name)
    return name[: found.start()] + ".py" if found else None


def is_zip(name: str) -> bool:
    return bool(_ZIP.search(name))


def is_other_archive(name: str) -> bool:
    return bool(_OTHER_ARCHIVE.search(name))


def stem(name: str) -> str:
    for pattern in (_NOTEBOOK, _PYTHON, _ZIP, _OTHER_ARCHIVE, _TEXT):
        if found := pattern.search(name):
            return name[: found.start()] or name
    return name


def is_disguised_python(entry: SourceEntry, name: str) -> bool:
    """A `.txt` file, or one without an extension, that defines a function or class."""
    if "." in stem(name) and not _TEXT.search(name):
        return False
    return not name.lower().startswith("readme") and bool(defined_names(decode(entry.peek())[0], top_level=True))


def is_work(entry: SourceEntry) -> bool:
    """Whether it may be, or hold, a student's code."""
    name = entry.parts[-1]
    if entry.hollow:
        return False
    if python_name(name) or is_zip(name) or is_other_archive(name):
        return True
    return "." not in name if entry.problem else is_disguised_python(entry, name)
