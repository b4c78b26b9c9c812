"""Landlock: a process reads the library, reads and writes its own folder, and opens nothing else."""

import os
import stat
from collections.abc import Iterator
from struct import pack

from . import kernel
from .library import Library, within

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = 1 << 1, 1 << 2, 1 << 3, 1 << 4, 1 << 5
_MAKE_DIR, _MAKE_FILE, _REFER, _TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
_READ = _READ_FILE | _READ_DIR
_OWN = _READ | _WRITE_FILE | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_FILE | _REFER | _TRUNCATE
_OF_A_FILE = _READ_FILE | _WRITE_FILE | _TRUNCATE
# How many rights over files each version of Landlock knows.
_RIGHTS = {1: 13, 2: 14, 3: 15, 4: 15}


def version() -> int:
    """0 where the kernel has no Landlock."""
    try:
        return kernel.syscall(_CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def ruleset(abi: int, library: Library, folder: str) -> int:
    """A descriptor for `enter`, which any number of processes can use."""
    known = (1 << _RIGHTS.get(abi, 16)) - 1
    tcp, signals_and_abstract_sockets = (3 if abi >= 4 else 0), (3 if abi >= 6 else 0)
    attributes = pack("3Q", known, tcp, signals_and_abstract_sockets)
    rules = kernel.syscall(_CREATE_RULESET, attributes, len(attributes))
    _allow(rules, folder, _OWN & known)
    readable = [rule for root in library.roots for rule in _around(root, library.hidden)]
    readable += [(target, _READ_DIR) for target in library.targets]
    for path, rights in (*readable, (os.devnull, _OF_A_FILE & known)):
        try:
            _allow(rules, path, rights)
        except OSError:
            # Gone since it was listed, or closed to this user anyway.
            continue
    return rules


def enter(rules: int) -> None:
    kernel.syscall(_RESTRICT_SELF, rules, 0)


def _around(path: str, hidden: list[str]) -> Iterator[tuple[str, int]]:
    """Landlock has no exceptions to a rule, so a folder that holds a hidden path is allowed entry by entry."""
    inside = [other for other in hidden if other != path and within(other, path)]
    if not inside:
        yield path, _READ
        return
    # Python lists a folder to import from it.
    yield path, _READ_DIR
    for entry in list(os.scandir(path)) if os.access(path, os.R_OK) else ():
        if entry.path not in inside and not entry.is_symlink():
            yield from _around(entry.path, inside)


def _allow(rules: int, path: str, rights: int) -> None:
    descriptor = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= _OF_A_FILE
        kernel.syscall(_ADD_RULE, rules, 1, pack("=Qi", rights, descriptor))
    finally:
        os.close(descriptor)
