"""The working folder of a student's process: the same for every trial at its start, and read back at its end."""

import sys
from binascii import b2a_base64
from gc import get_objects
from io import BufferedRandom, BufferedWriter, FileIO, TextIOWrapper
from os import (
    O_RDONLY,
    chdir,
    chmod,
    curdir,
    devnull,
    dup2,
    getcwd,
    linesep,
    listdir,
    makedirs,
    rename,
    rmdir,
    scandir,
    stat,
    unlink,
    urandom,
)
from os import open as open_descriptor
from os.path import dirname, isfile, join

from .wire import MAX_FILE, Fields

_DEEPEST = 12


class WorkingFolder:
    def attach(self) -> None:
        # The path to it may lead through a folder that is closed to this process.
        self._home: int | str = getcwd() if sys.platform == "win32" else open_descriptor(curdir, O_RDONLY)
        self._inode = stat(self._home).st_ino

    def fill(self, files: dict[str, bytes]) -> None:
        chdir(self._home)
        # The fork server hands out folders dated 0, and that is quicker to ask than a list.
        status = stat(self._home)
        if status.st_ino != self._inode:
            raise OSError("the descriptor of the working folder now leads elsewhere")
        if status.st_mtime and listdir():
            # A file that was left open must not write its buffer into the next trial.
            _flush_open_files()
            try:
                empty(curdir)
            except PermissionError:
                _let_go_of_open_files()
                empty(curdir)
        for name, content in files.items():
            if parent := dirname(name):
                makedirs(parent, exist_ok=True)
            with open(name, "wb") as file:
                file.write(content)

    def collect(self, names: tuple[str, ...]) -> Fields:
        """The observation's `files` and `binary`."""
        _flush_open_files()
        chdir(self._home)
        texts: dict[str, str | None] = dict.fromkeys(names)
        binary = {}
        for name in filter(isfile, names):
            with open(name, "rb") as file:
                content = file.read(MAX_FILE)
            texts[name] = text = content.decode("utf-8", "replace").replace(linesep, "\n")
            if "\0" in text or "\ufffd" in text:
                binary[name] = b2a_base64(content, newline=False).decode()
        return {"files": texts, "binary": binary}


def empty(path: str) -> None:
    """Remove all that is in a folder, however deep."""
    while listdir(path):
        _remove_entries(path, path, 0)


def _remove_entries(folder: str, top: str, depth: int) -> None:
    for entry in list(scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            unlink(entry.path)
            continue
        if entry.stat().st_mode & 0o700 != 0o700:
            chmod(entry.path, 0o700)
        if depth < _DEEPEST:
            _remove_entries(entry.path, top, depth + 1)
            rmdir(entry.path)
        else:
            # Left for the next round, so that no path grows too long.
            rename(entry.path, join(top, urandom(8).hex()))


def _let_go_of_open_files() -> None:
    """Windows does not remove a file that is open. Closing it would break a later write, which works elsewhere."""
    for raw in [thing for thing in get_objects() if type(thing) is FileIO]:
        if not raw.closed and raw.closefd:
            with open(devnull, "r+b", buffering=0) as nothing:
                dup2(nothing.fileno(), raw.fileno())


def _flush_open_files() -> None:
    """Python would do this at its exit, and beginners rely on that."""
    for thing in get_objects():
        if type(thing) in (TextIOWrapper, BufferedWriter, BufferedRandom):
            try:
                thing.flush()
            except (OSError, ValueError):
                continue
