"""YAML text to nodes, which keep each value's line and its text as typed. Nothing is constructed from tags.

All YAML that the grader reads comes through here, because a few lines of aliases can stand for gigabytes.
"""

import re
from dataclasses import dataclass

import yaml

from grader.model.errors import ExerciseError, Problem

MAX_DEPTH = 60
MAX_VALUES = 1_000_000
CHARACTERS_PER_VALUE = 32
"""Long text counts as several values, since each alias of it is read again."""

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


@dataclass
class _Size:
    """Of a node, with its aliases written out."""

    values: int = 1
    depth: int = 0


def compose(text: str, file: str) -> yaml.Node | None:
    """None for an empty file. Raises ExerciseError, with one problem, for YAML that is invalid or too large."""
    try:
        if problem := _too_much(text, file):
            raise ExerciseError([problem])
        node: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise ExerciseError([_explained(error, text, file)]) from None
    except yaml.YAMLError:
        odd = re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, odd.start()) + 1 if odd else None
        message = "YAML cannot hold this control character; remove it, or save the file as UTF-8"
        raise ExerciseError([Problem(file, line, message)]) from None
    return node


def _too_much(text: str, file: str) -> Problem | None:
    """Measure from the flat stream of events, before the recursive composer can exhaust the stack."""
    total = 0
    anchors: dict[str | None, _Size] = {}
    opened: list[tuple[str | None, _Size]] = []
    for event in yaml.parse(text, _Loader):
        line = event.start_mark.line + 1 if event.start_mark else None
        size = _Size(0)
        if isinstance(event, yaml.CollectionStartEvent):
            anchors.pop(event.anchor, None)
            opened.append((event.anchor, _Size(depth=1)))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size = opened.pop()
            anchors[anchor] = size
        elif isinstance(event, yaml.ScalarEvent):
            size = anchors[event.anchor] = _Size(1 + len(event.value) // CHARACTERS_PER_VALUE)
            total += size.values
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                return Problem(file, line, f"`*{event.anchor}` names no finished anchor; put text in quotes")
            size = anchors[event.anchor]
            total += size.values
        if opened:
            parent = opened[-1][1]
            parent.values += size.values
            parent.depth = max(parent.depth, size.depth + 1)
        if len(opened) + size.depth > MAX_DEPTH:
            return Problem(file, line, f"nested more than {MAX_DEPTH} levels deep")
        if total > MAX_VALUES:
            return Problem(file, line, f"more than {MAX_VALUES:,} values, with the aliases written out")
    return None


def _explained(error: yaml.MarkedYAMLError, text: str, file: str) -> Problem:
    lines = text.split("\n")
    mark = error.problem_mark or error.context_mark
    if error.context_mark and re.search("quoted scalar|flow|simple key", error.context or ""):
        mark = error.context_mark
    number = min(mark.line, len(lines) - 1) if mark else 0
    line = lines[number]
    if "nesting depth" in (error.problem or ""):
        return Problem(file, number + 1, f"nested more than {MAX_DEPTH} levels deep")
    if re.match(r" *\t", line):
        mend = "indent with spaces, not tabs"
    elif "\xa0" in "".join(lines[max(number - 1, 0) : number + 1]):
        mend = "there is a non-breaking space on or just above this line; type a plain one"
    elif re.match(r"\s*(- |\w+: )?>>>", line):
        mend = "session text needs `|` after its key, and all its lines indented under that key"
    elif "mapping values" in (error.problem or ""):
        mend = "put quotes around a value that holds `: `, or check the indentation"
    elif "quoted scalar" in (error.context or "") or "flow" in (error.context or ""):
        mend = "close the quote or bracket; text that starts with one, or holds a backslash, goes in 'single quotes'"
    else:
        mend = "check the indentation, the space after each colon, and that odd text is in quotes"
    return Problem(file, number + 1, f"not valid YAML ({error.problem}); {mend}")
