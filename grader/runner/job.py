"""The life of a student's process: read the file, load it, and run the trials that the grader sends."""

import builtins
import sys
from _thread import stack_size
from collections.abc import Callable
from functools import partial
from marshal import loads
from os import _exit, environ
from random import seed
from sys import modules, setrecursionlimit
from types import CodeType, ModuleType
from typing import Any

from . import names, steps
from .helpers import Helpers
from .observer import RECURSION_LIMIT, Observer
from .reading import Reading, Unit
from .spy import spy_on
from .wire import IMPORT_SECONDS, OUT_OF_MEMORY, PARSE_SECONDS, Fields, unit_seconds

_MODULE = "student"
_FILE = "student.py"
_BUILTINS = vars(builtins)
# A stack counts in full as memory. At the usual 8 MB, some thirty idle threads would reach the limit.
_THREAD_STACK = 2 << 20


def neutralise() -> None:
    """Leave no trace of how this interpreter was started, and nothing for `doctest.testmod()` to find."""
    kept = {name: environ[name] for name in ("SYSTEMROOT",) if name in environ}
    environ.clear()
    # Threads of a numerical library would each take their share of the memory and the time.
    environ.update(kept, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", MPLBACKEND="Agg")
    environ.update(HOME=".", USERPROFILE=".", TMPDIR=".", USER="student")
    stack_size(_THREAD_STACK)
    sys.dont_write_bytecode = True
    sys.argv = [_FILE]
    sys.orig_argv = [sys.executable, _FILE]
    modules[f"{__package__}.start"] = modules["__main__"]
    modules["__main__"] = ModuleType("__main__")
    setrecursionlimit(RECURSION_LIMIT)


def serve(observer: Observer, greeting: Fields, limit_memory: Callable[[int], None]) -> None:
    channel = observer.channel
    channel.send(greeting)
    try:
        if order := channel.receive():
            limit_memory(order["memory_mb"] << 20)
            try:
                job = Job(order, observer)
            except (MemoryError, RecursionError):
                raise
            except Exception as error:
                # No code of the student's has run, so the fault is ours and must not become a grade.
                channel.send({"outline": {}, "units": [], "failure": type(error).__name__})
                return
            job.load()
            while order := channel.receive():
                seconds, trials = order
                for trial in trials:
                    job.run(seconds, *trial)
    except MemoryError:
        _exit(OUT_OF_MEMORY)


class Job:
    def __init__(self, order: Fields, observer: Observer) -> None:
        self._order = order
        self._observer = observer
        self._builtins = observer.builtins
        self._shadowed: list[str] = []
        self._counted: tuple[int, int] | None = None
        self._helpers = Helpers(order["modules"])
        self._helpers.offer(order["files"])
        self._main: dict[str, Any] = {}
        """The variables of the file's latest run as a program, in this trial."""
        self._last_main: dict[str, Any] = {}
        self._wants_spares: bool | None = None
        self._namespace = _fresh_module(_MODULE)
        self._found: dict[str, str] = {}
        # Seeding costs more than most calls do.
        self._seeds = "random" in order["source"] or "random" in order["setup"] or self._helpers.mention("random")

        observer.folder.fill(order["files"])
        observer.clock.start(PARSE_SECONDS)
        self._reading = reading = Reading(order["source"], order["load"], order["faults"], order["uses"])
        outline = {"faults": reading.faults, "definitions": reading.definitions}
        if order["uses"]:
            uses = modules[f"{__package__}.uses"].uses(reading.tree, order["modules"], order["setup"])
            outline["uses"] = {
                name: [{"feature": feature, "line": line} for feature, line in used] for name, used in uses.items()
            }
        observer.clock.stop()
        observer.channel.send({"outline": outline, "units": [(u.first, u.last, u.rank) for u in reading.units]})

    def load(self) -> None:
        order, observer, namespace = self._order, self._observer, self._namespace
        seed(0)
        if order["setup"]:
            observer.observe(partial(self._set_up, namespace), max(IMPORT_SECONDS, order["seconds"]))
            # A built-in that the teacher replaces is as safe from the student's names as any other.
            self._builtins.update({name: namespace[name] for name in _shadowed(namespace, self._builtins)})
        wanted = [own for name, aliases in order["names"].items() for own in (name, *aliases)]
        defined = {}
        for index, unit in enumerate(self._reading.units):
            if index not in order["skip"]:
                observer.observe(partial(self._run_unit, unit), unit_seconds(unit.rank, order["seconds"]))
                defined.update({name: namespace[name] for name in wanted if callable(namespace.get(name))})
        for name, function in defined.items():
            # A test such as `ducci = ducci([1, 2])` has put its result in the function's place.
            if name in self._reading.definitions and not callable(namespace.get(name, function)):
                namespace[name] = function
        for name in self._reading.superseded:
            namespace.pop(name, None)
        self._found = names.find(order["names"], namespace)
        observer.channel.send(self._found)

    def _set_up(self, namespace: dict[str, Any]) -> None:
        exec(compile(self._order["setup"], "<setup>", "exec", dont_inherit=True), namespace)

    def _run_unit(self, unit: Unit) -> None:
        if unit.spare:
            if self._wants_spares is None:
                self._wants_spares = self._misses_a_spare()
            if not (self._wants_spares or unit.needed) or unit.name in self._namespace:
                return
            try:
                exec(unit.code, self._namespace)
            except Exception:
                # Taken out of its block, it may lack what the block would have made. That is no fault of the file.
                return
        else:
            exec(unit.code, self._namespace)

    def _misses_a_spare(self) -> bool:
        spares = {unit.name for unit in self._reading.units if unit.spare}
        return any(
            self._namespace.keys().isdisjoint((name, *aliases)) and not spares.isdisjoint((name, *aliases))
            for name, aliases in self._order["names"].items()
        )

    def run(
        self,
        seconds: float,
        inputs: list[Any],
        stdin: str | None,
        files: dict[str, bytes],
        collect: tuple[str, ...],
        watch: str | None,
        keep_output: bool,
        trace: bool,
        seeds: bool,
        patches: bool,
    ) -> None:
        """One trial. Of its inputs, a tuple is a program's arguments; else it is source, or marshalled code.

        `seeds` says that the steps mention `random`, and `patches` that they mention `builtins`.
        """
        observer = self._observer
        observer.folder.fill(self._order["files"] | files)
        observer.streams.offer(stdin)
        if files:
            self._helpers.offer(files)
            self._seeds = self._seeds or self._helpers.mention("random")
        unpatched = dict(_BUILTINS) if patches else None
        observer.keep_output = keep_output
        observer.collect = collect
        observer.tracer = modules[f"{__package__}.trace"] if trace else None
        if seeds or self._seeds:
            seed(0)
        scope = self._scope(watch)
        given = scope.copy() if len(inputs) > 1 else scope
        for index, step in enumerate(inputs, 1):
            if index > 1:
                given = self._refresh(scope, given, watch)
            observer.is_program = type(step) is tuple
            action = partial(self._run_program, step) if observer.is_program else partial(_evaluate, step, scope)
            if not observer.observe(action, seconds, index == len(inputs)):
                break
        self._main = {}
        if unpatched:
            _BUILTINS.clear()
            _BUILTINS.update(unpatched)

    def _scope(self, watch: str | None) -> dict[str, Any]:
        namespace, pristine = self._main or self._namespace, self._builtins
        if self._counted != (counted := (id(namespace), len(namespace))) or self._main:
            self._counted, self._shadowed = counted, _shadowed(namespace, pristine)
        scope = namespace.copy()
        for name in self._shadowed:
            scope.pop(name, None)
        scope["__builtins__"] = pristine
        found = names.find(self._order["names"], namespace) if self._main else self._found
        for name, alias in found.items():
            if alias in namespace:
                scope[name] = namespace[alias]
        if watch and callable(function := scope.get(watch)) and not isinstance(function, type):
            scope[watch] = spy_on(function, self._observer.notes)
        return scope

    def _refresh(self, scope: dict[str, Any], given: dict[str, Any], watch: str | None) -> dict[str, Any]:
        """Let a step see the globals as the earlier steps left them, except where those bound the name themselves."""
        current = self._scope(watch)
        for name, value in current.items():
            if scope.get(name, self) is given.get(name, self):
                scope[name] = value
        return current

    def _run_program(self, argv: tuple[str, ...]) -> None:
        code = self._reading.program()
        main, helpers = modules.get("__main__"), self._helpers.forget()
        # Frees the memory of the run before, under this step's clock: it may call the student's `__del__`.
        self._last_main.clear()
        self._last_main = namespace = self._main = _fresh_module("__main__")
        sys.argv = [_FILE, *argv]
        if fileinput := modules.get("fileinput"):
            fileinput.close()
        try:
            if self._order["setup"]:
                self._set_up(namespace)
            exec(code, namespace)
            _join_threads()
        finally:
            self._helpers.forget()
            modules.update(helpers, __main__=main or ModuleType("__main__"))
            sys.argv = [_FILE]


def _shadowed(namespace: dict[str, Any], pristine: dict[str, Any]) -> list[str]:
    return [name for name in namespace if name in pristine and name[:2] != "__"]


def _fresh_module(name: str) -> dict[str, Any]:
    module = modules[name] = ModuleType(name)
    vars(module).update(__file__=_FILE, __builtins__=builtins)
    return vars(module)


def _evaluate(step: bytes | str, scope: dict[str, Any]) -> object:
    codes: tuple[CodeType, ...] = loads(step) if isinstance(step, bytes) else steps.compiled(step)
    for code in codes:
        value = eval(code, scope)
    return value


def _join_threads() -> None:
    """A program lasts as long as its threads do."""
    if threading := modules.get("threading"):
        for thread in threading.enumerate():
            if thread is not threading.current_thread() and not thread.daemon:
                thread.join()
