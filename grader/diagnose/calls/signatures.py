"""The function, class or method cannot be called as the exercise asks."""

import ast
import re

from grader.code.nodes import Function, called, each, parameters, within
from grader.code.source import Source
from grader.diagnose.calls.missing import why_absent
from grader.diagnose.error_messages import says, undefined_name
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.diagnose.spelling import nearest
from grader.model.result import Finding

_ARGUMENTS = r"positional argument|keyword argument|keyword-only argument|multiple values|takes no arguments"


def unreadable_method(evidence: Evidence) -> Finding | None:
    """The class was loaded without a method that the example needs, or that Python calls by itself."""
    run = evidence.example
    steps = " ".join(step.source or "" for step in run.case.trial.steps[: run.step + 1])
    words = set(re.findall(r"\w+", f"{steps} {evidence.raised.message if evidence.raised else ''}"))
    classes = {evidence.work.own_name(word) for word in words}
    for fault in evidence.work.faults:
        owner, _, method = (fault.name or "").partition(".")
        if method and owner in classes and (method in words or method.startswith("__")):
            return found("syntax-error", "needed", fault.line, needed=method)
    return None


def other_name_absent(evidence: Evidence) -> Finding | None:
    """The case calls something else of the student's too."""
    name = undefined_name(evidence.raised)
    return why_absent(evidence.work, name, name[0].isupper()) if name else None


def not_a_function(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"^'(\w+)' object is not callable")
    if not match or not evidence.example.call:
        return None
    is_method = isinstance(evidence.example.call.func, ast.Attribute)
    if is_method:
        attributes = [node for node in evidence.code.nodes if isinstance(node, ast.Attribute)]
        lines = [node.lineno for node in attributes if node.attr == evidence.name and isinstance(node.ctx, ast.Store)]
    else:
        names = each(ast.Name, evidence.code.tree)
        lines = [node.lineno for node in names if node.id == evidence.name and isinstance(node.ctx, ast.Store)]
    return found("wrong-signature", "overwritten", lines[-1], type=match[1]) if lines else None


def no_constructor(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"^(\w+)\(\) takes no arguments")
    definition = evidence.code.definitions.get(match[1]) if match else None
    if not isinstance(definition, ast.ClassDef):
        return None
    methods = {node.name: node for node in within(definition) if isinstance(node, Function)}
    if written := nearest("__init__", methods):
        return found("misspelled-function", "method", methods[written].lineno, name="__init__", written=written)
    return found("wrong-signature", "no-init", definition.lineno, name=definition.name)


def _refused_call(evidence: Evidence) -> tuple[Function, ast.Call] | None:
    """The function that the message names, and the step's call of it. A step can hold several calls."""
    match = says(evidence.raised, "TypeError", rf"^(?:(\w+)\.)?(\w+)\(\) .*(?:{_ARGUMENTS})")
    if not match or not evidence.example.expression:
        return None
    owner = evidence.code.definitions.get(match[1] or match[2])
    functions = [node for node in (owner, *within(owner)) if isinstance(node, Function)] if owner else []
    function = next((node for node in functions if node.name == match[2]), None)
    name = match[1] if match[2] == "__init__" else match[2]
    calls = [
        node
        for node in each(ast.Call, [evidence.example.expression])
        if evidence.work.own_name(called(node) or "") == name
    ]
    return (function, calls[0]) if function and len(calls) == 1 else None


def wrong_parameters(evidence: Evidence) -> Finding | None:
    if not (refused := _refused_call(evidence)):
        return None
    function, call = refused
    names, given = parameters(function), len(call.args) + len(call.keywords)
    method = isinstance(evidence.code.parents[function], ast.ClassDef) and not function.decorator_list
    if method and names[:1] != ["self"] and len(names) == given:
        return found("wrong-signature", "no-self", function.lineno, name=function.name)
    if match := says(evidence.raised, "TypeError", r"unexpected keyword argument '(\w+)'"):
        return found("wrong-signature", "keyword", function.lineno, keyword=match[1])
    has = max(len(names) - method, 0)
    if given == has:
        return None
    steps = (Source.read(step.source or "").tree for run in evidence.runs for step in run.case.trial.steps)
    calls = (node for step in steps for node in each(ast.Call, step) if called(node) == called(call))
    with_more = any(len(node.args) + len(node.keywords) > given for node in calls)
    cause = "needs-default" if given < has and with_more else "default"
    return found("wrong-signature", cause, function.lineno, name=function.name, has=has, given=given, method=method)


def missing_member(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "AttributeError", r"^'(\w+)' object has no attribute '(\w+)'")
    definition = evidence.code.definitions.get(match[1]) if match else None
    if not match or not isinstance(definition, ast.ClassDef):
        return None
    members = {node.name: node.lineno for node in within(definition) if isinstance(node, Function)}
    for node in ast.walk(definition):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            members.setdefault(node.attr, node.lineno)
    if written := nearest(match[2], members):
        return found("misspelled-function", "method", members[written], name=match[2], written=written)
    if called(evidence.example.call) == match[2]:
        astray = next((function.lineno for function in evidence.code.functions if function.name == match[2]), None)
        return found("missing-function", "method", astray, name=match[2], owner=match[1])
    return found("missing-function", "attribute", name=match[2], owner=match[1])


def any_signature(evidence: Evidence) -> Finding | None:
    if not evidence.raised or not says(evidence.raised, "TypeError", _ARGUMENTS):
        return None
    line = evidence.function.lineno if evidence.function else None
    return found("wrong-signature", "other", line, message=evidence.raised.message[:160])


RULES: tuple[Rule, ...] = (
    other_name_absent,
    not_a_function,
    no_constructor,
    wrong_parameters,
    missing_member,
    any_signature,
)
