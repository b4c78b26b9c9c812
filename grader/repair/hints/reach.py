"""Which of a file's top-level statements a part depends on."""

import ast
import re

from grader.code.patch import Patch
from grader.code.source import Source, last_line
from grader.model.observation import Loaded
from grader.model.suite import Part
from grader.repair.edits.scope import bound_names

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def runnable(source: str, loaded: Loaded) -> str:
    """The file with what did not load turned into comments, so that plain Python can run it."""
    lines = source.split("\n")
    stretches = [(fault.first, fault.last) for fault in loaded.outline.faults]
    stretches += [(incident.first, incident.last) for incident in loaded.incidents]
    left_out = {number for first, last in stretches for number in range(first, last + 1)}
    return "\n".join(f"# {line}" if number in left_out and line else line for number, line in enumerate(lines, 1))


class Reach:
    def __init__(self, source: Source, loaded: Loaded) -> None:
        self._source = source
        self._found = loaded.found
        body = source.tree.body
        self._mentions = {line: {node.id for node in ast.walk(line) if isinstance(node, ast.Name)} for line in body}
        self._binds = {line: bound_names(ast.Module([line], [])) for line in body}
        self._functions = {line.name for line in body if isinstance(line, _DEFINITIONS)}

    def own_name(self, part: Part) -> str:
        """As the student spells it; empty for a program."""
        return "" if part.kind == "program" else self._found.get(part.name, part.name)

    def names(self, part: Part) -> set[str]:
        """The top-level names that the part's cases can come to use."""
        defined = set().union(*self._binds.values())
        if any(step.source is None for case in part.cases for step in case.trial.steps):
            return defined | {""}
        steps = "\n".join(step.source or "" for case in part.cases for step in case.trial.steps)
        reached = {self._found.get(word, word) for word in set(re.findall(r"\w+", steps))} & defined
        size = 0
        while size < len(reached):
            size = len(reached)
            for line, binds in self._binds.items():
                if not binds.isdisjoint(reached):
                    reached |= self._mentions[line] & defined
        return reached

    def editable(self, names: set[str]) -> set[str]:
        """Also the functions that nothing calls, since the call may be misspelt, and the top level."""
        mentioned = set().union(*self._mentions.values())
        return names | (self._functions - mentioned - set(self._found.values())) | {""}

    def omissions(self, names: set[str]) -> list[Patch]:
        """Patches that blank what cannot matter to these names, above all the student's own test calls."""
        if "" in names:
            return []
        kept = self.editable(names)
        patches = []
        for line in self._source.tree.body:
            fills = not self._mentions[line].isdisjoint(names) and self._mentions[line].isdisjoint(self._functions)
            needed = not self._binds[line].isdisjoint(kept) or (fills and not isinstance(line, _DEFINITIONS))
            if not needed and not isinstance(line, ast.Import | ast.ImportFrom) and self._source.indent(line) == "":
                blank = "\n" * (last_line(line) - line.lineno + 1)
                patches.append(self._source.replace_lines(line.lineno, last_line(line), blank))
        return patches
