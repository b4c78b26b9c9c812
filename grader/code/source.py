"""A program's text together with its syntax tree."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, takewhile
from typing import Self

from grader.code.nodes import Definition, Function, Located, Loop, Node, blocks, called, last_line, spans, within
from grader.code.parsing import MAX_NODES, parse
from grader.code.patch import Patch
from grader.code.scopes import CallGraph

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp, ast.Dict, ast.Set)
_OPERATOR = re.compile(r"(?:[\s)\\]|#.*)*+(not\s+in|is\s+not|[a-z]+|[^\s\w(\\#]+)")


class Source:
    """Finds nodes by their line and text by its node, and makes the patches that change it."""

    def __init__(self, text: str, tree: ast.Module) -> None:
        self.text = text
        self.tree = tree
        self.lines = text.split("\n")
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self.lines)]

    @classmethod
    def read(cls, text: str, left_out: Iterable[tuple[int, int]] = (), *, max_nodes: int = MAX_NODES) -> Self:
        """With an empty tree where `parse` gives none."""
        return cls(text, parse(text, left_out, max_nodes=max_nodes) or ast.Module([], []))

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def functions(self) -> list[Function]:
        """Methods and nested functions too, outermost first."""
        return [node for node in self.nodes if isinstance(node, Function)]

    @cached_property
    def graph(self) -> CallGraph:
        return CallGraph(self.tree.body)

    @property
    def definitions(self) -> dict[str, Definition]:
        """The top level's functions and classes."""
        return self.graph.definitions

    def _offset(self, line: int, column: int) -> int:
        text = self.lines[line - 1]
        # `ast` counts columns in bytes of UTF-8.
        return self._starts[line] + (column if text.isascii() else len(text.encode()[:column].decode(errors="ignore")))

    def start(self, node: Located) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Located) -> int:
        return self._offset(last_line(node), node.end_col_offset or 0)

    def code(self, node: Located) -> str:
        return self.text[self.start(node) : self.end(node)]

    def atom(self, node: ast.expr) -> str:
        """The node's text, in brackets unless it can stand before a `[` as it is."""
        code = self.code(node)
        closed = isinstance(node, _ATOMS) or (isinstance(node, ast.Tuple) and code[0] + code[-1] == "()")
        return code if closed else f"({code})"

    def replace(self, node: Located, text: str) -> Patch:
        return Patch(self.start(node), self.end(node), text)

    def replace_with_sum(self, node: ast.expr, text: str) -> Patch:
        """For a text that binds no tighter than `+`."""
        tight = isinstance(self.parents[node], ast.BinOp | ast.UnaryOp | ast.Attribute)
        return self.replace(node, f"({text})" if tight else text)

    def swap(self, first: ast.expr, second: ast.expr) -> tuple[Patch, Patch]:
        return self.replace(first, self.code(second)), self.replace(second, self.code(first))

    def operator(self, left: Located, right: Located, text: str) -> Patch:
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

    @cached_property
    def indent_step(self) -> str:
        """One level of indentation, in this file's own style."""
        return "\t" if "\n\t" in self.text else "    "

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
        """What holds the node, innermost first."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def around_in_scope(self, node: ast.AST) -> Iterator[ast.AST]:
        """What holds the node within its function, innermost first."""
        return takewhile(lambda outer: not isinstance(outer, Function | ast.Module), self.around(node))

    def line(self, number: int | None) -> str:
        return self.lines[number - 1] if number and 0 < number <= len(self.lines) else ""

    def at(self, kind: type[Node], line: int | None) -> list[Node]:
        """The expressions or statements of this kind that start on the line, in the order in which they end."""
        nodes = [node for node in self.nodes if isinstance(node, kind) and getattr(node, "lineno", 0) == line]
        return sorted(nodes, key=lambda node: (getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)))

    def function_at(self, line: int | None) -> Function | None:
        return next((function for function in reversed(self.functions) if spans(function, line)), None)

    def scope_at(self, line: int | None) -> Function | ast.Module:
        return self.function_at(line) or self.tree

    def loops_at(self, line: int | None) -> list[Loop]:
        """The loops of one function that hold the line, innermost first."""
        return [node for node in within(self.scope_at(line)) if isinstance(node, Loop) and spans(node, line)][::-1]

    def calls_of(self, function: Function | None) -> list[ast.Call]:
        return [
            node for node in self.nodes if isinstance(node, ast.Call) and function and called(node) == function.name
        ]
