"""Which names a piece of code binds and reads, and what a top-level name depends on."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable

from grader.code.nodes import Definition, each, within


def names_read(node: ast.AST) -> set[str]:
    """Anywhere below the node, in nested functions too."""
    return {name.id for name in ast.walk(node) if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Load)}


def stores(root: ast.AST | Iterable[ast.AST], name: str) -> list[ast.Name]:
    """Where this scope assigns to the name."""
    return [node for node in each(ast.Name, root) if node.id == name and isinstance(node.ctx, ast.Store)]


def bound_names(root: ast.AST | Iterable[ast.AST]) -> set[str]:
    """Every name that gets a value in a module, a function or a list of statements, but not in functions within it.

    The variables of comprehensions and lambdas count, as if they had no scope of their own.
    """
    names = set()
    for node in within(root):
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.ExceptHandler(name=str(name)):
                names.add(name)
            case ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                names.add(name)
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.Lambda():
                names |= bound_names(node)
    return names


class CallGraph:
    """What the names of a file's top level use, directly or through each other. Read from the source, so generous."""

    def __init__(self, statements: Iterable[ast.stmt], uses: Callable[[ast.stmt], set[str]] = names_read) -> None:
        """`uses` says which names a statement needs."""
        self.binds = {statement: bound_names([statement]) for statement in statements}
        self.uses = {statement: uses(statement) for statement in self.binds}
        self._edges: dict[str, set[str]] = defaultdict(set)
        for statement, names in self.binds.items():
            for name in names:
                self._edges[name] |= self.uses[statement]
        self.defined = frozenset(self._edges)
        self.definitions = {node.name: node for node in within(self.binds) if isinstance(node, Definition)}
        """The functions and classes. Of two with one name, the last counts."""

    def reach(self, *roots: str) -> set[str]:
        """The names that the roots use, built-in ones too. A root is among them only if a root uses it."""
        reached: set[str] = set()
        waiting = list(roots)
        while waiting:
            new = self._edges.get(waiting.pop(), set()) - reached
            reached |= new
            waiting += new
        return reached
