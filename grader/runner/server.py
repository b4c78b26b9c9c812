"""The fork server: a clean, warm interpreter that forks one confined process for each submission.

Every later student inherits its memory, so it never sees a file, a trial or a result. The grader sends it a socket for
each child and talks to the child directly. A child stays unreaped until the grader releases it, so a signal can never
reach a stranger that has got its process id.

    ("fork", *tickets) with sockets     ("signal", ticket, number)      ("release", ticket)
    ("status", ticket) -> exit code, or None while it runs               ("hide", path)      ("import", module)
"""

import ast
import faulthandler
import gc
import marshal
import os
import select
import signal
import socket
from collections.abc import Callable
from os import _exit
from signal import ITIMER_PROF, SIGKILL, SIGPROF, SIGXFSZ, setitimer
from types import FrameType

from . import job
from .confinement import Confinement
from .observer import Observer
from .slots import Slot
from .wire import Channel

LINE = 3
"""The descriptor that leads to the grader, in the server and in each child."""
_TICK = 0.004
_MOST_FORKS = 16


class _Timer:
    """Its signal is fatal: a handler that raises would miss a loop in C, and a bare `except`."""

    threads = 0
    seconds = _paused_at = 0.0

    def start(self, seconds: float) -> None:
        self.seconds = seconds
        setitimer(ITIMER_PROF, seconds)

    def stop(self) -> float:
        left, self._paused_at = setitimer(ITIMER_PROF, 0)[0] or self._paused_at, 0.0
        return self.seconds - left

    def pause(self) -> None:
        self._paused_at = self._paused_at or setitimer(ITIMER_PROF, 0)[0]

    def resume(self) -> None:
        if left := self._paused_at:
            self._paused_at = 0.0
            setitimer(ITIMER_PROF, left)

    def tick(self, handler: Callable[[int, FrameType | None], None]) -> None:
        signal.signal(signal.SIGVTALRM, handler)
        setitimer(signal.ITIMER_VIRTUAL, _TICK, _TICK)


def main(base: str, disabled: str) -> None:
    # In a session of its own, it has no terminal and gets no Ctrl-C.
    os.setsid()
    os.umask(0o022)
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    os.closerange(LINE + 1, 1 << 16)
    os.chdir("/")
    control = socket.socket(fileno=LINE)
    server = None
    try:
        server = _Server(control, Confinement(base, disabled.split(",")))
        server.serve()
    except Exception as error:
        control.send(marshal.dumps(("failed", f"{type(error).__name__}: {error}")))
    finally:
        try:
            if server:
                server.close()
        finally:
            # Without seccomp, a child may have started others.
            os.killpg(0, SIGKILL)


class _Server:
    def __init__(self, control: socket.socket, confinement: Confinement) -> None:
        self._control = control
        self._confinement = confinement
        self._children: dict[int, tuple[int, Slot]] = {}
        self._watched = [LINE, *_parent_descriptor()]
        job.neutralise()
        self._observer = Observer(Channel(LINE, LINE), _Timer())
        signal.pthread_sigmask(signal.SIG_SETMASK, ())
        faulthandler.enable(LINE, all_threads=False)
        for number in (SIGPROF, SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
            faulthandler.register(number, LINE, all_threads=False, chain=True)
        # What Python sets up at the first use of its compiler is then done once for all.
        ast.parse("")
        gc.freeze()

    def serve(self) -> None:
        self._reply("ready", self._confinement.guards, self._confinement.library.roots)
        while select.select(self._watched, (), ())[0] == [LINE]:
            message, descriptors, _, _ = socket.recv_fds(self._control, 1 << 16, _MOST_FORKS)
            if not message:
                break
            verb, *arguments = marshal.loads(message)
            if verb == "fork":
                self._fork(arguments, descriptors)
            elif verb == "signal":
                os.kill(self._children[arguments[0]][0], arguments[1])
            elif verb == "status":
                self._reply("status", _exit_code(self._children[arguments[0]][0]))
            elif verb == "release":
                self._release(arguments[0])
            elif verb == "hide":
                self._confinement.hide(arguments[0])
            elif verb == "import":
                __import__(f"{__package__}.{arguments[0]}")
                gc.freeze()

    def _reply(self, *message: object) -> None:
        self._control.send(marshal.dumps(message))  # type: ignore[arg-type]

    def _fork(self, tickets: list[int], lines: list[int]) -> None:
        slots = [self._confinement.slots.take() for _ in tickets]
        not_theirs = [*lines, *self._watched[1:]]
        for ticket, line, slot in zip(tickets, lines, slots, strict=True):
            if not (pid := os.fork()):
                try:
                    self._child(line, slot, not_theirs)
                finally:
                    _exit(1)
            self._children[ticket] = pid, slot
        for line in lines:
            os.close(line)

    def _child(self, line: int, slot: Slot, not_its_own: list[int]) -> None:
        os.dup2(line, LINE)
        for descriptor in not_its_own:
            os.close(descriptor)
        observer = self._observer
        try:
            observer.attach(self._confinement.enter(slot))
        except Exception as error:
            observer.channel.send({"failure": f"{type(error).__name__}: {error}"})
            return
        job.serve(observer, {"pid": os.getpid(), "folder": slot.path}, self._confinement.limit_memory)

    def _release(self, ticket: int) -> None:
        pid, slot = self._children.pop(ticket)
        os.kill(pid, SIGKILL)
        os.waitpid(pid, 0)
        self._confinement.give_back(slot)

    def close(self) -> None:
        for pid, _ in self._children.values():
            os.kill(pid, SIGKILL)
        for ticket in list(self._children):
            self._release(ticket)
        self._confinement.slots.close()


def _parent_descriptor() -> list[int]:
    """Readable once the grader has died. Its socket would stay open in a process that the grader had forked."""
    try:
        return [os.pidfd_open(os.getppid())]
    except (AttributeError, OSError):
        return []


def _exit_code(pid: int) -> int | None:
    ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    if ended is None:
        return None
    return ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status
