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
import time
from _thread import _count as thread_count
from collections.abc import Callable
from os import _exit
from signal import ITIMER_PROF, ITIMER_VIRTUAL, SIGKILL, SIGPROF, SIGXFSZ, getitimer, setitimer
from time import sleep
from types import FrameType

from . import job
from .confinement import Confinement
from .observer import Observer
from .slots import Slot
from .wire import SLEEP_FACTOR, Channel

LINE = 3
"""The descriptor that leads to the grader, in the server and in each child."""
_TICK = 0.004
_GRACE = 2 * _TICK
# A busy kernel can charge a quick step this much for work of its own. Ticks count only the step's, so under a short
# limit it takes a few of those as well.
_SPIKE = 0.04
_LEAST_TICKS = 3
# As much as the grader's own measure of a sleep falls short.
_SLEEP_LEEWAY = 0.05
_MOST_FORKS = 16


class _Timer:
    """A tick ends a step that is out of time. A loop in C lets no handler run, so a fatal signal follows shortly."""

    threads = _ticks = 0
    seconds = _grace = _paused_at = _slept = 0.0
    _is_over = False
    on_tick: Callable[[FrameType | None], None] | None = None
    end_step: Callable[[], None]

    def start(self, seconds: float) -> None:
        self.seconds, self._slept, self._ticks, self._is_over = seconds, 0.0, 0, False
        self._grace = _GRACE if seconds > _SPIKE else _GRACE + _SPIKE - seconds
        setitimer(ITIMER_PROF, seconds + self._grace)

    def stop(self) -> float:
        left, self._paused_at = setitimer(ITIMER_PROF, 0)[0] or self._paused_at, 0.0
        return self.seconds + self._grace - left

    def pause(self) -> None:
        self._paused_at = self._paused_at or setitimer(ITIMER_PROF, 0)[0]

    def resume(self) -> None:
        if left := self._paused_at:
            self._paused_at = 0.0
            setitimer(ITIMER_PROF, left)

    def tick(self, number: int, frame: FrameType | None) -> None:
        self._ticks += 1
        if self._ticks >= _LEAST_TICKS and 0 < getitimer(ITIMER_PROF)[0] <= self._grace:
            # The fatal signal must not come while the step is wound up, when its stack no longer shows the line.
            self.pause()
            self._is_over = True
            self.end_step()
        elif self.on_tick and not self._is_over:
            self.on_tick(frame)

    def sleep(self, seconds: float, /) -> None:
        """Stands in for `time.sleep`: no one need wait for one that is longer than the step may last."""
        if type(seconds) in (int, float) and seconds > 0 and not thread_count():
            self._slept += seconds
            if self._slept > SLEEP_FACTOR * self.seconds + _SLEEP_LEEWAY:
                self.end_step()
        sleep(seconds)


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
        timer = _Timer()
        self._observer = Observer(Channel(LINE, LINE), timer)
        timer.end_step = self._observer.stop
        vars(time)["sleep"] = timer.sleep
        signal.signal(signal.SIGVTALRM, timer.tick)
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
        setitimer(ITIMER_VIRTUAL, _TICK, _TICK)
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
