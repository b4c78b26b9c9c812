"""An edit that passes is probably right only if enough inputs have been tried on it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.authoring.audit.inputs import TOO_FEW, FurtherCases
from grader.authoring.audit.lazy import has_input
from grader.code.nodes import spans
from grader.code.parsing import parse_or_raise
from grader.code.scopes import CallGraph
from grader.exercise.draft import ExerciseDraft, PartDraft
from grader.model.suite import Suite
from grader.repair.edits import Edit


class Doubt(NamedTuple):
    """A part with too few inputs to tell whether the edits of its code that pass are right."""

    draft: PartDraft
    inputs: int
    edits: list[Edit]


def doubts(
    exercise: ExerciseDraft, suite: Suite, further: Mapping[str, FurtherCases], passing: Sequence[Edit]
) -> list[Doubt]:
    if not passing:
        return []
    graph = CallGraph(parse_or_raise(exercise.reference or "").body)
    sparse = {}
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        inputs = len(part.cases) + len(further[part.name].cases)
        # `generate` says which inputs there are, so where it gives few, those are all.
        if inputs < TOO_FEW and not draft.generator and any(map(has_input, part.cases)):
            sparse[part.name] = Doubt(draft, inputs, [])
    for edit in passing:
        edited = {name for statement, names in graph.binds.items() if spans(statement, edit.line) for name in names}
        users = [p.name for p in suite.parts if p.kind == "program" or edited & _code_of(p.name, suite, graph)]
        if all(name in sparse for name in users):
            for name in users:
                sparse[name].edits.append(edit)
    return [doubt for doubt in sparse.values() if doubt.edits]


def _code_of(part: str, suite: Suite, graph: CallGraph) -> set[str]:
    names = set(suite.names_of(part))
    return names | graph.reach(*names)
