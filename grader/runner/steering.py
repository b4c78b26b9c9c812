"""Reads from a loop's source which of its variables decide what it does next, for runner/endless.py."""

import ast
import itertools
from collections.abc import Iterator
from typing import NamedTuple, TypeGuard

_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_ONLY_LOOK = ("len", "any", "all", "sum", "abs", "min", "max")
_ZERO = ast.Constant(0)

Loop = ast.While | ast.For


class Bound(NamedTuple):
    """A comparison of a counter, or of a list's length. It stays as it is once that has moved past the limit."""

    line: int
    measure: ast.expr
    direction: int
    limit: ast.expr


class ListAccess:
    """What a loop can see of a list or tuple that only grows. Its length matters only in a Bound."""

    def __init__(self) -> None:
        self.head = self.tail = 0
        """How many items are read at its start and at its end."""
        self.cursors: list[tuple[str, int]] = []
        """Counters that go up through it, each with an offset: `rows[i - 1]`. What they have passed is out of sight."""
        self.is_walked = False
        """By the `for` loop itself, which is such a cursor."""
        self.counted = 0
        """Up to how many times it matters that an item is there: 1 for `row in rows`, 3 for `rows.count(row) < 2`."""


class Steering(NamedTuple):
    read: list[str]
    """The names whose whole value matters."""
    collected: list[str]
    """Those that the loop only adds to, as in `total += x` and `found.append(x)`."""
    counters: list[str]
    """Those that move one way in fixed steps, and matter only in `bounds` and as cursors."""
    views: dict[str, ListAccess]
    bounds: list[Bound]


def steerings(loop: Loop) -> Iterator[Steering]:
    """The plain reading of a `while`, and one that leaves out more where there are counters or lists that only grow."""
    nodes = list(ast.walk(loop))
    has_scopes = any(isinstance(node, (ast.FunctionDef, ast.ClassDef)) for node in nodes)
    may_go_on = has_scopes or any(isinstance(node, ast.With) or hasattr(node, "handlers") for node in nodes)
    # Once these are reached the loop ends, and with it the attempt at a proof.
    exits = [*(node for node in nodes if isinstance(node, ast.Return)), *_before_an_exit(loop.body)]
    unreached = set() if may_go_on else {each for node in exits for each in ast.walk(node)}
    nodes = [node for node in nodes if node not in unreached]
    names = [node for node in nodes if isinstance(node, ast.Name)]
    added_to = set(_added_to(nodes))
    read = {node.id for node in names if node not in added_to}
    collected = sorted({node.id for node in names} - read)
    if isinstance(loop, ast.While):
        yield Steering(sorted(read), collected, [], {}, [])
    if has_scopes:
        return

    uses = _Uses(loop, nodes, collected)
    moving = read & uses.directions.keys() - {node.id for node in names if node not in uses.understood}
    moving = {name for name in moving if len(uses.directions[name]) == 1}
    moving -= {node.arg for node in nodes if isinstance(node, ast.arg)}
    # A cursor and its list are left out together, or not at all.
    pairs = [{name, counter} for name, view in uses.views.items() for counter, _ in view.cursors]
    while broken := [pair for pair in pairs if len(pair & moving) == 1]:
        moving.difference_update(*broken)
    views = {name: view for name, view in uses.views.items() if name in moving}
    if moving and (isinstance(loop, ast.While) or any(view.is_walked for view in views.values())):
        bounds = [
            Bound(line, measure, max(uses.directions[name]), limit)
            for name, line, measure, limit in uses.comparisons
            if name in moving
        ]
        yield Steering(sorted(read - moving), collected, sorted(moving - views.keys()), views, bounds)


def _before_an_exit(block: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements of each branch that always ends in `break` or `return`."""
    for branch in [each for node in block if isinstance(node, ast.If) for each in (node.body, node.orelse) if each]:
        may_continue = any(isinstance(each, ast.Continue) for node in branch for each in ast.walk(node))
        is_exit = isinstance(branch[-1], (ast.Break, ast.Return)) and not may_continue
        yield from branch if is_exit else _before_an_exit(branch)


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

    def __init__(self, loop: Loop, nodes: list[ast.AST], collected: list[str]) -> None:
        self.understood: set[ast.AST] = set()
        self.directions: dict[str, set[int]] = {}
        self.views: dict[str, ListAccess] = {}
        self.comparisons: list[tuple[str, int, ast.expr, ast.expr]] = []
        for node in nodes:
            self._find_step(node)
        if isinstance(loop, ast.For) and (view := self._view(loop.iter)):
            view.is_walked = True
        for node in nodes:
            self._find_reading(node, collected)
            if isinstance(node, (ast.If, ast.While)) and _is_seen_coming(node, loop):
                for condition in _conditions(node.test):
                    self._find_comparison(condition)

    def _find_step(self, node: ast.AST) -> None:
        match node:
            case ast.AugAssign(ast.Name() as name, sign, by):
                self._step([name], sign, by)
            case ast.Assign([ast.Name() as name], ast.BinOp(ast.Name() as left, sign, by)) if left.id == name.id:
                self._step([name, left], sign, by)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as name, "append"))):
                self._step([name], ast.Add(), ast.List([], ast.Load()))

    def _step(self, names: list[ast.Name], sign: ast.operator, by: ast.expr) -> None:
        match sign, by:
            case ast.Add(), ast.List() | ast.Tuple():
                self.views.setdefault(names[0].id, ListAccess())
            # With larger steps, a counter could outgrow what a float can hold, which ends the loop with an error.
            case ast.Add() | ast.Sub(), ast.Constant(int(size) | float(size)) if size < 1e9:
                pass
            case _:
                return
        self.directions.setdefault(names[0].id, set()).add(1 if isinstance(sign, ast.Add) else -1)
        self.understood.update(names)

    def _view(self, node: ast.expr) -> ListAccess | None:
        """Of the list that this names. The caller adds to it what is read there."""
        if isinstance(node, ast.Name) and node.id in self.views:
            self.understood.add(node)
            return self.views[node.id]
        return None

    def _find_reading(self, node: ast.AST, collected: list[str]) -> None:
        match node:
            case ast.Subscript(ast.Name(listed) as name, index, ast.Load()) if listed in self.views:
                self._find_index(name, index)
            case ast.Compare(_, [ast.In() | ast.NotIn()], [among]):
                depth = 0
                match among:
                    case ast.Subscript(whole, ast.Slice(None, ast.UnaryOp(ast.USub(), ast.Constant(int(depth))), None)):
                        among = whole
                if view := self._view(among):
                    view.counted, view.tail = max(view.counted, 1), max(view.tail, depth)
            case ast.Compare(ast.Call(ast.Attribute(among, "count")), [_], [ast.Constant(int(times))]):
                if view := self._view(among):
                    view.counted = max(view.counted, times + 1)
            case ast.Compare(left, [operator], [right]) if isinstance(operator, _COMPARISONS):
                for (counter, _), (length, _) in itertools.permutations(map(_with_offset, (left, right))):
                    if self._is_cursor(counter) and (view := self._view(_measured(length))):
                        self._add_cursor(view, counter, 0)
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                for shown in [each for argument in arguments for each in _shown(argument)]:
                    self.understood.add(shown)
                    if view := self._view(shown):
                        # That makes sure that its items run no code when they are printed.
                        view.counted = max(view.counted, 1)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(into), "append"), [ast.Name() as name])) | ast.AugAssign(
                ast.Name(into), ast.Add(), ast.Name() as name
            ) if into in collected and name.id not in self.views:
                self.understood.add(name)

    def _find_index(self, name: ast.Name, index: ast.expr) -> None:
        view, (start, offset) = self.views[name.id], _with_offset(index)
        match start:
            case ast.UnaryOp(ast.USub(), ast.Constant(int(depth))) if depth > 0 and not offset:
                view.tail = max(view.tail, depth)
            case ast.Constant(int(place)) if not offset:
                view.head = max(view.head, place + 1)
            case ast.Call(ast.Name("len"), [ast.Name(name.id) as measured]) if offset < 0:
                view.tail = max(view.tail, -offset)
                self.understood.add(measured)
            case _ if self._is_cursor(start):
                self._add_cursor(view, start, offset)
            case _:
                return
        self.understood.add(name)

    def _is_cursor(self, node: ast.expr) -> TypeGuard[ast.Name]:
        return isinstance(node, ast.Name) and self.directions.get(node.id) == {1} and node.id not in self.views

    def _add_cursor(self, view: ListAccess, counter: ast.Name, offset: int) -> None:
        view.cursors.append((counter.id, offset))
        self.understood.add(counter)

    def _find_comparison(self, condition: ast.expr) -> None:
        sides: list[tuple[ast.expr, ast.expr]] = [(condition, _ZERO)]
        match condition:
            case ast.Compare(left, [operator], [right]) if isinstance(operator, _COMPARISONS):
                sides = [(left, right), (right, left)]
            case ast.Name(listed) if listed in self.views:
                self.understood.add(condition)
                length = ast.Call(ast.Name("len"), [condition], [])
                self.comparisons.append((listed, condition.lineno, length, _ZERO))
                return
        for measure, limit in sides:
            match measure:
                case ast.Name() as name if name.id not in self.views:
                    pass
                case ast.Call(ast.Name("len"), [ast.Name() as name]) if name.id in self.views:
                    pass
                case _:
                    continue
            if not any(isinstance(each, ast.Name) and each.id in self.directions for each in ast.walk(limit)):
                self.understood.add(name)
                self.comparisons.append((name.id, condition.lineno, measure, limit))


def _with_offset(node: ast.expr) -> tuple[ast.expr, int]:
    """`i - 1` is `i` with -1."""
    match node:
        case ast.BinOp(start, ast.Add() | ast.Sub() as sign, ast.Constant(int(offset))):
            return start, offset if isinstance(sign, ast.Add) else -offset
    return node, 0


def _measured(node: ast.expr) -> ast.expr:
    """What a call of `len` is given. For anything else, something that names no list."""
    match node:
        case ast.Call(ast.Name("len"), [sized]):
            return sized
    return _ZERO


def _shown(argument: ast.expr) -> Iterator[ast.expr]:
    """The values that an argument of `print` only turns into text."""
    match argument:
        case ast.JoinedStr(pieces):
            yield from (each for piece in pieces for each in _shown(piece))
        case ast.FormattedValue(value, _, None):
            yield from _shown(value)
        case ast.Call(ast.Name("len"), [value]):
            yield value
        case _:
            yield argument


def _is_seen_coming(node: ast.If | ast.While, loop: Loop) -> bool:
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
