"""Mistakes in a class that Python lets pass. They may lie in an earlier step than the one that fails."""

import ast
import re
from collections.abc import Iterator

from grader.code.nodes import Function, each, parameters, within
from grader.code.scopes import names_read, stores
from grader.diagnose.error_messages import says
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.model.result import Finding

_WRONG_RESULT = ("value", "text", "checker")


def _methods(owner: ast.ClassDef) -> dict[str, Function]:
    return {node.name: node for node in within(owner) if isinstance(node, Function)}


def _words(evidence: Evidence) -> set[str]:
    """The names in the example's steps, up to the one that fails."""
    run = evidence.example
    steps = " ".join(step.source or "" for step in run.case.trial.steps[: run.step + 1])
    return {evidence.work.own_name(word) for word in re.findall(r"\w+", steps)}


def _used(evidence: Evidence) -> Iterator[tuple[ast.ClassDef, Function]]:
    """The methods that the example calls."""
    words = _words(evidence)
    for name, owner in evidence.code.definitions.items():
        if name in words and isinstance(owner, ast.ClassDef):
            yield from ((owner, node) for node in _methods(owner).values() if node.name in {*words, "__init__"})


def attribute_names(owner: ast.AST) -> set[str]:
    """What follows `self.` anywhere in it."""
    nodes = [node for node in ast.walk(owner) if isinstance(node, ast.Attribute)]
    return {node.attr for node in nodes if isinstance(node.value, ast.Name) and node.value.id == "self"}


def local_for_attribute(evidence: Evidence) -> Finding | None:
    """`total = self.total + 1`, and the method never looks at `total` again."""
    lacking = says(evidence.raised, "AttributeError", r"has no attribute '(\w+)'")
    for owner, method in _used(evidence) if lacking or evidence.symptom in _WRONG_RESULT else ():
        kept = {node.attr for node in each(ast.Attribute, method) if isinstance(node.ctx, ast.Store)}
        names = ({lacking[1]} if lacking else attribute_names(owner)) - kept
        reads = {node for node in ast.walk(method) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        for statement in each(ast.Assign, method):
            name = ast.unparse(statement.targets[0])
            if name in names and all(node.id != name for node in reads - set(ast.walk(statement))):
                return found("no-effect", "local", statement.lineno, variable=name, method=method.name)
    return None


def constructor_ignores(evidence: Evidence) -> Finding | None:
    for _, method in _used(evidence) if evidence.symptom in _WRONG_RESULT else ():
        if method.name == "__init__" and "locals" not in (read := names_read(method)):
            for name in parameters(method)[1:]:
                if name not in read and not stores(method, name):
                    return found("unused-parameter", "default", method.lineno, name="__init__", parameter=name)
    return None


RULES: tuple[Rule, ...] = (local_for_attribute, constructor_ignores)
