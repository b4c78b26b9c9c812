"""The grader's hold on one forked child. The child can disarm its own timer, so all limits are kept here as well."""

import _socket
import contextlib
import select
import time
from _signal import SIGKILL, SIGPROF, SIGTERM, SIGXFSZ  # type: ignore[import-not-found]

from grader.sandbox.backend import TRICKLE, Lost
from grader.sandbox.forking import Server
from grader.sandbox.watch import Watch

_GRACE = 0.25


class Child:
    def __init__(
        self, server: Server, ticket: int, line: _socket.socket, modules: frozenset[str], watch_folder: bool
    ) -> None:
        self.modules = modules
        self._server = server
        self._ticket = ticket
        self._line = line
        line.setblocking(False)
        self._poll = select.poll()
        self._poll.register(line, select.POLLIN)
        self._unsent = memoryview(b"")
        self._watch_folder = watch_folder
        self._watch = Watch()
        self._stop: str | None = None
        self._deadline = 0.0
        self._trickles = False

    def greeted(self, pid: int, folder: str) -> None:
        self._watch.follow(pid, folder if self._watch_folder else None)

    def send(self, data: bytes) -> None:
        self._unsent = memoryview(bytes(self._unsent) + data)
        self._push()

    def _push(self) -> None:
        try:
            self._unsent = self._unsent[self._line.send(self._unsent, _socket.MSG_NOSIGNAL) :]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent = memoryview(b"")
        self._poll.modify(self._line, select.POLLIN | (select.POLLOUT if self._unsent else 0))

    def expect(self, seconds: float) -> None:
        self._watch.expect(seconds)

    def spent(self) -> float:
        return self._watch.spent

    def receive(self) -> bytes:
        while not self._stop or time.monotonic() < self._deadline:
            ready = self._poll.poll(self._watch.pause() * 1000)
            stop = self._watch.look(waiting=not ready or self._trickles)
            if self._unsent:
                self._push()
            data = self._take() if ready or stop else None
            # Read after the look, a reply proves that the time may have gone to a later step.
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
            self._server.tell("signal", self._ticket, SIGPROF if stop == "time-limit" else SIGKILL)
            self._deadline = time.monotonic() + _GRACE

    @property
    def stopped(self) -> bool:
        return self._stop is not None

    def verdict(self) -> str | int:
        pause = 0.0002
        while not self._stop:
            code: int | None = self._server.ask("status", self._ticket)
            if code is None:
                # It is still ending, or it has closed its line and runs on.
                time.sleep(pause)
                pause = min(2 * pause, self._watch.pause())
                if stop := self._watch.look(waiting=True):
                    self._end(stop)
            elif -code in (SIGKILL, SIGTERM):
                raise Lost("the student's process was killed from outside")
            elif code < 0:
                return {SIGPROF: "time-limit", SIGXFSZ: "output-limit"}.get(-code, "crash")
            else:
                return code
        return self._stop

    def close(self) -> None:
        self._line.close()
        if self._server.alive:
            with contextlib.suppress(Lost):
                self._server.tell("release", self._ticket)
