"""A name hides a built-in, is defined twice, or is a parameter that is never read."""

import ast
import builtins

from grader.code.nodes import Function, called, each, parameters
from grader.code.scopes import names_read, stores
from grader.diagnose import trees
from grader.diagnose.error_messages import says, unbound_name
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.model.result import Finding

_EVERYDAY = ("list", "tuple", "dict", "set", "str", "int", "len", "sum", "min", "max", "range", "sorted", "input")


def shadowed_builtin(evidence: Evidence) -> Finding | None:
    if evidence.symptom != "exception":
        return None
    code = evidence.code
    culprit = evidence.culprit(ast.Call)
    calls = [culprit] if culprit else code.at(ast.Call, evidence.line)
    names = [call.func.id for call in calls if isinstance(call.func, ast.Name)]
    if unbound := unbound_name(evidence):
        names = [name for name in map(called, code.at(ast.Call, evidence.line)) if name == unbound]
    elif not says(evidence.raised, "TypeError", "is not callable|positional argument|keyword argument"):
        return None
    function = code.function_at(evidence.line)
    for name in names:
        if not hasattr(builtins, name) or name in evidence.work.loaded.found.values():
            continue
        lines = [node.lineno for scope in (function, code.tree) if scope for node in stores(scope, name)]
        if function and name in parameters(function):
            lines.insert(0, function.lineno)
        if lines:
            return found("shadowed-builtin", "default", lines[0], builtin=name, used=evidence.line)
        if isinstance(definition := code.definitions.get(name), Function):
            return found("shadowed-builtin", "function", definition.lineno, builtin=name, used=evidence.line)
    return None


def reuses_builtin(function: Function) -> Finding | None:
    """A remark: a variable hides a built-in that beginners need."""
    for node in each(ast.Name, function):
        if node.id in _EVERYDAY and isinstance(node.ctx, ast.Store):
            return Finding("shadowed-builtin", node.lineno, "remark", {"builtin": node.id}, remark=True)
    return None


def ignores_parameter(evidence: Evidence) -> Finding | None:
    """A parameter whose value is never looked at, although the cases vary it."""
    function = evidence.function
    if not function or evidence.symptom not in ("value", "text", "checker", "none") or "locals" in names_read(function):
        return None
    for index in range(len(evidence.example.arguments)):
        name = evidence.parameter(index)
        if not name or len({trees.key(run.arguments[index : index + 1]) for run in evidence.runs}) < 2:
            continue
        for statement in function.body:
            match statement:
                case ast.Assign(targets=[target], value=value) | ast.For(target=target, iter=value):
                    if stores([target], name) and name not in names_read(value) and evidence.times(value):
                        return found("unused-parameter", "overwritten", statement.lineno, parameter=name)
            if any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement)):
                break
        else:
            unfinished = evidence.symptom == "none"
            return None if unfinished else found("unused-parameter", "default", function.lineno, parameter=name)
    return None


def defined_twice(evidence: Evidence) -> Finding | None:
    lines = [
        node.lineno for node in evidence.code.tree.body if isinstance(node, Function) and node.name == evidence.name
    ]
    return found("defined-twice", "default", lines[-1], earlier=lines[-2]) if len(lines) > 1 else None


RULES: tuple[Rule, ...] = (
    shadowed_builtin,
    ignores_parameter,
    defined_twice,
)
