"""Lines that Python could not read, or that did not run to their end."""

import re

from grader.code.source import Source


def binds(code: Source, name: str, first: int, last: int) -> bool:
    """Whether these lines look as if they define the name. By their text, since they may be unreadable."""
    word = rf"\b{re.escape(name)}\b"
    after_keyword = rf"\s*(?:def|class|for|import|from .* import|with .* as)\b[\w\s,.]*{word}"
    assigned = rf"[\w\s,]*{word}[\w\s,]*=(?!=)"
    lines = code.lines[first - 1 : last]
    if lines and re.match(r"def |class ", lines[0]):
        lines = lines[:1]
    return any(re.match(f"{after_keyword}|{assigned}", line[:200]) for line in lines)
