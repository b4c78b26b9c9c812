"""The tracer's rows read against the source: which statement ran, with which values, and what it did."""

import ast
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from msgspec.structs import replace

from grader.code.nodes import Function, Loop, blocks, called, last_line, spans
from grader.code.source import Source
from grader.diagnose import trees
from grader.diagnose.expressions import evaluate
from grader.diagnose.rule import short
from grader.model.recording import StepRecording
from grader.model.result import TraceRow
from grader.model.values import Tree

EXCERPT_ROWS = 8


@dataclass(frozen=True)
class Executed:
    """One statement that ran once. For a call of a function, its `def`."""

    statement: ast.stmt
    row: TraceRow
    before: Mapping[str, str]
    """The function's variables before it, as text. `row` has those after it."""
    outcome: bool | None = None
    """For an `if` or a loop: whether its body ran next."""
    printed: str | None = None
    """For a `print`: its line of output, where each `print` of the step gave exactly one."""

    @property
    def line(self) -> int:
        return self.statement.lineno

    @property
    def is_call(self) -> bool:
        return isinstance(self.statement, Function) and self.row.function == self.statement.name

    @property
    def changes(self) -> dict[str, str]:
        return {name: text for name, text in self.row.variables.items() if self.before.get(name) != text}

    def value(self, node: ast.expr) -> Tree:
        """Just before the statement."""
        return evaluate(node, lambda name: trees.from_text(self.before.get(name, "…")))


def quote(code: Source, node: ast.expr | ast.stmt) -> str:
    """The node as the student typed it, short enough for a sentence."""
    return short(code.code(node) if node.lineno == node.end_lineno else ast.unparse(node).split("\n")[0], 60)


def executed(code: Source, steps: Sequence[StepRecording]) -> list[Executed]:
    """Ends at the first gap in the rows."""
    statements = _statement_by_line(code)
    done: list[Executed] = []
    for step in steps:
        rows = list(takewhile(lambda row: not row.skipped, step.rows))
        latest: dict[int, int] = {}
        """By call depth, the index of the last statement of the call that is running there."""
        start = len(done)
        for row in rows:
            if statement := statements.get(row.line):
                _add(done, latest, statement, row)
        if len(rows) < len(step.rows):
            break
        prints = [index for index in range(start, len(done)) if _is_print(done[index].statement)]
        if len(prints) == len(lines := step.observation.output.splitlines()):
            for index, line in zip(prints, lines, strict=True):
                done[index] = dataclasses.replace(done[index], printed=line)
        if 1 in latest and step.complete and not step.observation.raised and not step.observation.stop:
            done[latest[1]] = _settled(done[latest[1]], None)
    return done


def _is_print(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and called(statement.value) == "print"


def _add(done: list[Executed], latest: dict[int, int], statement: ast.stmt, row: TraceRow) -> None:
    new = Executed(statement, row, {})
    index = None if new.is_call else latest.get(row.depth)
    if index is not None:
        previous = done[index]
        if previous.statement is statement and index == len(done) - 1 and not isinstance(statement, Loop):
            # A statement of several lines has a row for each.
            done[index] = Executed(statement, row, previous.before)
            return
        done[index] = _settled(previous, statement)
        new = Executed(statement, row, previous.row.variables)
    latest[row.depth] = len(done)
    done.append(new if row.returned is None else _settled(new, None))


def _settled(step: Executed, following: ast.stmt | None) -> Executed:
    """With its outcome, now that it is known what ran next in the same call."""
    statement = step.statement
    if not isinstance(statement, ast.If | Loop) or statement.body[0].lineno == statement.lineno:
        return step
    entered = following is not None and any(spans(inner, following.lineno) for inner in statement.body)
    return Executed(statement, step.row, step.before, entered)


def _statement_by_line(code: Source) -> dict[int, ast.stmt]:
    """Of several statements on one line, the outermost and first."""
    found: dict[int, ast.stmt] = {}
    for node in code.nodes:
        if isinstance(node, ast.stmt):
            inner = blocks(node)
            first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
            last = max(inner[0][0].lineno - 1, node.lineno) if inner else last_line(node)
            for line in range(first, last + 1):
                found.setdefault(line, node)
    return found


def same_call_before(steps: Sequence[Executed], index: int) -> Iterator[int]:
    """The indexes of the earlier steps of the same call, the nearest first."""
    depth = steps[index].row.depth
    while index and not (steps[index].is_call and steps[index].row.depth == depth):
        index -= 1
        if steps[index].row.depth == depth:
            yield index


def same_call_after(steps: Sequence[Executed], index: int) -> Iterator[Executed]:
    depth = steps[index].row.depth
    for step in steps[index + 1 :]:
        if step.row.depth < depth or (step.row.depth == depth and step.is_call):
            return
        if step.row.depth == depth:
            yield step


def guard(code: Source, steps: Sequence[Executed], index: int) -> int | None:
    """The index of the test that let this step run: that of the nearest `if` around it."""
    choice = code.parents[steps[index].statement]
    if not isinstance(choice, ast.If):
        return None
    return next((earlier for earlier in same_call_before(steps, index) if steps[earlier].statement is choice), None)


def excerpt(steps: Sequence[Executed], focus: int) -> tuple[TraceRow, ...]:
    """The few steps that lead up to this one and follow from it, each with only the variables that it changed."""
    if sum(not step.is_call for step in steps) < 3:
        return ()
    kept = list(range(len(steps)))
    if len(steps) > EXCERPT_ROWS:
        depth = steps[focus].row.depth
        before = [index for index in range(focus) if steps[index].row.depth <= depth][-4:]
        after = [index for index in range(focus + 1, len(steps)) if steps[index].row.depth <= depth]
        ending = [index for index in after[-1:] if steps[index].row.returned is not None]
        kept = sorted({*before, focus, *after[:1], *ending})
    rows = []
    for previous, index in zip([-1, *kept], kept, strict=False):
        step = steps[index]
        row = replace(step.row, line=step.line, variables=step.changes, skipped=index - previous - 1)
        rows.append(replace(row, outcome=step.outcome))
    return tuple(rows) if len(rows) > 2 else ()
