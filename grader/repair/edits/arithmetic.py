"""Edits of constants, bounds and operators."""

import ast
from collections.abc import Iterator

from grader.code.nodes import called, whole_number
from grader.repair.edits.edit import Edit, Kind
from grader.repair.edits.scope import Scope

_SIGNS: dict[type[ast.operator], str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitXor: "^",
    ast.BitAnd: "&",
    ast.BitOr: "|",
}
_INSTEAD = {
    "+": {"-": 0.4, "*": 0.15},
    "-": {"+": 0.4, "//": 0.06},
    "*": {"+": 0.25, "**": 0.25, "/": 0.2, "//": 0.1},
    "/": {"//": 0.85, "*": 0.2, "%": 0.25},
    "//": {"/": 0.7, "%": 0.4, "*": 0.1},
    "%": {"//": 0.4, "/": 0.15},
    "**": {"*": 0.35},
    "^": {"**": 0.95},
    "&": {"and": 0.8, "|": 0.3},
    "|": {"or": 0.8, "&": 0.3},
}


def _role(scope: Scope, node: ast.expr) -> tuple[Kind, float]:
    """What a number is used for here, and how often it is one off in that place."""
    parent = scope.source.parents[node]
    match parent:
        case ast.Call(args=[first, *_]) if first is node and called(parent) in ("insert", "pop"):
            return "index", 0.45
        case ast.Call() if node in parent.args:
            recurses = called(parent) == getattr(scope.node, "name", "")
            return ("bound", 0.75) if called(parent) == "range" else ("off-by-one", 0.65 if recurses else 0.15)
        case ast.Slice():
            return "bound", 0.65
        case ast.Subscript() if parent.slice is node:
            return "index", 0.45
        case ast.Return():
            return "off-by-one", 0.6
        case ast.Compare():
            return "bound", 0.35
        case ast.Assign() | ast.AugAssign() | ast.IfExp():
            return "off-by-one", 0.3
        case ast.BinOp() if not isinstance(parent.op, ast.Add | ast.Sub):
            return "off-by-one", 0.2
        case ast.FormattedValue() | ast.Tuple():
            return "off-by-one", 0.12
    return "off-by-one", 0.0


def off_by_one(scope: Scope, node: ast.expr) -> Iterator[Edit]:
    source = scope.source
    if not isinstance(node, ast.Name | ast.Call | ast.BinOp | ast.Subscript | ast.Attribute):
        return
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
        return
    kind, likelihood = _role(scope, node)
    match node:
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub(), right=right) if whole_number(right) == 1:
            yield scope.rewrite(node, kind, max(likelihood, 0.3) * 1.2, source.code(left))
        case ast.BinOp(op=ast.Add() | ast.Sub(), right=ast.Constant()):
            pass
        case _:
            likelihood *= scope.as_number(node)
            for sign in "+-":
                yield scope.edit(node, kind, likelihood, source.replace_with_sum(node, f"{source.code(node)} {sign} 1"))


def whole_numbers(scope: Scope, node: ast.expr) -> Iterator[Edit]:
    value = whole_number(node)
    parent = scope.source.parents[node]
    if value is None or whole_number(parent) is not None:
        return
    kind, likelihood = _role(scope, node)
    if isinstance(parent, ast.Assign):
        # A wrong start can often be made up for later on, but then the start is the mistake.
        kind, likelihood = "initial-value", 0.72
    elif kind == "off-by-one":
        kind = "constant"
    likelihood = max(likelihood, 0.45)
    factors = {-value: 0.3, 1: 0.3, 0: 0.5, value - 1: 0.9, value + 1: 1.0}
    # To start below zero more often cancels a mistake than mends one.
    if value == 0 and isinstance(parent, ast.Assign):
        factors[-1] = 0.15
    elif value == 0 and isinstance(parent, ast.Call) and called(parent) == "range" and parent.args[:1] == [node]:
        factors[-1] = 0
    if isinstance(parent, ast.BinOp):
        # `x + 0` and `x * 1` are odd ways to take the operation away, which other edits do.
        factors.pop(
            0 if isinstance(parent.op, ast.Add | ast.Sub) else 1 if isinstance(parent.op, ast.Mult) else value, None
        )
    for other, factor in factors.items():
        text = f"({other})" if other < 0 and isinstance(parent, ast.BinOp | ast.Attribute) else str(other)
        yield scope.rewrite(node, kind, likelihood * factor * (other != value), text)
    if isinstance(parent, ast.Assign):
        yield scope.rewrite(node, kind, 0.2, "float('inf')" if value else "-float('inf')")
        yield scope.rewrite(node, kind, 0.12, "[]")
        for name in scope.sequences:
            yield scope.rewrite(node, kind, 0.2 * (name in scope.parameters), f"{name}[0]")
    if isinstance(parent, ast.Subscript | ast.Slice | ast.Compare | ast.Call | ast.BinOp):
        for name in dict.fromkeys(scope.numbers + scope.parameters):
            yield scope.rewrite(node, kind, 0.14 * scope.as_number(ast.Name(name)), name)


def constants(scope: Scope, node: ast.Constant) -> Iterator[Edit]:
    code = scope.source.code(node)
    match node.value:
        case bool(value):
            is_answer = isinstance(scope.source.parents[node], ast.Return)
            yield scope.rewrite(node, "result" if is_answer else "constant", 0.55, str(not value))
        case float(value):
            yield scope.rewrite(node, "conversion", 0.7 * value.is_integer(), f"{value:.0f}")
            for other in (value + 1, value * 10, value / 10):
                yield scope.rewrite(node, "constant", 0.15, repr(other))
        case str(value) if called(scope.source.parents[node]) != "input":
            if value.capitalize() in ("True", "False", "None"):
                yield scope.rewrite(node, "conversion", 0.9, value.capitalize())
            elif value.isascii() and value.isdigit():
                yield scope.rewrite(node, "conversion", 0.6, value.lstrip("0") or "0")
            if "{" in value and code[0] in "'\"":
                yield scope.rewrite(node, "text", 0.9, f"f{code}")
            texts = (value.strip(), value + " ", " " + value, value.lower(), value.upper(), value.capitalize())
            for text in (*texts, value.rstrip(".:!?"), value + ".", ""):
                written = repr(text)
                if code.startswith('"') and '"' not in text:
                    written = f'"{written[1:-1]}"'
                yield scope.rewrite(node, "text", 0.15 * (text != value), written)


def _others(scope: Scope, node: ast.BinOp | ast.AugAssign, right: ast.expr) -> dict[str, float]:
    sign = _SIGNS.get(type(node.op), "")
    # A power of a power soon takes longer to work out than all other edits together.
    towers = sign == "*" and whole_number(right) != 2
    towers = towers and any(isinstance(outer, ast.For | ast.While) for outer in scope.source.around_in_scope(node))
    return {other: likelihood for other, likelihood in _INSTEAD.get(sign, {}).items() if not (towers and other == "**")}


def operators(scope: Scope, node: ast.BinOp) -> Iterator[Edit]:
    source = scope.source
    sign = _SIGNS.get(type(node.op), "")
    numeric = max(scope.as_number(node), 0.1)
    for other, likelihood in _others(scope, node, node.right).items():
        yield scope.edit(node, "operator", likelihood * numeric, source.operator(node.left, node.right, other))
    left, right = source.atom(node.left), source.atom(node.right)
    if sign not in ("*", "") and (sign != "+" or scope.as_sequence(node)):
        yield scope.rewrite(node, "order", 0.3, f"{right} {sign} {left}")
    if sign:
        yield scope.rewrite(node, "operator", 0.1, left)
        yield scope.rewrite(node, "operator", 0.06, right)
    if sign == "-":
        yield scope.rewrite(node, "operator", 0.25, f"abs({source.code(node)})")
    if sign and isinstance(inner := node.right, ast.BinOp) and type(inner.op) in _SIGNS:
        regrouped = f"({left} {sign} {source.atom(inner.left)}) {_SIGNS[type(inner.op)]} {source.atom(inner.right)}"
        yield scope.rewrite(node, "precedence", 0.45, regrouped)
    if sign and isinstance(inner := node.left, ast.BinOp) and type(inner.op) in _SIGNS:
        regrouped = f"{source.atom(inner.left)} {_SIGNS[type(inner.op)]} ({source.atom(inner.right)} {sign} {right})"
        yield scope.rewrite(node, "precedence", 0.3 * (sign != "+" or not isinstance(inner.op, ast.Add)), regrouped)


def updates(scope: Scope, node: ast.AugAssign) -> Iterator[Edit]:
    if isinstance(node.value, ast.Name) and isinstance(node.op, ast.Add | ast.Sub):
        # A counter that goes up by an item, or by itself.
        itself = node.value.id == scope.source.code(node.target)
        yield scope.rewrite(node.value, "expression", (0.8 if itself else 0.2) * scope.as_number(node.target), "1")
    others = {"": 0.25, **_others(scope, node, node.value)}
    for other, likelihood in others.items():
        if not other.isalpha():
            patch = scope.source.operator(node.target, node.value, f"{other}=")
            yield scope.edit(node, "operator" if other else "assignment", likelihood, patch)


def overwrites(scope: Scope, node: ast.Assign) -> Iterator[Edit]:
    """`total = x` in a loop, for `total += x`."""
    source = scope.source
    if len(node.targets) != 1 or isinstance(node.targets[0], ast.Tuple | ast.List):
        return
    target = source.code(node.targets[0])
    if isinstance(node.value, ast.UnaryOp) and isinstance(node.value.op, ast.UAdd | ast.USub):
        sign = "+" if isinstance(node.value.op, ast.UAdd) else "-"
        yield scope.rewrite(node, "assignment", 0.7, f"{target} {sign}= {source.code(node.value.operand)}")
    if not target.isidentifier() or scope.assigned.count(target) > 1:
        yield scope.edit(node, "assignment", 0.3, source.operator(node.targets[0], node.value, "+="))


def ranges(scope: Scope, node: ast.Call) -> Iterator[Edit]:
    source = scope.source
    if called(node) != "range":
        return
    match [source.code(argument) for argument in node.args]:
        case [stop]:
            yield scope.rewrite(node, "bound", 0.4, f"range(1, {stop})")
            yield scope.rewrite(node, "bound", 0.5, f"range(1, {stop} + 1)")
        case [start, stop, *step]:
            yield scope.rewrite(node, "bound", 0.3, f"range({stop})")
            yield scope.rewrite(node, "direction", 0.3, f"range({start}, {stop}{'' if step else ', -1'})")
    if node.args:
        stop_node = node.args[min(len(node.args), 2) - 1]
        for name in dict.fromkeys(scope.parameters + scope.sequences):
            yield scope.rewrite(stop_node, "bound", 0.2 * scope.as_sequence(ast.Name(name)), f"len({name})")
            yield scope.rewrite(stop_node, "bound", 0.2 * scope.as_number(ast.Name(name)), name)
