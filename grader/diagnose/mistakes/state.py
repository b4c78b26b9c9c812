"""The code remembers something of an earlier call."""

import ast
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from grader.code.nodes import MUTATING, Definition, Function, called, each, mutations, parameters
from grader.code.scopes import stores
from grader.code.source import Source
from grader.diagnose.evidence import Evidence
from grader.diagnose.rule import found
from grader.model.result import Finding


def _defaults(function: Function) -> Iterator[str]:
    """The parameters whose default can be changed."""
    names = parameters(function)[::-1]
    pairs = [*zip(names, function.args.defaults[::-1], strict=False)]
    pairs += [(a.arg, d) for a, d in zip(function.args.kwonlyargs, function.args.kw_defaults, strict=True) if d]
    return (name for name, default in pairs if isinstance(default, ast.List | ast.Dict | ast.Set | ast.Call))


def _changes(function: Function, name: str) -> bool:
    added = any(ast.unparse(node.target) == name for node in each(ast.AugAssign, function))
    return added or bool(mutations(function.body, name))


def keeps_state(evidence: Evidence) -> Finding | None:
    if not evidence.alone:
        return None
    code = evidence.code
    own = evidence.work.own_name(evidence.part.name)
    used = [code.definitions[name] for name in (own, *sorted(code.graph.reach(own))) if name in code.definitions]
    functions = [node for definition in used for node in ast.walk(definition) if isinstance(node, Function)]
    passes = evidence.alone == "passes"
    for cause, line, variable in chain(_shared_defaults(functions), _globals(code, functions), _class_variables(used)):
        return found("keeps-state", cause, line, variable=variable, still_wrong=not passes)
    # With chance involved, passing once proves nothing.
    return found("keeps-state") if passes and not any("random" in line for line in code.lines) else None


def objects_share(evidence: Evidence) -> Finding | None:
    """The case makes two objects, and changes a list that is made only once for the whole class."""
    run = evidence.example
    steps = [Source.read(step.source or "").tree for step in run.case.trial.steps[: run.step + 1]]
    made = Counter(evidence.work.own_name(called(node) or "") for step in steps for node in each(ast.Call, step))
    for name, owner in evidence.code.definitions.items() if evidence.has_result else ():
        if not isinstance(owner, ast.ClassDef) or made[name] < 2:
            continue
        assigned = {
            ast.unparse(node.targets[0]): ast.unparse(node.value)
            for node in ast.walk(owner)
            if isinstance(node, ast.Assign)
        }
        changed = _changed_attributes(owner)
        for _, line, variable in _class_variables([owner]):
            if f"self.{variable}" in changed - assigned.keys():
                return found("keeps-state", "class-shared", line, variable=variable)
        for method in (node for node in owner.body if isinstance(node, Function) and node.name == "__init__"):
            for variable in set(_defaults(method)) & {assigned.get(attribute) for attribute in changed}:
                return found("keeps-state", "default-shared", method.lineno, variable=variable)
    return None


def _changed_attributes(owner: ast.ClassDef) -> set[str]:
    """Each as `self.items`, where a method adds to it or changes its items."""
    changed = set()
    for node in ast.walk(owner):
        match node:
            case ast.Call(func=ast.Attribute(value=holder, attr=method)) if method in MUTATING:
                changed.add(ast.unparse(holder))
            case ast.Subscript(value=holder, ctx=ast.Store()) | ast.AugAssign(target=holder):
                changed.add(ast.unparse(holder))
    return changed


def _shared_defaults(functions: list[Function]) -> Iterator[tuple[str, int, str]]:
    for function in functions:
        for name in _defaults(function):
            if _changes(function, name) or any(ast.unparse(node.value) == name for node in each(ast.Assign, function)):
                yield "default-argument", function.lineno, name


def _globals(code: Source, functions: list[Function]) -> Iterator[tuple[str, int, str]]:
    for function in functions:
        declared = {name for node in each(ast.Global, function) for name in node.names}
        for node in each(ast.Name, code.tree):
            assigned = node.id in parameters(function) or bool(stores(function, node.id))
            mutated = bool(mutations(function.body, node.id))
            changed = assigned or mutated if node.id in declared else mutated and not assigned
            if changed and isinstance(node.ctx, ast.Store):
                yield "global", node.lineno, node.id


def _class_variables(definitions: list[Definition]) -> Iterator[tuple[str, int, str]]:
    for definition in definitions:
        for statement in definition.body if isinstance(definition, ast.ClassDef) else ():
            if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.List | ast.Dict | ast.Set):
                yield "class", statement.lineno, ast.unparse(statement.targets[0])
