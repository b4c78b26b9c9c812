"""The tracer's rows read against the source: which statement ran, with which values, and what it did.

`describe` gives the fields of one sentence in `report/phrases/step.toml`. All values in it are the student's own.
"""

import ast
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from grader.code.nodes import Function, Loop, blocks, called, each, last_line, spans
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.diagnose import trees
from grader.diagnose.expressions import evaluate
from grader.diagnose.rule import short
from grader.model.recording import StepRecording
from grader.model.result import TraceRow
from grader.model.values import Tree, number

Sentence = dict[str, Any]

MAX_VALUES = 4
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


def _same_call_after(steps: Sequence[Executed], index: int) -> Iterator[Executed]:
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


def values_in(code: Source, step: Executed, node: ast.AST) -> list[str]:
    """What the variables and items in the node were worth, each as `x = 5`."""
    inline = ast.Lambda | ast.comprehension
    local = {name for inner in ast.walk(node) if isinstance(inner, inline) for name in bound_names(inner)}
    return list(dict.fromkeys(_values(code, step, node, local)))[:MAX_VALUES]


def _values(code: Source, step: Executed, node: ast.AST, local: set[str]) -> Iterator[str]:
    if isinstance(node, ast.Name | ast.Attribute) and (name := ast.unparse(node)) in step.before:
        if name not in local and isinstance(node.ctx, ast.Load):
            yield f"{name} = {short(step.before[name], 50)}"
        return
    if isinstance(node, ast.Subscript | ast.Call) and local.isdisjoint(name.id for name in each(ast.Name, node)):
        tree = step.value(node)
        if tree != trees.UNKNOWN and not isinstance(getattr(node, "ctx", None), ast.Store):
            if isinstance(node, ast.Subscript):
                yield from _values(code, step, node.slice, local)
            yield f"{quote(code, node)} = {trees.show(tree)}"
            return
    for child in ast.iter_child_nodes(node):
        yield from _values(code, step, child, local)


def _ordered_pairs(step: Executed, test: ast.expr) -> Iterator[tuple[Tree, Tree]]:
    """The values on both sides of each `<`, `<=`, `>` or `>=` in the test."""
    for node in each(ast.Compare, [test]):
        sides = [step.value(side) for side in (node.left, *node.comparators)]
        for operator, left, right in zip(node.ops, sides, sides[1:], strict=False):
            if isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE):
                yield left, right


def _are_equal(left: Tree, right: Tree) -> bool:
    return left == right != trees.UNKNOWN or number(left) == number(right) is not None


def describe(code: Source, steps: Sequence[Executed], index: int) -> Sentence:
    """What this step did."""
    step = steps[index]
    statement = step.statement
    where: Sentence = {"line": step.line, "values": values_in(code, step, statement)}
    if step.is_call:
        return _call(steps, index)
    if step.printed is not None:
        return {**where, "does": "print", "text": short(repr(step.printed), 60)}
    match statement:
        case ast.If(test=test) | ast.While(test=test):
            return _test(code, step, test)
        case ast.For():
            return _rounds(code, steps, index, statement)
        case ast.Return(value=value) if value and step.row.returned is not None:
            written, returned = quote(code, value), short(step.row.returned, 60)
            values = [] if isinstance(value, ast.Name | ast.Attribute) else where["values"]
            values = [text for text in values if text != f"{written} = {returned}"]
            same = ast.unparse(value) == returned
            return {
                **where,
                "does": "return",
                "written": None if same else written,
                "value": returned,
                "values": values,
            }
        case ast.Break() | ast.Continue():
            loop = next(outer for outer in code.around(statement) if isinstance(outer, Loop))
            counter = loop.test if isinstance(loop, ast.While) else loop.target
            values = _state(step, [name.id for name in each(ast.Name, [counter])])
            return {**where, "does": type(statement).__name__.lower(), "loop": loop.lineno, "values": values}
    return _change(step, where)


def _state(step: Executed, names: Sequence[str]) -> list[str]:
    after = step.row.variables
    return [f"{name} = {short(after[name], 50)}" for name in dict.fromkeys(names) if name in after][:MAX_VALUES]


def _call(steps: Sequence[Executed], index: int) -> Sentence:
    step = steps[index]
    # A line gets its row when it is done, so the caller's comes after those of the call.
    caller = next((later for later in steps[index:] if later.row.depth < step.row.depth), None)
    assert isinstance(step.statement, Function)
    values = _state(step, [argument.arg for argument in each(ast.arg, step.statement.args)])
    if caller:
        return {"does": "call", "line": caller.line, "function": step.row.function, "values": values}
    return {"does": "start", "line": step.line, "function": step.row.function, "values": values}


def _test(code: Source, step: Executed, test: ast.expr) -> Sentence:
    assert isinstance(step.statement, ast.If | ast.While)
    pairs = list(_ordered_pairs(step, test))
    fields = {
        "line": step.line,
        "values": values_in(code, step, test),
        "equal": any(_are_equal(left, right) for left, right in pairs),
        "records": any(trees.items(left) and trees.items(right) for left, right in pairs),
    }
    if step.outcome is None:
        return {**fields, "does": "other"}
    does = "if" if isinstance(step.statement, ast.If) else "while"
    body = step.statement.body[0].lineno
    return {**fields, "does": does, "written": quote(code, test), "outcome": step.outcome, "body": body}


def _rounds(code: Source, steps: Sequence[Executed], index: int, loop: ast.For) -> Sentence:
    """All the rounds of the loop, this time that it is reached."""
    earlier = takewhile(lambda step: spans(loop, step.line), (steps[i] for i in same_call_before(steps, index)))
    later = takewhile(lambda step: spans(loop, step.line), _same_call_after(steps, index))
    turns = [step for step in (*reversed(list(earlier)), steps[index], *later) if step.statement is loop]
    if any(turn.outcome is None for turn in turns[:-1]) or turns[0].outcome is None:
        return {"does": "other", "line": loop.lineno, "values": values_in(code, turns[0], loop.iter)}
    names = [name.id for name in each(ast.Name, [loop.target])]
    taken = [", ".join(turn.row.variables.get(name, "…") for name in names) for turn in turns if turn.outcome]
    taken = [short(text if len(names) == 1 else f"({text})", 30) for text in taken]
    return {
        "does": "for",
        "line": loop.lineno,
        "variable": quote(code, loop.target),
        "taken": taken if len(taken) < 7 else [*taken[:2], "…", *taken[-2:]],
        "ended": turns[-1].outcome is False,
        "values": values_in(code, turns[0], loop.iter),
    }


def _change(step: Executed, where: Sentence) -> Sentence:
    named = [ast.unparse(node) for node in ast.walk(step.statement) if isinstance(node, ast.Name | ast.Attribute)]
    changes = step.changes
    assigned = [ast.unparse(target) for target in getattr(step.statement, "targets", ())]
    name = next((name for name in named if name in changes or (name in assigned and name in step.before)), None)
    if name is None:
        return {**where, "does": "other"}
    values = [text for text in where["values"] if not text.startswith(f"{name} = ")]
    old, new = step.before.get(name), step.row.variables.get(name, "…")
    old = None if old is None or old == new else short(old, 60)
    statement = step.statement
    forgets = bool(old) and isinstance(statement, ast.Assign) and name in assigned and named.count(name) == 1
    return {
        **where,
        "does": "change",
        "forgets": forgets,
        "variable": name,
        "old": old,
        "value": short(new, 60),
        "values": values,
    }


def describe_gap(steps: Sequence[Executed], index: int) -> Sentence:
    """How the code goes on after this step, where a repair does something in between."""
    step = steps[index]
    if step.is_call:
        return _call(steps, index)
    following = next(_same_call_after(steps, index), None)
    recent = [name for earlier in (index, *same_call_before(steps, index)) for name in steps[earlier].changes]
    return {"does": "gap", "line": step.line, "next": following and following.line, "values": _state(step, recent)[:3]}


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
