"""The back end for systems without a fork server: a fresh interpreter for each process (runner/portable.py)."""

import contextlib
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from typing import IO

from grader.model.errors import GraderError
from grader.runner import wire
from grader.sandbox import launch
from grader.sandbox.backend import TRICKLE, Lost
from grader.sandbox.watch import is_overfull

_TICK = 0.05
# The process's own timers come first, and say where it was.
_MARGIN = 1.0
_KILLED_FROM_OUTSIDE = (-9, -15)


class Portable:
    def __init__(self, launcher: launch.Launcher) -> None:
        self._launcher = launcher
        self._hidden: set[str] = set()
        self.running: set[Fresh] = set()

    def guards(self) -> frozenset[str]:
        return frozenset(["hook"]) - set(self._launcher.disabled)

    def hide(self, paths: Iterable[str]) -> None:
        self._hidden.update(paths)

    def start(self, modules: frozenset[str]) -> "Fresh":
        process = Fresh(self._launcher, modules, self.running)
        process.send(wire.framed(sorted(self._hidden)))
        return process

    def close(self) -> None:
        for process in list(self.running):
            process.close()


class Fresh:
    """Pipes cannot be polled on Windows, so a thread waits on each."""

    def __init__(self, launcher: launch.Launcher, modules: frozenset[str], running: set["Fresh"]) -> None:
        self.modules = modules
        self._folder = launch.make_folder()
        try:
            self._process = subprocess.Popen(
                launcher.command("portable", self._folder, ",".join(modules)),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=launcher.environment,
                bufsize=0,
                # Either keeps Ctrl-C away from it.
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
        self._allowed = self._waited = self._spent = 0.0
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
        pass

    def send(self, data: bytes) -> None:
        self._orders.put(data)

    def expect(self, seconds: float) -> None:
        self._allowed, self._waited = wire.wall_seconds(seconds) + _MARGIN, 0.0

    def spent(self) -> float:
        return self._spent

    def receive(self) -> bytes:
        while not (self._stop or self._ended):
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
        self._due = time.monotonic() + _TICK
        self._waited += _TICK
        self._spent += _TICK
        if self._waited > self._allowed:
            self._stop = "time-limit"
        elif is_overfull(self._folder):
            self._stop = "output-limit"

    def verdict(self) -> str | int:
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
        self._reader.join(_MARGIN)
        launch.remove_folder(self._folder)
