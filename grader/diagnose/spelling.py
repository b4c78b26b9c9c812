"""Finds the name that a student meant to type."""

import difflib
from collections.abc import Iterable


def nearest(name: str, candidates: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The candidate that looks like a slip of the pen for this name."""
    plain = {candidate.lower().replace("_", ""): candidate for candidate in candidates if candidate != name}
    matches = difflib.get_close_matches(name.lower().replace("_", ""), list(plain)[:500], 1, cutoff)
    return plain[matches[0]] if matches else None
