"""Runs one case under the tracer, and reads what the tracer wrote against the student's source."""

import ast
from collections import Counter
from itertools import pairwise
from typing import Annotated

import msgspec
from msgspec.structs import replace

from grader.code.source import Source
from grader.model.base import Data
from grader.model.observation import Observation
from grader.model.recording import Endless, Failure, Loop, Moment, Recording, Return, StepRecording
from grader.model.result import TraceRow
from grader.model.suite import Case
from grader.sandbox.session import Session

MAX_CHARACTERS = 2_000_000
MIN_TURNS = 3

_Count = Annotated[int, msgspec.Meta(ge=0, le=1 << 20)]
_Short = Annotated[str, msgspec.Meta(max_length=100)]
_Variables = msgspec.Meta(max_length=32)
_Rows = msgspec.Meta(max_length=256)
_Few = msgspec.Meta(max_length=64)


class _Row(Data, frozen=True):
    index: _Count
    line: int
    function: _Short
    variables: Annotated[dict[_Short, Annotated[str, msgspec.Meta(max_length=500)]], _Variables]
    returned: Annotated[str, msgspec.Meta(max_length=500)] | None
    depth: _Count = 1


class _Variable(Data, frozen=True, array_like=True):
    text: _Short
    fingerprint: int | None
    size: int
    number: int | float | None


_Turn = Annotated[dict[_Short, _Variable], _Variables]


class _Running(Data, frozen=True):
    function: _Short
    line: int
    turns: Annotated[dict[str, Annotated[list[_Turn], _Few]], _Few]


class _Written(Data, frozen=True):
    """What `runner.trace` writes."""

    arcs: Annotated[list[tuple[_Count, _Count, _Count]], msgspec.Meta(max_length=25_000)]
    path: Annotated[tuple[tuple[_Count, _Count], ...], msgspec.Meta(max_length=400)]
    rows: Annotated[list[_Row], _Rows]
    calls: Annotated[tuple[Moment, ...], _Few]
    returns: Annotated[tuple[Return, ...], _Few]
    failure: Failure | None
    running: Annotated[list[_Running], _Few] | None
    outer_rows: Annotated[list[_Row], _Rows] = []
    """Those of the outermost call alone, where it calls other functions."""


def record(session: Session, case: Case, seconds: float, code: Source) -> Recording | None:
    """What the case does, line by line. None for a hidden case, and where nothing could be recorded."""
    if case.kind == "hidden":
        return None
    (observations,) = list(session.run([replace(case.trial, trace=True)], seconds)) or [()]
    if not any(observation.trace for observation in observations):
        return None
    steps = []
    for step, observation in zip(case.trial.steps, observations, strict=False):
        steps.append(read(step.source, observation, code.tree, len(code.lines)))
        if not steps[-1].complete:
            session.restart()
            break
    return Recording(case, tuple(steps))


def read(source: str | None, observation: Observation, tree: ast.Module, last_line: int) -> StepRecording:
    """One step's recording. A trace that is missing or malformed gives an empty one."""
    written = _decode(observation.trace or "", last_line)
    observation = replace(observation, trace=None)
    if written is None:
        return StepRecording(source, observation, complete=False)
    complete = written.running is None
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
    returning = {line for node in ast.walk(tree) if isinstance(node, ast.Return) for line in _lines(node)}
    lines: Counter[int] = Counter()
    for _, line, count in written.arcs:
        lines[line] += count
    failed = complete and observation.raised and written.failure and written.failure.type == observation.raised.type
    return StepRecording(
        source,
        observation,
        complete,
        lines=dict(lines),
        path=written.path,
        loops={
            loop.lineno: _counted(loop, written.arcs)
            for loop in loops
            if loop.lineno in lines and loop.body[0].lineno > _header(loop).end_lineno  # type: ignore[operator]
        },
        calls=written.calls,
        returns=tuple(
            replace(end, fell_off=bool(tree.body) and end.value.type == "NoneType" and end.line not in returning)
            for end in written.returns
        ),
        failure=written.failure if failed else None,
        endless=_endless(written.running or [], loops),
        rows=_rows(written.rows, complete),
        outer_rows=_rows(written.outer_rows, complete),
    )


def _decode(text: str, last_line: int) -> _Written | None:
    if len(text) > MAX_CHARACTERS:
        return None
    try:
        written = msgspec.json.decode(text, type=_Written)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return None
    moments = [*written.calls, *written.returns, *([written.failure] if written.failure else [])]
    variables = [item for moment in moments for item in moment.variables.items()]
    variables += [(end.function, end.value) for end in written.returns]
    sound = (
        all(0 < line <= last_line for line, _ in written.path)
        and all(0 < line <= last_line for _, line, _ in written.arcs)
        and all(0 < row.line <= last_line for row in (*written.rows, *written.outer_rows))
        and all(0 < moment.line <= last_line and len(moment.function) <= 100 for moment in moments)
        and len(variables) <= 1000
        and all(max(len(name), len(variable.text), len(variable.type)) <= 100 for name, variable in variables)
    )
    return written if sound else None


def _lines(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


def _body(loop: ast.For | ast.While) -> range:
    return range(loop.body[0].lineno, _lines(loop.body[-1]).stop)


def _header(loop: ast.For | ast.While) -> ast.expr:
    return loop.test if isinstance(loop, ast.While) else loop.iter


def _counted(loop: ast.For | ast.While, arcs: list[tuple[int, int, int]]) -> Loop:
    body = _body(loop)
    header = range(loop.lineno, body.start)
    return Loop(loop.lineno, sum(count for old, new, count in arcs if old in header and new in body))


def _rows(rows: list[_Row], complete: bool) -> tuple[TraceRow, ...]:
    shown = []
    for previous, row in zip([0, *(row.index for row in rows)], rows, strict=False):
        skipped = max(row.index - previous - 1, 0)
        if skipped and not complete:
            break
        shown.append(TraceRow(row.line, row.function, row.variables, row.returned, skipped, row.depth))
    return tuple(shown)


def _endless(running: list[_Running], loops: list[ast.For | ast.While]) -> Endless | None:
    """The outermost loop that kept turning: those inside it do end, and those around it are waiting for it."""
    for call in running:
        for loop in sorted(loops, key=lambda loop: loop.lineno):
            turns = call.turns.get(str(loop.lineno), [])
            if turns and loop.lineno <= call.line < _body(loop).stop:
                return _explained(loop, call.function, turns) if len(turns) >= MIN_TURNS else None
    return None


def _explained(loop: ast.For | ast.While, function: str, turns: list[dict[str, _Variable]]) -> Endless:
    history = {name: [turn[name] for turn in turns] for name in turns[-1] if all(name in turn for turn in turns)}
    named = sorted(
        (node for node in ast.walk(_header(loop)) if isinstance(node, ast.Name | ast.Attribute)),
        key=lambda node: (node.lineno, node.col_offset),
    )
    condition = tuple(name for name in dict.fromkeys(map(_name, named)) if name in history)
    prints = [tuple((name, state.fingerprint) for name, state in turn.items()) for turn in turns]
    readable = all(state.fingerprint is not None for turn in turns for state in turn.values())
    measures = {name: _measures(history[name]) for name in (*condition, *history)}
    return Endless(
        loop.lineno,
        function,
        condition,
        unchanged={
            name: history[name][0].text
            for name in condition
            if history[name][0].fingerprint is not None and len(set(history[name])) == 1
        },
        repeats=isinstance(loop, ast.While) and readable and prints[-1] in prints[:-1],
        growing=tuple(name for name, seen in measures.items() if seen == sorted(seen) and _moves(seen)),
        shrinking=tuple(name for name, seen in measures.items() if seen[::-1] == sorted(seen) and _moves(seen)),
    )


def _name(node: ast.Name | ast.Attribute) -> str:
    if isinstance(node, ast.Name):
        return node.id
    return f"{node.value.id}.{node.attr}" if isinstance(node.value, ast.Name) else ""


def _measures(states: list[_Variable]) -> list[int | float]:
    numbers = [state.number for state in states if state.number is not None]
    if len(numbers) == len(states):
        return numbers
    # The size of a huge int says nothing of its sign.
    return [-state.size if state.text.startswith("-") else state.size for state in states]


def _moves(measures: list[int | float]) -> bool:
    return sum(old != new for old, new in pairwise(measures)) >= MIN_TURNS - 1
