"""What can be read from a line of a suite without running it."""

import ast
import builtins
import functools
from collections.abc import Iterator
from dataclasses import dataclass

from grader.code.nodes import Definition
from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.code.scopes import bound_names
from grader.dodona.draft import Unsupported

BUILTINS = frozenset(dir(builtins))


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
        raise Unsupported(f"`{source.strip()[:60]}` is not valid Python") from None
    return tree


def expression(source: str) -> ast.expr | None:
    try:
        body = parse(source.strip()).body
    except Unsupported:
        return None
    return body[0].value if len(body) == 1 and isinstance(body[0], ast.Expr) else None


def is_literal(node: ast.expr | None) -> bool:
    try:
        return node is not None and ast.literal_eval(node) is not Ellipsis
    except (ValueError, TypeError, RecursionError, MemoryError, OverflowError):
        return False


def outermost_call(source: str) -> str:
    """`f` for `f(g(1))`. Empty where the line is no call of a plain name."""
    return _callee(expression(source)) or ""


def is_class_name(name: str) -> bool:
    """Written in PascalCase."""
    return name[:1].isupper() and "_" not in name and not name.isupper()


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
        reads |= dict.fromkeys(name for name in _read(statement) if name not in binds and name not in inner)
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
        definition=all(isinstance(statement, Definition | ast.Import | ast.ImportFrom) for statement in tree.body),
        expression=isinstance(last, ast.Expr),
    )


def _read(statement: ast.stmt) -> Iterator[str]:
    """Outermost first."""
    for node in ast.walk(statement):
        match node:
            case ast.AugAssign(ast.Name(name)) | ast.Name(name, ast.Load() | ast.Del()):
                yield name


def _callee(node: ast.AST | None) -> str | None:
    return node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None


def _bound(statement: ast.stmt) -> tuple[set[str], set[str]]:
    """The names that it leaves behind, and those that it makes for its own use."""
    nodes = list(ast.walk(statement))
    stored = bound_names([statement])
    if isinstance(statement, Definition):
        return stored, stored.union(*(bound_names(node) for node in nodes if isinstance(node, Definition)))
    inner = {node.arg for node in nodes if isinstance(node, ast.arg)}
    inner |= bound_names(node.target for node in nodes if isinstance(node, ast.comprehension))
    return stored - inner, inner | stored if isinstance(statement, ast.For | ast.With | ast.Try) else inner
