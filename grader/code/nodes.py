"""Walks over a syntax tree, and questions about one node."""

import ast
from collections.abc import Iterable, Iterator
from typing import TypeVar

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Loop = ast.For | ast.While
Located = ast.expr | ast.stmt | ast.keyword | ast.arg
"""A node that has a place in the text."""
Node = TypeVar("Node", bound=ast.AST)

RESIZING = ("append", "extend", "insert", "pop", "remove", "clear", "add", "discard")
MUTATING = (*RESIZING, "sort", "reverse", "update", "setdefault")


def within(root: ast.AST | Iterable[ast.AST]) -> Iterator[ast.AST]:
    """The nodes below a root, or in a block, in source order, without the insides of nested definitions."""
    stack = list(ast.iter_child_nodes(root) if isinstance(root, ast.AST) else root)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if not isinstance(node, Definition | ast.Lambda):
            stack.extend(list(ast.iter_child_nodes(node))[::-1])


def each(kind: type[Node], root: ast.AST | Iterable[ast.AST]) -> list[Node]:
    """Those of `within` that are of this kind."""
    return [node for node in within(root) if isinstance(node, kind)]


def blocks(node: ast.AST) -> list[list[ast.stmt]]:
    """The lists of statements that stand directly in the node."""
    found = (getattr(node, field, None) for field in ("body", "orelse", "finalbody"))
    return [block for block in found if isinstance(block, list) and block]


def last_line(node: Located) -> int:
    return node.end_lineno or node.lineno


def spans(node: Located, line: int | None) -> bool:
    return line is not None and node.lineno <= line <= last_line(node)


def parameters(function: Function) -> list[str]:
    """Those that can be given by position."""
    return [argument.arg for argument in (*function.args.posonlyargs, *function.args.args)]


def called(node: ast.AST | None) -> str | None:
    """The name of the function or method that this node calls."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name
    return None


def whole_number(node: ast.AST | None) -> int | None:
    """The value of a literal such as `3` or `-1`."""
    match node:
        case ast.Constant(value=int(value)) if not isinstance(value, bool) and value < 1 << 64:
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant() as operand):
            return None if (size := whole_number(operand)) is None else -size
    return None


def is_text(node: ast.AST) -> bool:
    """A docstring, or a string used as a comment."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def mutations(block: Iterable[ast.AST], name: str) -> list[ast.expr]:
    """The calls, and the items assigned or deleted, that change what the name holds."""
    changes: list[ast.expr] = []
    for node in within(block):
        match node:
            case ast.Call(func=ast.Attribute(value=ast.Name(id=holder), attr=method)) if holder == name:
                if method in MUTATING:
                    changes.append(node)
            case ast.Subscript(value=ast.Name(id=holder), ctx=ast.Store() | ast.Del()) if holder == name:
                changes.append(node)
    return changes
