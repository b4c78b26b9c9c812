"""A case that ran, seen at the step that matters, and the sorting of failures by how they fail."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from grader.diagnose import trees
from grader.diagnose.code import parse
from grader.model import values
from grader.model.attempt import Attempt
from grader.model.suite import Part
from grader.model.values import Tree

SYMPTOMS = ("call", "stop", "exception", "none", "type", "raises", "text", "exit-code", "checker", "value", "arguments")
"""The ways to fail. Those that hide the later ones come first."""


class Run:
    def __init__(self, attempt: Attempt, part: Part) -> None:
        self.attempt = attempt
        self.case = attempt.case
        self.mismatch = attempt.mismatch
        last = len(attempt.observations) - 1
        self.step = min(self.mismatch.step, last) if self.mismatch else last
        self.seen = attempt.observations[self.step]
        self.expected = self.case.expected[self.step]
        self.source = self.case.trial.steps[self.step].source
        self.comparison = self.case.comparison or part.comparison

    @cached_property
    def actual(self) -> Tree:
        return values.parse(self.seen.value) if self.seen.value else trees.UNKNOWN

    @cached_property
    def wanted(self) -> Tree:
        return values.parse(self.expected.value) if self.expected.value else trees.UNKNOWN

    @cached_property
    def expression(self) -> ast.expr | None:
        match parse(self.source or "").body:
            case [ast.Expr(value=value) | ast.Assign(value=value)]:
                return value
        return None

    @property
    def call(self) -> ast.Call | None:
        return self.expression if isinstance(self.expression, ast.Call) else None

    @cached_property
    def arguments(self) -> list[Tree]:
        """The positional ones, where the case is a single call."""
        return [trees.literal(node) for node in self.call.args] if self.call and len(self.case.expected) == 1 else []

    @property
    def size(self) -> int:
        trial = self.case.trial
        steps = sum(len(step.source or "") + len(" ".join(step.argv)) for step in trial.steps[: self.step + 1])
        return steps + len(trial.stdin or "") + sum(map(len, trial.files.values()))


def ran(attempts: Iterable[Attempt], part: Part, *, hidden: bool = False) -> list[Run]:
    """The visible cases that were run, or else the hidden ones."""
    return [Run(each, part) for each in attempts if each.observations and (each.case.kind == "hidden") == hidden]


def by_symptom(runs: list[Run]) -> list[tuple[str, list[Run]]]:
    """The failures that look alike, smallest first, with the most telling symptom in front."""
    if not any(run.mismatch for run in runs):
        return []
    # Some functions answer with a number or with "invalid". Then the other type is just a wrong answer.
    mixed = any(run.mismatch and run.mismatch.types for run in runs)
    answers: dict[str | None, set[str]] = defaultdict(set)
    for run in runs if mixed else ():
        answers[_method(run)].add(trees.kind(run.wanted))
    groups: dict[tuple[object, ...], list[Run]] = {}
    for run in sorted((run for run in runs if run.mismatch), key=lambda run: run.size):
        groups.setdefault(_symptom(run, answers[_method(run)]), []).append(run)
    return sorted(((str(key[0]), alike) for key, alike in groups.items()), key=lambda group: SYMPTOMS.index(group[0]))


def _method(run: Run) -> str | None:
    """What a step asks of an object. Each member has its own kinds of answer."""
    member = (run.call.func if run.call else run.expression) if len(run.case.expected) > 1 else None
    return member.attr if isinstance(member, ast.Attribute) else None


def _beside(run: Run) -> set[str]:
    """The types that the right answer has next to the place of the mismatch. One of those may only be out of place."""
    siblings = trees.items(run.wanted) or []
    for index in run.mismatch.path[:-1] if run.mismatch else ():
        siblings = (trees.items(siblings[index]) or []) if 0 <= index < len(siblings) else []
    return {trees.kind(item) for item in siblings}


def _symptom(run: Run, answers: set[str]) -> tuple[object, ...]:
    seen, mismatch = run.seen, run.mismatch
    assert mismatch
    if seen.stop:
        return "stop", seen.stop
    if (
        seen.raised
        and not seen.raised.frames
        and run.source
        and seen.raised.type != getattr(run.expected.raises, "type", "")
    ):
        return "call", seen.raised.type
    if run.expected.raises and mismatch.channel == "exception":
        return "raises", seen.raised and seen.raised.type
    if seen.raised and not run.expected.raises:
        return "exception", seen.raised.type, seen.line
    if mismatch.channel in ("arguments", "exit-code"):
        return (mismatch.channel,)
    if mismatch.channel == "value" and seen.value == values.NONE != run.expected.value:
        return ("none",)
    if run.expected.check:
        return ("checker",)
    if mismatch.channel != "value":
        return "text", mismatch.channel
    if mismatch.types and (
        mismatch.only_types or mismatch.types[1] not in (_beside(run) if mismatch.path else answers)
    ):
        return ("type",)
    return ("value",)
