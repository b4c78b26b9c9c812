"""The grader's side of one fork server (runner/server.py), from its start to its death."""

import contextlib
import itertools
import marshal
import os
import select
import signal
import socket
from array import array
from collections.abc import Sequence
from threading import RLock
from typing import Any, NamedTuple, NoReturn

from grader.model.errors import GraderError
from grader.sandbox import launch
from grader.sandbox.backend import Lost

_ANSWER_SECONDS = 120.0
_CLOSE_SECONDS = 5.0


class Readiness(NamedTuple):
    guards: list[str]
    """Those in force."""
    roots: list[str]
    """The paths that a child may read."""


class Fork(NamedTuple):
    ticket: int
    """By which the server knows the child."""
    line: socket.socket

    def has_ended(self) -> bool:
        poll = select.poll()
        poll.register(self.line, select.POLLHUP)
        return bool(poll.poll(0))


class Server:
    def __init__(self, launcher: launch.Launcher) -> None:
        self._lock = RLock()
        self._owner = os.getpid()
        self._readiness: Readiness | None = None
        self._tickets = itertools.count(1)
        self.alive = False
        self._folder = launch.make_folder()
        self._control, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._control.settimeout(_ANSWER_SECONDS)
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
            raise GraderError(f"cannot start {launcher.python}: {error.strerror}") from None
        finally:
            theirs.close()
        self.alive = True

    def readiness(self) -> Readiness:
        """Waits until the server is ready."""
        with self._lock:
            self._readiness = self._readiness or Readiness(*self._answer())
            return self._readiness

    def tell(self, *message: Any, lines: Sequence[int] = ()) -> None:
        rights = [(socket.SOL_SOCKET, socket.SCM_RIGHTS, array("i", lines))] if lines else []
        try:
            self._control.sendmsg([marshal.dumps(message)], rights, socket.MSG_NOSIGNAL)
        except OSError as error:
            self._lost(str(error))

    def ask(self, *message: Any) -> Any:
        with self._lock:
            self.readiness()
            self.tell(*message)
            return self._answer()[0]

    def _answer(self) -> tuple[Any, ...]:
        try:
            verb, *answer = marshal.loads(self._control.recv(1 << 16))
        except (OSError, EOFError, ValueError, TypeError):
            self._lost("it gave no answer")
        except BaseException:
            # After an interruption, the unread answer would be mistaken for the answer to the next question.
            self.close()
            raise
        if verb == "failed":
            self._lost(answer[0])
        return tuple(answer)

    def _lost(self, reason: str) -> NoReturn:
        self.close()
        raise Lost(f"the fork server stopped: {reason}")

    def fork(self, count: int) -> list[Fork]:
        with self._lock, contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            forks, lines = [], []
            for _ in range(count):
                near, far = socket.socketpair()
                forks.append(Fork(next(self._tickets), ours.enter_context(near)))
                lines.append(theirs.enter_context(far).fileno())
            self.tell("fork", *(fork.ticket for fork in forks), lines=lines)
            ours.pop_all()
            return forks

    def release(self, fork: Fork) -> None:
        fork.line.close()
        if self.alive:
            with contextlib.suppress(Lost):
                self.tell("release", fork.ticket)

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
        if self._readiness:
            with contextlib.suppress(OSError):
                self._control.settimeout(_CLOSE_SECONDS)
                self._control.shutdown(socket.SHUT_WR)
                while self._control.recv(1 << 16):
                    pass
        with contextlib.suppress(ChildProcessError, ProcessLookupError):
            if os.waitpid(self.pid, os.WNOHANG)[0] == 0:
                os.kill(self.pid, signal.SIGKILL)
                os.waitpid(self.pid, 0)

    def __del__(self) -> None:
        self.close()
