"""Reads from a `while` loop's source which of its variables decide what it does next, for runner/endless.py."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_ONLY_LOOK = ("len", "any", "all", "sum", "abs", "min", "max")
_ZERO = ast.Constant(0)


class Bound(NamedTuple):
    """A comparison of a counter, or of a list's length. It stays as it is once that has moved past the limit."""

    line: int
    measure: ast.expr
    direction: int
    limit: ast.expr


class Steering(NamedTuple):
    read: list[str]
    """The names whose whole value matters."""
    collected: list[str]
    """Those that the loop only adds to, as in `total += x` and `found.append(x)`."""
    counters: list[str]
    """Those that move one way in fixed steps, and matter only in `bounds`."""
    tails: dict[str, int]
    """Lists that only grow, with how many of their last items matter. Their length matters only in `bounds`."""
    bounds: list[Bound]


def steerings(loop: ast.While) -> Iterator[Steering]:
    """The plain reading, and one that leaves out more where the loop has counters or lists that only grow."""
    nodes = list(ast.walk(loop))
    has_scopes = any(isinstance(node, (ast.FunctionDef, ast.ClassDef)) for node in nodes)
    may_go_on = has_scopes or any(isinstance(node, ast.With) or hasattr(node, "handlers") for node in nodes)
    # A `return` that is reached ends the loop, and with it the attempt at a proof.
    returned = {each for node in nodes if isinstance(node, ast.Return) for each in ast.walk(node)}
    names = [node for node in nodes if isinstance(node, ast.Name) and (may_go_on or node not in returned)]
    added_to = set(_added_to(nodes))
    read = {node.id for node in names if node not in added_to}
    collected = sorted({node.id for node in names} - read)
    yield Steering(sorted(read), collected, [], {}, [])
    if has_scopes:
        return

    uses = _Uses(loop, collected)
    moving = read & uses.directions.keys() - {node.id for node in names if node not in uses.understood}
    moving = {name for name in moving if len(uses.directions[name]) == 1}
    if moving:
        tails = {name: uses.depths.get(name, 0) for name in sorted(moving & uses.lists)}
        bounds = [
            Bound(line, measure, max(uses.directions[name]), limit)
            for name, line, measure, limit in uses.comparisons
            if name in moving
        ]
        yield Steering(sorted(read - moving), collected, sorted(moving - uses.lists), tails, bounds)


def _added_to(nodes: list[ast.AST]) -> Iterator[ast.Name]:
    for node in nodes:
        match node:
            case ast.AugAssign(ast.Name() as name, ast.Add()):
                yield name
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append"))):
                yield name
            case ast.Assign([ast.Name() as name], ast.BinOp(ast.Name() as left, ast.Add())) if left.id == name.id:
                yield from (name, left)


class _Uses:
    """The places where a loop uses a name as a counter, or as a list that only grows."""

    def __init__(self, loop: ast.While, collected: list[str]) -> None:
        self.understood: set[ast.AST] = set()
        self.directions: dict[str, set[int]] = {}
        self.lists: set[str] = set()
        self.depths: dict[str, int] = {}
        self.comparisons: list[tuple[str, int, ast.expr, ast.expr]] = []
        nodes = list(ast.walk(loop))
        for node in nodes:
            self._find_step(node)
        for node in nodes:
            self._find_reading(node, collected)
            if isinstance(node, (ast.If, ast.While)) and _is_seen_coming(node, loop):
                for condition in _conditions(node.test):
                    self._find_comparison(condition)

    def _find_step(self, node: ast.AST) -> None:
        match node:
            case ast.AugAssign(ast.Name() as name, ast.Add() | ast.Sub() as sign, ast.Constant(int(by) | float(by))):
                self._step(name, isinstance(sign, ast.Add), by)
            case ast.Assign(
                [ast.Name() as name],
                ast.BinOp(ast.Name() as left, ast.Add() | ast.Sub() as sign, ast.Constant(int(by) | float(by))),
            ) if left.id == name.id:
                self._step(name, isinstance(sign, ast.Add), by)
                self.understood.add(left)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append"))):
                self._step(name, True, 1)
                self.lists.add(name.id)

    def _step(self, name: ast.Name, is_up: bool, by: float) -> None:
        # With larger steps, a counter could outgrow what a float can hold, which ends the loop with an error.
        if by < 1e9:
            self.directions.setdefault(name.id, set()).add(1 if is_up else -1)
            self.understood.add(name)

    def _find_reading(self, node: ast.AST, collected: list[str]) -> None:
        match node:
            case ast.Subscript(ast.Name() as name, ast.UnaryOp(ast.USub(), ast.Constant(int(depth))), ast.Load()):
                if name.id in self.lists and depth > 0:
                    self.depths[name.id] = max(depth, self.depths.get(name.id, 0))
                    self.understood.add(name)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(into), "append"), [ast.Name() as name])) | ast.AugAssign(
                ast.Name(into), ast.Add(), ast.Name() as name
            ) if into in collected and name.id not in self.lists:
                self.understood.add(name)

    def _find_comparison(self, condition: ast.expr) -> None:
        sides: list[tuple[ast.expr, ast.expr]] = [(condition, _ZERO)]
        match condition:
            case ast.Compare(left, [operator], [right]) if isinstance(operator, _COMPARISONS):
                sides = [(left, right), (right, left)]
            case ast.Name(listed) if listed in self.lists:
                self.understood.add(condition)
                length = ast.Call(ast.Name("len"), [condition], [])
                self.comparisons.append((listed, condition.lineno, length, _ZERO))
                return
        for measure, limit in sides:
            match measure:
                case ast.Name() as name if name.id not in self.lists:
                    pass
                case ast.Call(ast.Name("len"), [ast.Name() as name]) if name.id in self.lists:
                    pass
                case _:
                    continue
            if not any(isinstance(each, ast.Name) and each.id in self.directions for each in ast.walk(limit)):
                self.understood.add(name)
                self.comparisons.append((name.id, condition.lineno, measure, limit))


def _is_seen_coming(node: ast.If | ast.While, loop: ast.While) -> bool:
    """Whether a tracer that looks at the start of the line sees the values that the test will have."""
    if node.test.end_lineno != node.lineno:
        return False
    if isinstance(node, ast.While) and node is not loop and node.body[0].lineno == node.lineno:
        return False
    return not any(
        isinstance(each, ast.NamedExpr)
        or (isinstance(each, ast.Call) and getattr(each.func, "id", "") not in _ONLY_LOOK)
        for each in ast.walk(node.test)
    )


def _conditions(test: ast.expr) -> Iterator[ast.expr]:
    match test:
        case ast.BoolOp(_, operands):
            for operand in operands:
                yield from _conditions(operand)
        case ast.UnaryOp(ast.Not(), operand):
            yield from _conditions(operand)
        case _:
            yield test
