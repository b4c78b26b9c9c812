"""Which grader this is."""

import functools
import os
import zlib

VERSION = "2.0.0"
ENGINE = ("code", "exercise", "grading", "model", "runner", "sandbox", "verdict")
"""The rooms whose code can change a suite or a score."""


@functools.cache
def fingerprint(*rooms: str) -> str:
    """Changes whenever the installed code does, also between two installs from git with one version number.

    With `rooms`, only the code in those counts.
    """
    checksum = 0
    tops = [os.path.join(os.path.dirname(__file__), room) for room in rooms or [""]]
    for folder, folders, names in (found for top in tops for found in os.walk(top)):
        folders[:] = sorted(set(folders) - {"__pycache__", "bundled"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                checksum = zlib.crc32(file.read(), checksum)
    return f"{VERSION}+{checksum:08x}"
