"""Workers on this machine, a process each.

Each has its own pipe and answers its tasks in order, so it is known which task a dead worker had, and the others go on.
`ProcessPoolExecutor` gives up every task when a worker dies, and waits forever if that happens halfway through an
answer: the main process holds the writing end of the shared pipe too, so it never sees that pipe end.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait

import msgspec

from grader.batch.tasks import TRIES, Done, NextTasks, Task, Worker, WorkerSetup, failed

_STOPS = {signal.SIGINT, signal.SIGTERM}
# A forked worker need not import the grader or load the suites again.
_CONTEXT = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


class _WorkerProcess:
    """Seen from the main process."""

    def __init__(self, setup: WorkerSetup, others: Sequence["_WorkerProcess"]) -> None:
        self.pipe, self._theirs = _CONTEXT.Pipe()
        inherited = [each.pipe for each in (*others, self)] if sys.platform == "linux" else []
        self.process = _CONTEXT.Process(target=_serve, args=(setup, self._theirs, inherited), daemon=True)
        self.tasks: list[Task] = []
        """Those that it has not answered."""
        self.tries = 0
        """Of the first of them."""
        self.stuck_after = 0.0
        self._longest = 600 + 10 * max(suite.total_seconds for suite in setup.suites.values())

    def start(self) -> None:
        # A Ctrl-C has to wait until the new process has said how it takes one.
        _mask(block=True)
        try:
            self.process.start()
        finally:
            self._theirs.close()
            _mask(block=False)

    def give(self, tasks: list[Task], tries: int) -> None:
        self.tasks, self.tries, self.stuck_after = tasks, tries, time.monotonic() + self._longest
        # If it is dead, reading its answer will show that.
        with contextlib.suppress(OSError):
            self.pipe.send_bytes(msgspec.msgpack.encode(tasks))

    def take(self) -> Done | None:
        """None if it died."""
        try:
            done: Done = msgspec.msgpack.decode(self.pipe.recv_bytes(), type=Done)
        except (EOFError, OSError):
            return None
        self.tasks, self.tries, self.stuck_after = self.tasks[1:], 1, time.monotonic() + self._longest
        return done

    def end(self) -> int | None:
        """Wait for a worker that has been told to stop, and give its exit code."""
        self.pipe.close()
        if self.process.pid is None:
            return None
        self.process.join(5)
        self.process.kill()
        self.process.join()
        code = self.process.exitcode
        self.process.close()
        return code


class _Pool:
    def __init__(self, setup: WorkerSetup, count: int) -> None:
        self._setup, self._count = setup, count
        self._workers: list[_WorkerProcess] = []

    def _busy(self) -> list[_WorkerProcess]:
        return [worker for worker in self._workers if worker.tasks]

    def fill(self, next_tasks: NextTasks) -> bool:
        """Whether any worker has something to do afterwards."""
        while len(self._busy()) < self._count and (tasks := next_tasks(self._count)):
            self._give(tasks, 1)
        return bool(self._busy())

    def _give(self, tasks: list[Task], tries: int) -> None:
        """A worker starts only when there is a task for it."""
        worker = next((worker for worker in self._workers if not worker.tasks), None)
        if worker is None:
            self._workers.append(worker := _WorkerProcess(self._setup, self._workers))
            worker.start()
        worker.give(tasks, tries)

    def answers(self) -> Generator[Done]:
        """What comes in within a few seconds."""
        ready = wait([worker.pipe for worker in self._busy()], timeout=5)
        for worker in [each for each in self._busy() if each.pipe in ready or each.stuck_after < time.monotonic()]:
            if worker.pipe not in ready:
                worker.process.kill()
            if done := worker.take():
                yield done
                continue
            self._workers.remove(worker)
            code = worker.end()
            if worker.tries < TRIES:
                self._give(worker.tasks, worker.tries + 1)
                continue
            task, *rest = worker.tasks
            if rest:
                self._give(rest, 1)
            yield failed(self._setup, task, f"its worker died {TRIES} times (exit code {code})")

    def close(self) -> None:
        for worker in self._workers:
            worker.pipe.close()
            if worker.tasks and worker.process.pid is not None:
                worker.process.terminate()
        for worker in self._workers:
            worker.end()


def run(setup: WorkerSetup, next_tasks: NextTasks, count: int, meanwhile: Callable[[], None]) -> Generator[Done]:
    """What is done, as it comes. `meanwhile` is called once the workers have their first tasks."""
    with contextlib.closing(_Pool(setup, count)) as pool:
        pool.fill(next_tasks)
        meanwhile()
        while pool.fill(next_tasks):
            yield from pool.answers()


def _serve(setup: WorkerSetup, pipe: Connection, inherited: Sequence[Connection]) -> None:
    for other in inherited:
        other.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, _leave)
    # Started while the signals are blocked, so that they all go to the thread that grades.
    threading.Thread(target=_follow_parent, daemon=True).start()
    _mask(block=False)
    with Worker(setup) as worker, contextlib.suppress(EOFError, OSError):
        while True:
            for task in msgspec.msgpack.decode(pipe.recv_bytes(), type=list[Task]):
                pipe.send_bytes(msgspec.msgpack.encode(worker.do(task)))


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def _follow_parent() -> None:
    """A main process that was killed could tell nobody."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(3)
        os._exit(1)


def _mask(*, block: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if block else signal.SIG_UNBLOCK, _STOPS)
