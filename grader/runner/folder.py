"""The working folder of a student's process: the same for every trial at its start, and read back at its end."""

from gc import get_objects
from io import BufferedRandom, BufferedWriter, TextIOWrapper
from os import chdir, getcwd, linesep, listdir, makedirs, rename, rmdir, scandir, unlink
from os.path import dirname, isfile, join

from .wire import MAX_FILE


class Folder:
    def __init__(self) -> None:
        self._path = getcwd()

    def fill(self, files: dict[str, bytes]) -> None:
        chdir(self._path)
        if listdir():
            # A file that was left open must not write its buffer into the next trial.
            _flush_open_files()
            empty(self._path)
        for name, content in files.items():
            if parent := dirname(name):
                makedirs(parent, exist_ok=True)
            with open(name, "wb") as file:
                file.write(content)

    def collect(self, names: tuple[str, ...]) -> dict[str, str | None]:
        _flush_open_files()
        return {name: _text(join(self._path, name)) for name in names}


def empty(path: str) -> None:
    """Remove all that is in a folder. Deep trees are moved up instead of entered, so no path or stack grows long."""
    moved = 0
    while entries := list(scandir(path)):
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                unlink(entry.path)
                continue
            for inner in list(scandir(entry.path)):
                if inner.is_dir(follow_symlinks=False):
                    moved += 1
                    rename(inner.path, join(path, f".{id(entries):x}.{moved}"))
                else:
                    unlink(inner.path)
            rmdir(entry.path)


def _text(path: str) -> str | None:
    if not isfile(path):
        return None
    with open(path, "rb") as file:
        return file.read(MAX_FILE).decode("utf-8", "replace").replace(linesep, "\n")


def _flush_open_files() -> None:
    """Python would do this at its exit, and beginners rely on that."""
    for thing in get_objects():
        if type(thing) in (TextIOWrapper, BufferedWriter, BufferedRandom):
            try:
                thing.flush()
            except (OSError, ValueError):
                continue
