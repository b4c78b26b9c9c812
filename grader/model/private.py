"""Files that hold hidden cases or a reference: only their owner may read them."""

import os
from pathlib import Path


def write_private(path: Path, content: bytes) -> None:
    """A file that was there is closed to others before the new content goes in."""
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if path.is_file() and path.stat().st_mode & 0o077:
            path.chmod(0o600)
        file.write(content)
