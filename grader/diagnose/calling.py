"""The function, class or method cannot be called as the exercise asks."""

import ast
import difflib
import re
from collections.abc import Iterable

from grader.diagnose.code import Function, called, each, names_read, parameters, parse, within
from grader.diagnose.evidence import Evidence, Rule, Work
from grader.diagnose.messages import missing_module, says, undefined_name
from grader.diagnose.rule import first, found
from grader.model.result import Finding
from grader.model.suite import Part

_ARGUMENTS = r"positional argument|keyword argument|keyword-only argument|multiple values|takes no arguments"


def nearest(name: str, candidates: Iterable[str], cutoff: float = 0.75) -> str | None:
    """The candidate that looks like a slip of the pen for this name."""
    plain = {candidate.lower().replace("_", ""): candidate for candidate in candidates if candidate != name}
    matches = difflib.get_close_matches(name.lower().replace("_", ""), list(plain)[:500], 1, cutoff)
    return plain[matches[0]] if matches else None


def absent(work: Work, part: Part) -> Finding:
    """Why the file does not have the part's name."""
    return why_absent(work, part.name, part.kind == "class")


def why_absent(work: Work, name: str, is_class: bool) -> Finding:
    spellings = (name, *work.suite.names.get(name, ()))
    code = work.code

    def broken(_: None) -> Finding | None:
        named = rf"(?:{'|'.join(map(re.escape, spellings))})\b"
        header = rf"[\s>]*(?:(?:def|class|function)\s*{named}|{named}.*:\s*$)"
        for fault in code.faults:
            lines = code.lines[fault.first - 1 : fault.last]
            if fault.name in spellings or any(re.match(header, line[:200], re.I) for line in lines):
                return found("syntax-error", "part", fault.line, name=name)
        return None

    def cut_short(_: None) -> Finding | None:
        definition = next((code.definitions[own] for own in spellings if own in code.definitions), None)
        if definition is None:
            return None
        if definition not in code.tree.body:
            return found("missing-function", "indented", definition.lineno, name=definition.name)
        failed = any(incident.first <= definition.lineno <= incident.last for incident in work.loaded.incidents)
        return found("missing-function", "unfinished" if failed else "gone", definition.lineno, name=definition.name)

    def nested(_: None) -> Finding | None:
        for node in code.nodes:
            if isinstance(node, Function | ast.ClassDef) and node.name in spellings:
                outer = next((up for up in code.around(node) if isinstance(up, Function | ast.ClassDef)), None)
                if outer:
                    return found("missing-function", "nested", node.lineno, name=node.name, outer=outer.name)
        return None

    def misspelled(_: None) -> Finding | None:
        others = _spare(work)
        written = next(filter(None, (nearest(own, others) for own in spellings)), None)
        if written is None:
            return None
        cause = "capitals" if written.lower() == name.lower() else "default"
        return found("misspelled-function", cause, work.loaded.outline.definitions[written], name=name, written=written)

    def not_imported(_: None) -> Finding | None:
        for incident in work.loaded.incidents:
            imports = code.at(ast.ImportFrom, incident.first)
            offered = {alias.asname or alias.name for node in imports for alias in node.names}
            if offered & {"*", *spellings} and (module := missing_module(incident.observation.raised)):
                return found("missing-function", "import", incident.first, name=name, module=module)
        return None

    def missing(_: None) -> Finding:
        if code.tree.body and not code.definitions and not code.faults and not is_class:
            return found("missing-function", "no-functions", name=name)
        used = {read for definition in code.definitions.values() for read in names_read(definition) - {definition.name}}
        others = [
            other for other in _spare(work) if other not in {*used, "main"} and not nearest(other, work.suite.names)
        ]
        return found("missing-function", "class" if is_class else "default", name=name, others=others[:3])

    rules = (broken, cut_short, nested, misspelled, not_imported, missing)
    return first(rules, None) or found("missing-function", name=name, others=[])


def _spare(work: Work) -> list[str]:
    """The definitions that the exercise did not ask for."""
    asked = {own for name, aliases in work.suite.names.items() for own in (name, *aliases)}
    return [name for name in work.loaded.outline.definitions if name not in asked]


def unreadable_method(evidence: Evidence) -> Finding | None:
    """The class was loaded without a method that the example needs, or that Python calls by itself."""
    run = evidence.example
    steps = " ".join(step.source or "" for step in run.case.trial.steps[: run.step + 1])
    words = set(re.findall(r"\w+", f"{steps} {evidence.raised.message if evidence.raised else ''}"))
    classes = {evidence.work.own_name(word) for word in words}
    for fault in evidence.code.faults:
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
    method = isinstance(next(evidence.code.around(function)), ast.ClassDef) and not function.decorator_list
    if method and names[:1] != ["self"] and len(names) == given:
        return found("wrong-signature", "no-self", function.lineno, name=function.name)
    if match := says(evidence.raised, "TypeError", r"unexpected keyword argument '(\w+)'"):
        return found("wrong-signature", "keyword", function.lineno, keyword=match[1])
    has = max(len(names) - method, 0)
    if given == has:
        return None
    steps = (parse(step.source or "") for run in evidence.runs for step in run.case.trial.steps)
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
