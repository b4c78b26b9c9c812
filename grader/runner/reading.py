"""Reads the student's file, before any of it runs, into an outline and the units of its top level."""

import __future__

import _ast
import builtins
from collections.abc import Iterator
from types import CodeType
from typing import Any

from .salvage import UNREADABLE, salvage
from .wire import DEFINITION, FILENAME, IMPORT, INERT, OTHER, Fields

_DEFINITIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef, _ast.ClassDef)
_IMPORTS = (_ast.Import, _ast.ImportFrom)
_ASSIGNMENTS = (_ast.Assign, _ast.AnnAssign)
_BLOCKS = ("body", "handlers", "orelse", "finalbody")
# The bytecode of definitions and constants, in whichever version of Python this is.
_INERT_OPERATIONS = frozenset(compile("'doc'\ndef f(x=1): pass", "", "exec", dont_inherit=True).co_code[::2])


class Unit:
    """Top-level statements that run as one. A `spare` lies inside a block, and runs only to find a missing name."""

    def __init__(self, code: CodeType, first: int, last: int, rank: int) -> None:
        self.code = code
        self.first = first
        self.last = last
        self.rank = rank
        self.spare = False
        self.name: str | None = None
        """What a spare defines."""
        self.needed = False
        """Whether the file's own functions mention that name."""


def _compiled(nodes: list[Any], rank: int, flags: int) -> Unit:
    first = min(node.lineno for node in (nodes[0], *getattr(nodes[0], "decorator_list", ())))
    code = compile(_ast.Module(nodes, []), FILENAME, "exec", flags, dont_inherit=True)
    return Unit(code, first, nodes[-1].end_lineno, rank)


class Reading:
    def __init__(self, source: str, load: bool, faults: list[Fields], needs_tree: bool = True) -> None:
        self.faults = faults
        self._program: CodeType | None = None
        self.units: list[Unit] = []
        self.definitions: dict[str, int] = {}
        try:
            if needs_tree or not self._read_plain(source, load):
                self._read(source, load)
        except UNREADABLE:
            source, self.faults = salvage(source)
            self._read(source, load)
        self.source = source
        self.superseded = {
            fault["name"] for fault in self.faults if fault["first"] > self.definitions.get(fault["name"], 1 << 30)
        }
        """Names whose last definition is broken. An earlier one must not be graded in its place."""
        for name in self.superseded:
            del self.definitions[name]

    def _read_plain(self, source: str, load: bool) -> bool:
        """Many files hold only plain functions. Those need no tree, which costs more than running them does."""
        if "__name__" in source or "import " in source:
            return False
        code = compile(source, FILENAME, "exec", dont_inherit=True)
        if not _INERT_OPERATIONS.issuperset(code.co_code[::2]):
            return False
        functions = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        self.definitions = {each.co_name: each.co_firstlineno for each in functions if each.co_name in code.co_names}
        self.units = [Unit(code, 1, source.count("\n") + 1, INERT)] if load else []
        self._program = code
        return True

    def _read(self, source: str, load: bool) -> None:
        tree: Any = compile(source, FILENAME, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        self.tree, body = tree, tree.body
        self.definitions = {node.name: node.lineno for node in body if isinstance(node, _DEFINITIONS)}
        self._program = None
        flags = 0
        if not load or "__future__" in source or any(isinstance(node, _ast.Global) for node in body):
            self._program = compile(source, FILENAME, "exec", dont_inherit=True)
            flags = self._program.co_flags & __future__.annotations.compiler_flag
        self.units = list(self._units(body, flags)) if load else []
        if load and "__name__" in source:
            self.units += self._needed_from_main(body, flags)

    def program(self) -> CodeType:
        """The whole file. Raises what Python would, for a file with a fault."""
        if self.faults:
            fault = self.faults[0]
            kind = {"IndentationError": IndentationError, "TabError": TabError}.get(fault["kind"], SyntaxError)
            raise kind(fault["message"], (FILENAME, fault["line"], fault["column"], None))
        self._program = self._program or compile(self.source, FILENAME, "exec", dont_inherit=True)
        return self._program

    def _units(self, body: list[Any], flags: int) -> Iterator[Unit]:
        inert: list[Any] = []
        for node in body:
            if _is_inert(node):
                if node is body[0] or not isinstance(node, _ast.Expr):
                    inert.append(node)
                continue
            if inert:
                yield _compiled(inert, INERT, flags)
                inert = []
            yield from (self._unit(single, flags) for single in _one_by_one(node))
        if inert:
            yield _compiled(inert, INERT, flags)

        nested = [inner for node in body for inner in _nested(node)]
        if any(isinstance(node, _DEFINITIONS) for node in nested):
            for node in nested:
                if isinstance(node, _DEFINITIONS):
                    self.definitions.setdefault(node.name, node.lineno)
            for node in nested:
                if isinstance(node, _DEFINITIONS + _IMPORTS + _ASSIGNMENTS):
                    unit = self._unit(node, flags)
                    unit.spare, unit.name = True, getattr(node, "name", None)
                    if isinstance(node, _ast.Assign):
                        unit.name = getattr(node.targets[0], "id", None)
                    if unit.rank < OTHER:
                        yield unit

    def _needed_from_main(self, body: list[Any], flags: int) -> list[Unit]:
        """The imports and literals under `if __name__ == '__main__':` that the functions use."""
        blocks = [node for node in body if isinstance(node, _ast.If) and _is_about_main(node.test)]
        nodes = [single for block in blocks for node in block.body for single in _one_by_one(node)]
        mentioned = {name for unit in self.units for name in _inner_names(unit.code)}
        units = []
        for node in nodes:
            if isinstance(node, _IMPORTS):
                name = node.names[0].asname or node.names[0].name.partition(".")[0]
            elif isinstance(node, _ast.Assign) and isinstance(node.targets[0], _ast.Name):
                name = node.targets[0].id
            else:
                continue
            if name in mentioned and not hasattr(builtins, name):
                unit = self._unit(node, flags)
                unit.spare, unit.needed, unit.name = True, True, name
                if unit.rank == IMPORT or unit.code.co_names == (name,):
                    units.append(unit)
        return units

    def _unit(self, node: Any, flags: int) -> Unit:
        unit = _compiled([node], OTHER, flags)
        if isinstance(node, _IMPORTS):
            unit.rank = IMPORT
        elif isinstance(node, _DEFINITIONS) or (isinstance(node, _ASSIGNMENTS) and not self._calls_out(unit.code)):
            unit.rank = DEFINITION
        elif isinstance(node, _ast.Try) and all(isinstance(inner, _IMPORTS) for inner in node.body):
            unit.rank = IMPORT
        return unit

    def _calls_out(self, code: CodeType) -> bool:
        return any(name in self.definitions or name == "input" for name in code.co_names) or any(
            self._calls_out(inner) for inner in code.co_consts if isinstance(inner, CodeType)
        )


def _is_inert(node: Any) -> bool:
    """Whether the statement cannot fail: a docstring, or a function whose header has nothing to work out."""
    if isinstance(node, _ast.Expr):
        return isinstance(node.value, _ast.Constant)
    if not isinstance(node, _ast.FunctionDef) or node.decorator_list or node.returns:
        return False
    header = node.args
    parameters = (*header.posonlyargs, *header.args, *header.kwonlyargs, header.vararg, header.kwarg)
    return not any(parameter and parameter.annotation for parameter in parameters) and all(
        default is None or isinstance(default, _ast.Constant) for default in header.defaults + header.kw_defaults
    )


def _is_about_main(test: Any) -> bool:
    return isinstance(test, _ast.Compare) and getattr(test.left, "id", None) == "__name__"


def _inner_names(code: CodeType) -> Iterator[str]:
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from inner.co_names
            yield from _inner_names(inner)


def _one_by_one(node: Any) -> list[Any]:
    """`import turtle, math` still gives `math` where Python has no turtle."""
    if not isinstance(node, _IMPORTS) or len(node.names) == 1 or getattr(node, "module", "") == "__future__":
        return [node]
    fields = {name: getattr(node, name) for name in (*node._fields, *node._attributes)}
    kind: Any = type(node)
    return [kind(**fields | {"names": [alias]}) for alias in node.names]


def _nested(node: Any) -> list[Any]:
    """The statements inside a top-level `if`, `try`, `with` or loop, in order."""
    found, waiting = [], [node]
    while waiting:
        current = waiting.pop()
        if current is not node:
            found.append(current)
        if not isinstance(current, _DEFINITIONS):
            waiting += reversed([inner for block in _BLOCKS for inner in getattr(current, block, ())])
    return found
