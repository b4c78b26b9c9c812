"""What one step did, as the fields of a sentence in `report/phrases/step.toml`. All values are the student's own."""

import ast
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from grader.code.nodes import Function, Loop, each, spans
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.diagnose import trees
from grader.diagnose.rule import short
from grader.diagnose.steps import Executed, quote, same_call_after, same_call_before
from grader.model.values import Tree, number

Sentence = dict[str, Any]

MAX_VALUES = 4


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
            return {**where, "does": type(statement).__name__.lower(), "values": values}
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
    return {**fields, "does": does, "written": quote(code, test), "outcome": step.outcome}


def _rounds(code: Source, steps: Sequence[Executed], index: int, loop: ast.For) -> Sentence:
    """All the rounds of the loop, this time that it is reached."""
    earlier = takewhile(lambda step: spans(loop, step.line), (steps[i] for i in same_call_before(steps, index)))
    later = takewhile(lambda step: spans(loop, step.line), same_call_after(steps, index))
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
    following = next(same_call_after(steps, index), None)
    recent = [name for earlier in (index, *same_call_before(steps, index)) for name in steps[earlier].changes]
    return {
        "does": "gap",
        "line": step.line,
        "after_loop": isinstance(step.statement, Loop) and step.outcome is False,
        "next": following and following.line,
        "values": _state(step, recent)[:3],
    }
