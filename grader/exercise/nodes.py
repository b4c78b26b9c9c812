"""YAML text to nodes, which keep each value's line and its text as typed. Nothing is constructed from tags."""

import re

import yaml

from grader.model.errors import ExerciseError, Problem

MAX_DEPTH = 30
MAX_VALUES = 500_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def compose(text: str, file: str) -> yaml.Node:
    try:
        if problem := _too_much(text, file):
            raise ExerciseError([problem])
        node: yaml.Node | None = yaml.compose(text, _Loader)
    except yaml.MarkedYAMLError as error:
        raise ExerciseError([_explained(error, text, file)]) from None
    except yaml.YAMLError:
        odd = re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]", text)
        line = text.count("\n", 0, odd.start()) + 1 if odd else None
        raise ExerciseError([Problem(file, line, "YAML cannot hold this control character; remove it")]) from None
    if node is None:
        raise ExerciseError([Problem(file, 1, "the file is empty; start it with `format: 1`")])
    return node


def _too_much(text: str, file: str) -> Problem | None:
    """Measure from the flat stream of events, before the recursive composer can exhaust the stack."""
    values = 0
    measures: dict[str, tuple[int, int]] = {}  # by anchor: its number of values and its height
    opened: list[tuple[str | None, int]] = []
    heights = [0]
    for event in yaml.parse(text, _Loader):
        line = event.start_mark.line + 1 if event.start_mark else None
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, values))
            heights.append(0)
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), height = opened.pop(), heights.pop() + 1
            heights[-1] = max(heights[-1], height)
            measures[anchor or ""] = (values - before, height)
        elif isinstance(event, yaml.ScalarEvent):
            # Long text counts for more, since each alias of it is read again.
            measures[event.anchor or ""] = (1 + len(event.value) // 32, 0)
            values += measures[event.anchor or ""][0]
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in measures or any(event.anchor == anchor for anchor, _ in opened):
                return Problem(file, line, f"`*{event.anchor}` names no finished anchor; put text in quotes")
            values += measures[event.anchor][0]
            heights[-1] = max(heights[-1], measures[event.anchor][1])
        if len(opened) + heights[-1] > MAX_DEPTH:
            return Problem(file, line, f"nested more than {MAX_DEPTH} levels deep")
        if values > MAX_VALUES:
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
