"""Imports a submission's helper modules from memory. It comes last, so that no `random.py` hides the real one."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType


class Helpers:
    def __init__(self, sources: dict[str, str]) -> None:
        self._sources: dict[str, str | bytes] = dict(sources)
        self._imported: set[str] = set()
        self.offer({})

    def offer(self, files: dict[str, bytes]) -> None:
        """The Python files among those that the exercise gives can be imported too."""
        for path, content in files.items():
            name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if path.endswith(".py") and self._sources.get(name) != content:
                self._sources[name] = content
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
        exec(compile(self._sources.get(name, ""), f"<{name}.py>", "exec", dont_inherit=True), namespace)

    def forget(self) -> dict[str, ModuleType]:
        """Make the next import of each helper a fresh one. Returns those that were imported."""
        return {name: sys.modules.pop(name) for name in self._imported if name in sys.modules}
