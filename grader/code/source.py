"""A program's text together with its syntax tree."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import accumulate

from grader.code.patch import Patch

Node = ast.expr | ast.stmt | ast.keyword

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp, ast.Dict, ast.Set)
_OPERATOR = re.compile(r"(?:[\s)\\]|#.*)*+(not\s+in|is\s+not|[a-z]+|[^\s\w(\\#]+)")


def parse(text: str, left_out: Iterable[tuple[int, int]] = ()) -> ast.Module | None:
    """The tree of the text without these stretches of lines, or None where this Python cannot read it."""
    lines = text.split("\n")
    for first, last in left_out:
        lines[first - 1 : last] = [""] * len(lines[first - 1 : last])
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse("\n".join(lines))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def compiles(text: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(text, "<edit>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


class Source:
    """Finds the text of nodes, and makes the patches that change it."""

    def __init__(self, text: str, tree: ast.Module) -> None:
        self.text = text
        self.tree = tree
        self.lines = text.split("\n")
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self.lines)]
        self.parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        # `ast` counts columns in bytes of UTF-8.
        return self._starts[line] + (column if text.isascii() else len(text.encode()[:column].decode(errors="ignore")))

    def start(self, node: Node) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._offset(last_line(node), node.end_col_offset or 0)

    def code(self, node: Node) -> str:
        return self.text[self.start(node) : self.end(node)]

    def atom(self, node: ast.expr) -> str:
        """The node's text, in brackets unless it can stand before a `[` as it is."""
        code = self.code(node)
        closed = isinstance(node, _ATOMS) or (isinstance(node, ast.Tuple) and code[0] + code[-1] == "()")
        return code if closed else f"({code})"

    def replace(self, node: Node, text: str) -> Patch:
        return Patch(self.start(node), self.end(node), text)

    def replace_with_sum(self, node: ast.expr, text: str) -> Patch:
        """For a text that binds no tighter than `+`."""
        tight = isinstance(self.parents[node], ast.BinOp | ast.UnaryOp | ast.Attribute)
        return self.replace(node, f"({text})" if tight else text)

    def swap(self, first: ast.expr, second: ast.expr) -> tuple[Patch, Patch]:
        return self.replace(first, self.code(second)), self.replace(second, self.code(first))

    def operator(self, left: Node, right: Node, text: str) -> Patch:
        """Replaces the operator between two operands, which may have brackets and comments around them."""
        start, end = self.end(left), self.start(right)
        found = _OPERATOR.match(self.text, start, end)
        if found is None:
            return Patch(start, end, f" {text} ")
        start, end = found.span(1)
        if text[0].isalpha():
            text = " " * (self.text[start - 1] != " ") + text + " " * (self.text[end] != " ")
        return Patch(start, end, text)

    def indent(self, statement: ast.stmt) -> str | None:
        """The white space before a statement that has its lines to itself; None for any other."""
        before = self.text[self._starts[statement.lineno] : self.start(statement)]
        after = self.text[self.end(statement) : self._starts[last_line(statement) + 1]].strip()
        decorated = getattr(statement, "decorator_list", None)
        return None if before.strip() or after[:1] not in ("", "#") or decorated or self.is_elif(statement) else before

    def is_elif(self, statement: ast.stmt) -> bool:
        return isinstance(statement, ast.If) and self.text.startswith("elif", self.start(statement))

    def before(self, statement: ast.stmt, *lines: str) -> Patch:
        """New lines above a statement, indented as it is."""
        at = self._starts[statement.lineno]
        return Patch(at, at, "".join(f"{self._margin(statement)}{line}\n" for line in lines))

    def after(self, statement: ast.stmt, *lines: str) -> Patch:
        at = self._starts[last_line(statement) + 1] - 1
        return Patch(at, at, "".join(f"\n{self._margin(statement)}{line}" for line in lines))

    def _margin(self, statement: ast.stmt) -> str:
        line = self.lines[statement.lineno - 1]
        return line[: len(line) - len(line.lstrip())]

    def replace_lines(self, first: int, last: int, text: str = "") -> Patch:
        return Patch(self._starts[first], min(self._starts[last + 1], len(self.text)), text)

    def reindent(self, first: ast.stmt, last: ast.stmt, new: str) -> Iterator[Patch]:
        old = self._margin(first)
        for number in range(first.lineno, last_line(last) + 1):
            if self.lines[number - 1].startswith(old) and self.lines[number - 1].strip():
                yield Patch(self._starts[number], self._starts[number] + len(old), new)

    def block(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statements among which it stands."""
        return next((block for block in blocks(self.parents[statement]) if statement in block), [statement])

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What the node stands in, from the inside out, up to its function."""
        while (node := self.parents.get(node, self.tree)) is not self.tree and not isinstance(node, ast.FunctionDef):
            yield node


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno


def blocks(node: ast.AST) -> list[list[ast.stmt]]:
    found = (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
    return [block for block in found if isinstance(block, list) and block]
