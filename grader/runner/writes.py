"""What each statement of a file's top level may write to, by itself or through the functions that it calls."""

import ast
from collections.abc import Collection, Iterable

from .scopes import BUILTINS, DEFINITIONS, IMPORTS, Effects, root_of
from .statements import TopStatement

MODULE_STATE = "<module>"
"""Stands for all that is set in an imported module, as by `getcontext().prec = 50`."""

_WRAPPERS = frozenset(("staticmethod", "classmethod", "property"))


class FunctionTable(dict[str, list[Effects]]):
    """What a call of each name may do."""

    def __init__(self, statements: Iterable[TopStatement]) -> None:
        for statement in statements:
            node = statement.node
            if isinstance(node, DEFINITIONS) or isinstance(assigned(node), ast.Lambda):
                # The methods of a base class are its own too.
                statement.later.reads.update(filter(None, map(root_of, getattr(node, "bases", ()))))
                for name in statement.now.binds:
                    self.setdefault(name, []).append(statement.later)
            elif isinstance(value := assigned(node), ast.Name) and value.id in self:
                # Another name for a function, or a method that is added to a class afterwards.
                (alias := Effects()).reads.add(value.id)
                for name in statement.now.binds | (statement.now.changes & self.keys()):
                    self.setdefault(name, []).append(alias)

    def reach(self, names: Iterable[str], without: Collection[str] = ()) -> set[str]:
        """These names, and those that the functions among them use, directly or not."""
        reached = set(names)
        waiting = list(reached)
        while waiting:
            if (name := waiting.pop()) not in without:
                for function in self.get(name, ()):
                    waiting += (new := function.reads - reached)
                    reached |= new
        return reached

    def among(self, names: Iterable[str]) -> list[Effects]:
        return [function for name in names for function in self.get(name, ())]


class Writes:
    def __init__(
        self, statements: list[TopStatement], functions: FunctionTable, used: Collection[str], given: Collection[str]
    ) -> None:
        """`used`: the names that cases use. `given`: those of `setup`."""
        self._functions = functions
        self.parts = functions.keys() & used
        self.reached = functions.reach(used)
        self.applied = self.parts.union(*(each.applies for each in functions.among(self.reached)))
        """The names that the cases and the parts call."""
        imports = [each for each in statements if isinstance(each.node, IMPORTS)]
        self._imported: set[str] = set().union(*(each.now.binds for each in imports))
        self._own = set(given).union(*(each.now.binds for each in statements if not isinstance(each.node, IMPORTS)))
        self._foreign = (self._imported | BUILTINS) - self._own
        self._views: dict[str, set[str]] = {}
        """For a variable such as `row` in `for row in grid`, the variables that it is a piece of."""
        self.by: dict[TopStatement, set[str]] = {}
        callables = self.applied & {*BUILTINS, *given}
        for statement in statements:
            now = statement.now
            if statement.is_declaration:
                self.by[statement] = now.binds
                callables |= now.binds & self.applied
                continue
            # What is called here has a function by now, if only from `import *`.
            callables |= now.applies & self.applied
            # A variable such as `sum = 0` does not replace a function that the parts call.
            spared = now.binds & callables if not self.makes_a_function(statement) else ()
            self.by[statement] = self.through(statement, without=self.parts).difference(spared)
            is_view = isinstance(statement.node, ast.For) or _is_piece(assigned(statement.node))
            pieces = now.reads.union(*(self._views.get(name, ()) for name in now.reads)) if is_view else set()
            self._views.update(dict.fromkeys(now.binds, pieces))

    def through(self, statement: TopStatement, without: set[str]) -> set[str]:
        """What it binds or changes in place, leaving out what these functions do."""
        now, node = statement.now, statement.node
        called = self._functions.among(self._functions.reach(now.calls, without) - without)
        binds = now.binds.union(*(each.binds for each in called))
        changes = now.changes.union(*(each.changes for each in called))
        for callee, argument in now.hands:
            if callee in self._functions:
                may_change = callee not in without and any(each.changes_locals for each in called)
            else:
                may_change = callee in self._imported and isinstance(node, ast.Expr)
            if may_change and argument not in self._functions:
                changes.add(argument)
        if "globals" in now.changes or "exec" in now.calls:
            binds |= self.reached - self._own - self._foreign
        if isinstance(node, ast.Assign) and now.changes - self._own:
            binds.add(MODULE_STATE)
        changes = changes.union(*(self._views.get(name, ()) for name in changes))
        return binds | (changes - self._foreign)

    def makes_a_function(self, statement: TopStatement) -> bool:
        """True for `f = cached(f)` and `f = g`, and not for `f = f(3)` or `max = 5`."""
        if (value := assigned(statement.node)) is None:
            return False
        root = root_of(value)
        if isinstance(value, ast.Call):
            wraps = any(argument in self._functions for _, argument in statement.now.hands)
            return wraps and (root in _WRAPPERS or root not in BUILTINS)
        is_known = root in self._functions or root in self._imported or root in BUILTINS
        return is_known or isinstance(value, (ast.Lambda, ast.IfExp))


def assigned(node: ast.AST) -> ast.expr | None:
    return node.value if isinstance(node, (ast.Assign, ast.AnnAssign)) else None


def _is_piece(value: ast.expr | None) -> bool:
    is_copy = isinstance(getattr(value, "slice", None), ast.Slice)
    return isinstance(value, (ast.Name, ast.Attribute, ast.Subscript)) and not is_copy
