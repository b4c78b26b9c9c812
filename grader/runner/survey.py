"""What only the whole file can tell about a name: whether it is the student's own, and whose method it is."""

import ast
from collections import Counter, deque

_CONTAINERS = (list, str, dict, set, deque)
_DISPLAYS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp, ast.JoinedStr)
_MAKERS = ("list", "str", "dict", "set", "sorted", "deque", "defaultdict")
_SAME_KIND = ("self", "cls", "other", "ander", "andere")


class Survey:
    def __init__(self, tree: ast.Module) -> None:
        self._methods: Counter[str] = Counter()
        """In how many classes each is defined."""
        self._attributes: set[str] = set()
        self._holds: dict[str, set[str]] = {}
        """For a variable or attribute, the classes of which it is given a new instance somewhere."""
        self._classes: set[str] = set()
        self._called: set[ast.AST] = set()
        self.set_by_functions: set[str] = set()
        """Globals that a function gives a value of its own."""
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                self._classes.add(node.name)
                self._methods.update({each.name for each in node.body if isinstance(each, ast.FunctionDef)})
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                self._attributes.add(node.attr)
            elif isinstance(node, ast.Assign) and (kind := _class_made(node.value)):
                for target in node.targets:
                    self._holds.setdefault(_place(target), set()).add(kind)
            elif isinstance(node, ast.Call):
                self._called.update(callees(node), [each.value for each in node.keywords if each.arg == "key"])
            elif isinstance(node, ast.FunctionDef):
                self.set_by_functions |= _set_globals(node)

    def is_called(self, node: ast.AST) -> bool:
        return node in self._called

    def is_namesake(self, node: ast.Attribute) -> bool:
        """Whether it is the file's own attribute, and only has the name of a method of a list or the like."""
        if not _is_of_a_container(node.attr):
            return False
        holder = last_name(node.value)
        is_own = holder in _SAME_KIND or self._holds.get(_place(node.value), {""}) <= self._classes
        if node.attr in self._methods and is_own:
            return True
        is_unbound = holder in [kind.__name__ for kind in _CONTAINERS]
        return node.attr in self._attributes and not self.is_called(node) and not is_unbound

    def is_method_of(self, node: ast.Attribute, own_class: str) -> bool | None:
        """None where that depends on what the object turns out to be."""
        holder = last_name(node.value)
        kinds = self._holds.get(_place(node.value), set())
        if holder in ("self", "cls", own_class) or kinds == {own_class}:
            return True
        if holder == "super" or self.holds_another(node.value, own_class):
            return False
        return True if self._methods[node.attr] == 1 and not _is_of_a_container(node.attr) else None

    def holds_another(self, node: ast.expr, own_class: str) -> bool:
        """Whether it is known to hold something else than such an instance."""
        kinds = self._holds.get(_place(node), set())
        return bool(kinds) and own_class not in kinds


def callees(call: ast.Call) -> list[ast.expr]:
    """A function counts as called also where it is handed to another, as in `map(f, parts)`."""
    return [call.func, *call.args[: last_name(call) in ("map", "filter", "reduce")]]


def last_name(node: ast.AST) -> str:
    """`c` for `a.b.c`, `c()` and `c[0]`."""
    while isinstance(node, (ast.Call, ast.Subscript)):
        node = node.func if isinstance(node, ast.Call) else node.value
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _place(node: ast.expr) -> str:
    """A variable `left` says nothing about an attribute `self.left`, nor a list about its items."""
    if isinstance(node, ast.Subscript):
        return f"{last_name(node)}[]"
    return f".{node.attr}" if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _class_made(value: ast.expr) -> str | None:
    if isinstance(value, _DISPLAYS) or (isinstance(value, ast.Constant) and isinstance(value.value, str)):
        return "container"
    called = last_name(value) if isinstance(value, ast.Call) else ""
    return called if called in _MAKERS or called[:1].isupper() else None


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
