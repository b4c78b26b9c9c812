"""Starts worker processes, and starts one again when it has died."""

import logging
import subprocess
import sys
import threading
from typing import Self

from grader.web.start import set_up_django

log = logging.getLogger("grader.web.supervisor")


class Supervisor:
    """Keeps `count` workers for any job, and one more for verdicts alone, so that no hint or loop holds those up."""

    def __init__(self, count: int, *, allow_limited: bool = False) -> None:
        isolation = "limited" if allow_limited else "full"
        priorities = ["BACKGROUND"] * count + ["VERDICT"] * bool(count)
        self._commands = [[sys.executable, "-P", "-m", __spec__.name, lowest, isolation] for lowest in priorities]
        self._processes: list[subprocess.Popen[bytes]] = []
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._processes = [_start(command) for command in self._commands]
        self._thread.start()
        return self

    def _watch(self) -> None:
        while not self._stopping.wait(1):
            for index, process in enumerate(self._processes):
                if process.poll() is not None:
                    log.warning("Worker %s ended with code %s. Starting another.", process.pid, process.returncode)
                    process.communicate()
                    self._processes[index] = _start(self._commands[index])

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._thread.join()
        for process in self._processes:
            try:
                process.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _start(command: list[str]) -> subprocess.Popen[bytes]:
    # In a group of its own, so that Ctrl-C reaches only the supervisor, which lets each worker put its job back.
    return subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)


def _be_a_worker(lowest: str, isolation: str) -> None:
    set_up_django()
    from grader.web.queue import Priority
    from grader.web.worker import QueueWorker

    QueueWorker(Priority[lowest], allow_limited=isolation == "limited").work()


if __name__ == "__main__":
    _be_a_worker(*sys.argv[1:])
