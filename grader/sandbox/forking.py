"""The grader's side of the fork server (runner/server.py), on Linux."""

from __future__ import annotations

import _socket
import marshal
import os
import sys
from _thread import RLock
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NoReturn

from grader.sandbox import launch
from grader.sandbox.backend import Lost

if TYPE_CHECKING:
    from grader.sandbox.child import Child

_PATIENCE = 120.0
_SIGKILL = 9


class Server:
    """One fork server, from its start to its death."""

    def __init__(self, launcher: launch.Launcher) -> None:
        self._lock = RLock()
        self._owner = os.getpid()
        self._ready: tuple[Any, ...] | None = None
        self.tickets = 0
        self.alive = False
        self._folder = launch.make_folder()
        self._control, theirs = _socket.socketpair(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
        self._control.settimeout(_PATIENCE)
        null = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        try:
            self.pid = os.posix_spawn(
                launcher.python,
                launcher.command("server", self._folder),
                launcher.environment,
                file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), 3), *null],
            )
        except OSError as error:
            self._control.close()
            launch.remove_folder(self._folder)
            raise _failure(f"cannot start {launcher.python}: {error.strerror}") from None
        finally:
            theirs.close()
        self.alive = True

    def ready(self) -> tuple[Any, ...]:
        """The guards in force, and the paths that a child may read."""
        with self._lock:
            self._ready = self._ready or self._answer()
            return self._ready

    def tell(self, *message: Any, line: _socket.socket | None = None) -> None:
        rights = [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, line.fileno().to_bytes(4, sys.byteorder))] if line else []
        try:
            self._control.sendmsg([marshal.dumps(message)], rights, _socket.MSG_NOSIGNAL)
        except OSError as error:
            self._lost(str(error))

    def ask(self, *message: Any) -> Any:
        with self._lock:
            self.ready()
            self.tell(*message)
            return self._answer()[0]

    def _answer(self) -> tuple[Any, ...]:
        try:
            verb, *answer = marshal.loads(self._control.recv(1 << 16))
        except (OSError, EOFError, ValueError, TypeError):
            self._lost("it gave no answer")
        except BaseException:
            # Interrupted: the answer would be taken for that to the next question.
            self.close()
            raise
        if verb == "failed":
            self._lost(answer[0])
        return tuple(answer)

    def _lost(self, reason: str) -> NoReturn:
        self.close()
        raise Lost(f"the fork server stopped: {reason}")

    def fork(self) -> tuple[int, _socket.socket]:
        ours, theirs = _socket.socketpair()
        try:
            with self._lock:
                self.tickets += 1
                self.tell("fork", self.tickets, line=theirs)
                return self.tickets, ours
        except BaseException:
            ours.close()
            raise
        finally:
            theirs.close()

    def close(self) -> None:
        """When its socket closes, the server ends its children and removes its folder."""
        with self._lock:
            if not self.alive:
                return
            self.alive = False
            if os.getpid() == self._owner:
                self._wait()
                launch.remove_folder(self._folder)
            self._control.close()

    def _wait(self) -> None:
        try:
            if self._ready:
                self._control.settimeout(5)
                self._control.shutdown(_socket.SHUT_WR)
                while self._control.recv(1 << 16):
                    pass
        except OSError:
            pass
        try:
            if os.waitpid(self.pid, os.WNOHANG)[0] == 0:
                os.kill(self.pid, _SIGKILL)
                os.waitpid(self.pid, 0)
        except (ChildProcessError, ProcessLookupError):
            pass

    def __del__(self) -> None:
        self.close()


class Forking:
    """Keeps a server running and one confined child waiting."""

    def __init__(self, launcher: launch.Launcher) -> None:
        self._launcher = launcher
        self._lock = RLock()
        self._closed = False
        self._hidden: set[str] = set()
        self._spare: tuple[int, _socket.socket] | None = None
        self._start_server()

    def _start_server(self) -> None:
        self._drop_spare()
        self.server = Server(self._launcher)
        self._untold = set(self._hidden)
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
            spare[1].close()
            if self.server.alive:
                self.server.tell("release", spare[0])

    def _running(self) -> Server:
        if self._closed:
            raise _failure("the sandbox is closed")
        if not self.server.alive:
            self._start_server()
        return self.server

    def guards(self) -> frozenset[str]:
        with self._lock:
            for _ in range(3):
                try:
                    return frozenset(self._running().ready()[0])
                except Lost as error:
                    reason = str(error)
        raise _failure(reason)

    def hide(self, paths: Iterable[str]) -> None:
        with self._lock:
            new = set(paths) - self._hidden
            self._hidden |= new
            self._untold |= new

    def start(self, modules: frozenset[str]) -> Child:
        from grader.sandbox.child import Child

        with self._lock:
            server = self._running()
            guards, roots = server.ready()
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
            ticket, line = self._spare or server.fork()
            self._fork_spare()
            return Child(server, ticket, line, self._modules, watch_folder="tmpfs" not in guards)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.server.close()
            self._drop_spare()


def _failure(reason: str) -> Exception:
    from grader.model.errors import GraderError

    return GraderError(reason)
