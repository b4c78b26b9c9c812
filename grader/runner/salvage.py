"""Finds the stretches of a file that Python cannot read, so that the rest can still be graded.

A stretch is a top-level statement, or a method, with the comments and empty lines after it. Python's own tokenizer
gives up at the first fault, so a forgiving scan finds where a stretch ends, and `compile` says whether it is whole.
"""

import ast
import re
import sys
from typing import Any

from .wire import FILENAME, Fields

MAX_FAULTS = 50
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError)

# Patterns stay text until a file needs them: most files have no fault.
_TOKEN = r"""#.*|\"\"\"|'''|"(?:\\.|[^"\\])*(?:"|\\?$)|'(?:\\.|[^'\\])*(?:'|\\?$)|[][(){}]"""
_DEFINITION = r"(?:async\s+)?(?:def|class)\s"
_ANCHOR = rf"{_DEFINITION}|@\w|import\s|from\s+[\w.]+\s+import\s|if\s+__name__"
_SEQUEL = r"(?:else|elif|except|finally|return|yield)\b"
_CONSTANT = r"import\s|from\s|\w+\s*=[^=]"
_MAX_TRIES = 5
_NAME = r"(?i)\s*(?:async\s+)?(?:def|class)\s+(\w+)"


def salvage(source: str) -> tuple[str, list[Fields]]:
    """The source with its broken stretches made empty lines, which compiles, and a SyntaxFault for each of them."""
    lines = source.split("\n")
    faults = _dedent(lines)
    kept: list[tuple[int, int]] = []

    def drop(start: int, end: int, error: BaseException) -> None:
        if len(faults) < MAX_FAULTS:
            faults.append(_fault(lines, start, end, error))
        lines[start:end] = [""] * (end - start)

    start = 0
    while start < len(lines):
        end, swallowed = _scan(lines, start)
        if error := _error(lines[start:end]):
            if kept and kept[-1][1] == start and _interrupts(lines[kept[-1][0] : start], lines[start:end], error):
                start = kept.pop()[0]
            elif intact := _intact_lines(lines[start:end], error):
                end = start + intact
            else:
                end = _with_remainder(lines, _broken_end(lines, start, end, swallowed, error))
            if len(faults) < MAX_FAULTS:
                # Again in its place, since a message may name a line.
                error = _error([""] * start + lines[start:end])
            if error and len(faults) < MAX_FAULTS and (methods := _drop_methods(lines, start, end)):
                faults += methods[: MAX_FAULTS - len(faults)]
                error = None
            if error:
                drop(start, end, error)
        if not error:
            kept.append((start, end))
        start = end

    # Some faults show only in the whole: a late `from __future__`, or a `global` after its name was used.
    while error := _error(lines, ending=""):
        line = getattr(error, "lineno", None) or 0
        guilty = [stretch for stretch in kept if stretch[0] < line <= stretch[1]]
        if guilty and len(faults) < MAX_FAULTS:
            kept.remove(guilty[0])
            drop(*guilty[0], error)
        else:
            drop(0, len(lines), error)
    return "\n".join(lines), sorted(faults, key=lambda fault: fault["first"])


def _dedent(lines: list[str]) -> list[Fields]:
    """A file that is indented as a whole, as after pasting, has one fault and no broken function."""
    code = [line for line in lines if _is_code(line)]
    margin = code[0][: _indentation(code[0])] if code else ""
    if not margin or not all(line.startswith(margin) for line in code) or not (error := _error(lines)):
        return []
    fault = _fault(lines, 0, len(lines), error) | {"name": None}
    lines[:] = [line.removeprefix(margin) for line in lines]
    return [fault]


def _drop_methods(lines: list[str], start: int, end: int) -> list[Fields]:
    """Empty the broken methods of a class and give their faults, if a class that can be used is then left."""
    code = [index for index in range(start, end) if _is_code(lines[index])]
    header = next((index for index in code if not lines[index].startswith("@")), start)
    owner = re.match(r"class\s+(\w+)", lines[header])
    body = [index for index in code if index > header]
    if not owner or not body:
        return []
    depth = _indentation(lines[body[0]])
    members = [index for index in body if _indentation(lines[index]) == depth]
    starts = [
        index
        for before, index in zip([header, *members], members, strict=False)
        if re.match(rf"\s+(?:@\w|{_DEFINITION})", lines[index]) and not re.match(r"\s+@", lines[before])
    ]
    rest = lines[:end]
    faults: list[Fields] = []
    for first, last in zip(starts, [*starts[1:], end], strict=False):
        method = ["class _:", *lines[first:last]]
        if _error(method) and (error := _error([""] * (first - 1) + method)):
            fault = _fault(lines, first, last, error)
            # A second header is that of a method which slipped. Without its constructor, nothing works anyway.
            slipped = sum(bool(re.match(r"\s+def\s+\w+\s*\(\s*self", line)) for line in method) > 1
            if slipped or fault["name"] in (None, "__init__") or len(faults) == MAX_FAULTS:
                return []
            faults.append(fault | {"name": f"{owner[1]}.{fault['name']}"})
            rest[first:last] = [""] * (last - first)
    if len(faults) == len(starts) or _error(rest[start:]):
        return []
    lines[:end] = rest
    return faults


def _interrupts(above: list[str], stretch: list[str], error: BaseException) -> bool:
    """Whether the stretch begins with a line of the function above that lost its indentation."""
    if getattr(error, "msg", "") != "unexpected indent" or any(re.match(rf"\s*{_DEFINITION}", s) for s in stretch):
        return False
    function = _only_statement(above)
    is_open = isinstance(function, ast.FunctionDef) and not isinstance(function.body[-1], ast.Return)
    return is_open and any(re.match(r"\s+return\b", line) for line in stretch)


def _intact_lines(stretch: list[str], error: BaseException) -> int:
    """How many lines at the start are a finished statement, to which the stray line after them cannot belong."""
    at = (getattr(error, "lineno", None) or 1) - 1
    if not 0 < at < len(stretch) or re.match(r"\s*(?:else|elif|except|finally)\b", stretch[at]):
        return 0
    above = _only_statement(stretch[:at])
    if isinstance(above, ast.FunctionDef):
        last = above.body[-1]
        return at if isinstance(last, ast.Return) and _indentation(stretch[at]) < last.col_offset else 0
    # An assignment might go on in the next line, and half of its value is worse than none.
    is_split = isinstance(above, ast.Assign) and not re.match(r"\s*\w", stretch[at])
    return at if isinstance(above, (ast.Import, ast.ImportFrom, ast.Assign)) and not is_split else 0


def _only_statement(lines: list[str]) -> Any:
    if _error(lines):
        return None
    tree: Any = compile("\n".join(lines) + "\n", FILENAME, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
    return tree.body[0] if len(tree.body) == 1 else None


def _error(lines: list[str], ending: str = "\n") -> BaseException | None:
    try:
        # By way of a tree, as the file will be: that allows less nesting than compiling the text does.
        tree: Any = compile("\n".join(lines) + ending, FILENAME, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        compile(tree, FILENAME, "exec", dont_inherit=True)
    except UNREADABLE as error:
        return error
    return None


def _is_code(line: str) -> bool:
    return line.lstrip(" \t\f")[:1] not in ("", "#")


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _at_margin(line: str) -> bool:
    return _is_code(line) and line.lstrip("\f")[0] not in " \t"


def _scan(lines: list[str], start: int) -> tuple[int, list[tuple[int, str]]]:
    """Where the stretch ends; and the definitions at the margin inside its long strings, each with the quotes."""
    depth, quotes = 0, ""
    begun = joined = decorating = False
    swallowed = []
    for index in range(start, len(lines)):
        line = lines[index]
        if quotes:
            if re.match(_DEFINITION, line):
                swallowed.append((index, quotes))
        elif _at_margin(line):
            anchor = re.match(_ANCHOR, line)
            if begun and anchor and (depth or not decorating):
                return index, swallowed
            if not (depth or joined):
                if begun and not anchor and not re.match(_SEQUEL, line):
                    return index, swallowed
                decorating = line.startswith("@")
        begun = begun or _is_code(line)
        depth, quotes, joined = _scan_line(line, depth, quotes)
    return len(lines), swallowed


def _scan_line(line: str, depth: int, quotes: str) -> tuple[int, str, bool]:
    """The open brackets and the open long string after this line, and whether a backslash joins it to the next."""
    position = 0
    while True:
        if quotes:
            closing = re.compile(rf"(?:\\.|[^\\])*?{quotes}").match(line, position)
            if not closing:
                return depth, quotes, False
            position, quotes = closing.end(), ""
        token = re.compile(_TOKEN).search(line, position)
        if not token:
            return depth, "", line.endswith("\\")
        position, text = token.end(), token[0]
        if text.startswith("#"):
            return depth, "", False
        if text in ('"""', "'''"):
            quotes = text
        elif text in "([{":
            depth += 1
        elif text in ")]}":
            depth = max(0, depth - 1)


def _broken_end(lines: list[str], start: int, end: int, swallowed: list[tuple[int, str]], error: BaseException) -> int:
    """A fault can mislead the scan. This is where the broken stretch ends for a human reader."""
    at = start + (getattr(error, "lineno", None) or 1) - 1
    for index, quotes in swallowed:
        # A string that was never closed runs on to the next docstring, or to the end of the file.
        if at > index or "\n".join(lines[start:]).count(quotes) % 2:
            while index - 1 > start and lines[index - 1].startswith("@"):
                index -= 1
            return _before_constants(lines, start, index)
    if not isinstance(error, IndentationError):
        return _before_constants(lines, start, end)
    if error.msg.startswith("expected an indented block"):
        # A body at the margin still belongs to its header.
        while end < len(lines) and not re.match(_ANCHOR, lines[end]):
            end = _scan(lines, end)[0]
            if not lines[end - 1].strip():
                break
        cut = _before_constants(lines, start, end)
        return end if lines[cut - 1].strip() else cut
    # A definition that slipped off the margin does not take the function above with it.
    slipped = start < at < end and re.match(rf"\s+{_DEFINITION}", lines[at])
    above = [line for line in lines[start:at] if _is_code(line)]
    if slipped and above and not above[0].startswith("class") and not _error(lines[start:at]):
        return at
    return _before_constants(lines, start, end)


def _before_constants(lines: list[str], start: int, end: int) -> int:
    """An open bracket or string also swallows the imports and constants up to the next definition."""
    likely = [index for index in range(start + 1, end) if re.match(_CONSTANT, lines[index])]
    return next((index for index in likely[:_MAX_TRIES] if not _error(lines[index:end])), end)


def _with_remainder(lines: list[str], end: int) -> int:
    """A line that was broken in two puts the rest of its function at the margin. That is the same fault."""
    while end < len(lines) and _is_code(lines[end - 1]) and not re.match(rf"\s*(?:{_ANCHOR})", lines[end]):
        further, swallowed = _scan(lines, end)
        is_indented = any(_is_code(line) and not _at_margin(line) for line in lines[end:further])
        if swallowed or not is_indented or not _error(lines[end:further]):
            break
        end = further
    return end


def _fault(lines: list[str], start: int, end: int, error: BaseException) -> Fields:
    code = [index for index in range(start, end) if _is_code(lines[index]) or "\0" in lines[index]] or [start]
    first, last = code[0] + 1, code[-1] + 1
    line, column, kind, message = first, None, "TooComplex", "too long or too deeply nested"
    if isinstance(error, SyntaxError) and error.lineno:
        line, column, kind, message = error.lineno, error.offset, type(error).__name__, error.msg
    elif isinstance(error, (SyntaxError, ValueError)):
        odd = (index + 1 for index in range(start, end) if re.search("[\0\ud800-\udfff]", lines[index]))
        line, kind, message = next(odd, first), "SyntaxError", str(error)
    header = next((lines[index] for index in code if not lines[index].lstrip().startswith("@")), "")
    name = re.match(_NAME, header)
    return {
        "line": min(max(line, first), last),
        "column": column if first <= line <= last and column and column > 0 else None,
        "kind": kind,
        "message": message[:500],
        "first": first,
        "last": last,
        "name": name and name[1],
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
    }
