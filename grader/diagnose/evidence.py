"""All that a rule may look at."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self, TypeVar

from grader.code.nodes import Function, called, parameters
from grader.code.source import Source
from grader.diagnose import failures, trees
from grader.diagnose.expressions import evaluate
from grader.diagnose.failures import Run
from grader.diagnose.rule import short
from grader.diagnose.steps import Executed, executed, quote
from grader.model import values
from grader.model.case_run import CaseRun
from grader.model.observation import Loaded, Observation, Raised, SyntaxFault
from grader.model.recording import Recording, StepRecording, Variable
from grader.model.result import Finding
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.model.values import Tree

Placed = TypeVar("Placed", bound=ast.expr | ast.stmt)
Effect = Literal["passes", "differs"]
"""What became of the example when it was run in another way."""

MAX_NODES = 8000
"""About a thousand lines. Some rules take quadratic time, so a larger file is explained from its runs alone."""


@dataclass(frozen=True)
class Work:
    """One submission, with what it did in the cases that a student may see."""

    suite: Suite
    program: Program
    loaded: Loaded
    visible: Mapping[str, list[Run]]
    """By part."""

    @classmethod
    def of(cls, suite: Suite, program: Program, loaded: Loaded, attempts: Mapping[str, Sequence[CaseRun]]) -> Self:
        return cls(suite, program, loaded, {part.name: failures.ran(attempts[part.name], part) for part in suite.parts})

    @property
    def faults(self) -> tuple[SyntaxFault, ...]:
        return self.loaded.outline.faults

    @cached_property
    def code(self) -> Source:
        left_out = [(fault.first, fault.last) for fault in self.faults]
        return Source.read(self.program.source, left_out, max_nodes=MAX_NODES)

    def own_name(self, name: str) -> str:
        """The alias that the student chose, if any."""
        return self.loaded.found.get(name, name)


@dataclass(frozen=True)
class Evidence:
    """Failures of one part that look alike. The cases are all visible, or all hidden."""

    work: Work
    part: Part
    runs: list[Run]
    """Passed ones too."""
    symptom: str
    alike: list[Run]
    """The example first."""
    recording: Recording | None = None
    """The example under the tracer, where it failed in the same way."""
    alone: Effect | None = None
    """The example in a fresh process, where that differs from what it did after the other cases."""
    experiments: Mapping[str, Effect] = field(default_factory=dict)
    """By name, those of `mistakes.experiments` that changed what the example does."""

    @property
    def recorded(self) -> StepRecording | None:
        """The example's failing step."""
        return self.recording.steps[self.example.step] if self.recording else None

    @cached_property
    def executed(self) -> list[Executed]:
        """The statements that the example ran, in order, up to the end of its failing step or of the recording."""
        return executed(self.code, self.recording.steps[: self.example.step + 1]) if self.recording else []

    @property
    def has_result(self) -> bool:
        """The example ran to its end, and what it gave or printed is wrong."""
        return self.symptom not in ("exception", "stop", "call", "arguments")

    def quote(self, node: ast.expr | ast.stmt) -> str:
        return quote(self.code, node)

    @property
    def code(self) -> Source:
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
            case ast.Call(func=ast.Name(id="len"), args=[inner]) if (length := self.length(inner)) is not None:
                return length
        return evaluate(node, self._variable)

    def _variable(self, name: str) -> Tree:
        variable = self.variables.get(name)
        return values.parse(variable.value) if variable and variable.value else trees.UNKNOWN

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


Rule = Callable[[Evidence], Finding | None]
