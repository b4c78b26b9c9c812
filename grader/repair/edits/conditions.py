"""Edits of comparisons and of the logic around them."""

import ast
from collections.abc import Iterator

from grader.code.nodes import called, whole_number
from grader.code.patch import Patch
from grader.repair.edits.edit import Edit
from grader.repair.edits.scope import Scope

_INSTEAD: dict[type[ast.cmpop], dict[str, float]] = {
    ast.Lt: {"<=": 0.9, ">": 0.6, ">=": 0.35, "==": 0.12, "!=": 0.12},
    ast.LtE: {"<": 0.9, ">=": 0.6, ">": 0.35, "==": 0.3},
    ast.Gt: {">=": 0.9, "<": 0.6, "<=": 0.35, "==": 0.12, "!=": 0.12},
    ast.GtE: {">": 0.9, "<=": 0.6, "<": 0.35, "==": 0.3},
    ast.Eq: {"!=": 0.5, "<=": 0.5, ">=": 0.45, ">": 0.25, "<": 0.25, "in": 0.2},
    ast.NotEq: {"==": 0.5, "<": 0.3, ">": 0.3, "not in": 0.3},
    ast.In: {"not in": 0.6, "==": 0.25},
    ast.NotIn: {"in": 0.6, "!=": 0.25},
    ast.Is: {"==": 0.8, "is not": 0.4},
    ast.IsNot: {"!=": 0.8, "is": 0.4},
}


def comparisons(scope: Scope, node: ast.Compare) -> Iterator[Edit]:
    source = scope.source
    for left, operator, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
        for text, likelihood in _INSTEAD[type(operator)].items():
            # A chain that points both ways, such as `a >= x <= b`, is nothing that anyone means.
            patch = source.operator(left, right, text)
            is_odd = len(node.ops) > 1 and text[0] != source.text[patch.start]
            # To let a `while` run up to the length itself more often makes up for a mistake than mends one.
            overruns = text == "<=" and called(right) == "len" and isinstance(source.parents[node], ast.While)
            # In two loops over positions an item meets itself, and to let that count makes up for a wrong bound.
            meets_itself = text in ("<=", ">=") and len(scope.positions_around(node)) > 1
            factor = 0.1 if is_odd else 0.4 if overruns or meets_itself else 1
            yield scope.edit(right, "comparison", likelihood * factor, patch)
    match node:
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[right]):
            yield scope.edit(node, "order", 0.15, *source.swap(node.left, right))
        case ast.Compare(comparators=[*_, inner, ast.Constant(value=bool()) as last]):
            # `x in items == True` is a chain of two comparisons.
            closed = Patch(source.end(inner), source.end(inner), ")")
            yield scope.edit(last, "precedence", 0.9, Patch(source.start(node), source.start(node), "("), closed)


def empty_tests(scope: Scope, node: ast.Compare | ast.BoolOp) -> Iterator[Edit]:
    """`items == []` misses an empty tuple, and `items == None` every empty sequence."""
    match node:
        case ast.Compare(left=ast.Name(id=name), ops=[operator], comparators=[other]) if _is_nothing(other):
            sign = "==" if isinstance(operator, ast.Eq | ast.Is) else "!="
            for candidate in dict.fromkeys([name, *(p for p in scope.parameters if p in scope.sequences)]):
                likelihood = (0.85 if candidate == name else 0.4) * scope.as_sequence(ast.Name(candidate))
                yield scope.rewrite(node, "empty-test", likelihood, f"len({candidate}) {sign} 0")
        case ast.BoolOp(values=[ast.Compare(ast.Name(name), [ast.Eq()], [other]), *rest]):
            # `items == () and []`
            if all(map(_is_nothing, (other, *rest))):
                yield scope.rewrite(node, "empty-test", 0.9 * scope.as_sequence(ast.Name(name)), f"len({name}) == 0")


def _is_nothing(node: ast.expr) -> bool:
    match node:
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Dict(keys=[]):
            return True
    return isinstance(node, ast.Constant) and not node.value


def connectives(scope: Scope, node: ast.BoolOp) -> Iterator[Edit]:
    source = scope.source
    word, other = ("and", "or") if isinstance(node.op, ast.And) else ("or", "and")
    pairs = list(zip(node.values, node.values[1:], strict=False))
    yield scope.edit(node, "condition", 0.6, *(source.operator(left, right, other) for left, right in pairs))
    operands = [source.atom(value) if isinstance(value, ast.BoolOp) else source.code(value) for value in node.values]
    for index in range(min(len(operands), 6)):
        yield scope.rewrite(node, "condition", 0.3, f" {word} ".join(operands[:index] + operands[index + 1 :]))
        if index:
            reordered = [operands[index], *operands[:index], *operands[index + 1 :]]
            yield scope.rewrite(node, "order", 0.45, f" {word} ".join(reordered))
    match node.values:
        case [ast.Compare(left=left, ops=[ast.Eq() | ast.NotEq() as operator]), *rest]:
            # `x == 1 or 2`
            start = f"{source.code(left)} {'==' if isinstance(operator, ast.Eq) else '!='} "
            bare = [value for value in rest if isinstance(value, ast.Constant | ast.List | ast.Tuple | ast.Name)]
            if bare:
                yield scope.edit(node, "condition", 0.95, *(source.replace(v, start + source.code(v)) for v in bare))


def negations(scope: Scope, node: ast.expr) -> Iterator[Edit]:
    source = scope.source
    parent = source.parents[node]
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield scope.rewrite(node, "condition", 0.45, source.atom(node.operand))
    elif isinstance(node, ast.Compare | ast.Constant):
        return
    elif getattr(parent, "test", None) is node or isinstance(parent, ast.BoolOp):
        yield scope.rewrite(node, "condition", 0.3, f"not {source.atom(node)}")
    elif isinstance(parent, ast.Return) and isinstance(node, ast.BoolOp | ast.Call | ast.Name):
        yield scope.rewrite(node, "condition", 0.08, f"not {source.atom(node)}")


def hasty_verdicts(scope: Scope, node: ast.Return | ast.Assign) -> Iterator[Edit]:
    """One round of a loop gives the answer, where any round or every round should count."""
    source = scope.source
    if not isinstance(node.value, ast.Compare | ast.Call | ast.BoolOp) or (margin := source.indent(node)) is None:
        return
    if not any(isinstance(outer, ast.For | ast.While) for outer in source.around_in_scope(node)):
        return
    test = source.atom(node.value)
    if isinstance(node, ast.Return):
        for condition, answer in ((test, True), (f"not {test}", False)):
            yield scope.rewrite(node, "jump", 0.4, f"if {condition}:\n{margin}{margin[0] * 4}return {answer}")
    elif isinstance(flag := node.targets[0], ast.Name) and scope.assigned.count(flag.id) > 1:
        for word in ("or", "and"):
            yield scope.rewrite(node.value, "assignment", 0.45, f"{flag.id} {word} {test}")


def missing_bounds(scope: Scope, node: ast.While) -> Iterator[Edit]:
    """A `while` that does not stop at the end of a sequence."""
    source = scope.source
    test = source.atom(node.test) if isinstance(node.test, ast.BoolOp) else source.code(node.test)
    for inner in ast.walk(node.test):
        match inner:
            case ast.Subscript(value=ast.Name(id=items), slice=ast.Name(id=index)):
                yield scope.rewrite(node.test, "condition", 0.6, f"{index} < len({items}) and {test}")
                yield scope.rewrite(node.test, "condition", 0.25, f"{index} >= 0 and {test}")
    for name in scope.parameters:
        if name in scope.sequences:
            yield scope.rewrite(node.test, "condition", 0.2, f"{name} and {test}")


def unguarded_tests(scope: Scope, node: ast.If) -> Iterator[Edit]:
    """A condition that looks at the first or the largest item, which an empty sequence does not have."""
    source = scope.source
    test = source.atom(node.test) if isinstance(node.test, ast.BoolOp | ast.IfExp) else source.code(node.test)
    for inner in ast.walk(node.test):
        match inner:
            case ast.Subscript(ast.Name(name), index) if whole_number(index) is not None:
                pass
            case ast.Call(ast.Name("min" | "max"), [ast.Name(name)]):
                pass
            case _:
                continue
        if name in scope.parameters and name not in scope.clues.never_empty:
            yield scope.rewrite(node.test, "empty-input", 0.6, f"len({name}) == 0 or {test}")
            yield scope.rewrite(node.test, "empty-input", 0.45, f"len({name}) > 0 and {test}")
