"""Which global names a piece of code reads, binds and changes.

The grader has an analysis of its own (`grader.code`). This one runs in the sandbox, because a verdict rests on it and
only the sandbox's Python is sure to know the file's syntax.
"""

import ast
import builtins
from collections.abc import Iterable, Iterator
from typing import NamedTuple

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
BUILTINS = frozenset(vars(builtins)) | {"exit", "quit"}

_SCOPES = (*DEFINITIONS, ast.Lambda, *COMPREHENSIONS)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_NAMED = (*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar)
# These change their object even where their result is used. Any method whose result is dropped is taken to do so.
_CHANGING_METHODS = frozenset(
    ("pop", "popitem", "popleft", "setdefault", "read", "readline", "append", "add", "extend", "update", "insert")
)
_CHANGING_BUILTINS = ("next", "setattr", "delattr")
_APPLIED_ARGUMENT = {"map": 0, "filter": 0, "reduce": 0, "defaultdict": 0, "isinstance": 1, "issubclass": 1}


class NameScope(NamedTuple):
    name: str = ""
    """`f`, `f.inner` or `Class.method`. Empty at the top level."""
    local: dict[str, ast.AST] = {}
    """The names that are not global here, each with a node that binds it."""
    inherited: dict[str, ast.AST] = {}
    """Those of them that a nested function sees too: all but the names of a class."""
    function: ast.AST | None = None
    """The function that has to be called before this code runs."""


def walk(roots: Iterable[ast.AST], annotations: bool = True) -> Iterator[tuple[ast.AST, NameScope]]:
    """Each node that can run, with its scope. Without recursion, since a student chooses the depth."""
    waiting = [(root, NameScope()) for root in roots][::-1]
    while waiting:
        yield (entry := waiting.pop())
        node, scope = entry
        if isinstance(node, _SCOPES):
            outside, inside = _split(node, annotations)
            inner = _enter(node, scope)
            waiting += [(child, inner) for child in reversed(inside)]
            waiting += [(child, scope) for child in reversed(outside)]
        elif not isinstance(node, (ast.Name, ast.Constant)):
            waiting += [(child, scope) for child in reversed(_children(node, annotations))]


def _children(node: ast.AST, annotations: bool) -> list[ast.AST]:
    children: list[ast.AST] = []
    for field in node._fields:
        value = getattr(node, field, None)
        if isinstance(value, list):
            children += _up_to_a_jump(value)
        elif isinstance(value, ast.AST) and value._fields and (annotations or field not in ("annotation", "returns")):
            children.append(value)
    return children


def _up_to_a_jump(items: Iterable[object]) -> Iterator[ast.AST]:
    for item in items:
        if isinstance(item, ast.AST):
            yield item
            if isinstance(item, _JUMPS):
                return


def _split(node: ast.AST, annotations: bool) -> tuple[list[ast.AST], list[ast.AST]]:
    """The children that run in the scope around this one, and those that run in its own."""
    children = _children(node, annotations)
    if isinstance(node, COMPREHENSIONS):
        first = node.generators[0]
        return [first.iter], [first.target, *first.ifs, *(child for child in children if child is not first)]
    if isinstance(node, ast.Lambda):
        return [node.args], [node.body]
    body: list[ast.AST] = [child for child in children if isinstance(child, ast.stmt)]
    if isinstance(node, FUNCTIONS) and any(isinstance(child, FUNCTIONS) for child in body):
        mentioned = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        body = [c for c in body if not isinstance(c, FUNCTIONS) or c.name in mentioned or c.decorator_list]
    return [child for child in children if not isinstance(child, ast.stmt)], body


def _enter(node: ast.AST, outer: NameScope) -> NameScope:
    own: dict[str, ast.AST] = {}
    declared: set[str] = set()
    waiting = _children(node, False)
    if isinstance(node, FUNCTIONS):
        waiting += node.body  # An assignment makes its name local even where it cannot run.
    while waiting:
        child = waiting.pop()
        for name in bound_by(child):
            own[name] = child
        if isinstance(child, ast.Global):
            declared.update(child.names)
        elif not isinstance(child, (*_SCOPES, ast.Name, ast.Constant)):
            waiting += _children(child, False)
    name = f"{outer.name}.{node.name}".lstrip(".") if isinstance(node, DEFINITIONS) else outer.name
    if isinstance(node, ast.ClassDef):
        # In a class, `SIZE = SIZE` reads the global.
        copied = [each.value for each in node.body if isinstance(each, ast.Assign)]
        declared.update(each.id for each in copied if isinstance(each, ast.Name))
    local = {name: binder for name, binder in (outer.inherited | own).items() if name not in declared}
    if isinstance(node, ast.ClassDef):
        return NameScope(name, local, outer.inherited, outer.function)
    return NameScope(name, local, local, outer.function if isinstance(node, COMPREHENSIONS) else node)


def bound_by(node: ast.AST) -> list[str]:
    """The names that this very node gives a value. `from m import *` binds `*`."""
    if isinstance(node, ast.Name):
        return [node.id] if isinstance(node.ctx, ast.Store) else []
    if isinstance(node, IMPORTS):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if isinstance(node, ast.arg):
        return [node.arg]
    return [node.name] if isinstance(node, _NAMED) and node.name else []


def root_of(node: ast.AST) -> str:
    """`a` for `a`, `a.b[0]` and `a().b`. Empty where it starts with no name."""
    while isinstance(node, (ast.Attribute, ast.Subscript, ast.Call, ast.Starred)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


class Effects:
    """On global names."""

    def __init__(self) -> None:
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        self.changes: set[str] = set()
        """In place."""
        self.calls: set[str] = set()
        self.applies: set[str] = set()
        """What has to be a function or a class: `f` in `f(x)`, `map(f, x)` and `isinstance(x, f)`, but not `f.g()`."""
        self.hands: set[tuple[str, str]] = set()
        """A function's name, with a name that is among its arguments."""
        self.changes_locals = False
        """And so, perhaps, its arguments."""

    def note(self, node: ast.AST, scope: NameScope) -> None:
        if isinstance(node, ast.Name):
            if node.id not in scope.local:
                (self.binds if isinstance(node.ctx, ast.Store) else self.reads).add(node.id)
        elif isinstance(node, (ast.Attribute, ast.Subscript)):
            if not isinstance(node.ctx, ast.Load):
                self._change(node, scope)
        elif isinstance(node, ast.Call):
            self._call(node, scope)
            self._apply([node.func, *_applied_by(node)], scope)
        elif isinstance(node, ast.Compare):
            if "type" in map(root_of, operands := [node.left, *node.comparators]):
                self._apply(operands, scope)
        elif isinstance(node, ast.Expr):
            if isinstance(node.value, ast.Call) and isinstance(node.value.func, ast.Attribute):
                self._change(node.value.func, scope)
        elif isinstance(node, ast.AugAssign):
            if (name := root_of(node.target)) not in scope.local:
                self.reads.add(name)
            if isinstance(node.value, (ast.List, ast.ListComp, ast.Set, ast.Dict)):
                self._change(node.target, scope)
        elif isinstance(node, (*IMPORTS, *_NAMED)):
            self.binds.update(name for name in bound_by(node) if name not in scope.local)

    def _apply(self, values: list[ast.expr], scope: NameScope) -> None:
        items = [item for value in values for item in getattr(value, "elts", [value])]
        self.applies.update(item.id for item in items if isinstance(item, ast.Name) and item.id not in scope.local)

    def _change(self, node: ast.AST, scope: NameScope) -> None:
        if (name := root_of(node)) in scope.local:
            self.changes_locals = True
        elif name:
            self.changes.add(name)

    def _call(self, node: ast.Call, scope: NameScope) -> None:
        callee, name = node.func, root_of(node.func)
        if isinstance(callee, ast.Attribute) and callee.attr in _CHANGING_METHODS:
            self._change(callee, scope)
        elif name in scope.local:
            return
        elif name:
            self.calls.add(name)
        if name in _CHANGING_BUILTINS and node.args:
            self._change(node.args[0], scope)
        for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
            if not isinstance(argument, ast.Call) and (given := root_of(argument)) and given not in scope.local:
                self.hands.add((name, given))


def _applied_by(call: ast.Call) -> list[ast.expr]:
    place = _APPLIED_ARGUMENT.get(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))
    keys = [keyword.value for keyword in call.keywords if keyword.arg == "key"]
    return keys if place is None else call.args[place : place + 1]


def effects(roots: Iterable[ast.AST], annotations: bool = True) -> tuple[Effects, Effects]:
    """Those of running the code, and those of calling the functions that it defines."""
    now, later = Effects(), Effects()
    for node, scope in walk(roots, annotations):
        (later if scope.function else now).note(node, scope)
    return now, later
