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
        case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=1)])):
            return _block(node.body, dead)
        case ast.Try() if all(map(_only_raises, node.handlers)):
            return _block(node.body + node.orelse + node.finalbody, dead)
    for owner in (node, *getattr(node, "handlers", ())):
        for field in ("body", "orelse"):
            if block := getattr(owner, field, None):
                setattr(owner, field, _block(block, dead))
    return [_plainest(node) if isinstance(node, ast.While) else node]


def _only_raises(handler: ast.ExceptHandler) -> bool:
    return isinstance(handler.body[0], ast.Raise) and handler.body[0].exc is None


def _as_update(node: ast.stmt) -> ast.stmt:
    """In `a = a + 1`, as in `a += 1`, the variable is read only for its own sake."""
    match node:
        case ast.Assign(targets=[ast.Name() as name], value=ast.BinOp(left=ast.Name() as left) as value):
            if left.id == name.id:
                return ast.copy_location(ast.AugAssign(name, value.op, value.right), node)
        case ast.Assign([ast.Name() as name], ast.BinOp(ast.Constant(int()) as amount, ast.Add(), ast.Name() as right)):
            if right.id == name.id:
                return ast.copy_location(ast.AugAssign(name, ast.Add(), amount), node)
    return node


def _is_idle(node: ast.stmt) -> bool:
    match node:
        case ast.Assign(targets=[ast.Name() as name], value=ast.Name() as value):
            return name.id == value.id
        case ast.AugAssign(value=ast.Constant(value=int() as amount)):
            return _NEUTRAL.get(type(node.op)) == amount
        case ast.Expr(value=ast.Name()):
            return True
        case ast.Assert():
            return truth(node.test) is True
    return False


def _rounds(node: ast.If | ast.While | ast.For) -> int | None:
    """0 if its body never runs, 1 if it surely does, and None if that depends."""
    if not isinstance(node, ast.For):
        return truth(node.test)
    match node.iter:
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Call(func=ast.Name(id="range"), args=[ast.Constant(value=0)]):
            return 0
    return None


def truth(test: ast.expr) -> bool | None:
    """None unless it always comes out the same."""
    match test:
        case ast.Constant():
            return bool(test.value)
        case ast.Compare(left=ast.Constant() as left, ops=[op], comparators=[ast.Constant() as right]):
            with contextlib.suppress(TypeError, KeyError):
                return _COMPARISONS[type(op)](left.value, right.value)
        case ast.UnaryOp(op=ast.Not()) if (inner := truth(test.operand)) is not None:
            return not inner
        case ast.BoolOp() if (decisive := isinstance(test.op, ast.Or)) in map(truth, test.values):
            return decisive
    return None


def _plainest(loop: ast.While) -> ast.stmt:
    """A loop that takes one item after another is a `for`, and one that starts by leaving is a loop on that test."""
    plain: ast.stmt
    is_endless = truth(loop.test)
    match loop.body:
        case [
            ast.Try([ast.Assign([target], ast.Call(ast.Name("next"), [over])), *rest], [handler], further),
            *after,
        ] if is_endless and isinstance(handler.body[0], ast.Break):
            plain = ast.For(target, over, [*rest, *further, *after], [])
        case [
            ast.Assign([target], ast.Call(ast.Name("next"), [over, _])),
            ast.If(body=[ast.Break()], orelse=rest),
            *after,
        ] if is_endless:
            plain = ast.For(target, over, [*rest, *after], [])
        case [
            ast.Assign([target], ast.Call(ast.Attribute(ast.Name() as queue, "pop"), [ast.Constant(0)])),
            *after,
        ] if any(isinstance(name, ast.Name) and name.id == queue.id for name in ast.walk(loop.test)):
            plain = ast.For(target, queue, after, loop.orelse)
        case [ast.If(test, [ast.Break()], rest), *after] if is_endless:
            plain = ast.While(ast.copy_location(ast.UnaryOp(ast.Not(), test), test), [*rest, *after], [])
        case [ast.If(test, rest, [ast.Break()]), *after] if is_endless:
            plain = ast.While(test, [*rest, *after], [])
        case _:
            return loop
    return ast.copy_location(plain, loop)
