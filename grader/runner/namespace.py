"""The student's file as a loaded module, and the names that a case's steps get from it."""

import builtins
import sys
from collections.abc import Callable
from importlib import import_module
from sys import modules
from types import ModuleType
from typing import Any

from . import names
from .modules import Modules, taken_from
from .reading import SetupCode, StudentFile, Unit
from .wire import LoadOrder, homes_to_load

MODULE = "student"
FILE = "student.py"

Perform = Callable[[Callable[[], object], Unit | None], object]
"""Runs a piece of the loading: a unit of the file, or else `setup` or another file."""


class Namespace:
    def __init__(
        self, file: StudentFile, order: LoadOrder, setup: SetupCode, others: Modules, pristine: dict[str, Any]
    ) -> None:
        """`pristine` has the built-ins as they are before a student's code has run."""
        self.file = file
        self._order = order
        self._setup = setup
        self._others = others
        self._pristine = pristine
        self._loaded: dict[str, Any] = {}
        self._main: dict[str, Any] = {}
        """The variables of the file's latest run as a program."""
        self.ran_as_program = False
        """Whether steps get those, and not the loaded ones."""
        self._fixed: dict[str, Any] = {}
        """What steps get whatever the file has under that name: from `setup`, or from another file."""
        self.found: dict[str, str] = {}
        self._shadowed: tuple[int, list[str]] = (-1, [])

    def roots(self) -> set[str] | None:
        """The names that loading must give a value. None for all."""
        order = self._order
        if order.needs is None:
            return None
        needs = {name for name in order.needs if name not in self._pristine} - self._setup.binds | self._setup.reads
        if order.modules and order.name:
            needs |= taken_from(order.name, order.modules.values())
        return self.file.roots(needs, order.names)

    def boundaries_of_modules(self) -> list[str]:
        """Those that are worth a try for the student's other files, as far as they may be imported."""
        order, others = self._order, self._others
        texts = (self.file.source, *order.modules.values(), *order.homes.values())
        mentioned = [name for name in others.own if any(name in text for text in texts)]
        return [each for name in mentioned for each in others.other_boundaries(name, self._used_of(name))]

    def load(self, perform: Perform) -> None:
        """Into a new module, however often it is called."""
        order = self._order
        self._others.forget()
        self._others.used = None if order.needs is None else self._used_of
        self._loaded = namespace = self._new_module(MODULE)
        self._fixed, self._shadowed = {}, (-1, [])
        if order.setup:
            perform(lambda: exec(self._setup.code, namespace), None)
            # A built-in that the teacher replaces is as safe from the student's names as any other.
            self._pristine.update({name: namespace[name] for name in _shadowing(namespace, self._pristine)})
        given = dict(namespace)
        for unit in self.file.units:
            perform(lambda code=unit.code: exec(code, namespace), unit)  # type: ignore[misc]
        for name in self.file.superseded:
            namespace.pop(name, None)
        replaced = [name for name, value in given.items() if namespace.get(name, self) is not value]
        self._fixed = {name: given[name] for name in replaced if name not in order.names and name[:2] != "__"}
        self.found = names.find(self._names_in(None), namespace)
        for home in homes_to_load(order.homes):
            perform(lambda home=home: self._take_from(home), None)  # type: ignore[misc]

    def _names_in(self, home: str | None) -> dict[str, tuple[str, ...]]:
        order = self._order
        return {name: each for name, each in order.names.items() if order.homes.get(name.partition(".")[0]) == home}

    def _take_from(self, home: str) -> None:
        if home in self._others.own:
            namespace = vars(import_module(home))
            found = names.find(self._names_in(home), namespace)
            self._fixed |= {name: namespace[alias] for name, alias in found.items() if "." not in name}
            self.found |= found

    def _used_of(self, module: str) -> set[str]:
        order = self._order
        sources = [self.file.source, order.setup, *(text for name, text in order.modules.items() if name != module)]
        parts = {each for name, aliases in self._names_in(module).items() for each in (name, *aliases)}
        return taken_from(module, sources) | parts | {name.rpartition(".")[2] for name in order.needs or ()}

    def _new_module(self, name: str) -> dict[str, Any]:
        module = modules[name] = ModuleType(name)
        vars(module).update(__file__=FILE, __builtins__=builtins)
        if self._order.name and (name == MODULE or "" not in self._order.homes):
            # The other files import this one by its own name.
            modules[self._order.name] = module
        return vars(module)

    def for_steps(self) -> dict[str, Any]:
        """A copy of the globals, with the exercise's names for the student's, and with untouched built-ins."""
        if self.ran_as_program:
            namespace, fixed = self._main, {}
            found, shadowed = names.find(self._order.names, namespace), _shadowing(namespace, self._pristine)
        else:
            namespace, fixed, found = self._loaded, self._fixed, self.found
            if self._shadowed[0] != len(namespace):
                self._shadowed = len(namespace), _shadowing(namespace, self._pristine)
            shadowed = self._shadowed[1]
        scope = namespace.copy()
        for name in shadowed:
            scope.pop(name, None)
        scope["__builtins__"] = self._pristine
        for name, alias in found.items():
            if alias in namespace:
                scope[name] = namespace[alias]
        scope.update(fixed)
        return scope

    def run_as_program(self, argv: tuple[str, ...]) -> None:
        others, home = self._others, self._order.homes.get("")
        before = {name: modules[name] for name in ("__main__", self._order.name) if name in modules} | others.forget()
        used, others.used = others.used, None
        # Frees the memory of the run before, under this step's clock: it may call the student's `__del__`.
        self._main.clear()
        self._main = namespace = self._new_module("__main__")
        self.ran_as_program = True
        sys.argv = [FILE, *argv]
        if fileinput := modules.get("fileinput"):
            fileinput.close()
        try:
            if self._order.setup:
                exec(self._setup.code, namespace)
            exec(others.code(home) if home else self.file.program(), namespace)
            _join_threads()
        finally:
            others.forget()
            others.used = used
            modules.update(before)
            sys.argv = [FILE]


def _shadowing(namespace: dict[str, Any], pristine: dict[str, Any]) -> list[str]:
    return [name for name in namespace if name in pristine and name[:2] != "__"]


def _join_threads() -> None:
    """A program lasts as long as its threads do."""
    if threading := modules.get("threading"):
        for thread in threading.enumerate():
            if thread is not threading.current_thread() and not thread.daemon:
                thread.join()
