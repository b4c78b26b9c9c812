"""Sorts the cases into parts, by the function or class of the student's that each one is about."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from grader.dodona import code, grouping
from grader.dodona.draft import Case, Step
from grader.model.suite import PartKind

PROGRAM = ""


@dataclass
class Part:
    kind: PartKind
    cases: list[Case] = field(default_factory=list)


def parts(cases: list[Case]) -> dict[str, Part]:
    """By name; the program's is PROGRAM."""
    cases = [_each(case, grouping.with_imports) for case in cases]
    cases = [case if case.writes else _each(case, _stating) for case in cases]
    called = {name for case in cases for names in _outside(case) for name in names.calls}
    # A student may be asked to write `sum` or `round`.
    builtins = {case.tab for case in cases} & called | {name for case in cases for name in _only_built_in(case)}
    own = called - code.BUILTINS | builtins - {"print", "repr", "str", "open"}
    classes = {name for case in cases for name in _classes(case) if name in own}
    found: dict[str, Part] = {}
    subjects = [_subject(case, own) for case in cases]
    for case, name in zip(cases, subjects, strict=True):
        if name == PROGRAM and case.stdin is None and all(step.call for step in case.steps):
            # A constant beside functions needs no run of the main program, which may well wait for input.
            name = next((subject for subject in subjects if subject != PROGRAM), PROGRAM)
        if name == PROGRAM:
            case = _each(case, _after_a_run)
        kind: PartKind = "program" if name == PROGRAM else "class" if name in classes else "function"
        found.setdefault(name, Part(kind)).cases.append(case)
    for part in found.values():
        if part.kind != "program" and any(step.stdout for case in part.cases for step in case.steps):
            part.cases = [_each(case, _quiet) for case in part.cases]
    return found


def _each(case: Case, change: Callable[[tuple[Step, ...]], tuple[Step, ...]]) -> Case:
    alternatives = tuple(replace(other, steps=change(other.steps)) for other in case.alternatives)
    return replace(case, steps=change(case.steps), alternatives=alternatives)


def _outside(case: Case) -> list[code.Names]:
    """For each step, the names that no earlier step has made."""
    bound: set[str] = set()
    found = []
    for step in case.steps:
        names = code.names(step.call or "")
        reads, calls = (tuple(name for name in used if name not in bound) for used in (names.reads, names.calls))
        found.append(replace(names, reads=reads, calls=calls))
        bound |= names.binds
    return found


def _only_built_in(case: Case) -> tuple[str, ...]:
    """The outermost call of a case that would otherwise test nothing of the student's."""
    steps = _outside(case)
    if all(step.call for step in case.steps) and all(code.BUILTINS.issuperset(names.reads) for names in steps):
        return steps[-1].calls[:1]
    return ()


def _subject(case: Case, own: set[str]) -> str:
    if any(step.call is None for step in case.steps):
        return PROGRAM
    steps = _outside(case)
    if case.tab in own and any(case.tab in names.reads for names in steps):
        return case.tab
    # What comes earlier, or deeper in a line, only makes the arguments.
    called = [name for names in reversed(steps) for name in names.calls if name in own]
    mentioned = [name for names in steps for name in names.reads if name in own]
    return next(iter(called + mentioned), PROGRAM)


def _classes(case: Case) -> list[str]:
    """Beginners' functions get capitals too, so a class also has to be used as one."""
    found = []
    for step in case.steps:
        names = code.names(step.call or "")
        shown = (step.call or "").startswith(("repr(", "str(", "print(", "isinstance("))
        found += [name for name in names.calls if shown or name == names.made_by or name in names.owners]
    return [name for name in found if name[0].isupper()]


def _stating(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A case has to state something. Of a lone statement, Dodona asks that it runs and prints nothing."""
    if any(step != Step(step.call, step.args) for step in steps):
        return steps
    return (*steps[:-1], replace(steps[-1], stdout=""))


def _quiet(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """Where a part is about printing, printing nothing is an answer too."""
    return tuple(replace(step, stdout="") if step.returns == "None" and step.stdout is None else step for step in steps)


def _after_a_run(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """A script's variables exist once it has run."""
    return steps if any(step.call is None for step in steps) else (Step(), *steps)
