"""The grader's hold on one forked child. The child can disarm its own timer, so all limits are kept here as well."""

import select
import socket
import time
from signal import SIGKILL, SIGPROF, SIGTERM, SIGXFSZ

from grader.sandbox.backend import TRICKLE, Lost
from grader.sandbox.monitor import Monitor
from grader.sandbox.server import Fork, Server

# Seconds of its own time that a child gets, once told to end, to report the line that it was at.
_GRACE = 0.1
_STOPS: dict[int, str] = {SIGPROF: "time-limit", SIGXFSZ: "output-limit"}


class Child:
    def __init__(self, server: Server, fork: Fork, modules: frozenset[str], watch_folder: bool) -> None:
        self.modules = modules
        self._server = server
        self._fork = fork
        self._ticket, self._line = fork
        self._line.setblocking(False)
        self._poll = select.poll()
        self._poll.register(self._line, select.POLLIN)
        self._unsent = memoryview(b"")
        self._watch_folder = watch_folder
        self._monitor = Monitor()
        self._stop: str | None = None
        self._grace_until = 0.0
        self._trickles = False

    def greeted(self, pid: int, folder: str) -> None:
        self._monitor.follow(pid, folder if self._watch_folder else None)

    def send(self, data: bytes) -> None:
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._push()

    def _push(self) -> None:
        try:
            self._unsent = self._unsent[self._line.send(self._unsent, socket.MSG_NOSIGNAL) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = memoryview(b"")
        self._poll.modify(self._line, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def expect(self, seconds: float) -> None:
        self._monitor.expect(seconds)

    def spent(self) -> float:
        return self._monitor.spent

    def receive(self) -> bytes:
        while not self._stop or self.spent() < self._grace_until:
            ready = self._poll.poll(self._monitor.pause() * 1000)
            stop = self._monitor.check(waiting=not ready or self._trickles)
            if self._unsent:
                self._push()
            data = self._take() if ready or stop else None
            # With a reply waiting, the time that was just measured may have gone to a later step.
            replied = data is not None and (len(data) >= TRICKLE or b"\n" in data)
            self._trickles = bool(data) and not replied
            if stop and not (stop == "time-limit" and replied):
                self._end(stop)
            if data is not None:
                return data
        return b""

    def _take(self) -> bytes | None:
        try:
            return self._line.recv(1 << 16)
        except BlockingIOError:
            return None
        except OSError:
            return b""

    def _end(self, stop: str) -> None:
        if not self._stop:
            self._stop = stop
            # The timer's own signal, so that the child says where it was.
            self._server.tell("signal", self._ticket, int(SIGPROF if stop == "time-limit" else SIGKILL))
            # On a busy machine the server may be late with that, and the grace starts only once it has answered.
            self._server.ask("status", self._ticket)
            self._monitor.expect(_GRACE)
            self._grace_until = self.spent() + _GRACE

    @property
    def stopped(self) -> bool:
        return self._stop is not None

    def ending(self) -> str | int:
        pause = 0.0002
        while not self._stop:
            code: int | None = self._server.ask("status", self._ticket)
            if code is None:
                # It is still ending, or it has closed its line and runs on.
                time.sleep(pause)
                pause = min(2 * pause, self._monitor.pause())
                if stop := self._monitor.check(waiting=True):
                    self._end(stop)
            elif -code in (SIGKILL, SIGTERM):
                raise Lost("the student's process was killed from outside")
            elif code < 0:
                return _STOPS.get(-code, "crash")
            else:
                return code
        return self._stop

    def close(self) -> None:
        self._server.release(self._fork)
