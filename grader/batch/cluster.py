"""Workers behind a Dask scheduler. Tasks carry their content, so the machines share no disk."""

import contextlib
import itertools
import logging
import os
import queue
import threading
import time
from collections.abc import Generator
from typing import Any, NamedTuple, Self

import msgspec

from grader.batch.tasks import TRIES, Done, NextTasks, Task, Worker, WorkerSetup, failed, interpreter, is_failure
from grader.model.errors import GraderError, Refusal
from grader.model.observation import Isolation
from grader.sandbox import Sandbox
from grader.version import fingerprint

_EMPTY_SECONDS = 60
_TASKS_PER_THREAD = 4


class _Proof(NamedTuple):
    """What a worker says about itself."""

    version: str
    isolation: Isolation
    python: str


class DaskCluster:
    """A context manager. Entering it has every worker prove its grader and its isolation."""

    isolation: Isolation
    interpreters: str

    def __init__(self, address: str, python: str | None) -> None:
        self._address = address
        self._python = python
        self._token = os.urandom(8).hex()

    def __enter__(self) -> Self:
        self._client = _connect(self._address)
        try:
            self._examine()
        except BaseException:
            self._client.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        # The scheduler may be gone, and its workers with it.
        with contextlib.suppress(Exception):
            if self._client.status == "running":
                self._client.run(_release, self._token, on_error="ignore", callback_timeout=10)
        with contextlib.suppress(Exception):
            self._client.close(timeout=5)

    def _examine(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_connect_seconds())
        except TimeoutError:
            raise Refusal("batch.no-workers", address=self._address) from None
        proofs = self._client.run(_prove, self._python, on_error="return")
        # One that dies just now is no reason to stop.
        proofs = {worker: proof for worker, proof in proofs.items() if not isinstance(proof, OSError)}
        if not proofs:
            raise Refusal("batch.no-workers", address=self._address)
        for worker, proof in sorted(proofs.items()):
            if isinstance(proof, BaseException):
                raise Refusal("batch.worker-unusable", worker=worker, reason=f"{type(proof).__name__}: {proof}")
            if proof.version != fingerprint():
                raise Refusal("batch.worker-differs", worker=worker, theirs=proof.version, ours=fingerprint())
        self.isolation = "full" if all(proof.isolation == "full" for proof in proofs.values()) else "limited"
        self.interpreters = ", ".join(sorted({proof.python for proof in proofs.values()}))
        self._proven = list(proofs)

    def run(self, setup: WorkerSetup, next_tasks: NextTasks) -> Generator[Done]:
        """Only a few tasks for each thread are out at a time, so memory does not grow with the class."""
        client = self._client
        # A task rather than scattered data: the scheduler can make it again when the worker that held it dies.
        shared = client.submit(bytes, msgspec.msgpack.encode(setup), key=f"setup-{self._token}")
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        out: dict[Any, tuple[Task, int]] = {}
        numbers = itertools.count()

        def submit(task: Task, tries: int) -> None:
            # A worker that joined later may be unfit. It fails its tasks, which then go to one that was examined.
            where = {"workers": self._proven, "allow_other_workers": True} if tries > 1 else {}
            work = (self._token, fingerprint(), shared, msgspec.msgpack.encode(task))
            future = client.submit(_do, *work, key=f"grade-{self._token}-{next(numbers)}", **where)
            out[future] = (task, tries)
            future.add_done_callback(finished.put)

        threads, looked, alive = 1, -1.0, time.monotonic()
        try:
            while True:
                if time.monotonic() - looked > 1:
                    threads, looked = self._threads(), time.monotonic()
                    alive = looked if threads else alive
                    if looked - alive > _EMPTY_SECONDS:
                        raise GraderError(f"the scheduler at {self._address} has had no workers for a minute")
                while len(out) < _TASKS_PER_THREAD * max(threads, 1) and (tasks := next_tasks(max(threads, 1))):
                    for task in tasks:
                        submit(task, 1)
                if not out:
                    return
                with contextlib.suppress(queue.Empty):
                    future = finished.get(timeout=1)
                    task, tries = out.pop(future)
                    done = self._result(setup, task, future)
                    if is_failure(done) and tries < TRIES:
                        submit(task, tries + 1)
                    else:
                        yield done
        finally:
            for future in (*out, shared):
                future.release()

    def _threads(self) -> int:
        try:
            if self._client.status == "running":
                return sum(self._client.nthreads().values())
        except OSError:
            pass
        raise GraderError(f"lost the scheduler at {self._address}")

    def _result(self, setup: WorkerSetup, task: Task, future: Any) -> Done:
        try:
            done: Done = msgspec.msgpack.decode(future.result(timeout=_EMPTY_SECONDS), type=Done)
            return done
        except Exception as error:
            self._threads()
            return failed(setup, task, f"on the cluster: {type(error).__name__}: {error}")
        finally:
            future.release()


def _connect_seconds() -> float:
    """Seconds to wait for the scheduler and for a first worker: ten, or fewer if Dask is set to that."""
    import dask.config
    import dask.utils

    return min(10.0, float(dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))))


def _connect(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise Refusal("batch.no-dask") from None
    # Dask would print its own tracebacks beside our message.
    logging.disable(logging.CRITICAL)
    try:
        if not address.strip():
            raise ValueError("the address is empty")
        return distributed.Client(address, timeout=_connect_seconds(), set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise Refusal("batch.no-scheduler", address=address, reason=str(error)) from None


# The rest runs on the workers. Each of a worker's threads has a Worker of its own, with the run that it is for.
_idle: dict[int, tuple[str, Worker]] = {}


def _prove(python: str | None) -> _Proof:
    try:
        with Sandbox(python) as sandbox:
            return _Proof(fingerprint(), sandbox.isolation, interpreter(sandbox))
    except Refusal:
        raise GraderError(f"--python {python} is no Python 3.10 or later there") from None


def _do(token: str, expected: str, setup: bytes, task: bytes) -> bytes:
    if fingerprint() != expected:
        raise GraderError(f"a worker has grader {fingerprint()} instead of {expected}")
    owner, worker = _idle.pop(threading.get_ident(), ("", None))
    if worker is None or owner != token:
        if worker:
            worker.close()
        worker = Worker(msgspec.msgpack.decode(setup, type=WorkerSetup))
    try:
        return msgspec.msgpack.encode(worker.do(msgspec.msgpack.decode(task, type=Task)))
    finally:
        _idle[threading.get_ident()] = (token, worker)


def _release(token: str) -> None:
    """Whoever takes a Worker out of `_idle` has it alone, so this never closes one that is grading."""
    for thread, (owner, _) in list(_idle.items()):
        if owner == token and (taken := _idle.pop(thread, None)):
            taken[1].close()
