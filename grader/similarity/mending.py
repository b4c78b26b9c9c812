"""A syntax tree for any text. A stray character must not hide a copy, so what Python cannot read is left out."""

import ast
import re

from grader.code.parsing import MAX_CHARACTERS, UNREADABLE, parse_or_raise

_OPENS = re.compile(r"(async|class|def|elif|else|except|finally|for|if|try|while|with)\b")
_MOST_LINES = 25
"""In a statement of a broken file. Every line is tried as the end of one, so this bounds the work."""


def tree_of(text: str) -> ast.Module:
    """With the line numbers of the text."""
    if tree := _parse(text):
        return tree
    lines = text.expandtabs(4).split("\n")
    starts = [at for at, line in enumerate(lines) if re.match(r"(def|class) |@", line) and lines[at - 1][:1] != "@"]
    body: list[ast.stmt] = []
    for start, end in zip([0, *starts], [*starts, len(lines)], strict=True):
        piece = lines[start:end]
        if tree := _parse("\n".join(piece)) or _parse("\n".join(_mended(piece))):
            body += ast.increment_lineno(tree, start).body
    return ast.Module(body, [])


def _parse(text: str) -> ast.Module | None:
    """Of any depth: to measure that takes twice as long as parsing, and `profile` copes with a deep tree."""
    try:
        tree: ast.Module = parse_or_raise(text[:MAX_CHARACTERS])
    except UNREADABLE:
        return None
    return tree


def _mended(lines: list[str]) -> list[str]:
    """Each statement is read apart from the others, and is then indented as the blocks around it ask."""
    mended = [""] * len(lines)
    blocks: list[int] = []
    """The margins of the headers that are open."""
    opened: int | None = None
    at = 0
    while at < len(lines):
        line = lines[at].lstrip()
        if not line or line[0] in "#@":
            at += 1
            continue
        margin = len(lines[at]) - len(line)
        if opened is not None and margin <= blocks[-1]:
            mended[opened] += " pass"
        blocks = [outer for outer in blocks if outer < margin]
        statement, is_header = _statement([line, *lines[at + 1 : at + _MOST_LINES]])
        statement[0] = " " * len(blocks) + statement[0]
        mended[at : at + len(statement)] = statement
        at += len(statement)
        opened = at - 1 if is_header else None
        blocks += [margin] * is_header
    if opened is not None:
        mended[opened] += " pass"
    return mended


def _statement(lines: list[str]) -> tuple[list[str], bool]:
    """The statement that these lines start with, and whether it opens a block. Where there is none, a stand-in."""
    first = lines[0]
    if _OPENS.match(first):
        # A clause that continues an `if` or a `try` becomes a block by itself, since its start may be lost.
        header = re.sub(r"^(else|except|finally|try)\b.*", "if 1:", re.sub("^elif", "if", first))
        bare = header.partition("#")[0].rstrip().removesuffix(":") + ":"
        if _parse(bare + " pass"):
            return [bare], True
        return ([header], False) if _parse(header) else (["if _:"], True)
    for count in range(1, len(lines) + 1):
        text = "\n".join(lines[:count])
        if (count == 1 or re.search(r"[)\]}\"']", lines[count - 1])) and _parse(text):
            return lines[:count], False
    return ["pass"], False
