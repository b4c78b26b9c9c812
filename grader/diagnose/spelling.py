"""Finds the name that a student meant to type."""

import ast
import builtins
import difflib
import keyword
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, permutations
from typing import Any
from msgspec.structs import replace

def nearest(name: str, candidates: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The candidate that looks like a slip of the pen for this name."""
    plain = {candidate.lower().replace("_", ""): candidate for candidate in candidates if candidate != name}
    matches = difflib.get_close_matches(name.lower().replace("_", ""), list(plain)[:500], 1, cutoff)
    return plain[matches[0]] if matches else None
