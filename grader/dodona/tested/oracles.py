"""Carries TESTed's custom checks over, with the files that they use."""

import ast
import functools
import re
from pathlib import PurePosixPath
from typing import Any

from grader.dodona import snippets
from grader.dodona.draft import DodonaExercise, Unsupported
from grader.dodona.source import Activity
from grader.dodona.tested.values import from_yaml

_OURS = ("dodona_checks", "dodona_resources", "evaluation_utils", "output_processor")


class Oracles:
    def __init__(self, activity: Activity, draft: DodonaExercise) -> None:
        self._activity = activity
        self._draft = draft
        self._files = activity.files("evaluation")
        self._modules: dict[str, str] = {}
        self.hiding_expected: set[str] = set()
        """The checks that show a fixed text in place of the expected value."""

    def of(self, channel: dict[Any, Any]) -> str | None:
        """The channel's custom check as the adapter takes it: `(module, function, arguments)` in Python text."""
        kind = channel.get("oracle", channel.get("evaluator", "builtin"))
        if kind == "builtin":
            return None
        if kind not in ("custom_check", "custom", "programmed"):
            raise Unsupported(
                f"an oracle of the kind `{kind}` runs inside the student's process, which no check does here"
            )
        file, function, given = channel.get("file"), channel.get("name", "evaluate"), channel.get("arguments") or []
        if not isinstance(file, str) or not file.endswith(".py") or not isinstance(given, list):
            raise Unsupported("a custom check needs a Python `file`, and a list for its `arguments`")
        module = self._module(file)
        if not isinstance(function, str) or function not in snippets.names(self._draft.modules[module]).binds:
            raise Unsupported(f"evaluation/{file} has no function `{function}`")
        arguments = from_yaml(given).show()
        if not snippets.is_literal(snippets.expression(arguments)):
            raise Unsupported(f"the arguments of `{function}` are not plain values")
        self._take_resources(arguments)
        check = f"({module!r}, {function!r}, {arguments})"
        if _hides_expected(self._draft.modules[module], function):
            self.hiding_expected.add(check)
        return check

    def _module(self, file: str) -> str:
        """Its name has `oracle` in front, because Python's own modules go first, and `test` is one of those."""
        if file not in self._modules:
            name = re.sub(r"\W", "_", PurePosixPath(file).stem, flags=re.ASCII)
            while not name.startswith("oracle") or name in self._draft.modules:
                name = f"oracle_{name}"
            self._copy(file, name)
            self._modules[file] = name
        return self._modules[file]

    def _copy(self, file: str, name: str) -> None:
        source = self._activity.text(f"evaluation/{file}")
        try:
            tree = snippets.parse(source)
        except Unsupported:
            raise Unsupported(f"evaluation/{file} is not valid Python") from None
        self._draft.modules[name] = source
        self._take_resources(source)
        for imported in _imports(tree):
            if f"{imported}.py" in self._files and imported not in (*self._draft.modules, *_OURS):
                self._copy(f"{imported}.py", imported)

    def _take_resources(self, text: str) -> None:
        """A check finds a file by its name, or by a name that it builds around a folder or an extension."""
        for file in self._files:
            path = PurePosixPath(file)
            computed = path.suffix not in ("", ".py", ".yaml", ".yml") and re.search(
                rf"""[}}"'*]{re.escape(path.suffix)}["']""", text
            )
            if file not in self._draft.resources and (path.name in text or computed):
                try:
                    self._draft.resources[file] = self._activity.read(f"evaluation/{file}")
                except Unsupported as error:
                    self._draft.lose(f"{error}, so a custom check cannot read it.")


@functools.lru_cache
def _hides_expected(source: str, function: str) -> bool:
    definitions = [node for node in snippets.parse(source).body if getattr(node, "name", None) == function]
    return any(
        isinstance(node, ast.keyword)
        and node.arg in ("readable_expected", "dsl_expected")
        and isinstance(node.value, ast.Constant)
        and bool(node.value.value)
        for definition in definitions
        for node in ast.walk(definition)
    )


def _imports(tree: ast.AST) -> list[str]:
    found = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            found.append(node.module)
    return found
