"""Sorts the cases into parts, by the function or class of the student's that each one is about."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from grader.dodona import grouping, snippets
from grader.dodona.draft import DodonaCase, DodonaStep
from grader.exercise.literals import literal
from grader.model.suite import PartKind

PROGRAM = ""


@dataclass
class DodonaPart:
    kind: PartKind
    cases: list[DodonaCase] = field(default_factory=list)


def parts(cases: list[DodonaCase]) -> dict[str, DodonaPart]:
    """By name; the program's is PROGRAM."""
    cases = [_each(case, grouping.with_imports) for case in cases]
    cases = [case if case.writes else _each(case, _stating) for case in cases]
    own = _own_names(cases)
    classes = _classes([step for case in cases for step in case.steps])
    found: dict[str, DodonaPart] = {}
    for case, name in zip(cases, _subjects(cases, own), strict=True):
        if name == PROGRAM:
            case = _each(case, _after_a_run)
        kind: PartKind = "program" if name == PROGRAM else "class" if name in classes else "function"
        found.setdefault(name, DodonaPart(kind)).cases.append(case)
    for part in found.values():
        if part.kind != "program" and any(step.stdout for case in part.cases for step in case.steps):
            part.cases = [_each(case, _quiet) for case in part.cases]
    return found


def _each(case: DodonaCase, change: Callable[[tuple[DodonaStep, ...]], tuple[DodonaStep, ...]]) -> DodonaCase:
    alternatives = tuple(replace(other, steps=change(other.steps)) for other in case.alternatives)
    return replace(case, steps=change(case.steps), alternatives=alternatives)


def _outside(case: DodonaCase) -> list[snippets.Names]:
    """For each step, the names that no earlier step has made."""
    bound: set[str] = set()
    found = []
    for step in case.steps:
        names = snippets.names(step.call or "")
        reads, calls = (tuple(name for name in used if name not in bound) for used in (names.reads, names.calls))
        found.append(replace(names, reads=reads, calls=calls))
        bound |= names.binds
    return found


def _only_built_in(case: DodonaCase) -> tuple[str, ...]:
    """The outermost call of a case that would otherwise test nothing of the student's."""
    steps = _outside(case)
    if all(step.call for step in case.steps) and all(snippets.BUILTINS.issuperset(names.reads) for names in steps):
        return steps[-1].calls[:1]
    return ()


def _subjects(cases: list[DodonaCase], own: set[str]) -> list[str]:
    """A constant beside functions goes with the first of them, since a run of the program may wait for input."""
    subjects = [_subject(case, own) for case in cases]
    first = next((subject for subject in subjects if subject != PROGRAM), PROGRAM)
    return [
        first if name == PROGRAM and case.stdin is None and all(step.call for step in case.steps) else name
        for case, name in zip(cases, subjects, strict=True)
    ]


def _subject(case: DodonaCase, own: set[str]) -> str:
    if any(step.call is None for step in case.steps):
        return PROGRAM
    steps = _outside(case)
    if case.tab in own and any(case.tab in names.reads for names in steps):
        return case.tab
    # The last, outermost call is the one under test; the others make its arguments.
    called = [name for names in reversed(steps) for name in names.calls if name in own]
    mentioned = [name for names in steps for name in names.reads if name in own]
    return next(iter(called + mentioned), PROGRAM)


def _classes(steps: list[DodonaStep]) -> set[str]:
    """Beginners' functions get capitals too, so a name whose call gives a plain value or prints is no class."""
    called: set[str] = set()
    functions: set[str] = set()
    objects: set[str] = set()
    for step in steps:
        names = snippets.names(step.call or "")
        is_shown = (step.call or "").startswith(("repr(", "str(", "print(", "isinstance("))
        called.update(names.calls)
        objects.update(name for name in names.calls if is_shown or name == names.made_by or name in names.owners)
        if step.stdout or step.check or (step.returns and literal(step.returns) is not None):
            functions.add(snippets.outermost_call(step.call or ""))
    return {name for name in objects if name[0].isupper()} | set(filter(snippets.is_class_name, called - functions))


def _own_names(cases: list[DodonaCase]) -> set[str]:
    """Those that the student has to define, who may be asked to write `sum` or `round`."""
    called = {name for case in cases for names in _outside(case) for name in names.calls}
    builtins = {case.tab for case in cases} & called | {name for case in cases for name in _only_built_in(case)}
    return called - snippets.BUILTINS | builtins - {"print", "repr", "str", "open"}


def _stating(steps: tuple[DodonaStep, ...]) -> tuple[DodonaStep, ...]:
    """A case has to state something. Of a lone statement, Dodona asks that it runs and prints nothing."""
    if any(step != DodonaStep(step.call, step.args) for step in steps):
        return steps
    return (*steps[:-1], replace(steps[-1], stdout=""))


def _quiet(steps: tuple[DodonaStep, ...]) -> tuple[DodonaStep, ...]:
    """Where a part is about printing, printing nothing is an answer too."""
    return tuple(replace(step, stdout="") if step.returns == "None" and step.stdout is None else step for step in steps)


def _after_a_run(steps: tuple[DodonaStep, ...]) -> tuple[DodonaStep, ...]:
    """A script's variables exist once it has run."""
    return steps if any(step.call is None for step in steps) else (DodonaStep(), *steps)
