"""A student's process where there is no fork server: a fresh interpreter, with a thread that watches the time.

Standard input and output lead to the grader. Nothing here needs Unix.
"""

import faulthandler
import os
import sys
from _thread import allocate_lock, start_new_thread
from os import _exit
from time import process_time, sleep

from . import hook, job
from .library import Library
from .observer import Observer
from .wire import MAX_FILE, OUT_OF_MEMORY, Channel, wall_seconds

_TICK = 0.01
_ASLEEP = 0.001


class _Watchdog:
    def __init__(self, line: int) -> None:
        self._line = line
        self._lock = allocate_lock()
        self._seconds: float | None = None
        self._started = self._slept = 0.0
        self.memory: int | None = None
        """A limit in bytes that the system will not keep for us."""
        start_new_thread(self._watch, ())

    def start(self, seconds: float) -> None:
        # A loop in C never lets another Python thread run. This timer is a thread in C.
        faulthandler.dump_traceback_later(wall_seconds(seconds), file=self._line, exit=True)
        with self._lock:
            self._seconds, self._started, self._slept = seconds, process_time(), 0.0

    def stop(self) -> float:
        with self._lock:
            self._seconds = None
        faulthandler.cancel_dump_traceback_later()
        return process_time() - self._started

    def _watch(self) -> None:
        before = process_time()
        while True:
            sleep(_TICK)
            with self._lock:
                now = process_time()
                # Whoever waits for a core holds the interpreter's lock, and then this thread does not count on.
                self._slept += _TICK * (now - before < _ASLEEP)
                before = now
                if self._seconds and (now - self._started > self._seconds or self._slept > 1.5 * self._seconds + _TICK):
                    os.write(self._line, b"Timeout (watchdog)\n")
                    faulthandler.dump_traceback(self._line)
                    _exit(1)
            if self.memory and _peak_memory() > self.memory:
                _exit(OUT_OF_MEMORY)


def _peak_memory() -> int:
    """In bytes, on macOS."""
    resource = sys.modules["resource"]
    return int(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def main(folder: str, disabled: str, modules: str) -> None:
    channel = Channel(os.dup(0), line := os.dup(1))
    binary = getattr(os, "O_BINARY", 0)
    files = [os.open(os.path.join(folder, name), os.O_RDWR | os.O_CREAT | binary) for name in ("in", "out", "err")]
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.mkdir(work := os.path.join(folder, "work"))
    os.chdir(work)
    for module in filter(None, modules.split(",")):
        __import__(f"{__package__}.{module}")
    library = Library()
    library.hidden += channel.receive() or ()
    job.neutralise()
    faulthandler.enable(line, all_threads=False)
    watchdog = _Watchdog(line)
    try:
        import resource
    except ImportError:
        resource = None  # type: ignore[assignment]

    def limit_memory(size: int) -> None:
        if resource is None:
            return
        if sys.platform == "darwin":
            watchdog.memory = _peak_memory() + size
        wanted = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: MAX_FILE, resource.RLIMIT_DATA: size + (40 << 20)}
        for kind, limit in wanted.items():
            try:
                resource.setrlimit(kind, (limit, limit))
            except (OSError, ValueError):
                continue

    observer = Observer(channel, watchdog)
    observer.attach(files)
    if "hook" not in disabled.split(","):
        hook.install(library, work)
    job.serve(observer, {"pid": os.getpid(), "folder": work}, limit_memory)
    _exit(0)
