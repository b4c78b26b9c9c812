"""IndexError, KeyError and the like: an item that is not there."""

import ast

from grader.code.nodes import called, each
from grader.code.scopes import names_read, stores
from grader.diagnose.error_messages import says
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.mistakes.conditions import tests_for_empty
from grader.diagnose.rule import found, short
from grader.model.result import Finding


def _subscript(evidence: Evidence) -> ast.Subscript | None:
    if node := evidence.culprit(ast.Subscript):
        return node
    # Python 3.10 does not say where on the line it was. One index that is out of range will do.
    outside = {
        ast.unparse(node): node
        for node in evidence.code.at(ast.Subscript, evidence.line)
        if type(index := evidence.value(node.slice)) is int
        and (length := evidence.length(node.value)) is not None
        and not -length <= index < length
    }
    return next(iter(outside.values())) if len(outside) == 1 else None


def _later_guard(evidence: Evidence, variable: str) -> int | None:
    """The line of a test for being empty that comes too late."""
    for choice in each(ast.If, evidence.code.scope_at(evidence.line)):
        if choice.lineno == evidence.line:
            is_late = isinstance(choice.test, ast.BoolOp) and not tests_for_empty(choice.test.values[0], variable)
        else:
            is_late = choice.lineno > (evidence.line or 0) and not evidence.times(choice)
        if is_late and tests_for_empty(choice.test, variable):
            return choice.lineno
    return None


def _counting_loop(evidence: Evidence, node: ast.Subscript) -> int | None:
    """The line of the loop whose bounds let this index through."""
    for loop in evidence.code.loops_at(evidence.line):
        counter = loop.test if isinstance(loop, ast.While) else loop.target
        if loop.lineno != evidence.line and names_read(node.slice) & {name.id for name in each(ast.Name, [counter])}:
            return loop.lineno
    return None


def index_out_of_range(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "IndexError", r"^(?!pop)(\w+) (assignment |object )?index out of range")
    if not match:
        return None
    node = _subscript(evidence)
    length = evidence.length(node.value) if node else None
    index = evidence.value(node.slice) if node else None
    written = evidence.quote(node) if node else None
    if not node or length is None or (length and not (type(index) is int and not -length <= index < length)):
        return found("exception", "index-unknown", evidence.line, written=written)
    variable = evidence.quote(node.value)
    if isinstance(node.ctx, ast.Store) and index == length:
        return found("exception", "index-assign", evidence.line, written=written, variable=variable, length=length)
    if length == 0:
        guard = _later_guard(evidence, ast.unparse(node.value))
        scope = evidence.code.scope_at(evidence.line)
        # A list that the function itself starts empty says nothing about a loop's bounds.
        fresh = f"{variable} = []" in map(ast.unparse, each(ast.Assign, scope))
        loop = None if fresh else _counting_loop(evidence, node)
        fields = {"guard": guard, "loop": loop, "built": bool(stores(scope, variable))}
        frames = evidence.raised.frames if evidence.raised else ()
        if len(frames) > 1 and frames[-2].function == frames[-1].function and not guard:
            fields["used"] = frames[-2].line
        return found("exception", "index-empty", evidence.line, written=written, variable=variable, **fields)
    asked = f"{variable}[{index}]"
    return found(
        "exception",
        "index",
        evidence.line,
        asked=asked,
        written=None if written == asked else written,
        variable=variable,
        length=length,
        loop=_counting_loop(evidence, node),
        negative=type(index) is int and index < 0,
        text=match[1] == "string",
    )


def pop_too_far(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "IndexError", "^pop (from|index)")
    if not match:
        return None
    call = evidence.culprit(ast.Call)
    variable = evidence.quote(call.func.value) if call and isinstance(call.func, ast.Attribute) else None
    return found("exception", "pop-empty" if match[1] == "from" else "pop-index", evidence.line, variable=variable)


def _key_test(evidence: Evidence, node: ast.Subscript) -> int | None:
    """The line of an `if` around the look-up that already asks whether this key is `in` something."""
    for choice in evidence.code.around(node):
        for test in each(ast.Compare, [choice.test]) if isinstance(choice, ast.If) else ():
            if isinstance(test.ops[0], ast.In | ast.NotIn) and ast.unparse(test.left) == ast.unparse(node.slice):
                return test.lineno
    return None


def missing_key(evidence: Evidence) -> Finding | None:
    if not evidence.raised or not says(evidence.raised, "KeyError"):
        return None
    node = evidence.culprit(ast.Subscript)
    if not node and (evidence.code.at(ast.Call, evidence.line) or not evidence.code.at(ast.Subscript, evidence.line)):
        return None
    variable = evidence.quote(node.value) if node else None
    key, test = short(evidence.raised.message, 60), _key_test(evidence, node) if node else None
    return found("exception", "key", evidence.line, key=key, variable=variable, test=test)


def missing_item(evidence: Evidence) -> Finding | None:
    pattern = r"^list\.(remove)\(x\)|^(?:tuple|list)\.index\(x\)|is not in list$|^substring not found"
    if not (match := says(evidence.raised, "ValueError", pattern)):
        return None
    method = match[1] or "index"
    calls = [call for call in evidence.code.at(ast.Call, evidence.line) if called(call) == method]
    match evidence.culprit(ast.Call) or (calls[0] if len(calls) == 1 else None):
        case ast.Call(func=ast.Attribute(value=holder, attr=name), args=[item]) if name == method:
            return found(
                "exception",
                "not-in-list",
                evidence.line,
                method=method,
                item=evidence.shown(item) or evidence.quote(item),
                variable=evidence.quote(holder),
                value=evidence.shown(holder),
            )
    return None


RULES: tuple[Rule, ...] = (
    index_out_of_range,
    pop_too_far,
    missing_key,
    missing_item,
)
