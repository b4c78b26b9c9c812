"""The life of a student's process: read the file, load it, and run the trials that the grader sends."""

import builtins
import gc
import sys
import time
from _thread import stack_size
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from marshal import loads
from os import _exit, environ
from random import seed
from sys import modules, setrecursionlimit
from types import CodeType, ModuleType
from typing import Any

from . import steps
from .modules import NOTEBOOK, Modules
from .namespace import FILE, Namespace
from .observer import RECURSION_LIMIT, Observer
from .reading import Rewrite, SetupCode, StudentFile, Unit
from .salvage import UNREADABLE
from .spy import spy_on
from .streams import NoInput
from .wire import BOUNDARIES, IMPORT_SECONDS, OUT_OF_MEMORY, PARSE_SECONDS, Fields, LoadOrder, TrialOrder, unit_seconds

_BUILTINS = vars(builtins)
# A stack counts in full as memory. At the usual 8 MB, some thirty idle threads would reach the limit.
_THREAD_STACK = 2 << 20
# A file with a slow top level is not loaded again for every case. The grader gives a case that fails a new process.
_RELOAD_SECONDS = 2.0
# What a candidate's top level may run, besides the lines of its trial.
_LOADING_LINES = 20_000
_ANALYSIS_DEPTH = 20 * RECURSION_LIMIT
_NO_SETUP = SetupCode("")


def neutralise() -> None:
    """Leave no trace of how this interpreter was started, and nothing for `doctest.testmod()` to find."""
    kept = {name: environ[name] for name in ("SYSTEMROOT",) if name in environ}
    environ.clear()
    # Threads of a numerical library would each take their share of the memory and the time.
    environ.update(kept, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", MPLBACKEND="Agg")
    environ.update(HOME=".", USERPROFILE=".", TMPDIR=".", USER="student")
    stack_size(_THREAD_STACK)
    sys.dont_write_bytecode = True
    sys.argv = [FILE]
    sys.orig_argv = [sys.executable, FILE]
    modules[f"{__package__}.start"] = modules["__main__"]
    modules["__main__"] = ModuleType("__main__")
    setrecursionlimit(RECURSION_LIMIT)


def serve(observer: Observer, greeting: Fields, limit_memory: Callable[[int], None]) -> None:
    channel = observer.channel
    channel.send(greeting)
    try:
        if not (received := channel.receive()):
            return
        order = LoadOrder(*received)
        limit_memory(order.memory_mb << 20)
        try:
            runner = Runner(order, observer)
        except (MemoryError, RecursionError):
            raise
        except Exception as error:
            # No code of the student's has run, so the fault is ours and must not become a grade.
            channel.send({"outline": {}, "units": [], "failure": type(error).__name__})
            return
        runner.load()
        while received := channel.receive():
            seconds, trials = received
            for trial in trials:
                runner.run(TrialOrder(*trial), seconds)
                if observer.has_unwound:
                    observer.has_unwound = False
                    break
    except MemoryError:
        _exit(OUT_OF_MEMORY)


class Runner:
    def __init__(self, order: LoadOrder, observer: Observer) -> None:
        """Reads the file and sends its outline."""
        self._order = order
        self._observer = observer
        self._modules = Modules(order.modules, order.boundary)
        self._modules.offer(order.files)
        if order.notebook:
            _BUILTINS["display"] = observer.builtins["display"] = _display
            self._modules.offer({f"{name.replace('.', '/')}.py": text.encode() for name, text in NOTEBOOK.items()})
        # Seeding costs more than most calls do.
        self._seeds = "random" in order.source or "random" in order.setup or self._modules.mention("random")
        self._is_as_loaded = True
        self._load_seconds = self._reload_seconds = 0.0

        given = [data.decode("latin-1") for path, data in order.files.items() if path.endswith(".py")]
        observer.pauses.skip_in("\n".join([order.source, order.setup, *order.modules.values(), *given]))
        observer.folder.fill(order.files)
        observer.clock.start(PARSE_SECONDS)
        self._setup = SetupCode(order.setup, order.names) if order.setup else _NO_SETUP
        self._file = file = StudentFile(order.source, order.faults)
        self._namespace = Namespace(file, order, self._setup, self._modules, observer.builtins)
        outline: Fields = {"faults": file.faults, "definitions": file.definitions}
        # Going through the tree takes several calls for each level, and a long chain of `elif` has many levels.
        setrecursionlimit(_ANALYSIS_DEPTH)
        rewrite = self._watch_rules(outline) if order.rules else None
        if order.load:
            in_file = file.plan(self._namespace.roots(), self._setup, order.boundary, rewrite)
            if others := {*in_file, *self._namespace.boundaries_of_modules()}:
                outline["boundaries"] = [each for each in BOUNDARIES if each in others]
        if order.libraries:
            file.units += file.early_imports(order.libraries)
        setrecursionlimit(RECURSION_LIMIT)
        observer.clock.stop()
        units = [(unit.first, unit.last, unit.rank, unit.quiet) for unit in file.units]
        file.units = [unit for number, unit in enumerate(file.units) if number not in order.skip]
        observer.channel.send({"outline": outline, "units": units, "skipped": file.skipped})

    def _watch_rules(self, outline: Fields) -> Rewrite:
        code = modules[f"{__package__}.uses"].PartCode(self._file, self._order, self._setup, self._modules.own)
        outline["uses"] = code.uses()
        watcher = modules[f"{__package__}.watcher"].RuleWatcher(code, self._observer.uses, self._observer.builtins)
        self._modules.rewrite = watcher.rewrite
        self._file.rewrite_program(watcher.rewrite)
        rewrite: Rewrite = watcher.rewrite
        return rewrite

    def load(self) -> None:
        seed(0)
        self._observer.stop_endless_loops(self._file.source)
        started = time.process_time()
        self._namespace.load(self._observe_loading)
        self._load_seconds = time.process_time() - started
        self._observer.channel.send(self._namespace.found)

    def _observe_loading(self, action: Callable[[], object], unit: Unit | None) -> None:
        seconds = self._order.seconds
        self._observer.observe(action, unit_seconds(unit.rank, seconds) if unit else max(IMPORT_SECONDS, seconds))

    def _reload(self) -> None:
        if self._is_as_loaded or self._reload_seconds > _RELOAD_SECONDS:
            return
        started = time.process_time()
        seed(0)
        self._namespace.load(self._load_again)
        # Else a `__del__` from an earlier case would print in the middle of a later one.
        gc.collect()
        self._reload_seconds += time.process_time() - started

    def _load_again(self, action: Callable[[], object], unit: Unit | None) -> None:
        """As in the first load, each unit has its own allowance of output and of questions without an answer."""
        _whatever_happens(action, unit)
        self._observer.streams.end({}, False)
        self._observer.streams.begin()

    def _load_candidate(self, source: str, lines: int) -> None:
        """It takes the file's place. One that Python cannot read defines nothing."""
        # An edit can put a pause in an endless loop, and no count of lines would end that in time.
        vars(time)["sleep"] = lambda seconds: None
        self._seeds = self._seeds or "random" in source
        self._observer.leave_loops_alone()
        self._file = file = _candidate_file(source)
        self._namespace = namespace = Namespace(file, self._order, self._setup, self._modules, self._observer.builtins)
        if self._order.load and not (file.units or file.plan_whole(self._setup)):
            file.plan(namespace.roots(), self._setup, self._order.boundary)
        if self._order.files:
            self._observer.folder.fill(self._order.files)
        if self._seeds:
            seed(0)
        meter = modules[f"{__package__}.meter"].Meter(lines + _LOADING_LINES, False)
        meter.run(partial(namespace.load, _whatever_happens))

    def run(self, trial: TrialOrder, seconds: float) -> None:
        observer = self._observer
        if trial.fresh and trial.candidate:
            source, lines, _ = trial.candidate
            observer.unobserved(partial(self._load_candidate, source, lines), seconds)
        elif trial.fresh:
            self._prepare(TrialOrder([], None, {}, (), None, False, False, False, False, False))
            observer.observe(self._reload, max(IMPORT_SECONDS, self._order.seconds))
        namespace = self._namespace
        namespace.ran_as_program = False
        self._is_as_loaded = False
        self._prepare(trial)
        unpatched = dict(_BUILTINS) if trial.mentions_builtins else None
        scope = self._scope(trial.watch)
        observer.results.begin(scope, self._order.names, trial.room, trial.contents)
        given = scope.copy() if len(trial.steps) > 1 else scope
        for number, step in enumerate(trial.steps, 1):
            if number > 1:
                given = self._refresh(scope, given, trial.watch)
            observer.results.is_last_step = number == len(trial.steps)
            observer.is_program = type(step) is tuple
            action = partial(self._run_program, step) if observer.is_program else partial(_evaluate, step, scope)
            observer.may_unwind = self._can_start_over(trial)
            if not observer.observe(action, seconds, number == len(trial.steps)):
                break
        observer.results.end()
        if unpatched:
            _BUILTINS.clear()
            _BUILTINS.update(unpatched)

    def _run_program(self, argv: tuple[str, ...]) -> None:
        namespace = self._namespace
        self._observer.streams.run_program(partial(namespace.run_as_program, argv), namespace.file.pause_at)

    def _can_start_over(self, trial: TrialOrder) -> bool:
        is_plain = not (trial.trace or trial.candidate or self._order.rules)
        return is_plain and self._load_seconds + self._reload_seconds < _RELOAD_SECONDS

    def _prepare(self, trial: TrialOrder) -> None:
        observer = self._observer
        observer.folder.fill(self._order.files | trial.files)
        observer.streams.offer(trial.stdin)
        if trial.files:
            self._modules.offer(trial.files)
            self._seeds = self._seeds or self._modules.mention("random")
        observer.is_program = False
        observer.keep_output = trial.keep_output
        observer.notices_time = trial.notices_time
        observer.collect = trial.collect
        observer.tracer = modules[f"{__package__}.trace"] if trial.trace else None
        observer.meter = trial.candidate and modules[f"{__package__}.meter"].Meter(*trial.candidate[1:])
        if trial.mentions_random or self._seeds:
            seed(0)

    def _scope(self, watch: str | None) -> dict[str, Any]:
        scope = self._namespace.for_steps()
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


@lru_cache(maxsize=256)
def _candidate_file(source: str) -> StudentFile:
    """A candidate that does well is run again, on more cases."""
    try:
        return StudentFile(source, salvages=False)
    except UNREADABLE:
        return StudentFile("")


def _whatever_happens(action: Callable[[], object], unit: Unit | None) -> None:
    """What goes wrong in loading has been reported the first time."""
    with suppress(Exception, SystemExit, NoInput):
        action()


def _evaluate(step: bytes | str, scope: dict[str, Any]) -> object:
    codes: tuple[CodeType, ...] = loads(step) if isinstance(step, bytes) else steps.compiled(step)
    for code in codes:
        value = eval(code, scope)
    return value


def _display(*values: object, **options: object) -> None:
    """As a notebook shows values, as far as text goes."""
    for value in values:
        print(repr(value))
