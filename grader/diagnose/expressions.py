"""Works out a simple expression from the recorded values of its variables, without running any of it."""

import ast
from collections.abc import Callable

from grader.diagnose import trees
from grader.model.values import Tree


def evaluate(node: ast.expr, variable: Callable[[str], Tree]) -> Tree:
    """`variable` gives the value of a name such as `i` or `self.total`. Anything harder gives `trees.UNKNOWN`."""
    match node:
        case ast.Name() | ast.Attribute():
            return variable(ast.unparse(node))
        case ast.Constant(value=int() | float() | str()):
            return trees.literal(node)
        case ast.UnaryOp(op=ast.USub(), operand=operand) if type(number := evaluate(operand, variable)) is int:
            return -number
        case ast.BinOp(left=left, op=operator, right=right):
            return _arithmetic(evaluate(left, variable), operator, evaluate(right, variable))
        case ast.Call(func=ast.Name(id="len"), args=[inner]):
            length = trees.length(evaluate(inner, variable))
            return trees.UNKNOWN if length is None else length
        case ast.Call(func=ast.Name(id="min" | "max" as name), args=[inner], keywords=[]):
            items = trees.items(evaluate(inner, variable))
            if items and all(type(item) is int for item in items):
                return min(items) if name == "min" else max(items)
        case ast.Call(func=ast.Name(id="list" | "tuple" as name), args=[inner]):
            items = trees.sequence(evaluate(inner, variable))
            return trees.UNKNOWN if items is None else [name, *items]
        case ast.Subscript(value=inner, slice=place):
            return _item(evaluate(inner, variable), evaluate(place, variable))
    return trees.UNKNOWN


def _item(holder: Tree, index: Tree) -> Tree:
    if trees.kind(holder) == "dict":
        return dict(zip(trees.keys(holder[1::2]), holder[2::2], strict=True)).get(trees.key(index), trees.UNKNOWN)
    items = trees.sequence(holder)
    return items[index] if items and type(index) is int and -len(items) <= index < len(items) else trees.UNKNOWN


def _arithmetic(left: Tree, operator: ast.operator, right: Tree) -> Tree:
    if type(left) is not int or type(right) is not int:
        return trees.UNKNOWN
    results = {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}
    if right:
        results |= {ast.FloorDiv: left // right, ast.Mod: left % right}
    result = results.get(type(operator))
    return result if result is not None and result.bit_length() < 64 else trees.UNKNOWN
