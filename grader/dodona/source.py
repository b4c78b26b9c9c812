"""Finds the activities in a Dodona repository, and reads their files without ever leaving it."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from grader.dodona.draft import Unsupported
from grader.model.text import decode

MB = 1_000_000
MAX_FILE = 4 * MB
MAX_SUITE = 8 * MB
MAX_FILES = 2000
"""In one folder of one activity."""


@dataclass(frozen=True)
class Activity:
    root: Path
    """What is being imported, resolved. Nothing outside it is copied."""
    folder: Path

    @property
    def label(self) -> str:
        return self.folder.name if self.folder == self.root else self.folder.relative_to(self.root).as_posix()

    def has(self, name: str) -> bool:
        return os.path.lexists(self.folder / name)

    def read(self, name: str, limit: int = MAX_FILE) -> bytes:
        return _read(self._inside(name), name, limit)

    def text(self, name: str, limit: int = MAX_FILE) -> str:
        return decode(self.read(name, limit))[0]

    def files(self, name: str) -> list[str]:
        """The paths of all files under one of its folders, relative to that folder."""
        if not self.has(name):
            return []
        top = self._inside(name)
        found = []
        for parent, folders, files in os.walk(top):
            folders[:] = [folder for folder in folders if folder not in (".git", "__pycache__")]
            # A link to a folder is listed, so that reading it says why it is left out.
            links = [folder for folder in folders if Path(parent, folder).is_symlink()]
            kept = [file for file in files if file not in (".DS_Store", ".gitkeep", ".keep", "Thumbs.db")]
            found += [Path(parent, file).relative_to(top).as_posix() for file in kept + links]
            if len(found) > MAX_FILES:
                raise Unsupported(f"{name}/ holds more than {MAX_FILES:,} files")
        return sorted(found, key=natural)

    def config(self) -> dict[str, Any]:
        """Each dirconfig.json from the repository's top down, then config.json."""
        above = []
        for folder in (self.folder, *self.folder.parents):
            above.append(folder)
            if (folder / ".git").exists():
                break
        config: dict[str, Any] = {}
        for folder in reversed(above):
            path = folder / "dirconfig.json"
            if path.is_file():
                name = os.path.relpath(path, self.folder)
                if not Path(os.path.realpath(path)).is_relative_to(min(folder, self.root, key=lambda p: len(p.parts))):
                    raise Unsupported(f"{name} leads outside the folder that is imported")
                config = merged(config, _object(decode(_read(path, name, MAX_FILE))[0], name))
        return merged(config, _object(self.text("config.json"), "config.json")) if self.has("config.json") else config

    def _inside(self, name: str) -> Path:
        if "\0" in name or not (path := Path(os.path.realpath(self.folder / name))).is_relative_to(self.root):
            raise Unsupported(f"{name} leads outside the folder that is imported")
        return path


def activities(root: Path) -> Iterator[Activity]:
    for parent, folders, files in os.walk(root):
        folder = Path(parent)
        # Other programs keep a config.json too, also at the top of a repository.
        typical = not {"evaluation", "description", "solution", "workdir"}.isdisjoint(folders)
        if ("config.json" in files and (typical or not folders)) or (folder == root and "evaluation" in folders):
            folders.clear()
            yield Activity(root, folder)
        folders[:] = sorted((name for name in folders if not name.startswith(".")), key=natural)


def working_name(name: str) -> str:
    """A path that a suite gives for the student's working folder."""
    path = PurePosixPath(name)
    if not path.parts or path.is_absolute() or ".." in path.parts or re.search(r"[\\:\x00-\x1f]", name):
        raise Unsupported(f"the file {name} is not inside the working folder, or has a name that Windows refuses")
    return path.as_posix()


def merged(outer: dict[Any, Any], inner: dict[Any, Any]) -> dict[Any, Any]:
    result = dict(outer)
    for key, value in inner.items():
        both = isinstance(value, dict) and isinstance(outer.get(key), dict)
        result[key] = merged(outer[key], value) if both else value
    return result


def section(config: dict[Any, Any], key: str) -> dict[Any, Any]:
    value = config.get(key)
    return value if isinstance(value, dict) else {}


def natural(name: str) -> list[str]:
    """A sort key that puts 2.in before 10.in."""
    return [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]


def _read(path: Path, name: str, limit: int) -> bytes:
    try:
        if not path.is_file():
            raise Unsupported(f"{name} is {'not an ordinary file' if path.exists() else 'missing'}")
        if path.stat().st_size > limit:
            raise Unsupported(f"{name} is larger than {limit // MB} MB")
        return path.read_bytes()
    except OSError as error:
        raise Unsupported(f"{name} cannot be read: {error.strerror}") from None


def _object(text: str, name: str) -> dict[str, Any]:
    try:
        value = json.loads(text or "{}")
    except (ValueError, RecursionError) as error:
        raise Unsupported(f"{name} is not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise Unsupported(f"{name} must hold a JSON object")
    return value
