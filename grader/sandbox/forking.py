"""The back end for Linux: each process is a confined child of a fork server."""

import os
from collections.abc import Iterable
from threading import RLock

from grader.model.errors import GraderError
from grader.sandbox import launch
from grader.sandbox.backend import Lost
from grader.sandbox.child import Child
from grader.sandbox.server import Fork, Server


class Forking:
    """Keeps a server running and one confined child waiting."""

    def __init__(self, launcher: launch.Launcher) -> None:
        self._launcher = launcher
        self._lock = RLock()
        self._closed = False
        self._hidden: set[str] = set()
        self._spare: Fork | None = None
        self._start_server()

    def _start_server(self) -> None:
        self._drop_spare()
        self.server = Server(self._launcher)
        self._untold = set(self._hidden)
        """The hidden paths that this server has not been told of."""
        self._modules: frozenset[str] = frozenset()
        self._fork_spare()

    def _fork_spare(self) -> None:
        try:
            self._spare = self.server.fork()
        except Lost:
            self._spare = None

    def _drop_spare(self) -> None:
        if spare := self._spare:
            self._spare = None
            spare.line.close()
            if self.server.alive:
                self.server.tell("release", spare.ticket)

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
            inside = tuple(root + os.sep for root in roots)
            news: list[tuple[str, ...]] = [("hide", path) for path in self._untold if path.startswith(inside)]
            news += [("import", module) for module in modules - self._modules]
            if news:
                self._drop_spare()
            for message in news:
                server.tell(*message)
            self._untold.clear()
            self._modules |= modules
            fork = self._spare or server.fork()
            self._fork_spare()
            return Child(server, fork, self._modules, watch_folder="tmpfs" not in guards)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.server.close()
            self._drop_spare()
