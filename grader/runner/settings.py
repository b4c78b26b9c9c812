"""The statements that set up a module, such as `sys.setrecursionlimit(9999)` and `getcontext().prec = 50`."""

import ast
from collections.abc import Collection

from .scopes import BUILTINS, FUNCTIONS, IMPORTS, bound_by, effects, root_of, walk
from .statements import TopStatement
from .writes import MODULE_STATE

# What is set in these holds for all code, also for code that never mentions them.
_GLOBAL_SETTINGS = ("sys", "locale", "warnings")
_SETTERS = ("set", "simplefilter", "filterwarnings", "append", "insert")


class ModuleSettings:
    def __init__(self, statements: list[TopStatement], functions: Collection[str], kept: set[TopStatement]) -> None:
        """Those of the modules that the `kept` statements use."""
        self._all = statements
        self._functions = functions
        self._bound: set[str] = set().union(*(each.now.binds for each in statements))
        self._modules = {
            name: (getattr(each.node, "module", None) or alias.name).partition(".")[0]
            for each in statements
            if isinstance(each.node, IMPORTS)
            for alias, name in zip(each.node.names, bound_by(each.node), strict=True)
        }
        self._starred = {self._modules["*"]} if "*" in self._modules else set()
        reads = set().union(*(each.now.reads | each.later.reads for each in kept))
        self._used = {module for name, module in self._modules.items() if name in reads} | self._starred
        # An assignment may also be a mock, such as `random.randint = ...`, so the boundary has a say in it.
        counted = [each for each in statements if isinstance(each.node, ast.Expr) or MODULE_STATE in each.gives]
        self.statements = [each for each in counted if self._is_setting(each.node)]

    def in_functions(self) -> list[ast.stmt]:
        """Those in a function such as `main` that the top level calls, where they need none of its variables."""
        called = set().union(*(each.now.calls for each in self._all))
        found = []
        for statement in self._all:
            if isinstance(node := statement.node, FUNCTIONS) and node.name in called and not node.args.args:
                for setting in filter(self._is_setting, node.body):
                    names = {each for each in ast.walk(setting) if isinstance(each, ast.Name)}
                    if not any(each in names and each.id in scope.local for each, scope in walk([node])):
                        found.append(setting)
        return found

    def _is_setting(self, node: ast.stmt) -> bool:
        if isinstance(node, ast.Assign) and not isinstance(node.targets[0], ast.Name):
            name, is_setter = root_of(node.targets[0]), True
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            name = root_of(node.value)
            is_setter = getattr(node.value.func, "attr", name).startswith(_SETTERS)
        else:
            return False
        if name in self._modules:
            modules = {self._modules[name]}
        else:
            modules = self._starred if is_setter and name not in BUILTINS and name not in self._bound else set()
        matters = modules & self._used or (is_setter and modules.intersection(_GLOBAL_SETTINGS))
        return bool(matters) and effects([node])[0].reads.isdisjoint(self._functions)
