"""The student's source, with the questions that rules ask of it."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import TypeVar

from grader.diagnose.rule import short
from grader.model.observation import SyntaxFault

Function = ast.FunctionDef | ast.AsyncFunctionDef
Loop = ast.For | ast.While
Node = TypeVar("Node", bound=ast.AST)

MAX_NODES = 8000
"""About a thousand lines. Some rules take quadratic time, so a larger file is explained from its runs alone."""


def parse(source: str) -> ast.Module:
    """Empty where this Python cannot read it: the student's may be newer."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def within(root: ast.AST | Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes below a root, or in a block, in source order, without the insides of nested definitions."""
    stack = list(ast.iter_child_nodes(root) if isinstance(root, ast.AST) else root)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if not isinstance(node, Function | ast.ClassDef | ast.Lambda):
            stack.extend(list(ast.iter_child_nodes(node))[::-1])


def each(kind: type[Node], root: ast.AST | Iterable[ast.AST]) -> list[Node]:
    return [node for node in within(root) if isinstance(node, kind)]


def names_read(node: ast.AST) -> set[str]:
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Load)}


def stores(root: ast.AST | Iterable[ast.AST], name: str) -> list[ast.Name]:
    return [node for node in each(ast.Name, root) if node.id == name and isinstance(node.ctx, ast.Store)]


def parameters(function: Function) -> list[str]:
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]


def called(node: ast.AST | None) -> str | None:
    """The name of the function or method that this node calls."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return None


def spans(node: ast.stmt | ast.expr, line: int | None) -> bool:
    return line is not None and node.lineno <= line <= (node.end_lineno or node.lineno)


class Code:
    def __init__(self, source: str, faults: Iterable[SyntaxFault] = ()) -> None:
        self.lines = source.split("\n")
        self.faults = tuple(faults)

    @cached_property
    def tree(self) -> ast.Module:
        broken = {number for fault in self.faults for number in range(fault.first, fault.last + 1)}
        tree = parse("\n".join("" if number in broken else line for number, line in enumerate(self.lines, 1)))
        return ast.Module([], []) if any(islice(ast.walk(tree), MAX_NODES, None)) else tree

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def functions(self) -> list[Function]:
        """Methods and nested functions too, outermost first."""
        return [node for node in self.nodes if isinstance(node, Function)]

    @cached_property
    def definitions(self) -> dict[str, Function | ast.ClassDef]:
        """The top level's. Of two with one name, the last counts."""
        return {node.name: node for node in within(self.tree) if isinstance(node, Function | ast.ClassDef)}

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """What holds the node, innermost first."""
        while node in self._parents:
            node = self._parents[node]
            yield node

    def line(self, number: int | None) -> str:
        return self.lines[number - 1] if number and 0 < number <= len(self.lines) else ""

    def binds(self, name: str, first: int, last: int) -> bool:
        """Whether these lines look as if they define the name. By their text, since they may be unreadable."""
        word = rf"\b{re.escape(name)}\b"
        after_keyword = rf"\s*(?:def|class|for|import|from .* import|with .* as)\b[\w\s,.]*{word}"
        assigned = rf"[\w\s,]*{word}[\w\s,]*=(?!=)"
        lines = self.lines[first - 1 : last]
        if lines and re.match(r"def |class ", lines[0]):
            lines = lines[:1]
        return any(re.match(f"{after_keyword}|{assigned}", line[:200]) for line in lines)

    def text(self, node: ast.expr | ast.stmt) -> str:
        """The node as the student typed it."""
        if node.lineno != node.end_lineno:
            return short(ast.unparse(node).split("\n")[0], 60)
        return short(self.line(node.lineno).encode()[node.col_offset : node.end_col_offset].decode(), 60)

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

    def reach(self, name: str) -> set[str]:
        """The names that a definition reads, itself or through other definitions."""
        seen: set[str] = set()
        waiting = [name]
        while waiting:
            if definition := self.definitions.get(waiting.pop()):
                new = names_read(definition) - seen
                seen |= new
                waiting += new
        return seen


RESIZING = ("append", "extend", "insert", "pop", "remove", "clear", "add", "discard")


def mutations(block: Iterable[ast.AST], name: str) -> list[ast.expr]:
    """The calls, and the items assigned or deleted, that change what the name holds."""
    changes: list[ast.expr] = []
    for node in within(block):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=holder), attr=method)) if holder == name:
                if method in (*RESIZING, "sort", "reverse", "update", "setdefault"):
                    changes.append(node)
            case ast.Subscript(value=ast.Name(id=holder), ctx=ast.Store() | ast.Del()) if holder == name:
                changes.append(node)
    return changes
