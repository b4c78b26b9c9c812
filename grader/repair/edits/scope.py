"""One function, or the top level: its nodes, its variables, and a guess at what they hold."""

import ast
import builtins
from collections.abc import Collection, Iterator
from functools import cached_property

from grader.code.nodes import called, is_text
from grader.code.parsing import parse
from grader.code.patch import Patch
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.repair.edits.clues import Clues
from grader.repair.edits.edit import Edit, Kind

MAX_VARIABLES = 16
"""Edits that put one variable for another grow with the square of this."""

_MAKE_SEQUENCES = {"list", "tuple", "sorted", "set", "dict", "str", "input", "split", "copy", "join"}
_MAKE_NUMBERS = {"len", "int", "float", "sum", "abs", "round", "index", "count", "find"}
_TAKE_SEQUENCES = {"len", "list", "tuple", "sorted", "set", "enumerate", "reversed", "sum", "max", "min"}


class Scope:
    def __init__(self, source: Source, node: ast.FunctionDef | ast.Module, outer: frozenset[str], clues: Clues) -> None:
        self.clues = clues
        self.source = source
        self.node = node
        self.outer = outer
        """The names that the file defines around it."""
        self.nodes = list(self._walk(node.body))
        self.names = [node for node in self.nodes if isinstance(node, ast.Name)]
        arguments = node.args.posonlyargs + node.args.args if isinstance(node, ast.FunctionDef) else []
        self.parameters = [argument.arg for argument in arguments if argument.arg != "self"][:MAX_VARIABLES]
        self.assigned = [name.id for name in self.names if isinstance(name.ctx, ast.Store)]
        self.read = {name.id for name in self.names if isinstance(name.ctx, ast.Load)}
        self.variables = list(dict.fromkeys(self.parameters + self.assigned))[:MAX_VARIABLES]
        self.body = node.body[1:] if len(node.body) > 1 and is_text(node.body[0]) else node.body
        self._known = {*outer, *bound_names(node), *vars(builtins)}

    def _walk(self, nodes: list[ast.stmt]) -> Iterator[ast.AST]:
        pending: list[ast.AST] = list(reversed(nodes))
        while pending:
            node = pending.pop()
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef | ast.pattern) or is_text(node):
                continue
            if isinstance(node, ast.JoinedStr):
                fields = [field.value for field in node.values if isinstance(field, ast.FormattedValue)]
                pending += reversed([field for field in fields if self._is_placed(field)])
            else:
                yield node
                pending += reversed(list(ast.iter_child_nodes(node)))

    def _is_placed(self, field: ast.expr) -> bool:
        """Before Python 3.12, `ast` does not always know where the parts of an f-string are."""
        if (field.end_lineno or 0) > len(self.source.lines) or field.lineno != field.end_lineno:
            return False
        tree = parse(self.source.code(field))
        return tree is not None and [ast.dump(line) for line in tree.body] == [ast.dump(ast.Expr(field))]

    def edit(self, where: ast.expr | ast.stmt | int, kind: Kind, likelihood: float, *patches: Patch) -> Edit:
        return Edit(self.source.text, patches, where if isinstance(where, int) else where.lineno, kind, likelihood)

    def rewrite(self, node: ast.expr | ast.stmt, kind: Kind, likelihood: float, text: str) -> Edit:
        """Where the text only wraps the node, the node itself is left alone, so that a second edit can change it."""
        start, end = self.source.start(node), self.source.end(node)
        before, kept, after = text.partition(self.source.code(node))
        if kept and not (before[-1:] + after[:1]).strip("()[], "):
            return self.edit(node, kind, likelihood, Patch(start, start, before), Patch(end, end, after))
        return self.edit(node, kind, likelihood, Patch(start, end, text))

    def positions_around(self, node: ast.AST) -> list[str]:
        """The variables of the loops over a `range` that it is in, the innermost first."""
        loops = [outer for outer in self.source.around_in_scope(node) if isinstance(outer, ast.For)]
        return [loop.target.id for loop in loops if isinstance(loop.target, ast.Name) and called(loop.iter) == "range"]

    def is_unknown(self, name: str) -> bool:
        return name not in self._known and "*" not in self._known

    @cached_property
    def _uses(self) -> tuple[set[str], set[str]]:
        sequences: list[ast.expr] = []
        numbers: list[ast.expr] = []
        for node in self.nodes:
            match node:
                case ast.Subscript(value=value, slice=index):
                    sequences.append(value)
                    numbers.append(index)
                case ast.Attribute(value=value) | ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[value]):
                    sequences.append(value)
                case ast.For(target=target, iter=items) | ast.comprehension(target=target, iter=items):
                    sequences.append(items)
                    if called(items) == "range":
                        numbers.append(target)
                    elif called(items) == "enumerate" and isinstance(target, ast.Tuple):
                        numbers += target.elts[:1]
                case ast.Call(args=[value]) if called(node) in _TAKE_SEQUENCES:
                    sequences.append(value)
                case ast.Assign(targets=[target], value=value):
                    if _looks_like_sequence(value):
                        sequences.append(target)
                    elif _looks_like_number(value):
                        numbers.append(target)
        return (
            {node.id for node in sequences if isinstance(node, ast.Name)},
            {node.id for node in numbers if isinstance(node, ast.Name)},
        )

    @cached_property
    def sequences(self) -> list[str]:
        return [name for name in self.variables if name in self._uses[0] or self._is_given_sequence(name)]

    def _is_given_sequence(self, name: str) -> bool:
        return name in self.parameters and self._seen_as(ast.Name(name))[1]

    @cached_property
    def attributes(self) -> list[str]:
        """The names after `self.` anywhere in the class."""
        nodes = ast.walk(self.source.parents.get(self.node, self.node))
        found = (node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name))
        return list(dict.fromkeys(node.attr for node in found if self.source.code(node.value) == "self"))

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.variables if name in self._uses[1]]

    def as_number(self, node: ast.expr) -> float:
        """A factor for an edit that only makes sense for a number."""
        return self._fit(*self._guess(node))

    def as_sequence(self, node: ast.expr) -> float:
        return self._fit(*reversed(self._guess(node)))

    def types(self, node: ast.expr) -> set[str]:
        """Those that a variable or an item of it was seen to have. Empty where that is not known."""
        match node:
            case ast.Name(name):
                return self.clues.types.get(name, set())
            case ast.Subscript(ast.Name(name), index) if not isinstance(index, ast.Slice):
                return self.clues.types.get(f"{name}[]", set())
        return set()

    def as_result(self, types: Collection[str]) -> float:
        """A factor for returning something of these types. A helper may well return another than the part does."""
        wanted = self.clues.results
        if not types or not wanted or not wanted.isdisjoint(types):
            return 1
        return 0.5 if self.source.calls_of(self.node if isinstance(self.node, ast.FunctionDef) else None) else 0.15

    def _seen_as(self, node: ast.expr) -> tuple[bool, bool]:
        types = self.types(node)
        return bool(types & {"int", "float"}), bool(types & {"list", "tuple", "str", "dict", "set"})

    def _guess(self, node: ast.expr) -> tuple[bool, bool]:
        if isinstance(node, ast.Name):
            number, sequence = self._seen_as(node)
            return number if self.types(node) else node.id in self._uses[1], sequence or node.id in self._uses[0]
        if self.types(node):
            return self._seen_as(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            operands = [self._guess(side) for side in (node.left, node.right) if not isinstance(side, ast.BinOp)]
            return any(number for number, _ in operands), any(sequence for _, sequence in operands)
        if isinstance(node, ast.Compare | ast.BoolOp | ast.Lambda | ast.Starred):
            return False, False
        return _looks_like_number(node), _looks_like_sequence(node)

    @staticmethod
    def _fit(fits: bool, contradicts: bool) -> float:
        return 1.0 if fits else 0.0 if contradicts else 0.5


def _looks_like_sequence(node: ast.expr) -> bool:
    match node:
        case ast.Subscript(slice=ast.Slice()) | ast.Constant(value=str()):
            return True
    return isinstance(node, ast.List | ast.Tuple | ast.ListComp | ast.Dict | ast.Set) or called(node) in _MAKE_SEQUENCES


def _looks_like_number(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=int() | float()) | ast.UnaryOp(op=ast.USub()):
            return True
        case ast.BinOp(op=ast.Sub() | ast.Div() | ast.FloorDiv() | ast.Mod() | ast.Pow()):
            return True
    return called(node) in _MAKE_NUMBERS
