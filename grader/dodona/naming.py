"""A folder name for each exercise of a tree: its own where that is free, else with its parents' names before it."""

import unicodedata
from collections import Counter
from pathlib import PurePosixPath

from grader.model.file_names import is_reserved

MAX_BYTES = 150


def folder_names(labels: list[str]) -> list[str]:
    """`labels` are paths. The names stay apart on a file system that ignores capitals, too."""
    paths = [PurePosixPath(label).parts for label in labels]
    depths = [1] * len(paths)
    while True:
        names = [_safe("-".join(path[-depth:])) for path, depth in zip(paths, depths, strict=True)]
        counts = Counter(name.casefold() for name in names)
        clashing = [i for i, name in enumerate(names) if counts[name.casefold()] > 1 and depths[i] < len(paths[i])]
        if not clashing:
            break
        for index in clashing:
            depths[index] += 1
    taken: set[str] = set()
    for index, name in enumerate(names):
        number = 1
        while names[index].casefold() in taken or (number > 1 and names[index].casefold() in counts):
            number += 1
            names[index] = f"{name}-{number}"
        taken.add(names[index].casefold())
    return names


def _safe(name: str) -> str:
    name = "".join(c if c.isprintable() and c not in '<>:"\\|?*' else "_" for c in unicodedata.normalize("NFC", name))
    name = name.encode()[-MAX_BYTES:].decode(errors="ignore").strip(". ").lstrip("-") or "exercise"
    return f"_{name}" if is_reserved(name) else name
