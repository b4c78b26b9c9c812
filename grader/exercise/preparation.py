"""A step such as `random.seed(1)` tests nothing. It belongs to the case after it, and is no case of its own."""

import ast
import builtins
import sys
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.code.scopes import CallGraph, bound_names, names_read
from grader.exercise.draft import CaseDraft, Stated

MAX_REPEATED_STEPS = 50


def joined(drafts: Iterable[CaseDraft], setup: str, names: Collection[str]) -> list[CaseDraft]:
    """`names` are those that the student has to define. Preparations after the last case are added to its end."""
    cases: list[CaseDraft] = []
    waiting: CaseDraft | None = None
    seed: CaseDraft | None = None
    for draft in drafts:
        if _only_prepares(draft, setup, names):
            waiting = _together(waiting, draft, keys_of=draft) if waiting else draft
            continue
        if waiting:
            seed = waiting if any("seed(" in (step.source or "") for step in waiting.case.trial.steps) else None
        before = waiting or (seed and _drawn_before(draft, seed, cases[-1]))
        cases.append(_together(before, draft, keys_of=draft) if before else draft)
        waiting = None
    if waiting and cases and not cases[-1].case.trial.collect:
        cases[-1] = _together(cases[-1], waiting, keys_of=cases[-1])
    return cases or ([waiting] if waiting else [])


def _drawn_before(draft: CaseDraft, seed: CaseDraft, previous: CaseDraft) -> CaseDraft:
    """A seed goes on for later cases. A pasted result also depends on the numbers that earlier calls have drawn."""
    trial = previous.case.trial
    can_be_repeated = not (trial.stdin or trial.files or trial.collect) and len(trial.steps) < MAX_REPEATED_STEPS
    return previous if can_be_repeated and any(stated.text for stated in draft.stated) else seed


def _together(first: CaseDraft, second: CaseDraft, keys_of: CaseDraft) -> CaseDraft:
    trial = replace(keys_of.case.trial, steps=first.case.trial.steps + second.case.trial.steps)
    return replace(
        keys_of,
        case=replace(keys_of.case, trial=trial),
        stated=first.stated + second.stated,
        alternatives=tuple(
            _together(first, other, other) if keys_of is second else other for other in keys_of.alternatives
        ),
    )


def _only_prepares(draft: CaseDraft, setup: str, names: Collection[str]) -> bool:
    """It states nothing, reaches nothing of the student's, and ends in a statement or in a call that is no question."""
    trial = draft.case.trial
    if draft.check or trial.collect or trial.files or trial.stdin or draft.case.points is not None:
        return False
    if any(stated != Stated(stated.line) for stated in draft.stated) or not all(step.source for step in trial.steps):
        return False
    try:
        own = [statement for step in trial.steps for statement in parse_or_raise(step.source or "").body]
        given = parse_or_raise(setup).body + own
    except UNREADABLE:
        return False
    read = {name for statement in own for name in names_read(statement)}
    if read.union(CallGraph(given).reach(*read)) & {*names, "print", "eval", "exec", "globals"}:
        return False
    if read - bound_names(given) - vars(builtins).keys() - sys.stdlib_module_names:
        return False
    match own[-1]:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name not in vars(builtins)
        case ast.Expr(value):
            return isinstance(value, ast.Call)
    return not isinstance(own[-1], ast.Assert)
