"""What can be read from a line of a suite without running it."""

import ast
import builtins
import functools
from dataclasses import dataclass

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.dodona.draft import Unfit

BUILTINS = frozenset(dir(builtins))
_DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Names:
    reads: tuple[str, ...]
    """What it needs from outside, outermost first."""
    calls: tuple[str, ...]
    """Those of `reads` that it calls."""
    owners: frozenset[str]
    """The names of which it takes an attribute, or of whose result it does."""
    binds: frozenset[str]
    made_by: str | None
    """The name that is called in `variable = name(...)`."""
    texts: frozenset[str]
    definition: bool
    """It only imports or defines, so it can be repeated."""
    expression: bool


def parse(source: str) -> ast.Module:
    try:
        tree: ast.Module = parse_or_raise(source)
    except UNREADABLE:
        raise Unfit(f"`{source.strip()[:60]}` is not valid Python") from None
    return tree


def expression(source: str) -> ast.expr | None:
    try:
        body = parse(source.strip()).body
    except Unfit:
        return None
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None


def is_literal(node: ast.expr | None) -> bool:
    try:
        return node is not None and ast.literal_eval(node) is not Ellipsis
    except (ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        return False


def has_float(source: str) -> bool:
    node = expression(source)
    return node is not None and any(isinstance(n, ast.Constant) and type(n.value) is float for n in ast.walk(node))


@functools.lru_cache(maxsize=1 << 16)
def names(source: str) -> Names:
    tree = parse(source)
    reads: dict[str, None] = {}
    binds: set[str] = set()
    for statement in tree.body:
        own, inner = _bound(statement)
        for node in ast.walk(statement):
            if isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
                name = node.target.id
            elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Store):
                name = node.id
            else:
                continue
            if name not in binds and name not in inner:
                reads[name] = None
        binds |= own
    nodes = list(ast.walk(tree))
    called = {_callee(node) for node in nodes}
    owners = [node.value for node in nodes if isinstance(node, ast.Attribute)]
    last = tree.body[-1] if tree.body else None
    return Names(
        reads=tuple(reads),
        calls=tuple(name for name in reads if name in called),
        owners=frozenset(node.id if isinstance(node, ast.Name) else _callee(node) or "" for node in owners),
        binds=frozenset(binds),
        made_by=_callee(last.value) if isinstance(last, ast.Assign | ast.AnnAssign) else None,
        texts=frozenset(n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)),
        definition=all(isinstance(statement, _DEFINITIONS) for statement in tree.body),
        expression=isinstance(last, ast.Expr),
    )


def _callee(node: ast.AST | None) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def _bound(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The names that it leaves behind, and those that it makes for its own use."""
    stored: set[str] = set()
    inner: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            stored.add(node.id)
        elif isinstance(node, ast.alias):
            stored.add((node.asname or node.name).split(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            stored.add(node.name)
        elif isinstance(node, ast.arg):
            inner.add(node.arg)
        elif isinstance(node, ast.comprehension):
            inner.update(target.id for target in ast.walk(node.target) if isinstance(target, ast.Name))
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {statement.name}, inner | stored
    if isinstance(statement, ast.For | ast.With | ast.Try):
        return stored - inner, inner | stored
    return stored - inner, inner
