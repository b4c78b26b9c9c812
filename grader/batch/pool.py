"""Workers on this machine, a process each.

When one process dies, the standard library's pool gives up all its tasks without saying which was to blame. Each of
them is then tried once more in a pool of its own, and the rest goes on in a new one.
"""

import contextlib
import multiprocessing
import multiprocessing.util
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from multiprocessing.connection import Connection

from grader.batch.tasks import TRIES, Done, NextTask, Setup, Task, Worker, failed

_STOPS = {signal.SIGINT, signal.SIGTERM}
# A fork has all imports and suites already.
_CONTEXT = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")


def run(setup: Setup, next_task: NextTask, count: int) -> Generator[Done]:
    """What is done, as it comes."""
    while lost := (yield from _until_broken(setup, next_task, count)):
        for task in lost:
            if (yield from _until_broken(setup, _only(task), 1)):
                yield failed(setup, task, f"its worker died {TRIES} times")


def _only(task: Task) -> NextTask:
    tasks = iter([task])
    return lambda: next(tasks, None)


def _until_broken(setup: Setup, next_task: NextTask, count: int) -> Generator[Done, None, list[Task]]:
    """Returns the tasks that were out when the workers died or hung, or none when all is done."""
    if (task := next_task()) is None:
        return []
    stuck = 600 + 10 * max(suite.total_seconds for suite in setup.suites.values())
    out: dict[Future[Done], Task] = {}
    with _pool(setup, count) as pool, contextlib.suppress(BrokenExecutor):
        while task or out:
            # One more than there are workers, so that none waits while this process writes.
            while task and len(out) <= count:
                with _signals_held():
                    out[pool.submit(_do, task)] = task
                task = next_task()
            finished = wait(out, stuck, FIRST_COMPLETED).done
            if not finished:
                break
            for future in finished:
                done = future.result()
                del out[future]
                yield done
            task = task or next_task()
    return [*out.values(), *filter(None, [task])]


@contextlib.contextmanager
def _pool(setup: Setup, count: int) -> Iterator[ProcessPoolExecutor]:
    """The workers leave when `lifeline` closes, which also happens when this process is killed."""
    theirs, lifeline = _CONTEXT.Pipe(duplex=False)
    with theirs, lifeline, ProcessPoolExecutor(count, _CONTEXT, _start, (setup, theirs, lifeline)) as pool:
        try:
            yield pool
        finally:
            lifeline.close()


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """A Ctrl-C has to wait until a new process has said how it takes one."""
    _mask(block=True)
    try:
        yield
    finally:
        _mask(block=False)


def _mask(*, block: bool) -> None:
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK if block else signal.SIG_UNBLOCK, _STOPS)


# The rest runs in the workers.
_worker: Worker


def _start(setup: Setup, theirs: Connection, lifeline: Connection) -> None:
    global _worker
    lifeline.close()
    _worker = Worker(setup)
    multiprocessing.util.Finalize(None, _worker.close, exitpriority=0)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, _leave)
    # Started while the signals are blocked, so that they all go to the thread that grades.
    threading.Thread(target=_follow, args=(theirs,), daemon=True).start()
    _mask(block=False)


def _do(task: Task) -> Done:
    try:
        return _worker.do(task)
    except SystemExit:
        # The pool would hand it back as this task's error, and go on to the next.
        _worker.close()
        os._exit(1)


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    sys.exit(1)


def _follow(lifeline: Connection) -> None:
    with contextlib.suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(3)
    os._exit(1)
