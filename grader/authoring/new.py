"""A short, working exercise to start from."""

import builtins
import json
import keyword
import os
import re
import shutil
import string
import tomllib
import unicodedata
from pathlib import Path

from grader.model.errors import Refusal
from grader.model.file_names import is_reserved
from grader.model.private import write_private
from grader.model.text import unaccented

HOME = Path("exercises")
MAX_NAME = 60


def create(name: str, kind: str) -> list[Path]:
    """Writes exercises/NAME and returns its files."""
    name = unicodedata.normalize("NFC", name).removeprefix(f"{HOME}/").removesuffix("/")
    if len(name) > MAX_NAME or not re.fullmatch(r"[^\W_]([\w .-]*[^\W_])?", name):
        raise Refusal("authoring.odd-name", name=name[: 2 * MAX_NAME], longest=MAX_NAME)
    if is_reserved(name):
        raise Refusal("authoring.reserved-name", name=name)
    folder = HOME / name
    try:
        HOME.mkdir(exist_ok=True)
        # Names are looked up without regard to case, and a pack's without its ending.
        for other in os.listdir(HOME):
            if other.casefold() in (name.casefold(), f"{name.casefold()}.zip"):
                raise Refusal("authoring.exists", path=str(HOME / other))
        folder.mkdir()
    except OSError as error:
        raise Refusal("authoring.unwritable", path=str(folder), reason=_reason(error)) from None
    files = {folder / file: text for file, text in _files(name, kind).items()}
    try:
        for path, text in files.items():
            write_private(path, text.encode())
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise Refusal("authoring.unwritable", path=str(folder), reason=_reason(error)) from None
    return list(files)


def _reason(error: OSError) -> str | None:
    return f"{error.filename} is a file" if isinstance(error, FileExistsError) else error.strerror


def _files(name: str, kind: str) -> dict[str, str]:
    words = re.findall(r"[^\W_]+", name)
    title = " ".join(words)
    plain = re.findall("[a-z0-9]+", unaccented(title).encode("ascii", "ignore").decode().lower())
    fields = {
        "title": json.dumps(title[0].upper() + title[1:], ensure_ascii=False),
        "function": _usable("_".join(plain), "oplossing"),
        "class": _usable("".join(word.capitalize() for word in plain), "Teller"),
    }
    templates = tomllib.loads(Path(__file__).with_name("new.toml").read_text("utf-8"))
    return {file: string.Template(text).substitute(fields) for file, text in templates[kind].items()}


def _usable(name: str, otherwise: str) -> str:
    """Not a word that Python or YAML has its own use for."""
    taken = keyword.iskeyword(name) or hasattr(builtins, name) or name.lower() in ("true", "false", "null")
    return name if name.isidentifier() and not taken else otherwise
