"""A list that is changed while a loop goes over it. That is often harmless, so it has to be shown to matter."""

import ast
from collections.abc import Iterator

from grader.diagnose.code import called, mutations, spans, stores
from grader.diagnose.evidence import Evidence
from grader.diagnose.messages import says
from grader.diagnose.rule import found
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


def over_a_copy(evidence: Evidence) -> str | None:
    """The source with the suspect loop going over a copy. If the example then ends otherwise, the change matters."""
    for _, items, _ in _suspects(evidence):
        lines = list(evidence.code.lines)
        line = lines[items.lineno - 1].encode()
        lines[items.lineno - 1] = (line[: items.end_col_offset] + b".copy()" + line[items.end_col_offset :]).decode()
        return "\n".join(lines)
    return None


def changed_while_looping(evidence: Evidence) -> Finding | None:
    for loop, items, change in _suspects(evidence) if evidence.copy_matters else ():
        return found("changed-while-looping", "default", change.lineno, variable=items.id, loop=loop.lineno)
    return None


def shortened_while_counting(evidence: Evidence) -> Finding | None:
    """`range(len(items))` still counts up to the old length."""
    node = evidence.culprit(ast.Subscript) if says(evidence.raised, "IndexError") else None
    if not node or not isinstance(node.value, ast.Name) or not isinstance(node.slice, ast.Name):
        return None
    name = node.value.id
    for loop in evidence.reached(ast.For):
        counts = called(loop.iter) == "range" and ast.unparse(loop.target) == node.slice.id
        if not counts or not spans(loop, evidence.line) or not _stays_within(loop, name):
            continue
        rebound = next((store for store in stores(loop.body, name) if evidence.times(store)), None)
        if change := _shifts(evidence, loop, name, ("pop", "remove")) or rebound:
            return found("changed-while-looping", "range", change.lineno, variable=name, loop=loop.lineno)
    return None


def _stays_within(loop: ast.For, name: str) -> bool:
    """Left alone, the list would have had every index that the range gives."""
    match loop.iter:
        case ast.Call(args=[stop] | [_, stop]):
            return ast.unparse(stop) in (f"len({name})", f"len({name}) - 1")
    return False
