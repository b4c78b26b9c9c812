"""Where two statements differ, down to the smallest expression, and what kind of mistake that is."""

import ast
from typing import NamedTuple

from grader.code.nodes import called, whole_number
from grader.code.source import Source
from grader.repair.borrowing.alignment import Renaming
from grader.repair.borrowing.routine import children, label, tokens
from grader.repair.edits.edit import Kind

_CONVERSIONS = {"list", "tuple", "set", "str", "int", "float", "round", "bool"}


class Swap(NamedTuple):
    own: ast.expr | ast.stmt
    right: ast.expr | ast.stmt
    size: int
    """The number of tokens that only one of the two has."""


def swaps(own: ast.stmt, right: ast.stmt, renaming: Renaming) -> list[Swap]:
    """The parts of the student's statement to replace. The statement itself, where the two are built differently."""
    return _swaps(own, right, renaming) or []


def _swaps(own: ast.AST, right: ast.AST, renaming: Renaming) -> list[Swap] | None:
    """None where they differ in something that has no text of its own, such as an operator."""
    ours, theirs = children(own), children(right)
    if label(own) == renaming.get(label(right), label(right)) and len(ours) == len(theirs):
        inner = [_swaps(first, second, renaming) for first, second in zip(ours, theirs, strict=True)]
        # Before Python 3.12, the parts of an f-string have no reliable place in the text.
        if None not in inner and not (isinstance(own, ast.JoinedStr) and any(inner)):
            return [swap for found in inner for swap in found or ()]
    if isinstance(own, ast.expr | ast.stmt) and isinstance(right, ast.expr | ast.stmt):
        left = tokens(own)
        added = 0
        for token in tokens(right):
            if (token := renaming.get(token, token)) in left:
                left.remove(token)
            else:
                added += 1
        return [Swap(own, right, max(2, added + len(left)))]
    return None


def kind_of(swap: Swap, source: Source) -> Kind:
    return _by_content(swap.own, swap.right, swap.size) or _by_place(swap, source)


def _by_content(own: ast.AST, right: ast.AST, size: int) -> Kind | None:
    """For a difference that is plain enough to name."""
    match own, right:
        case (ast.Expr(value=value), ast.Return()) | (ast.Return(), ast.Expr(value=value)) if called(value) == "print":
            return "print-or-return"
        case (ast.Break() | ast.Continue(), _) | (ast.Return(), ast.Break() | ast.Continue()):
            return "jump"
        case ast.Assign(value=value), ast.Return(value=ast.expr() as answer) if (
            label(value) == label(answer) or size <= 3
        ):
            return "runs-on"
        case ast.Name(), ast.Name():
            return "name"
        case ast.Constant(value=str()), ast.Constant(value=str()):
            return "text"
        case ast.Compare(), ast.Compare():
            return "comparison" if size == 2 else "condition"
        case (ast.BinOp(), ast.BinOp()) | (ast.AugAssign(), ast.AugAssign()) if size == 2:
            return "operator"
        case (ast.Assign(), ast.AugAssign()) | (ast.AugAssign(), ast.Assign()) if size <= 3:
            return "assignment"
        case (ast.Subscript(), ast.Name()) | (ast.Name(), ast.Subscript()) if size <= 3:
            return "index"
    if size == 2 and (called(own) in _CONVERSIONS) != (called(right) in _CONVERSIONS):
        return "conversion"
    return None


def _by_place(swap: Swap, source: Source) -> Kind:
    node = swap.own
    inner: ast.AST = node
    for outer in (node, *source.around(node)):
        match outer:
            case ast.Call(func=function) if function is inner:
                return "function"
            case ast.Call(func=ast.Name(id="range")) | ast.Slice() if outer is not node:
                return "bound"
            case ast.Subscript(slice=index) if index is inner:
                return "index"
            case ast.For() | ast.comprehension():
                return "loop"
            case ast.If() | ast.While():
                return "condition"
            case ast.Assign(value=value) if (
                value is node and _comes_before_loop(outer, source) and (_is_plain(node) or _is_plain(swap.right))
            ):
                return "initial-value"
            case ast.Assign(value=value) if value is node and _is_plain(node):
                return "constant"
            case ast.Return() if outer is node or outer.value is node:
                return "result"
            case ast.stmt():
                break
        inner = outer
    return "constant" if whole_number(node) is not None else "expression"


def _is_plain(node: ast.AST) -> bool:
    return not any(isinstance(inner, ast.Name) for inner in ast.walk(node))


def _comes_before_loop(statement: ast.stmt, source: Source) -> bool:
    block = source.block(statement)
    return any(isinstance(later, ast.For | ast.While) for later in block[block.index(statement) :])
