"""Where a `None` came from that was then used as a value."""

import ast

from grader.code.nodes import called, each
from grader.code.scopes import stores
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.model.result import Finding

_IN_PLACE = ("sort", "append", "reverse", "extend", "insert", "remove", "clear", "add", "update", "discard", "shuffle")


def gives_none(evidence: Evidence, node: ast.AST) -> bool:
    """It calls a built-in method that works in place."""
    is_method = isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)
    own = {function.name for function in evidence.code.functions}
    return is_method and called(node) in _IN_PLACE and called(node) not in own


def about_method(evidence: Evidence, call: ast.expr) -> dict[str, object]:
    """It is no help to hear how to use a method that the exercise forbids."""
    allowed = f".{called(call)}" not in evidence.part.forbid
    return {"written": evidence.quote(call), "method": called(call), "allowed": allowed}


def last_assigned(evidence: Evidence, name: ast.Name) -> ast.expr | None:
    """What the example last gave to this variable."""
    scope = evidence.code.scope_at(name.lineno)
    path = [line for line, _ in evidence.recorded.path] if evidence.recorded else []
    lines = {node.lineno for node in stores(scope, name.id)}
    # The path's last line is the one that uses the value, and a path that was cut off tells nothing.
    last = next((line for line in path[-2::-1] if line in lines), None) if len(path) < 400 else None
    if last is None and len(lines) == 1 and not evidence.recorded:
        (last,) = lines
    for node in each(ast.Assign, scope):
        if node.lineno == last and name.id in map(ast.unparse, node.targets):
            return node.value
    return None


def source_of_none(evidence: Evidence, node: ast.expr) -> ast.Call | None:
    """The in-place call whose result this expression is."""
    value = last_assigned(evidence, node) if isinstance(node, ast.Name) else node
    return value if isinstance(value, ast.Call) and gives_none(evidence, value) else None


def _suspects(evidence: Evidence) -> list[ast.expr]:
    """What can have given the `None` that the failing line trips over."""
    if evidence.symptom != "exception" or not evidence.raised or "NoneType" not in evidence.raised.message:
        return []
    calls = evidence.code.at(ast.Call, evidence.line)
    # A result that is only stored or dropped trips nobody up.
    kept = ast.Expr | ast.Assign | ast.Return
    suspects: list[ast.expr] = [call for call in calls if not isinstance(evidence.code.parents[call], kept)]
    for name in evidence.code.at(ast.Name, evidence.line):
        if isinstance(name.ctx, ast.Load) and evidence.type_of(name) == "NoneType":
            suspects += filter(None, [last_assigned(evidence, name)])
    return suspects


def none_from_method(evidence: Evidence) -> Finding | None:
    suspects = _suspects(evidence)
    if (
        evidence.symptom == "type"
        and evidence.example.mismatch
        and "NoneType" in (evidence.example.mismatch.types or ())[1:]
    ):
        suspects = [
            node for node in evidence.reached(ast.Call) if not isinstance(evidence.code.parents[node], ast.Expr)
        ]
    for node in suspects:
        if gives_none(evidence, node):
            return found("none-from-method", "default", node.lineno, **about_method(evidence, node))
    return None


def none_from_helper(evidence: Evidence) -> Finding | None:
    returns = evidence.recorded.returns if evidence.recorded else ()
    for node in _suspects(evidence):
        last = next((end for end in reversed(returns) if end.function == called(node)), None)
        if last and last.fell_off:
            return found("missing-return", "default", last.line, helper=last.function, used=node.lineno)
    return None


RULES: tuple[Rule, ...] = (
    none_from_method,
    none_from_helper,
)
