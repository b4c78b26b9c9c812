"""Inputs that an exercise lacks but could have had. Only one of those can prove that an edit is wrong."""

import ast
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from grader.authoring.audit.variations import Boundaries, boundaries, shuffled, variations
from grader.authoring.observations import observe
from grader.code.nodes import Function
from grader.code.source import Source
from grader.exercise.build import furnished
from grader.exercise.draft import CaseDraft, ExerciseDraft, Generator, PartDraft, Stated
from grader.exercise.expectations import settle
from grader.exercise.generate import Drawing, input_of, with_generated
from grader.model.suite import Case, Part, Suite
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError, judge
from grader.verdict.program import program_for

DRAWS = 300
VARIATIONS = 200
TOO_FEW = 10

Origin = Literal["generate", "variations", "annotations"]


class FurtherCases(NamedTuple):
    cases: tuple[Case, ...]
    """With the reference's results, the smallest first."""
    origins: dict[int, Origin]
    """By the `id` of a case."""


def further_cases(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> dict[str, FurtherCases]:
    bounds = boundaries(exercise.reference or "")
    varied = [
        # Annotations give only small values, and state no bounds that a variation could overstep.
        _varied(exercise, suite, part, bounds, sandbox) if not draft.generator or draft.generator.annotated else []
        for draft, part in zip(exercise.parts, suite.parts, strict=True)
    ]
    drawing = [_with_generator(exercise, d, len(trials)) for d, trials in zip(exercise.parts, varied, strict=True)]
    # Chance seldom hits the one number where a comparison tips.
    aimed = Drawing(pool=1, marks=tuple(sorted(bounds.numbers)))
    drawn, _ = with_generated(replace(exercise, parts=tuple(drawing)), aimed)
    found = {}
    for draft, part, trials, more in zip(exercise.parts, suite.parts, varied, drawn, strict=True):
        origin: Origin = "generate" if draft.generator else "annotations"
        inputs: list[tuple[Origin, CaseDraft]] = [
            (origin, furnished(draft, case)) for case in more.cases if case.case.kind == "generated"
        ]
        inputs += [("variations", case) for case in trials]
        known = {input_of(case.trial) for case in part.cases}
        inputs = [(origin, case) for origin, case in inputs if input_of(case.case.trial) not in known]
        found[part.name] = _with_results(exercise, suite, draft, part, inputs, sandbox)
    return found


def _varied(exercise: ExerciseDraft, suite: Suite, part: Part, bounds: Boundaries, sandbox: Sandbox) -> list[CaseDraft]:
    """Lists that are sorted in every case stay so, unless the reference shows that their order does not matter."""
    drafts = variations(part, bounds, VARIATIONS)
    pairs = [(draft.case.trial, other) for draft in drafts for other in shuffled(draft.case)]
    if not pairs:
        return drafts
    with sandbox.open(program_for(suite, exercise.reference or "", {})) as session:
        runs = observe(session, [trial for pair in pairs for trial in pair], part.seconds / 3, fresh=suite.fresh)
        results = ([(step.value, step.output, step.stop) for step in seen] for seen in runs)
        if any(first != next(results, None) for first in results):
            return drafts
    return variations(part, bounds._replace(any_order=True), VARIATIONS)


def _with_generator(exercise: ExerciseDraft, draft: PartDraft, varied: int) -> PartDraft:
    if draft.generator:
        return replace(draft, generator=replace(draft.generator, count=DRAWS))
    if varied < TOO_FEW and draft.part.kind == "function" and (types := _annotations(exercise, draft.part)):
        return replace(draft, generator=Generator(draft.line, DRAWS, types, annotated=True))
    return draft


def _annotations(exercise: ExerciseDraft, part: Part) -> dict[str, str]:
    """Of the function's parameters, where each has one."""
    function = Source.read(exercise.reference or "").definitions.get(part.name)
    parameters = [p for p in function.args.args if p.arg in part.parameters] if isinstance(function, Function) else []
    types = {p.arg: ast.unparse(p.annotation) for p in parameters if p.annotation}
    return types if len(types) == len(part.parameters) else {}


def _with_results(
    exercise: ExerciseDraft,
    suite: Suite,
    draft: PartDraft,
    part: Part,
    inputs: Sequence[tuple[Origin, CaseDraft]],
    sandbox: Sandbox,
) -> FurtherCases:
    """Without the inputs on which the reference fails, or is slower than a case may be."""
    source = exercise.reference or ""
    with sandbox.open(program_for(suite, source, {})) as session:
        runs = list(observe(session, [case.case.trial for _, case in inputs], part.seconds / 3, fresh=suite.fresh))
    steps = [step for case in part.cases for step in case.expected]
    draft = replace(
        draft,
        cases=tuple(
            replace(case, stated=(Stated(None),) * len(case.case.trial.steps)) for _, case in inputs[: len(runs)]
        ),
        prints=any(step.output for step in steps) if draft.prints is None else draft.prints,
        raises=(*draft.raises, *(step.raises.type for step in steps if step.raises)),
    )
    cases = settle(draft, runs).cases
    try:
        mismatches = judge(suite, part, list(zip(cases, runs, strict=True)), source, sandbox)
    except CheckerError:
        return FurtherCases((), {})  # A checker may be written for its own cases alone.
    kept = [(case, each[0]) for case, each, wrong in zip(cases, inputs, mismatches, strict=False) if not wrong]
    return FurtherCases(tuple(case for case, _ in kept), {id(case): origin for case, origin in kept})
