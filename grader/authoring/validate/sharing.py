"""Each case of a class starts afresh, so only a case with two objects notices that they share one list."""

import ast
from collections.abc import Iterator

from grader.authoring.validate.given import passed_parts
from grader.code.parsing import parse
from grader.exercise.draft import ExerciseDraft
from grader.model.errors import Problem
from grader.model.suite import Suite
from grader.sandbox import Sandbox

_EMPTY = ("[]", "{}", "list()", "dict()", "set()")


def unnoticed_sharing(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Iterator[Problem]:
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        names = set(suite.names_of(part.name))
        for attribute, source in _with_sharing(exercise.reference or "", names) if part.kind == "class" else ():
            if passed_parts(suite, (part,), source, sandbox):
                message = (
                    f"a `{part.name}` whose objects all share one `{attribute}` passes every case; "
                    "add a case that makes two objects, changes one and looks at the other"
                )
                yield Problem(exercise.file, draft.line, message)


def _with_sharing(reference: str, names: set[str]) -> Iterator[tuple[str, str]]:
    """For each `self.x = []` in the class's `__init__`: `x`, and the reference with `x = []` in the class's body."""
    tree = parse(reference) or ast.Module([], [])
    for owner in [node for node in tree.body if isinstance(node, ast.ClassDef) and node.name in names]:
        for init in [node for node in owner.body if isinstance(node, ast.FunctionDef) and node.name == "__init__"]:
            for index, statement in enumerate(init.body):
                match statement:
                    case ast.Assign([ast.Attribute(ast.Name(), name)], value) if ast.unparse(value) in _EMPTY:
                        init.body[index] = ast.Pass()
                        owner.body.append(ast.Assign([ast.Name(name, ast.Store())], value, lineno=0))
                        yield name, ast.unparse(tree)
                        init.body[index] = statement
                        owner.body.pop()
