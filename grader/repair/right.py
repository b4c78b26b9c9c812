"""Chooses, from all the programs that passed, the few that wrong ones are compared with."""

import ast
import hashlib
from collections.abc import Iterable

from grader.code.parsing import parse

MAX_PROGRAMS = 40
MAX_CHARACTERS = 20_000
MAX_NODES = 3000


class RightPrograms:
    """Holds a bounded number however many are added, and the choice does not depend on their order."""

    def __init__(self, sources: Iterable[str] = ()) -> None:
        self._by_shape: dict[bytes, str] = {}
        for source in sources:
            self.add(source)

    def add(self, source: str) -> None:
        if tree := right_tree(source):
            shape = _shape(tree)
            self._by_shape[shape] = min(source, self._by_shape.get(shape, source))
            # A digest is as good as a random number, so the lowest ones are a fair sample.
            if len(self._by_shape) > MAX_PROGRAMS:
                del self._by_shape[max(self._by_shape)]

    def chosen(self) -> tuple[str, ...]:
        return tuple(source for _, source in sorted(self._by_shape.items()))


def right_tree(source: str) -> ast.Module | None:
    """None for a program that is too long to compare with."""
    return parse(source, max_nodes=MAX_NODES) if len(source) <= MAX_CHARACTERS else None


def _shape(tree: ast.Module) -> bytes:
    """The same for programs that differ only in their variables' names, constants, layout and comments."""
    words = (node.attr if isinstance(node, ast.Attribute) else type(node).__name__ for node in ast.walk(tree))
    return hashlib.sha256(" ".join(words).encode()).digest()
