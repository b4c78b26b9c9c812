"""Which grader this is."""

import functools
import os
import zlib

VERSION = "1.0.0"


@functools.cache
def fingerprint() -> str:
    """Changes whenever the installed code does, also between two installs from git with one version number."""
    checksum = 0
    for folder, folders, names in os.walk(os.path.dirname(__file__)):
        folders[:] = sorted(set(folders) - {"__pycache__", "bundled"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                checksum = zlib.crc32(file.read(), checksum)
    return f"{VERSION}+{checksum:08x}"
