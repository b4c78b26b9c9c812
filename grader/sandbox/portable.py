"""The back end for systems without a fork server: a fresh interpreter for each process (runner/portable.py)."""

import contextlib
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from typing import IO

import psutil

from grader.model.errors import GraderError
from grader.runner import wire
from grader.sandbox import launch
from grader.sandbox.backend import TRICKLE, Lost, longest_wait
from grader.sandbox.monitor import is_overfull

_TICK = 0.05
_GRACE = 0.1
_CLOSE_SECONDS = 1.0
_KILLED_FROM_OUTSIDE = (-9, -15)


class Portable:
    """An interpreter takes long to start, so the next one is always under way."""

    def __init__(self, launcher: launch.Launcher) -> None:
        self._launcher = launcher
        self._hidden: set[str] = set()
        self._lock = threading.Lock()
        self.running: set[Interpreter] = set()
        self._spare: Interpreter | None = Interpreter(launcher, self.running)

    def guards(self) -> frozenset[str]:
        return frozenset(["hook"]) - set(self._launcher.disabled)

    def hide(self, paths: Iterable[str]) -> None:
        self._hidden.update(paths)

    def start(self, modules: frozenset[str]) -> "Interpreter":
        with self._lock:
            process = self._spare or Interpreter(self._launcher, self.running)
            self._spare = Interpreter(self._launcher, self.running)
        process.modules = modules
        process.send(wire.framed((sorted(self._hidden), sorted(modules))))
        return process

    def close(self) -> None:
        self._spare = None
        for process in list(self.running):
            process.close()


class Interpreter:
    """Pipes cannot be polled on Windows, so a thread waits on each."""

    def __init__(self, launcher: launch.Launcher, running: set["Interpreter"]) -> None:
        self.modules: frozenset[str] = frozenset()
        self._folder = launch.make_folder()
        try:
            self._process = subprocess.Popen(
                launcher.command("portable", self._folder),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=launcher.environment,
                bufsize=0,
                # These keep Ctrl-C away from the child: the first on POSIX, the second on Windows.
                start_new_session=sys.platform != "win32",
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            launch.remove_folder(self._folder)
            raise GraderError(f"cannot start {launcher.python}: {error.strerror}") from None
        self._running = running
        running.add(self)
        self._orders: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._stop: str | None = None
        self._ended = False
        self._accounts: psutil.Process | None = None
        self._cpu: float | None = None
        self._seconds = self._waited = self._computed = self._spent = 0.0
        self._due = time.monotonic()
        threading.Thread(target=self._write, args=[self._process.stdin], daemon=True).start()
        self._reader = threading.Thread(target=self._read, args=[self._process.stdout], daemon=True)
        self._reader.start()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while data := memoryview(self._orders.get()):
                while data:
                    data = data[pipe.write(data) :]

    def _read(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while self in self._running and (data := pipe.read(1 << 16)):
                self._replies.put(data)
        self._replies.put(b"")

    @property
    def stopped(self) -> bool:
        return self._stop is not None

    def greeted(self, pid: int, folder: str) -> None:
        # On Windows, that is not the process that was started: a virtual environment's Python is only a launcher.
        with contextlib.suppress(psutil.Error):
            self._accounts = psutil.Process(pid)

    def send(self, data: bytes) -> None:
        self._orders.put(data)

    def expect(self, seconds: float) -> None:
        self._seconds, self._waited, self._computed, self._cpu = seconds, 0.0, 0.0, None

    def spent(self) -> float:
        return self._spent

    def receive(self) -> bytes:
        while not self._ended and self._stop in (None, "time-limit"):
            try:
                data = self._replies.get(timeout=_TICK)
            except queue.Empty:
                self._tick()
            else:
                self._ended = not data
                if data and b"\n" not in data and len(data) < TRICKLE and time.monotonic() > self._due:
                    self._tick()
                return data
        return b""

    def _tick(self) -> None:
        """The process keeps its own time, except in one long calculation, where no other thread gets a turn."""
        self._due = time.monotonic() + _TICK
        # In ticks, since the clock also runs while the machine is suspended.
        self._waited += _TICK
        if self._waited > longest_wait(self._seconds):
            raise Lost("the machine is too busy to run the student's code")
        before, self._cpu = self._cpu, self._cpu_seconds()
        computed = 0.0 if before is None else max(self._cpu - before, 0.0)
        # With a reply waiting, that time may have gone to a later step.
        self._computed += computed * self._replies.empty()
        self._spent += computed
        if self._stop:
            self._ended = self._ended or self._computed > _GRACE
        elif self._computed > 1.2 * self._seconds + _TICK:
            self._end_for_time()
        elif is_overfull(self._folder):
            self._stop = "output-limit"

    def _cpu_seconds(self) -> float:
        try:
            return sum(self._accounts.cpu_times()[:2]) if self._accounts else 0.0
        except psutil.Error:
            return 0.0

    def _end_for_time(self) -> None:
        self._stop, self._computed = "time-limit", 0.0
        if sys.platform == "win32":
            self._ended = True
        else:
            # On this signal the child reports its line before it ends.
            self._process.send_signal(signal.SIGPROF)

    def ending(self) -> str | int:
        while not self._stop:
            try:
                code = self._process.wait(_TICK)
            except subprocess.TimeoutExpired:
                self._tick()
                continue
            if code in _KILLED_FROM_OUTSIDE:
                raise Lost("the student's process was killed from outside")
            return code if 0 <= code < 256 else "crash"
        return self._stop

    def close(self) -> None:
        self._running.discard(self)
        self._process.kill()
        self._process.wait()
        self._orders.put(b"")
        # Makes room, so that the reading thread gets to its end.
        with contextlib.suppress(queue.Empty):
            while True:
                self._replies.get_nowait()
        # On Windows, a virtual environment's Python is only a launcher. The real one ends later, and holds the folder.
        self._reader.join(_CLOSE_SECONDS)
        launch.remove_folder(self._folder)
