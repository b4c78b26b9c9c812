"""Which of a file's top-level statements a part depends on."""

import ast
import builtins
import re
from collections.abc import Iterator

from grader.code.nodes import Definition, last_line
from grader.code.patch import Patch
from grader.code.scopes import bound_names
from grader.code.source import Source
from grader.model.observation import Loaded
from grader.model.suite import Part


def runnable(source: str, loaded: Loaded, *, own_tests: bool) -> str:
    """The file with what did not load turned into comments, so that plain Python can run it.

    Without `own_tests`, statements that no part needs stay, even where they fail: a repair may well cure them.
    """
    lines = source.split("\n")
    stretches = [(fault.first, fault.last) for fault in loaded.outline.faults]
    failed = [(incident.first, incident.last) for incident in loaded.incidents]
    stretches += [stretch for stretch in failed if own_tests or stretch not in loaded.skipped]
    left_out = {number for first, last in stretches for number in range(first, last + 1)}
    return "\n".join(f"# {line}" if number in left_out and line else line for number, line in enumerate(lines, 1))


class Reach:
    """A search edits only what its part can reach, and runs no more than that."""

    def __init__(self, source: Source, loaded: Loaded) -> None:
        self._source = source
        self._found = loaded.found
        self._skipped = {first for first, _ in loaded.skipped}
        self._graph = source.graph
        self._functions = set(source.definitions)

    def own_name(self, part: Part) -> str:
        """As the student spells it; empty for a program."""
        return "" if part.kind == "program" else self._found.get(part.name, part.name)

    def names(self, part: Part) -> set[str]:
        """The top-level names that the part's cases can come to use."""
        defined = set(self._graph.defined)
        if any(step.source is None for case in part.cases for step in case.trial.steps):
            return defined | {""}
        steps = "\n".join(step.source or "" for case in part.cases for step in case.trial.steps)
        reached = {self._found.get(word, word) for word in set(re.findall(r"\w+", steps))} & defined
        return reached | self._graph.reach(*reached) & defined

    def undefined_calls(self, names: set[str]) -> set[str]:
        """The functions that these definitions call, and that neither the file nor Python has."""
        known = {*self._graph.defined, *vars(builtins)}
        known.update(*map(bound_names, self._source.functions))
        return {name for name, _ in self._calls(names)} - known

    def line_of_call(self, names: set[str], function: str) -> int | None:
        return min((line for name, line in self._calls(names) if name == function), default=None)

    def _calls(self, names: set[str]) -> Iterator[tuple[str, int]]:
        for statement, bound in self._graph.binds.items():
            for node in ast.walk(statement) if "" in names or bound & names else ():
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                    yield node.func.id, node.lineno

    def editable(self, names: set[str]) -> set[str]:
        """Also the functions that nothing calls, since the call may be misspelt, and the top level."""
        graph = self._graph
        mentioned = set().union(*(used - graph.binds[statement] for statement, used in graph.uses.items()))
        uncalled = self._functions - mentioned - set(self._found.values())
        return names | uncalled | graph.reach(*uncalled) & graph.defined | {""}

    def omissions(self, names: set[str]) -> list[Patch]:
        """Patches that blank what cannot matter to these names, above all the student's own test calls."""
        if "" in names:
            return []
        kept = self.editable(names)
        patches = []
        for line in self._source.tree.body:
            fills = not self._graph.uses[line].isdisjoint(names) and self._graph.uses[line].isdisjoint(self._functions)
            needed = not self._graph.binds[line].isdisjoint(kept) or (fills and not isinstance(line, Definition))
            needed = needed and (isinstance(line, Definition) or line.lineno not in self._skipped)
            if not needed and not isinstance(line, ast.Import | ast.ImportFrom) and self._source.indent(line) == "":
                blank = "\n" * (last_line(line) - line.lineno + 1)
                patches.append(self._source.replace_lines(line.lineno, last_line(line), blank))
        return patches
