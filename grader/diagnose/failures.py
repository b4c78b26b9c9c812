"""A case that ran, seen at the step that matters, and the grouping of failures by their symptom."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from grader.code.source import Source
from grader.diagnose import trees
from grader.model import values
from grader.model.case_run import CaseRun, Mismatch
from grader.model.observation import Observation
from grader.model.suite import Part
from grader.model.values import Tree
from grader.verdict.compare.steps import as_compared

SYMPTOMS = ("call", "stop", "exception", "none", "type", "raises", "text", "exit-code", "checker", "value", "arguments")
"""The ways to fail. Those that hide the later ones come first."""


class Run:
    def __init__(self, attempt: CaseRun, part: Part) -> None:
        self.attempt = attempt
        self.case = attempt.case
        self.mismatch = attempt.mismatch
        last = len(attempt.observations) - 1
        self.step = min(self.mismatch.step, last) if self.mismatch else last
        self.source = self.case.trial.steps[self.step].source
        self.comparison = self.case.comparison or part.comparison
        self.observed = attempt.observations[self.step]
        self.expected, self.seen = as_compared(self.case.expected[self.step], self.observed, self.comparison)

    @cached_property
    def actual(self) -> Tree:
        return values.parse(self.seen.value) if self.seen.value else trees.UNKNOWN

    @cached_property
    def wanted(self) -> Tree:
        return values.parse(self.expected.value) if self.expected.value else trees.UNKNOWN

    @cached_property
    def expression(self) -> ast.expr | None:
        match Source.read(self.source or "").tree.body:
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
    def outcome(self) -> tuple[object, ...]:
        return outcome(self.observed)

    @property
    def size(self) -> int:
        trial = self.case.trial
        steps = sum(len(step.source or "") + len(" ".join(step.argv)) for step in trial.steps[: self.step + 1])
        return steps + len(trial.stdin or "") + sum(map(len, trial.files.values()))


def outcome(seen: Observation) -> tuple[object, ...]:
    """Equal for two runs of a step that did the same."""
    # An object's address is another in each process.
    value, output = (re.sub(r" at 0x[0-9a-f]+", "", text or "") for text in (seen.value, seen.output))
    return value, seen.stop, seen.raised and seen.raised.type, output, seen.files, seen.changes


def ran(attempts: Iterable[CaseRun], part: Part, *, hidden: bool = False) -> list[Run]:
    """The visible cases that were run, or else the hidden ones."""
    return [Run(each, part) for each in attempts if each.observations and (each.case.kind == "hidden") == hidden]


def by_symptom(runs: list[Run]) -> list[tuple[str, list[Run]]]:
    """The failures that look alike, the best example first, in the order of SYMPTOMS."""
    if not any(run.mismatch for run in runs):
        return []
    # Some functions answer with a number or with "invalid". Then the other type is just a wrong answer.
    mixed = any(run.mismatch and run.mismatch.types for run in runs)
    answers: dict[str | None, set[str]] = defaultdict(set)
    for run in runs if mixed else ():
        answers[_method(run)].add(trees.kind(run.wanted))
    groups: dict[tuple[object, ...], list[Run]] = {}
    for run in sorted((run for run in runs if run.mismatch), key=_example_cost):
        groups.setdefault(_symptom(run, answers[_method(run)]), []).append(run)
    return sorted(((str(key[0]), alike) for key, alike in groups.items()), key=lambda group: SYMPTOMS.index(group[0]))


def _example_cost(run: Run) -> float:
    """Low for a small example that still shows a pattern. `f([0])` is smaller than `f([3, 1, 2])`, but says less."""
    if run.seen.stop or (run.seen.raised and run.seen.raised.type == "RecursionError"):
        return run.size
    given = run.arguments or [trees.from_text(word) for word in (run.case.trial.stdin or "")[:200].split()[:8]]
    unchanged = any(trees.sequence(tree) == trees.sequence(run.wanted) is not None for tree in given)
    trivial = unchanged + (trees.length(run.wanted) == 0)
    return run.size / 12 + sum(map(_input_cost, given)) + 2 * trivial


def _input_cost(tree: Tree) -> float:
    if (number := values.number(tree)) is not None:
        # With 0 or 1, many wrong formulas look like the right one.
        return (abs(number) < 2) + (number < 0) / 2
    length, items = trees.length(tree), trees.sequence(tree) or []
    if length is None:
        return 0
    repeats = len(items) - len(set(trees.keys(items)))
    odd = sum(item in (None, "") for item in items)
    return (8, 6, 3, 0, 0)[length] + repeats * 0.7 + odd if length < 5 else (length - 4) / 2 + repeats * 0.7 + odd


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
    """One of SYMPTOMS, and what else failures must share to look alike."""
    mismatch = run.mismatch
    assert mismatch
    if ending := _abrupt_end(run, mismatch):
        return ending
    if mismatch.channel in ("arguments", "exit-code"):
        return (mismatch.channel,)
    if mismatch.channel == "value" and run.seen.value == values.NONE != run.expected.value:
        return ("none",)
    if run.expected.check:
        return ("checker",)
    if mismatch.channel != "value":
        return "text", mismatch.channel
    usual = _beside(run) if mismatch.path else answers
    return ("type",) if mismatch.types and (mismatch.only_types or mismatch.types[1] not in usual) else ("value",)


def _abrupt_end(run: Run, mismatch: Mismatch) -> tuple[object, ...] | None:
    seen, raised, wanted = run.seen, run.seen.raised, run.expected.raises
    if seen.stop:
        return "stop", seen.stop
    in_the_case = raised and run.source and not raised.frames and not raised.helper
    if raised and in_the_case and raised.type != (wanted and wanted.type):
        return "call", raised.type
    if wanted:
        return ("raises", raised and raised.type) if mismatch.channel == "exception" else None
    return ("exception", raised.type, seen.line) if raised else None
