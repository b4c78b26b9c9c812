"""Workers on this machine, a process each.

Each has its own pipe and one job at a time. So it is known which job a dead worker had, and the others go on, where
the standard library's pool would give up as a whole.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from multiprocessing.connection import Connection, wait

import msgspec

from grader.batch.job import TRIES, Job, Outcome, Setup, Worker, failed

# A worker is stuck once a job takes this many times its exercise's `total_seconds`, and ten minutes more.
_PATIENCE = 10
_STOPS = {signal.SIGINT, signal.SIGTERM}

if sys.platform == "linux":
    # A fork has all imports and suites already.
    _CONTEXT = multiprocessing.get_context("fork")
else:
    _CONTEXT = multiprocessing.get_context("spawn")


class _Seat:
    """A worker's process, seen from the main one."""

    def __init__(self, setup: Setup, others: Sequence["_Seat"]) -> None:
        self.pipe, theirs = _CONTEXT.Pipe()
        inherited = [seat.pipe for seat in (*others, self)] if sys.platform == "linux" else []
        self.process = _CONTEXT.Process(target=_serve, args=(setup, theirs, inherited), daemon=True)
        self._setup = setup
        self._theirs = theirs

    def start(self) -> None:
        # A Ctrl-C has to wait until the new process has said how it takes one.
        _mask(block=True)
        try:
            self.process.start()
        finally:
            self._theirs.close()
            _mask(block=False)

    def give(self, job: Job, tries: int = 1) -> None:
        self.job, self.tries = job, tries
        self.deadline = time.monotonic() + 600 + _PATIENCE * self._setup.suites[job.exercise].total_seconds
        # If it is dead, reading its answer will show that.
        with contextlib.suppress(OSError):
            self.pipe.send_bytes(msgspec.msgpack.encode(job))

    def take(self) -> Outcome | None:
        try:
            return msgspec.msgpack.decode(self.pipe.recv_bytes(), type=Outcome)
        except (EOFError, OSError):
            return None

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


def run(setup: Setup, jobs: Iterator[Job], count: int) -> Generator[Outcome]:
    """Outcomes as they come. A worker starts only when there is a job for it."""
    busy: list[_Seat] = []
    leaving: list[_Seat] = []

    def start(job: Job, tries: int = 1) -> None:
        busy.append(_Seat(setup, busy))
        busy[-1].start()
        busy[-1].give(job, tries)

    try:
        while len(busy) < count and (job := next(jobs, None)):
            start(job)
        waiting = next(jobs, None)
        while busy:
            ready = wait([seat.pipe for seat in busy], timeout=5)
            for seat in [seat for seat in busy if seat.pipe in ready or seat.deadline < time.monotonic()]:
                if seat.pipe not in ready:
                    seat.process.kill()
                outcome = seat.take()
                if outcome is None:
                    busy.remove(seat)
                    code = seat.end()
                    if seat.tries < TRIES:
                        start(seat.job, seat.tries + 1)
                        continue
                    outcome = failed(setup, seat.job, f"its worker died {TRIES} times (exit code {code})")
                    if waiting:
                        start(waiting)
                elif waiting:
                    seat.give(waiting)
                else:
                    seat.pipe.close()
                    busy.remove(seat)
                    leaving.append(seat)
                yield outcome
                waiting = next(jobs, None)
    finally:
        for seat in busy:
            if seat.process.pid is not None:
                seat.process.terminate()
        for seat in (*busy, *leaving):
            seat.end()


def _serve(setup: Setup, pipe: Connection, inherited: Sequence[Connection]) -> None:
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
            job = msgspec.msgpack.decode(pipe.recv_bytes(), type=Job)
            pipe.send_bytes(msgspec.msgpack.encode(worker.grade(job)))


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
