"""Conditions that are valid Python, but test something else than they seem to."""

import ast

from grader.code.nodes import Function, each, parameters
from grader.code.scopes import stores
from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.model.result import Finding


def half_condition(evidence: Evidence) -> Finding | None:
    """`x == 1 or 2`, where the second half stands alone."""
    for node in evidence.reached(ast.BoolOp):
        match node:
            case ast.BoolOp(op=ast.Or(), values=[ast.Compare(left=left, ops=[ast.Eq()]), alone, *_]):
                literal = isinstance(alone, ast.Constant) and not isinstance(alone.value, bool)
                empty = isinstance(alone, ast.List | ast.Tuple) and not alone.elts
                tested = getattr(evidence.code.parents[node], "test", None) is node
                if (literal or empty) and tested and _matters(evidence, alone):
                    texts = {"written": node, "left": left, "alone": alone}
                    fields = {name: evidence.quote(part) for name, part in texts.items()}
                    return found(
                        "half-condition", "default", node.lineno, always=bool(ast.literal_eval(alone)), **fields
                    )
    return None


def _matters(evidence: Evidence, alone: ast.expr) -> bool:
    """A half that is always true derails any input. One that is always false, only the input that it was meant for."""
    value = ast.literal_eval(alone)
    arguments = evidence.example.call.args if evidence.example.call else []
    return bool(value) or ast.unparse(alone) in map(ast.unparse, arguments)


def chained_test(evidence: Evidence) -> Finding | None:
    """`x in items == True` is a chain: it also asks whether `items == True`."""
    for node in evidence.reached(ast.Compare):
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn(), ast.Eq()], comparators=[items, ast.Constant(bool(truth))]):
                written, holder = evidence.quote(node), evidence.quote(items)
                return found("half-condition", "chain", node.lineno, written=written, holder=holder, truth=str(truth))
    return None


def uncalled_test(evidence: Evidence) -> Finding | None:
    """`if is_prime:` asks whether the function exists."""
    for node in evidence.reached(ast.Name):
        holder = evidence.code.parents[node]
        tested = getattr(holder, "test", None) is node or isinstance(holder, ast.BoolOp | ast.UnaryOp)
        if tested and isinstance(evidence.code.definitions.get(node.id), Function):
            function = evidence.code.function_at(node.lineno)
            if function and not stores(function, node.id) and node.id not in parameters(function):
                return found("half-condition", "not-called", node.lineno, function=node.id)
    return None


def tests_for_empty(test: ast.expr, variable: str) -> bool:
    forms = {f"not {variable}", f"len({variable}) == 0", *(f"{variable} == {empty}" for empty in ("[]", "()", "''"))}
    return not forms.isdisjoint(map(ast.unparse, test.values if isinstance(test, ast.BoolOp) else [test]))


def list_is_no_tuple(evidence: Evidence) -> Finding | None:
    """`items == ()` as the only test for being empty, while the example passes `[]`; or the other way round."""
    function = evidence.function
    for index, argument in enumerate(evidence.example.arguments if function else ()):
        name = evidence.parameter(index)
        if not function or not name or trees.sequence(argument) != [] or argument == "" or stores(function, name):
            continue
        tests = [node for node in each(ast.Compare, function) if ast.unparse(node.left) == name]
        against = {ast.unparse(node.comparators[0]): node for node in tests if isinstance(node.ops[0], ast.Eq)}
        given, other = ("[]", "()") if trees.kind(argument) == "list" else ("()", "[]")
        node = against.get(other)
        if node and given not in against and evidence.times(node) and _is_condition(evidence, node, name):
            return found(
                "list-is-no-tuple",
                "default",
                node.lineno,
                written=evidence.quote(node),
                parameter=name,
                given=given,
            )
    return None


def differs_from_either(evidence: Evidence) -> Finding | None:
    """`x != 1 or x != 2` holds for every `x`."""
    for node in evidence.reached(ast.BoolOp):
        match node.op, node.values:
            case ast.Or(), [
                ast.Compare(ast.Name(one), [ast.NotEq()], [ast.Constant(first)]),
                ast.Compare(ast.Name(other), [ast.NotEq()], [ast.Constant(second)]),
                *_,
            ] if one == other and first != second:
                return found("half-condition", "either", node.lineno, written=evidence.quote(node), variable=one)
    return None


def _is_condition(evidence: Evidence, node: ast.Compare, name: str) -> bool:
    """It is the condition of an `if`, or the only test for being empty in an `or`."""
    holder = evidence.code.parents[node]
    if isinstance(holder, ast.BoolOp) and isinstance(holder.op, ast.Or) and holder.values[0] is node:
        return not any(tests_for_empty(other, name) for other in holder.values[1:])
    return isinstance(holder, ast.If)


RULES: tuple[Rule, ...] = (
    half_condition,
    chained_test,
    uncalled_test,
    differs_from_either,
    list_is_no_tuple,
)
