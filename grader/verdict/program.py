"""A submission's files and a suite's names, as the Program that the sandbox loads."""

import ast
import functools
import re
import sys
from pathlib import PurePath

from msgspec.structs import replace

from grader.code.parsing import parse
from grader.code.scopes import bound_names, names_read
from grader.model.observation import Loaded
from grader.model.suite import Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox


def program_for(
    suite: Suite, source: str, modules: dict[str, str], file: str = "", *, notebook: bool = False
) -> Program:
    """`file` is the name under which the source was handed in."""
    homes = {"" if part.kind == "program" else part.name: PurePath(part.file or "").stem for part in suite.parts}
    name = PurePath(file).stem
    is_taken = name in sys.stdlib_module_names or name in modules or f"{name}.py" in suite.files
    cases = [each for part in suite.parts for case in part.cases for each in (case, *case.alternatives)]
    return Program(
        source,
        modules,
        suite.setup,
        suite.names,
        suite.files,
        suite.limits,
        load=any(part.kind != "program" for part in suite.parts),
        needs=_names_used(tuple(tuple([step.source or "" for step in case.trial.steps]) for case in cases)),
        name="" if is_taken or not modules else name,
        homes={part: home for part, home in homes.items() if home in modules},
        notebook=notebook,
        libraries=suite.libraries,
    )


@functools.lru_cache(maxsize=64)
def _names_used(cases: tuple[tuple[str, ...], ...]) -> tuple[str, ...]:
    """Those that a case reads without having given them a value itself."""
    used: set[str] = set()
    for steps in cases:
        # Most cases are one more call of the same function, and need not be parsed.
        if used.issuperset(re.findall(r"[^\W\d]\w*", " ".join(steps))):
            continue
        own: set[str] = set()
        for source in steps:
            for statement in (parse(source) or ast.Module([], [])).body:
                used |= _free_names(statement) - own
                own |= bound_names([statement])
    return tuple(sorted(used))


def _free_names(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.AugAssign(ast.Name(name)):
            return names_read(statement) | {name}
        case ast.Assign():
            return names_read(statement) - bound_names([statement.value])
    return names_read(statement) - bound_names([statement])


def with_own_tests(suite: Suite, program: Program, loaded: Loaded, sandbox: Sandbox) -> Loaded:
    """With what goes wrong in the statements that the verdict left out. They run in a process of their own."""
    if not loaded.skipped or any(part.kind == "program" for part in suite.parts):
        return loaded
    with sandbox.open(replace(program, needs=None)) as session:
        incidents = {incident.first: incident for incident in (*session.loaded.incidents, *loaded.incidents)}
    return replace(loaded, incidents=tuple(incidents[line] for line in sorted(incidents)))
