"""Takes out of a tree what only pads or wraps a program. That comes first, so that it is no use of any variable."""

import ast
import contextlib
import operator
from collections.abc import Callable
from typing import Any

_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Is: operator.eq, ast.IsNot: operator.ne,
    ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_NEUTRAL = {ast.Add: 0, ast.Sub: 0, ast.Mult: 1}


def prune(tree: ast.Module) -> list[ast.stmt]:
    """Changes the tree, and gives the statements that could have no effect."""
    dead: list[ast.stmt] = []
    tree.body = _block(tree.body, dead)
    return dead


def _block(nodes: list[ast.stmt], dead: list[ast.stmt]) -> list[ast.stmt]:
    kept = [each for node in nodes for each in _statement(node, dead)]
    return kept or [ast.copy_location(ast.Pass(), node) for node in nodes[:1]]


def _statement(node: ast.stmt, dead: list[ast.stmt]) -> list[ast.stmt]:
    if not hasattr(node, "body"):
        node = _as_update(node)
        if _is_idle(node):
            dead.append(node)
            return []
        return [node]
    match node:
        case ast.If() | ast.While() | ast.For() if _rounds(node) == 0:
            dead += node.body if node.orelse else [node]
            return _block(node.orelse, dead)
        case ast.If() if _rounds(node) == 1:
            dead += node.orelse
            return _block(node.body, dead)
        case ast.While():
            node = _as_for(node)
    for owner in (node, *getattr(node, "handlers", ())):
        for field in ("body", "orelse"):
            if block := getattr(owner, field, None):
                setattr(owner, field, _block(block, dead))
    return [node]


def _as_update(node: ast.stmt) -> ast.stmt:
    """In `a = a + 1`, as in `a += 1`, the variable is read only for its own sake."""
    match node:
        case ast.Assign(targets=[ast.Name() as name], value=ast.BinOp(left=ast.Name() as left) as value):
            if left.id == name.id:
                return ast.copy_location(ast.AugAssign(name, value.op, value.right), node)
    return node


def _is_idle(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(targets=[ast.Name() as name], value=ast.Name() as value):
            return name.id == value.id
        case ast.AugAssign(value=ast.Constant(value=int() as amount)):
            return _NEUTRAL.get(type(node.op)) == amount
        case ast.Assert():
            return _truth(node.test) is True
    return False


def _rounds(node: ast.If | ast.While | ast.For) -> int | None:
    """0 if its body never runs, 1 if it surely does, and None if that depends."""
    if not isinstance(node, ast.For):
        return _truth(node.test)
    match node.iter:
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=0)]):
            return 0
    return None


def _truth(test: ast.expr) -> bool | None:
    """None unless it always comes out the same."""
    match test:
        case ast.Constant():
            return bool(test.value)
        case ast.Compare(left=ast.Constant() as left, ops=[op], comparators=[ast.Constant() as right]):
            with contextlib.suppress(TypeError, KeyError):
                return _COMPARISONS[type(op)](left.value, right.value)
        case ast.UnaryOp(op=ast.Not()) if (inner := _truth(test.operand)) is not None:
            return not inner
        case ast.BoolOp() if (decisive := isinstance(test.op, ast.Or)) in map(_truth, test.values):
            return decisive
    return None


def _as_for(loop: ast.While) -> ast.stmt:
    """An endless loop that calls `next` until that fails is a `for` written out."""
    match loop.body[0]:
        case ast.Try(
            body=[ast.Assign(targets=[target], value=ast.Call(func=ast.Name(id="next"), args=[over])), *rest],
            handlers=[ast.ExceptHandler(body=[ast.Break()])],
            orelse=further,
        ) if _truth(loop.test):
            return ast.copy_location(ast.For(target, over, [*rest, *further, *loop.body[1:]], []), loop)
    return loop
