"""The script that a sandbox's interpreter starts with: `python start.py server|portable ARGUMENT...`.

It loads this folder as the package `_runner`, so that nothing else of the grader is imported or has to be installed.
Those modules get a copy of the built-ins: a student who replaces `builtins.len` breaks only their own code.
"""

import builtins
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

PACKAGE = "_runner"
FOLDER = os.path.dirname(os.path.abspath(__file__))
BUILTINS = dict(vars(builtins))


class _Loader(SourceFileLoader):
    def exec_module(self, module: object) -> None:
        vars(module).update(__builtins__=BUILTINS, __file__=self.path)
        exec(self.get_code(self.name) or "", vars(module))


class _Finder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE:
            return None
        file = os.path.join(FOLDER, f"{module or '__init__'}.py")
        return ModuleSpec(name, _Loader(name, file), is_package=not module)


def main() -> None:
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(FOLDER)]
    sys.meta_path.insert(0, _Finder)
    mode, *arguments = sys.argv[1:]
    __import__(f"{PACKAGE}.{mode}")
    sys.modules[f"{PACKAGE}.{mode}"].main(*arguments)


if __name__ == "__main__":
    main()
