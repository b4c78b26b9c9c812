"""A list is changed while it is in use. That is often harmless, so it has to be shown to matter."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from grader.code.nodes import RESIZING, Loop, called, each, mutations, spans
from grader.code.patch import patched
from grader.code.scopes import stores
from grader.diagnose import trees
from grader.diagnose.error_messages import says
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.diagnose.steps import Executed
from grader.model.result import Finding


def _shifts(evidence: Evidence, loop: ast.For, name: str, methods: tuple[str, ...]) -> ast.expr | None:
    """A change in the loop that moved the items in the example."""
    for change in mutations(loop.body, name):
        moves = called(change) in methods or isinstance(getattr(change, "ctx", None), ast.Del)
        if moves and evidence.times(change):
            return change
    return None


def _suspects(evidence: Evidence) -> Iterator[tuple[ast.For, ast.Name, ast.expr]]:
    for loop in evidence.reached(ast.For) if evidence.symptom not in ("stop", "none", "type") else ():
        match loop.iter:
            case (ast.Name() as items) | ast.Call(func=ast.Name(id="enumerate"), args=[ast.Name() as items]):
                if change := _shifts(evidence, loop, items.id, ("pop", "remove", "insert")):
                    yield loop, items, change


def loop_over_copy(evidence: Evidence) -> str | None:
    """An experiment: if the example ends otherwise when the loop goes over a copy, the change matters."""
    for _, items, _ in _suspects(evidence):
        return patched(evidence.code.text, [evidence.code.replace(items, f"{items.id}.copy()")])
    return None


def _stale_read(evidence: Evidence) -> tuple[Executed, ast.Subscript, Loop] | None:
    """The first step that computes an item of a list from another that the same loop has already replaced."""
    replaced: set[tuple[Loop, str, int]] = set()
    for step in evidence.executed if evidence.symptom == "value" else ():
        match step.statement, evidence.code.loops_at(step.line)[-1:]:
            case ast.Assign(targets=[ast.Subscript(value=ast.Name(id=name)) as target], value=value), [loop]:
                for read in each(ast.Subscript, [value]):
                    if ast.unparse(read.value) == name and (loop, name, _position(step, read)) in replaced:
                        return step, read, loop
                if (position := _position(step, target)) is not None:
                    replaced.add((loop, name, position))
    return None


def _position(step: Executed, node: ast.Subscript) -> int | None:
    index, length = step.value(node.slice), trees.length(step.value(node.value))
    return index % length if type(index) is int and length else None


def read_from_copy(evidence: Evidence) -> str | None:
    """An experiment: the line reads from a copy that is made before the loop."""
    if not (stale := _stale_read(evidence)):
        return None
    step, read, loop = stale
    code, name = evidence.code, ast.unparse(read.value)
    reads = [node for node in each(ast.Subscript, step.statement) if isinstance(node.ctx, ast.Load)]
    patches = [code.replace(node.value, f"{name}__old") for node in reads if ast.unparse(node.value) == name]
    return patched(code.text, [code.before(loop, f"{name}__old = {name}[:]"), *patches])


def reads_overwritten(evidence: Evidence) -> Finding | None:
    if evidence.experiments.get("read_from_copy") != "passes" or not (stale := _stale_read(evidence)):
        return None
    step, read, loop = stale
    start = next(earlier for earlier in evidence.executed if earlier.statement is loop)
    position, old = _position(step, read), trees.sequence(start.value(read.value))
    if position is None or not old or position >= len(old) or old[position] == step.value(read):
        return None
    return found(
        "reads-overwritten",
        "default",
        step.line,
        asked=f"{ast.unparse(read.value)}[{position}]",
        written=evidence.quote(read),
        old=trees.show(old[position]),
        value=trees.show(step.value(read)),
    )


def changed_while_looping(evidence: Evidence) -> Finding | None:
    for loop, items, change in _suspects(evidence) if "loop_over_copy" in evidence.experiments else ():
        return found("changed-while-looping", "default", change.lineno, variable=items.id, loop=loop.lineno)
    return None


def shortened_while_counting(evidence: Evidence) -> Finding | None:
    """`range(len(items))` still counts up to the old length."""
    node = evidence.culprit(ast.Subscript) if says(evidence.raised, "IndexError") else None
    if not node or not isinstance(node.value, ast.Name) or not isinstance(node.slice, ast.Name):
        return None
    name, index = node.value.id, evidence.value(node.slice)
    for loop in evidence.code.loops_at(evidence.line):
        if isinstance(loop, ast.For) and called(loop.iter) == "range" and ast.unparse(loop.target) == node.slice.id:
            if any(
                called(each) in ("insert", "append") and evidence.times(each) for each in mutations(loop.body, name)
            ):
                continue  # It may be as long as it was by the end of each round.
            start = _last_start(evidence, loop)
            # Left alone, the list would have had this index.
            if start and type(index) is int and 0 <= index < (trees.length(start.value(node.value)) or 0):
                rebound = next((store for store in stores(loop.body, name) if evidence.times(store)), None)
                if change := _shifts(evidence, loop, name, ("pop", "remove")) or rebound:
                    return found("changed-while-looping", "range", change.lineno, variable=name, loop=loop.lineno)
    return None


def _last_start(evidence: Evidence, loop: ast.For) -> Executed | None:
    """The step at which the example last entered the loop."""
    own = [step for step in evidence.executed if step.row.function == evidence.executed[-1].row.function]
    entries = [step for before, step in pairwise(own) if step.statement is loop and not spans(loop, before.line)]
    return entries[-1] if entries else None


def _ambiguous_search(evidence: Evidence) -> tuple[Executed, ast.Call] | None:
    """The first `.remove(x)` or `.index(x)` on a list that has `x` more than once."""
    for step in evidence.executed if evidence.symptom == "value" else ():
        for call in evidence.code.at(ast.Call, step.line):
            match call:
                case ast.Call(func=ast.Attribute(value=holder, attr="remove" | "index"), args=[item]):
                    items = trees.sequence(step.value(holder)) or []
                    if trees.keys(items).count(trees.key(step.value(item))) > 1:
                        return step, call
    return None


def take_last_match(evidence: Evidence) -> str | None:
    """An experiment: the method takes the last of the equal items."""
    if not (search := _ambiguous_search(evidence)):
        return None
    code, call = evidence.code, search[1]
    assert isinstance(call.func, ast.Attribute)
    holder, item = code.atom(call.func.value), code.code(call.args[0])
    last = f"({holder}.__len__() - 1 - {holder}[::-1].index({item}))"
    return patched(code.text, [code.replace(call, last if called(call) == "index" else f"{holder}.pop({last})")])


def takes_first_match(evidence: Evidence) -> Finding | None:
    if evidence.experiments.get("take_last_match") != "passes" or not (search := _ambiguous_search(evidence)):
        return None
    step, call = search
    assert isinstance(call.func, ast.Attribute)
    item, items = (trees.show(step.value(node)) for node in (call.args[0], call.func.value))
    return found("first-match", call.func.attr, call.lineno, written=evidence.quote(call), item=item, items=items)


def shared_rows(evidence: Evidence) -> Finding | None:
    """`[[0] * n] * n` holds one row many times, and the example changes a row."""
    for node in evidence.reached(ast.Assign) if evidence.has_result else ():
        match node.value:
            case ast.BinOp(left=ast.List(elts=[ast.List() | ast.BinOp(left=ast.List())]), op=ast.Mult()):
                changes: list[ast.Subscript | ast.Attribute] = [
                    *(place for place in evidence.reached(ast.Subscript) if isinstance(place.ctx, ast.Store)),
                    *(method for method in evidence.reached(ast.Attribute) if method.attr in RESIZING),
                ]
                holders = [ast.unparse(each.value.value) for each in changes if isinstance(each.value, ast.Subscript)]
                if ast.unparse(node.targets[0]) in holders:
                    return found("shared-rows", "default", node.lineno, written=evidence.quote(node.value))
    return None


RULES: tuple[Rule, ...] = (
    changed_while_looping,
    shortened_while_counting,
    reads_overwritten,
    takes_first_match,
    shared_rows,
)
