"""All that a rule may look at."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from grader.diagnose import trees
from grader.diagnose.code import Code, Function, called, parameters
from grader.diagnose.rule import short
from grader.diagnose.runs import Run
from grader.model import values
from grader.model.observation import Loaded, Observation, Raised
from grader.model.recording import StepRecording, Variable
from grader.model.result import Finding
from grader.model.suite import Part, Suite
from grader.model.values import Tree

Placed = TypeVar("Placed", bound=ast.expr | ast.stmt)


@dataclass
class Work:
    """One submission."""

    suite: Suite
    code: Code
    loaded: Loaded
    visible: dict[str, list[Run]]
    """By part."""

    def own_name(self, name: str) -> str:
        """The alias that the student chose, if any."""
        return self.loaded.found.get(name, name)


@dataclass
class Evidence:
    """Failures of one part that look alike. The cases are all visible, or all hidden."""

    work: Work
    part: Part
    runs: list[Run]
    """Passed ones too."""
    symptom: str
    alike: list[Run]
    """Smallest first."""
    recorded: StepRecording | None = None
    """The example's failing step, where it failed in the same way under the tracer."""
    passes_alone: bool = False
    """The example passes in a fresh process."""
    copy_matters: bool = False
    """The example ends otherwise with `shifting.over_a_copy`."""

    @property
    def code(self) -> Code:
        return self.work.code

    @property
    def example(self) -> Run:
        return self.alike[0]

    @property
    def seen(self) -> Observation:
        return self.example.seen

    @property
    def raised(self) -> Raised | None:
        return self.seen.raised

    @property
    def line(self) -> int | None:
        """Of the exception or the stop."""
        return self.seen.line if self.seen.line and 0 < self.seen.line <= len(self.code.lines) else None

    @cached_property
    def name(self) -> str:
        """What the failing step calls. The whole step where it reads something, or is like `list(f(2))`."""
        name = called(self.example.call)
        own = name in self.work.suite.names or any(function.name == name for function in self.code.functions)
        if name and own:
            return self.work.own_name(name)
        return short(self.example.source or self.part.name, 60)

    @cached_property
    def function(self) -> Function | None:
        """The definition of what the failing step calls."""
        definition = self.code.definitions.get(self.name)
        if isinstance(definition, ast.ClassDef):
            return next((n for n in definition.body if isinstance(n, Function) and n.name == "__init__"), None)
        if definition and self.example.call and isinstance(self.example.call.func, ast.Name):
            return definition
        methods = [function for function in self.code.functions if function.name == self.name]
        return methods[0] if len(methods) == 1 else None

    def parameter(self, argument: int | str) -> str | None:
        """The student's name for an argument of the call."""
        if isinstance(argument, str):
            return short(argument, 40)
        names = parameters(self.function) if self.function else list(self.part.parameters)
        names = names[1:] if names[:1] == ["self"] else names
        return names[argument] if 0 <= argument < len(names) else None

    def times(self, node: ast.stmt | ast.expr) -> int:
        """How often the example reached this node's line."""
        return self.recorded.lines.get(node.lineno, 0) if self.recorded else 0

    def reached(self, kind: type[Placed]) -> Iterator[Placed]:
        """The nodes of this kind whose line ran in the example."""
        return (node for node in self.code.nodes if isinstance(node, kind) and self.times(node))

    @property
    def divides(self) -> bool:
        """The example ran through a `/`."""
        operations: list[ast.BinOp | ast.AugAssign] = [*self.reached(ast.BinOp), *self.reached(ast.AugAssign)]
        return any(isinstance(node.op, ast.Div) for node in operations)

    @property
    def variables(self) -> dict[str, Variable]:
        """At the exception."""
        return self.recorded.failure.variables if self.recorded and self.recorded.failure else {}

    def culprit(self, kind: type[Placed]) -> Placed | None:
        """The expression that raised, if it is of this kind."""
        span = self.recorded.failure.span if self.recorded and self.recorded.failure else None
        nodes = self.code.at(kind, self.line)
        if span:
            nodes = [
                node for node in nodes if (node.lineno, node.col_offset, node.end_lineno, node.end_col_offset) == span
            ]
        return nodes[0] if len(nodes) == 1 else None

    def value(self, node: ast.expr) -> Tree:
        """What a simple expression was worth at the exception."""
        match node:
            case ast.Name() | ast.Attribute() if variable := self.variables.get(ast.unparse(node)):
                return values.parse(variable.value) if variable.value else trees.UNKNOWN
            case ast.Constant(value=int() | str()):
                return trees.literal(node)
            case ast.UnaryOp(op=ast.USub(), operand=operand) if type(number := self.value(operand)) is int:
                return -number
            case ast.BinOp(
                left=left, op=ast.Add() | ast.Sub() | ast.Mult() | ast.FloorDiv() | ast.Mod() as op, right=right
            ):
                return _arithmetic(self.value(left), op, self.value(right))
            case ast.Call(func=ast.Name(id="len"), args=[inner]) if (length := self.length(inner)) is not None:
                return length
            case ast.Subscript(value=inner, slice=place):
                items, index = trees.sequence(self.value(inner)), self.value(place)
                if items and type(index) is int and -len(items) <= index < len(items):
                    return items[index]
        return trees.UNKNOWN

    def length(self, node: ast.expr) -> int | None:
        variable = self.variables.get(ast.unparse(node))
        return variable.length if variable else trees.length(self.value(node))

    def type_of(self, node: ast.expr) -> str | None:
        if variable := self.variables.get(ast.unparse(node)):
            return variable.type
        return None if (tree := self.value(node)) == trees.UNKNOWN else trees.kind(tree)

    def shown(self, node: ast.expr) -> str | None:
        """The value as Python writes it, unless the expression already says that."""
        variable = self.variables.get(ast.unparse(node))
        tree = self.value(node)
        text = short(variable.text, 60) if variable else None if tree == trees.UNKNOWN else trees.show(tree)
        return None if text == ast.unparse(node) else text


def _arithmetic(left: Tree, operator: ast.operator, right: Tree) -> Tree:
    if type(left) is not int or type(right) is not int:
        return trees.UNKNOWN
    results = {ast.Add: left + right, ast.Sub: left - right, ast.Mult: left * right}
    if right:
        results |= {ast.FloorDiv: left // right, ast.Mod: left % right}
    result = results.get(type(operator))
    return result if result is not None and result.bit_length() < 64 else trees.UNKNOWN


Rule = Callable[[Evidence], Finding | None]
