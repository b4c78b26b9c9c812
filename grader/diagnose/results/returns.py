"""The result is printed, missing or of another type."""

import ast

from grader.code.nodes import Function, called, each, parameters
from grader.code.scopes import names_read
from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.failures import Run
from grader.diagnose.mistakes.conditions import tests_for_empty
from grader.diagnose.mistakes.none_values import about_method, gives_none, source_of_none
from grader.diagnose.rule import found
from grader.model import values
from grader.model.result import Finding


def _valued_returns(function: Function) -> list[ast.Return]:
    return [node for node in each(ast.Return, function) if node.value]


def _idle(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Pass) or (
        isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    )


def _prints_answer(run: Run) -> bool:
    """The last thing printed is the answer, alone or at the end of a sentence."""
    answer = run.wanted if type(run.wanted) is str else values.show_tree(run.wanted)
    printed = run.seen.output.rstrip()
    return bool(answer) and printed.endswith(answer) and printed[: -len(answer)][-1:] in ("", " ", "\n", ":", "=")


def return_line(evidence: Evidence) -> int | None:
    """The `return` that gave the example's result."""
    if evidence.recorded and evidence.recorded.returned:
        return None if evidence.recorded.returned.fell_off else evidence.recorded.returned.line
    returns = each(ast.Return, evidence.function) if evidence.function else []
    return returns[0].lineno if len(returns) == 1 else None


def _is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(value=None | ast.Constant(value=None)):
            return True
        case ast.Raise(exc=ast.Name(id="NotImplementedError") | ast.Call(func=ast.Name(id="NotImplementedError"))):
            return True
    return _idle(statement)


def unwritten(evidence: Evidence) -> Finding | None:
    """The body holds only what a starter file has: a docstring, `pass`, `...` or a bare `return`."""
    function = evidence.function
    if function and evidence.symptom != "call" and all(map(_is_placeholder, function.body)):
        return found("returns-none", "unwritten", function.lineno, name=function.name)
    return None


def prints_instead(evidence: Evidence) -> Finding | None:
    function = evidence.function
    if not evidence.seen.output.strip():
        return None
    prints = [node for node in each(ast.Call, function) if called(node) == "print"] if function else []
    order = [line for line, _ in evidence.recorded.path] if evidence.recorded else []
    ran = [node.lineno for node in prints if node.lineno in order]
    line = (
        max(ran, key=lambda line: -order[::-1].index(line)) if ran else prints[0].lineno if len(prints) == 1 else None
    )
    returned = any(isinstance(evidence.code.parents[node], ast.Return) and node.lineno == line for node in prints)
    if returned:
        return found("prints-instead-of-returns", "return-print", line)
    right = _prints_answer(evidence.example)
    if right and sum(map(_prints_answer, evidence.alike)) * 2 > len(evidence.alike):
        return found("prints-instead-of-returns", "default", line)
    if function and prints and not _valued_returns(function):
        return found("prints-instead-of-returns", "no-return", line)
    return None


def returns_result_of_method(evidence: Evidence) -> Finding | None:
    for node in evidence.code.at(ast.Return, return_line(evidence)):
        if node.value and (call := source_of_none(evidence, node.value)):
            return found("returns-none", "method", call.lineno, **about_method(evidence, call))
    return None


def drops_result(evidence: Evidence) -> Finding | None:
    """The last thing it does is to call a function, itself perhaps, whose result goes nowhere."""
    returned = evidence.recorded.returned if evidence.recorded else None
    if not returned or not returned.fell_off:
        return None
    for statement in evidence.code.at(ast.Expr, returned.line):
        own = [function for function in evidence.code.functions if function.name == called(statement.value)]
        if own and _valued_returns(own[0]) and not gives_none(evidence, statement.value):
            return found("returns-none", "dropped", returned.line, written=evidence.quote(statement))
    return None


def has_no_return(evidence: Evidence) -> Finding | None:
    function = evidence.function
    if not function or function.decorator_list or _valued_returns(function):
        return None
    if each(ast.Return, function):
        return None
    inner = next((node.name for node in function.body if isinstance(node, Function) and _valued_returns(node)), None)
    if inner and not any(inner in names_read(node) for node in function.body if not isinstance(node, Function)):
        return found("returns-none", "inner", function.lineno, inner=inner)
    return found("returns-none", "no-return", function.lineno)


def path_without_return(evidence: Evidence) -> Finding | None:
    recorded, function = evidence.recorded, evidence.function
    if not recorded or not recorded.returned or not recorded.returned.fell_off or not function:
        return None
    idle = {node.lineno for node in function.body if _idle(node)}
    busy = [line for line, depth in recorded.path if depth == 1 and line not in idle]
    last = busy[-1] if busy and recorded.returned.line in idle and len(recorded.path) < 400 else recorded.returned.line
    names = parameters(function)
    for loop in evidence.code.loops_at(last)[::-1]:
        counted = recorded.loops.get(loop.lineno)
        if counted and each(ast.Return, loop.body):
            if counted.rounds:
                return found("returns-none", "after-loop", loop.lineno)
            tests = (node for node in each(ast.If, loop.body) if any(tests_for_empty(node.test, p) for p in names))
            return found("returns-none", "loop-skipped", loop.lineno, guard=next((n.lineno for n in tests), None))
    for choice in evidence.code.at(ast.If, last):
        if not choice.orelse and choice.body[0].lineno > last:
            return found("returns-none", "no-else", last)
    return found("returns-none", "path", last)


def any_none(evidence: Evidence) -> Finding:
    for node in evidence.code.at(ast.Return, return_line(evidence)):
        if node.value is None:
            return found("returns-none", "bare", node.lineno)
        if evidence.recorded:
            written = None if isinstance(node.value, ast.Constant) else evidence.quote(node.value)
            return found("returns-none", "explicit", node.lineno, written=written)
    return found("returns-none")


NO_RESULT: tuple[Rule, ...] = (
    prints_instead,
    returns_result_of_method,
    drops_result,
    has_no_return,
    path_without_return,
    any_none,
)


def wrong_type(evidence: Evidence) -> Finding | None:
    mismatch = evidence.example.mismatch
    if not mismatch or not mismatch.types:
        return None
    wanted, actual = (kind[:40] for kind in mismatch.types)
    divides = (wanted, actual) == ("int", "float") and evidence.divides
    # One tiny input proves little: an empty list and an empty tuple hold the same.
    others = [other for other in evidence.runs if other.mismatch and not other.mismatch.only_types]
    right = mismatch.only_types and not any(other.seen.value or len(evidence.alike) == 1 for other in others)
    right = right and actual not in ("set", "frozenset")  # Converting a set does not bring the order back.
    cause = _why_other_type(evidence, wanted, actual) or ("division" if divides else "default")
    return found("wrong-type", cause, return_line(evidence), wanted=wanted, actual=actual, right=right, divides=divides)


def _why_other_type(evidence: Evidence, wanted: str, actual: str) -> str | None:
    run = evidence.example
    if (run.mismatch and run.mismatch.path) or trees.kind(run.actual) == trees.kind(run.wanted):
        return "item"
    if isinstance(run.expression, ast.Name | ast.Attribute):
        return "variable"
    if wanted == "NoneType":
        return "unwanted"
    if actual in ("builtin_function_or_method", "function", "method"):
        returns = evidence.code.at(ast.Return, return_line(evidence))
        itself = any(isinstance(node.value, ast.Name) and node.value.id == evidence.name for node in returns)
        return "itself" if itself else "not-called"
    if actual == "str" and run.actual == values.show_tree(run.wanted):
        return "as-text"
    wrapped = all(trees.keys(trees.items(each.actual) or []) == [trees.key(each.wanted)] for each in evidence.alike)
    return "wrapped" if wrapped else None
