"""What only the whole file can tell about a name: whether it is the student's own, and whose method it is."""

import ast
from collections import Counter

_CONTAINERS = (list, str, dict, set)


class Survey:
    def __init__(self, tree: ast.Module) -> None:
        self._methods: Counter[str] = Counter()
        """In how many classes each is defined."""
        self._attributes: set[str] = set()
        self._holders: set[tuple[str, str]] = set()
        """Each variable or attribute that is given a new instance somewhere, with the name of the class."""
        self._called: set[ast.AST] = set()
        self.set_by_functions: set[str] = set()
        """Globals that a function gives a value of its own."""
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                self._methods.update({each.name for each in node.body if isinstance(each, ast.FunctionDef)})
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self._attributes.add(node.attr)
            elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Call):
                self._holders.update((last_name(target), last_name(node.value.func)) for target in node.targets)
            elif isinstance(node, ast.Call):
                self._called.add(node.func)
            elif isinstance(node, ast.FunctionDef):
                self.set_by_functions |= _set_globals(node)

    def is_called(self, node: ast.AST) -> bool:
        return node in self._called

    def is_namesake(self, node: ast.Attribute) -> bool:
        """Whether it is the file's own attribute, and only has the name of a method of a list or the like."""
        if not _is_of_a_container(node.attr):
            return False
        if node.attr in self._methods and last_name(node.value) == "self":
            return True
        is_unbound = last_name(node.value) in [kind.__name__ for kind in _CONTAINERS]
        return node.attr in self._attributes and not self.is_called(node) and not is_unbound

    def is_method_of(self, node: ast.Attribute, own_class: str) -> bool | None:
        """None where that depends on what the object turns out to be."""
        holder = last_name(node.value)
        if holder in ("self", "cls", own_class) or (holder, own_class) in self._holders:
            return True
        if holder == "super" or _is_of_a_container(node.attr):
            return False
        return True if self._methods[node.attr] == 1 else None


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `c()` and `c[0]`."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _is_of_a_container(method: str) -> bool:
    return any(hasattr(kind, method) for kind in _CONTAINERS)


def _set_globals(function: ast.FunctionDef) -> set[str]:
    nodes = list(ast.walk(function))
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    found = set()
    for node in nodes if declared else ():
        if isinstance(node, ast.Assign):
            names = [name for name in ast.walk(node) if isinstance(name, ast.Name)]
            found |= {name.id for name in names} - {name.id for name in names if isinstance(name.ctx, ast.Load)}
    return found & declared
