"""Reads the student's file, before any of it runs, into an outline and the units of its top level."""

import __future__

import ast
from collections.abc import Callable, Collection, Iterator
from copy import copy
from functools import cached_property
from types import CodeType
from typing import Any, NamedTuple

from .salvage import UNREADABLE, salvage
from .scopes import BUILTINS, DEFINITIONS, FUNCTIONS, IMPORTS, effects, root_of
from .statements import LOOPS, first_line, flattened, is_main_guard
from .streams import Pause
from .toplevel import TopLevel
from .wire import DEFINITION, FILENAME, IMPORT, INERT, OTHER, Fields

# The bytecode of definitions and constants, in whichever version of Python this is.
_INERT_OPERATIONS = frozenset(compile("'doc'\ndef f(x=1): pass", "", "exec", dont_inherit=True).co_code[::2])
# Of a tree. Each level takes at least a character.
_SAFE_DEPTH = 1000
_CATCH_EOF = ("EOFError", "Exception", "BaseException")

Rewrite = Callable[[list[ast.stmt]], list[ast.stmt]]


class Unit(NamedTuple):
    """Top-level statements that run as one."""

    code: CodeType
    first: int
    last: int
    rank: int
    quiet: bool = False
    """A failure is no fault of the file's top level, as where a statement under the main guard reads input."""


class StudentFile:
    def __init__(self, source: str, faults: list[Fields] | None = None, *, salvages: bool = True) -> None:
        """With `faults`, the source is what is left without them. Unless it `salvages`, a new fault is raised."""
        self.faults = faults or []
        self.source = source
        try:
            self._code = compile(source, FILENAME, "exec", dont_inherit=True)
            # Many files hold only plain functions. Those need no tree, which costs more than running them does.
            self._is_plain = _INERT_OPERATIONS.issuperset(self._code.co_code[::2]) and "import " not in source
            # A constant such as `max = 10` may have to be left out.
            self._is_plain &= BUILTINS.intersection(self._code.co_names) <= {"__doc__"}
            self.definitions = self._definitions()
        except UNREADABLE:
            if not salvages:
                raise
            self._salvage()
        self.superseded = {
            fault["name"] for fault in self.faults if fault["first"] > self.definitions.get(fault["name"], 1 << 30)
        }
        """Names whose last definition is broken. An earlier one must not be graded in its place."""
        for name in self.superseded:
            del self.definitions[name]
        self.units: list[Unit] = []
        self.skipped: list[tuple[int, int]] = []
        """The first and last line of each statement outside the main guard that is in no unit."""

    def _salvage(self) -> None:
        self.source, self.faults = salvage(self.source)
        vars(self).pop("body", None)
        self._code = compile(self.source, FILENAME, "exec", dont_inherit=True)
        self._is_plain = False
        self.definitions = self._definitions()

    @cached_property
    def body(self) -> list[ast.stmt]:
        body = ast.parse(self.source, FILENAME).body
        # A tree allows less nesting than text does, and the units are compiled from the tree.
        if len(self.source) > _SAFE_DEPTH:
            compile(ast.Module(body, []), FILENAME, "exec", dont_inherit=True)
        return body

    def _definitions(self) -> dict[str, int]:
        """The line of each function and class. One outside any block goes first."""
        if self._is_plain:
            functions = [constant for constant in self._code.co_consts if isinstance(constant, CodeType)]
            return {each.co_name: each.co_firstlineno for each in functions if each.co_name in self._code.co_names}
        found: dict[str, int] = {}
        waiting: list[Any] = self.body[::-1]
        while waiting:
            if isinstance(node := waiting.pop(), DEFINITIONS):
                found.setdefault(node.name, node.lineno)
            else:
                waiting += [child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr)][::-1]
        return found | {node.name: node.lineno for node in self.body if isinstance(node, DEFINITIONS)}

    def roots(self, needs: Collection[str], names: dict[str, tuple[str, ...]]) -> set[str]:
        """The file's names for what the cases use. A variable does not count where a function has another alias."""
        found = set(needs) - names.keys()
        for name, aliases in names.items():
            found.update([each for each in (name, *aliases) if each in self.definitions] or (name, *aliases))
        return found

    def plan(
        self, roots: Collection[str] | None, setup: "SetupCode", boundary: str, rewrite: Rewrite | None = None
    ) -> list[str]:
        """Make the units that give these names their values. Without `roots`, those of the whole top level.

        Returns the other boundaries that are worth a try.
        """
        others: list[str] = []
        if self._is_plain and not (rewrite or setup.source):
            self.units = [Unit(self._code, 1, self.source.count("\n") + 1, INERT)]
            return others
        body = self.body
        if roots is not None:
            # Students paste the teacher's code into their file. Running it again would make a second class or list.
            body = [node for node in body if not setup.has(node)]
        unguarded = {node.lineno for node in body}
        rest = [node for node in body if not (isinstance(node, IMPORTS) or _is_inert(node))]
        may_bind = "global" in self.source or ":=" in self.source or not BUILTINS.isdisjoint(self.definitions)
        if roots is not None and all(map(_only_shows, rest)) and not (rest and may_bind):
            # The commonest kind of file, for which going through its functions would cost more than its cases do.
            body = [node for node in body if node not in rest]
            self.skipped = [(node.lineno, _last(node)) for node in rest if not is_main_guard(node)]
        elif roots is not None:
            top = TopLevel(body, roots, setup.binds, boundary)
            others = top.other_boundaries
            body, kept = top.to_load(roots)
            left_out = [each for each in top.statements if not (each in kept or each.guarded or _is_inert(each.node))]
            self.skipped = [(each.lines[0], each.lines[-1]) for each in left_out]
        self.units = list(self._units(body, unguarded, rewrite))
        return others

    def plan_whole(self, setup: "SetupCode") -> bool:
        """Make the whole file one unit, which is quick. Refused where its main guard or the setup may matter."""
        if "__name__" in self._code.co_names or not setup.defines.isdisjoint(self._code.co_names):
            return False
        self.units = [Unit(self._code, 1, self.source.count("\n") + 1, OTHER)]
        return True

    def _units(self, body: list[ast.stmt], unguarded: set[int], rewrite: Rewrite | None) -> Iterator[Unit]:
        flags = self._code.co_flags & __future__.annotations.compiler_flag
        groups: list[tuple[int, list[ast.stmt]]] = []
        for node in [single for each in body for single in _one_by_one(each)]:
            rank = self._rank(node)
            if rank == INERT and groups and groups[-1][0] == INERT:
                groups[-1][1].append(node)
            elif not (groups and rank == INERT and isinstance(node, ast.Expr)):  # It would pass for the docstring.
                groups.append((rank, [node]))
        for rank, nodes in groups:
            module = ast.Module(rewrite(nodes) if rewrite else nodes, [])
            code = compile(module, FILENAME, "exec", flags, dont_inherit=True)
            yield Unit(code, first_line(nodes[0]), nodes[-1].end_lineno or 1, rank, nodes[0].lineno not in unguarded)

    def _rank(self, node: ast.stmt) -> int:
        if _is_inert(node):
            return INERT
        if all(isinstance(each, IMPORTS) for each in (node.body if isinstance(node, ast.Try) else [node])):
            return IMPORT
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
            return DEFINITION if names.isdisjoint(("input", *self.definitions)) else OTHER
        return DEFINITION if isinstance(node, DEFINITIONS) else OTHER

    def early_imports(self, libraries: Collection[str]) -> Iterator[Unit]:
        """Units that load what the file imports from these libraries, wherever it does so, and bind no name."""
        roots = {name.partition(".")[0] for name in libraries if name.partition(".")[0] in self.source}
        for node in ast.walk(ast.Module(self.body if roots else [], [])):
            for alias in node.names if isinstance(node, IMPORTS) else ():
                module = getattr(node, "module", alias.name) or ""
                if module.partition(".")[0] in roots:
                    call = f"__import__({module!r}, fromlist=[{alias.name!r}])"
                    yield Unit(compile(call, "<import>", "exec"), 1, 1, IMPORT, quiet=True)

    def rewrite_program(self, rewrite: Rewrite) -> None:
        self._code = compile(ast.Module(rewrite(ast.parse(self.source).body), []), FILENAME, "exec", dont_inherit=True)

    def program(self) -> CodeType:
        """The whole file. Raises what Python would, for a file with a fault."""
        if self.faults:
            fault = self.faults[0]
            kind = {"IndentationError": IndentationError, "TabError": TabError}.get(fault["kind"], SyntaxError)
            raise kind(fault["message"], (FILENAME, fault["line"], fault["column"], None))
        return self._code

    def pause_at(self, line: int | None, has_printed: bool) -> Pause:
        """Whether the line closes the program with an `input()` that only waits: `input("Druk op enter")`."""
        nodes = [each for node in self.body for each in ast.walk(node)]
        around = [node for node in nodes if isinstance(node, ast.stmt) and node.lineno <= (line or 0) <= _last(node)]
        # A loop that reads until it catches the end of the input does need its EOFError.
        loops = [node for node in around if isinstance(node, LOOPS)]
        if loops and any(getattr(node, "handlers", None) for node in around):
            return "no"
        names = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)]
        if not has_printed and any(name.id == "print" and name.lineno > (line or 0) for name in names):
            return "no"
        read = {name.id for name in names if loops or name.lineno > (line or 0)}
        dropped = [node.value for node in around if isinstance(node, ast.Expr)]
        dropped += [node.value for node in around if isinstance(node, ast.Assign) and _is_unread(node.targets[0], read)]
        calls = [value for value in dropped if isinstance(value, ast.Call)]
        wrapped = [argument for call in calls if root_of(call) == "str" for argument in call.args]
        if any(isinstance(value, ast.Call) and root_of(value) == "input" for value in (*calls, *wrapped)):
            return "yes"
        return "if-last" if has_printed and not loops and not any(map(_catches_end_of_input, nodes)) else "no"


class SetupCode:
    """The teacher's code that runs before the file."""

    def __init__(self, source: str, parts: Collection[str] = ()) -> None:
        self.source = source
        try:
            self.body = ast.parse(source).body if source else []
        except UNREADABLE:
            self.body = []  # Reported when it is run.
        statements = flattened(self.body)
        self.binds: set[str] = set().union(*(each.now.binds for each in statements))
        self.reads: set[str] = set().union(*(each.later.reads for each in statements)) - self.binds
        """What its functions expect the student to define."""
        self.defines = self.binds.difference(*(each.now.binds for each in statements if isinstance(each.node, IMPORTS)))
        self._texts = {ast.dump(node) for node in self.body if not isinstance(node, IMPORTS)}
        classes = [node for node in self.body if isinstance(node, ast.ClassDef) and node.name not in parts]
        self.classes = {node.name: _members(node) for node in classes}

    def has(self, node: ast.stmt) -> bool:
        """Whether the student's statement is a copy of one of these. That of a class need not be exact."""
        if isinstance(node, ast.ClassDef):
            return node.name in self.classes and _members(node) <= self.classes[node.name]
        name = root_of(getattr(node, "targets", [node])[0])
        return name in self.binds and ast.dump(node) in self._texts

    @cached_property
    def code(self) -> CodeType:
        return compile(self.source, "<setup>", "exec", dont_inherit=True)


def _members(node: ast.ClassDef) -> set[tuple[str, ...]]:
    """Its methods with their parameters, and the attributes that it sets."""
    nodes = list(ast.walk(node))
    methods = {(each.name, *(a.arg for a in each.args.args)) for each in nodes if isinstance(each, FUNCTIONS)}
    attributes = [each.attr for each in nodes if isinstance(each, ast.Attribute) and isinstance(each.ctx, ast.Store)]
    return methods | {(name,) for name in (*attributes, *effects(node.body)[0].binds)}


def _catches_end_of_input(node: ast.AST) -> bool:
    if not isinstance(node, ast.ExceptHandler):
        return False
    return node.type is None or any(getattr(each, "id", "") in _CATCH_EOF for each in ast.walk(node.type))


def _is_unread(target: ast.expr, read: set[str]) -> bool:
    return isinstance(target, ast.Name) and target.id not in read


def _last(node: ast.stmt) -> int:
    return node.end_lineno or node.lineno


def _is_inert(node: ast.stmt) -> bool:
    """Whether the statement cannot fail: a docstring, or a function whose header has nothing to work out."""
    if isinstance(node, ast.Expr):
        return isinstance(node.value, ast.Constant)
    if not isinstance(node, ast.FunctionDef) or node.decorator_list or node.returns:
        return False
    header = node.args
    parameters = (*header.posonlyargs, *header.args, *header.kwonlyargs, header.vararg, header.kwarg)
    return not any(parameter and parameter.annotation for parameter in parameters) and all(
        default is None or isinstance(default, ast.Constant) for default in (*header.defaults, *header.kw_defaults)
    )


def _only_shows(node: ast.stmt) -> bool:
    match node:
        case ast.Assert() | ast.Expr(ast.Call(ast.Name("print") | ast.Attribute(ast.Name("doctest")))):
            return True
        case ast.If(_, body, []) if is_main_guard(node):
            return all(map(_only_shows, body))
        case ast.Import([ast.alias("doctest")]):
            return True
    return False


def _one_by_one(node: ast.stmt) -> list[ast.stmt]:
    """`import turtle, math` still gives `math` where Python has no turtle."""
    if not isinstance(node, IMPORTS) or len(node.names) == 1 or getattr(node, "module", "") == "__future__":
        return [node]
    singles = [copy(node) for _ in node.names]
    for single, alias in zip(singles, node.names, strict=True):
        single.names = [alias]
    return [*singles]
