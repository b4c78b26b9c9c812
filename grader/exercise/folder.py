"""The files of an exercise's folder, and the problems found while reading them."""

import difflib
import os
from pathlib import Path, PurePosixPath

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise import schema
from grader.exercise.convert import Converter
from grader.model import text
from grader.model.errors import Problem

NAME = "exercise.yaml"
MAX_YAML_BYTES = 8_000_000
MAX_FILE_BYTES = 4_000_000


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.file = str(path / NAME)
        self.converter = Converter(self.file)
        self.problems: list[Problem] = []
        self.read: dict[str, bytes] = {}

    def wrong(self, where: object, message: str) -> None:
        """Note a problem at a line, or at the place of something that the converter made."""
        line = where if isinstance(where, int) else self.converter.line(where)
        self.problems.append(Problem(self.file, line, message))

    def lacks(self, where: object, message: str) -> None:
        """Something is missing. After a misspelled key that is no news, so it is not said."""
        if not self.converter.problems:
            self.wrong(where, message)

    def content(self, name: str) -> bytes | None:
        relative = name.replace("\\", "/")
        path = self.path / relative
        limit = MAX_YAML_BYTES if name == NAME else MAX_FILE_BYTES
        try:
            if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(self.path)):
                self.wrong(name, f"`{name}` lies outside the exercise's folder; copy it in")
            elif not path.is_file():
                close = difflib.get_close_matches(path.name, os.listdir(self.path), 1)
                self.wrong(name, f"there is no file `{name}`" + (f"; did you mean `{close[0]}`?" if close else ""))
            elif path.stat().st_size > limit:
                self.wrong(name, f"`{name}` is larger than {limit // 1_000_000} MB")
            else:
                return self.read.setdefault(relative, path.read_bytes())
        except (OSError, ValueError) as error:
            self.wrong(name, f"`{name}` cannot be read: {getattr(error, 'strerror', error)}")
        return None

    def text(self, name: str) -> str | None:
        content = self.content(name)
        return None if content is None else text.decode(content)[0]

    def files(self, listed: schema.Files) -> dict[str, bytes]:
        pairs = listed.items() if isinstance(listed, dict) else ((name, schema.FromFile(name)) for name in listed)
        return {
            self.inner_name(name): source.encode() if isinstance(source, str) else self.content(source.path) or b""
            for name, source in pairs
        }

    def inner_name(self, name: str) -> str:
        """The name of a file in the folder where the student's code runs."""
        path = PurePosixPath(name.replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or not path.parts or "\0" in name or len(name.encode()) > 200:
            self.wrong(name, f"`{name}` must be a short name inside the working folder, such as `data.txt`")
        return str(path)

    def is_python(self, source: str, file: str, first_line: int = 1) -> bool:
        try:
            parse_or_raise(source)
        except UNREADABLE as error:
            line = first_line + (getattr(error, "lineno", None) or 1) - 1
            self.problems.append(Problem(file, line, f"this is not Python: {getattr(error, 'msg', 'too complex')}"))
            return False
        return True
