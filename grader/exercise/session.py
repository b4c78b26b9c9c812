"""Text pasted from a Python session, cut into steps and grouped into cases."""

import ast
import io
import re
import tokenize

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.model.base import Data


class SessionError(Exception):
    """Takes a line and a message."""


class Entry(Data, frozen=True):
    """One `>>>` input with the text under it."""

    line: int
    source: str
    text: str | None
    hint: str | None = None
    prints: bool = False
    points: float | None = None


def entries(session: str, first_line: int) -> list[Entry]:
    blocks: list[tuple[int, list[str], list[str]]] = []
    indent = 0
    for number, line in enumerate(session.split("\n"), first_line):
        if prompt := re.match(r"( *)>>>( |$|(?=\w+[(.]))", line):
            indent = len(prompt[1])
            blocks.append((number, [line[prompt.end() :]], []))
            continue
        line = line.removeprefix(" " * indent)
        if not blocks:
            if line.strip() and not line.lstrip().startswith("#"):
                raise SessionError(number, "a case starts with `>>> `")
        elif re.match(r"\.\.\.( |$)", line) and not blocks[-1][2]:
            blocks[-1][1].append(line[4:])
        else:
            blocks[-1][2].append(line)
    found = [_entry(number, "\n".join(source).strip(), text) for number, source, text in blocks]
    return [entry for entry in found if entry.source]


def _entry(line: int, source: str, lines: list[str]) -> Entry:
    statements(source, line)
    while lines and not lines[-1].strip():
        lines.pop()
    text = "".join(f"{'' if line.strip() == '<BLANKLINE>' else line}\n" for line in lines)
    source, comment = _without_comment(source)
    points = re.search(r"#\s*points:\s*([^#]*)", comment)
    if points and not re.fullmatch(r"\d{1,5}([.,]\d+)?\s*", points[1]):
        raise SessionError(line, f"`points` must be a number, not `{points[1].strip()}`")
    comment = comment.replace(points[0], "") if points else comment
    hint = re.search(r"#\s*hint:\s*(.+)", comment)
    prints = re.match(r"#\s*(prints\b|doctest:.*\+STDOUT)", comment)
    worth = float(points[1].replace(",", ".")) if points else None
    return Entry(line, source, text or None, hint[1].strip() if hint else None, bool(prints), worth)


def statements(source: str, line: int) -> list[ast.stmt]:
    try:
        body: list[ast.stmt] = parse_or_raise(source).body
    except UNREADABLE as error:
        reason = getattr(error, "msg", "too complex")
        raise SessionError(line + (getattr(error, "lineno", None) or 1) - 1, f"this is not Python: {reason}") from None
    return body


def _without_comment(source: str) -> tuple[str, str]:
    """Split off the last line's comment, which may be a hint that the student must not see beforehand."""
    start, _, last = source.rpartition("\n")
    if "#" in last:
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT and token.start[0] == source.count("\n") + 1:
                return f"{start}\n{last[: token.start[1]]}".strip(), token.string
    return source, ""


def grouped(steps: list[Entry]) -> list[list[Entry]]:
    """A case for each step, except that steps which share a variable stay together, with all between them.

    An import or a definition is repeated in each case that uses it, so that it does not tie them all together.
    """
    groups: list[list[int]] = []
    assigned: dict[str, int] = {}
    declared: dict[str, int] = {}
    needs: dict[int, set[int]] = {}
    idle: set[int] = set()
    for index, step in enumerate(steps):
        body = statements(step.source, step.line)
        reads, binds = _names(body)
        needs[index] = {need for name in reads | {"*"} if name in declared for need in needs[declared[name]]}
        if all(isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef) for node in body):
            needs[index].add(index)
            declared |= dict.fromkeys(binds, index)
            continue
        earliest = min((assigned[name] for name in reads if name in assigned), default=index)
        group = [index]
        while groups and (groups[-1][-1] >= earliest or groups[-1][-1] in idle):
            group = groups.pop() + group
        groups.append(group)
        if not isinstance(body[-1], ast.Expr):
            assigned |= dict.fromkeys(binds, index)
            # An assignment that shows nothing prepares for what follows, so no case ends with it.
            if step.text is None:
                idle.add(index)
    return [[steps[index] for index in sorted(set(group).union(*map(needs.__getitem__, group)))] for group in groups]


def _names(body: list[ast.stmt]) -> tuple[set[str], set[str]]:
    reads, binds = set(), set()
    for node in (node for statement in body for node in ast.walk(statement)):
        match node:
            case ast.Name(name, ast.Store()) | ast.FunctionDef(name) | ast.ClassDef(name):
                binds.add(name)
            case ast.Name(name) | ast.AugAssign(ast.Name(name)):
                reads.add(name)
            case ast.alias(name, alias):
                binds.add(alias or name.partition(".")[0])
    return reads, binds
