"""A student's process where there is no fork server: a fresh interpreter, with a thread that watches the time.

Standard input and output lead to the grader. Nothing here needs Unix.
"""

import faulthandler
import os
import signal
import sys
import time
from _thread import allocate_lock, get_ident, interrupt_main, start_new_thread
from collections.abc import Callable
from os import _exit
from time import process_time, sleep, thread_time
from types import FrameType
from typing import NoReturn

from . import hook, job
from .library import Library
from .observer import Observer
from .wire import MAX_FILE, OUT_OF_MEMORY, SLEEP_FACTOR, Channel

_TICK = 0.01
_TICK_SIGNAL: signal.Signals = getattr(signal, "SIGVTALRM", None) or vars(signal)["SIGBREAK"]
_PROGRESS = 0.0005
# Code that computes nothing for so many ticks in a row is waiting for something else than its turn on a core.
_IDLE_TICKS = 20
# A busy kernel can charge a quick step for work of its own, and Windows counts in lumps of 16 ms. So a step is only
# ended once it has computed in so many ticks past its limit.
_OVERDUE_TICKS = 2
# It then gets so many more to end without taking the process with it.
_UNWIND_TICKS = 3


class _Watchdog:
    """Counts the time that a step computes or sleeps, and never the time on the wall."""

    threads = 1

    def __init__(self, line: int) -> None:
        self._line = line
        self._lock = allocate_lock()
        self._main = get_ident()
        self.seconds = 0.0
        """0 between steps."""
        self._paused_at = 0.0
        self._started = self._slept = 0.0
        self._idle = 0
        self._in_sleep = False
        self._overdue = 0
        self.on_tick: Callable[[FrameType | None], None] | None = None
        self.unwind: Callable[[], None] = lambda: None
        """Ends the running step by an exception, if it can. A new interpreter takes long to start."""
        signal.signal(_TICK_SIGNAL, self._interrupted)
        self.memory: int | None = None
        """A limit in bytes that the system will not keep for us."""
        start_new_thread(self._watch, ())

    def start(self, seconds: float) -> None:
        with self._lock:
            self.seconds, self._started, self._slept, self._idle = seconds, process_time(), 0.0, 0

    def stop(self) -> float:
        with self._lock:
            self.seconds, self._overdue, self._paused_at = 0.0, 0, 0.0
        return process_time() - self._started + self._slept

    def pause(self) -> None:
        self._paused_at = self._paused_at or process_time()

    def resume(self) -> None:
        if self._paused_at:
            self._started += process_time() - self._paused_at
            self._paused_at = 0.0

    def _interrupted(self, number: int, frame: FrameType | None) -> None:
        if self._overdue >= _OVERDUE_TICKS:
            self.unwind()
        elif self.on_tick:
            self.on_tick(frame)

    def sleep(self, seconds: float, /) -> None:
        """Stands in for `time.sleep`, whose length is then known however busy the machine is."""
        if get_ident() != self._main or not self.seconds or not seconds > 0:
            return sleep(seconds)
        # Not booked yet, or the other thread would end the process while the step is wound up.
        if self._slept + seconds > SLEEP_FACTOR * self.seconds:
            self.unwind()
            self._end()
        self._slept += seconds
        self._in_sleep = True
        try:
            return sleep(seconds)
        finally:
            self._in_sleep = False

    def _watch(self) -> None:
        before = 0.0
        while True:
            sleep(_TICK)
            with self._lock:
                now = process_time() - thread_time()
                self._idle = 0 if self._in_sleep or now - before > _PROGRESS else self._idle + 1
                before = now
                if self.seconds:
                    self._check(self.seconds)
            if self.memory and _peak_memory() > self.memory:
                _exit(OUT_OF_MEMORY)

    def _check(self, seconds: float) -> None:
        if self._idle >= _IDLE_TICKS:
            self._slept, self._idle = self._slept + self._idle * _TICK, 0
        self._overdue += not self._idle and (self._paused_at or process_time()) - self._started > seconds
        if self._overdue > _OVERDUE_TICKS + _UNWIND_TICKS or self._slept > SLEEP_FACTOR * seconds:
            self._end()
        if self._overdue >= _OVERDUE_TICKS or (self.on_tick and not (self._idle or self._in_sleep)):
            interrupt_main(_TICK_SIGNAL)

    def _end(self) -> NoReturn:
        os.write(self._line, b"Timeout (watchdog)\n")
        faulthandler.dump_traceback(self._line)
        _exit(1)


def _peak_memory() -> int:
    """In bytes, on macOS."""
    resource = sys.modules["resource"]
    return int(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def main(folder: str, disabled: str) -> None:
    channel = Channel(os.dup(0), line := os.dup(1))
    binary = getattr(os, "O_BINARY", 0)
    files = [os.open(os.path.join(folder, name), os.O_RDWR | os.O_CREAT | binary) for name in ("in", "out", "err")]
    for number, file in enumerate(files):
        os.dup2(file, number)
    os.mkdir(work := os.path.join(folder, "work"))
    os.chdir(work)
    library = Library()
    hidden, modules = channel.receive() or _exit(0)
    library.hidden += hidden
    for module in modules:
        __import__(f"{__package__}.{module}")
    job.neutralise()
    faulthandler.enable(line, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGPROF, line, all_threads=False, chain=True)
    watchdog = _Watchdog(line)
    vars(time)["sleep"] = watchdog.sleep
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
    watchdog.unwind = observer.unwind
    observer.attach(files)
    if "hook" not in disabled.split(","):
        hook.install(library, work)
    job.serve(observer, {"pid": os.getpid(), "folder": work}, limit_memory)
    _exit(0)
