"""The back end for Linux: each process is a confined child of a fork server."""

import contextlib
import os
from collections.abc import Iterable
from threading import RLock

from grader.model.errors import GraderError
from grader.sandbox import launch
from grader.sandbox.backend import Lost
from grader.sandbox.child import Child
from grader.sandbox.server import Fork, Server

# After a fork, the server has to copy each page that it writes to. Forks in a row share that cost.
_MOST_SPARES = 6


class Forking:
    """Keeps a server running and confined children waiting: one at first, and more once many have been used."""

    def __init__(self, launcher: launch.Launcher) -> None:
        self._launcher = launcher
        self._lock = RLock()
        self._closed = False
        self._hidden: set[str] = set()
        self._spares: list[Fork] = []
        self._start_server()

    def _start_server(self) -> None:
        self._drop_spares()
        self.server = Server(self._launcher)
        self._untold = set(self._hidden)
        """The hidden paths that this server has not been told of."""
        self._modules: frozenset[str] = frozenset()
        self._fork_spares()

    def _fork_spares(self) -> None:
        with contextlib.suppress(Lost):
            self._spares = self._spares or self.server.fork(min(1 + self._used // 4, _MOST_SPARES))

    def _drop_spares(self) -> None:
        spares, self._spares, self._used = self._spares, [], 0
        for spare in spares:
            self.server.release(spare)

    def _running(self) -> Server:
        if self._closed:
            raise GraderError("the sandbox is closed")
        if not self.server.alive:
            self._start_server()
        return self.server

    def guards(self) -> frozenset[str]:
        with self._lock:
            for _ in range(3):
                try:
                    return frozenset(self._running().readiness().guards)
                except Lost as error:
                    reason = str(error)
        raise GraderError(reason)

    def hide(self, paths: Iterable[str]) -> None:
        with self._lock:
            new = set(paths) - self._hidden
            self._hidden |= new
            self._untold |= new

    def start(self, modules: frozenset[str]) -> Child:
        with self._lock:
            server = self._running()
            guards, roots = server.readiness()
            # All else is unreadable as it is, and the server need not learn the names of submissions.
            inside = tuple(root + os.sep for root in roots) if self._untold else ()
            news: list[tuple[str, ...]] = [("hide", path) for path in self._untold if path.startswith(inside)]
            news += [("import", module) for module in modules - self._modules]
            if news or any(spare.has_ended() for spare in self._spares[-1:]):
                self._drop_spares()
            for message in news:
                server.tell(*message)
            self._untold.clear()
            self._modules |= modules
            fork = (self._spares or server.fork(1)).pop()
            self._used += 1
            self._fork_spares()
            return Child(server, fork, self._modules, watch_folder="tmpfs" not in guards)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.server.close()
            self._drop_spares()
