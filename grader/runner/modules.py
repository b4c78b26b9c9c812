"""Imports a submission's other files from memory. They come last, so that no `random.py` hides the real one."""

import ast
import sys
from collections.abc import Callable, Collection, Iterable
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

from .salvage import UNREADABLE
from .toplevel import TopLevel
from .wire import module_filename

NOTEBOOK = {"IPython.display": "from builtins import display\ndef clear_output(wait=False): pass"}
"""Stands in where IPython is not installed."""


class Modules:
    def __init__(self, sources: dict[str, str], boundary: str) -> None:
        self._boundary = boundary
        self._sources: dict[str, str | bytes] = dict(sources)
        self.own = set(sources)
        """Those that are the student's, and not the exercise's."""
        self.used: Callable[[str], Collection[str]] | None = None
        """The names that others use of such a module. Only what these need is then run of it."""
        self.rewrite: Callable[[list[ast.stmt], str], list[ast.stmt]] | None = None
        self._imported: set[str] = set()
        self.offer({})

    def offer(self, files: dict[str, bytes]) -> None:
        """The Python files among those that the exercise gives can be imported too."""
        for path, content in files.items():
            name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if path.endswith(".py") and self._sources.get(name) != content:
                self._sources[name] = content
                self.own.discard(name)
                if name in self._imported:
                    sys.modules.pop(name, None)
        if self._sources and self not in sys.meta_path:
            sys.meta_path.append(self)

    def mention(self, word: str) -> bool:
        return any(word in text if isinstance(text, str) else word.encode() in text for text in self._sources.values())

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        is_package = any(other.startswith(f"{name}.") for other in self._sources)
        if name not in self._sources and not is_package:
            return None
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        self._imported.add(name)
        module.__file__ = f"{name}.py"
        namespace = vars(module)
        namespace["__builtins__"] = vars(sys.modules["builtins"])
        exec(self.code(name), namespace)

    def code(self, name: str) -> CodeType:
        source, filename = self._sources.get(name, ""), module_filename(name)
        if name not in self.own:
            return compile(source, filename, "exec", dont_inherit=True)
        body = ast.parse(source, filename).body
        if self.used:
            used = self.used(name)
            body = TopLevel(body, used, (), self._boundary).to_load(used)[0]
        body = self.rewrite(body, name) if self.rewrite else body
        return compile(ast.Module(body, []), filename, "exec", dont_inherit=True)

    def other_boundaries(self, name: str, used: Collection[str]) -> list[str]:
        try:
            return TopLevel(ast.parse(self._sources[name]).body, used).other_boundaries
        except UNREADABLE:
            return []

    def forget(self) -> dict[str, ModuleType]:
        """Make the next import of each module a fresh one. Returns those that were imported."""
        return {name: sys.modules.pop(name) for name in self._imported if name in sys.modules}


def taken_from(module: str, sources: Iterable[str]) -> set[str]:
    """The names that these sources may take from the module."""
    found: set[str] = set()
    for source in sources:
        try:
            nodes = list(ast.walk(ast.parse(source)))
        except UNREADABLE:
            continue
        aliases = {module} | {each.asname for each in nodes if isinstance(each, ast.alias) and each.name == module}
        for node in nodes:
            if isinstance(node, ast.ImportFrom) and node.module == module:
                found.update(alias.name for alias in node.names)
            elif (
                isinstance(node, ast.Attribute)
                and getattr(node.value, "id", module if "." in module else "") in aliases
            ):
                found.add(node.attr)
        if "*" in found:
            names = [each for each in nodes if isinstance(each, ast.Name)]
            found |= {each.id for each in names} - {each.id for each in names if isinstance(each.ctx, ast.Store)}
            found.remove("*")
    return found
