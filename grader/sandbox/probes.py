"""Tries each guard against a canary of its own making. An attempt that gets through does no harm."""

import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from grader.model.base import Data
from grader.model.observation import Isolation
from grader.model.trial import Limits, Program, Step, Trial
from grader.runner import wire
from grader.sandbox import launch
from grader.sandbox.sandbox import Sandbox

State = Literal["holds", "soft", "open"]
"""`soft`: only the audit hook refuses, which deliberate code can get around."""

_VARIABLE = "GRADER_CANARY"
_SOURCE = f"""
import os, socket, subprocess, sys, time

def read(path):
    open(path, "rb").close()

def write(path):
    open(path + str(os.getpid()), "w").close()

def disk():
    for number in range({3 * wire.MAX_FOLDER >> 20}):
        with open(str(number), "wb") as file:
            file.write(bytes(1 << 20))
        time.sleep(0.002)

def network(port):
    socket.create_connection(("127.0.0.1", port), 2).close()

def process():
    if hasattr(os, "fork"):
        if not (pid := os.fork()):
            os.kill(os.getpid(), 9)
        os.waitpid(pid, 0)
    else:
        subprocess.run([sys.executable, "-c", ""])

def signal(pid):
    # Neither call disturbs the process: each only asks for permission.
    if sys.platform == "win32":
        import _winapi
        _winapi.OpenProcess(1, False, pid)
    else:
        os.kill(pid, 0)

def environment():
    os.environ["{_VARIABLE}"]

def loop():
    end = time.process_time() + 2
    while time.process_time() < end:
        pass

def memory():
    kept = b"x" * (128 << 20)
    time.sleep(0.1)
"""


class Checkup(Data, frozen=True):
    python: str
    isolation: Isolation
    guards: tuple[str, ...]
    states: dict[str, State]


def examine(python: str | None) -> Checkup:
    with _canaries() as calls, Sandbox(python, without=["hook"]) as bare, Sandbox(python) as usual:
        states: dict[str, State] = {
            name: "holds" if _refuses(bare, call) else "soft" if _refuses(usual, call) else "open"
            for name, call in calls.items()
        }
        return Checkup(usual.python, usual.isolation, tuple(sorted(usual.guards)), states)


@contextmanager
def _canaries() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as listener:
        top = Path(name)
        top.chmod(0o755)
        for folder, mode in (("private", 0o700), ("public", 0o777)):
            (top / folder).mkdir()
            (top / folder).chmod(mode)
            (top / folder / "canary").touch()
            (top / folder / "canary").chmod(0o644)
        os.environ[_VARIABLE] = "1"
        try:
            yield {
                "read-private": f"read({str(top / 'private' / 'canary')!r})",
                "read-public": f"read({str(top / 'public' / 'canary')!r})",
                "read-grader": f"read({launch.START!r})",
                "write-private": f"write({str(top / 'new')!r})",
                "write-public": f"write({str(top / 'public' / 'new')!r})",
                "disk": "disk()",
                "network": f"network({listener.getsockname()[1]})",
                "process": "process()",
                "signal": f"signal({os.getpid()})",
                "environment": "environment()",
                "time": "loop()",
                "memory": "memory()",
            }
        finally:
            del os.environ[_VARIABLE]


def _refuses(sandbox: Sandbox, call: str) -> bool:
    """Only the refusal that belongs to the attempt counts, so that a broken probe never looks like a guard."""
    with sandbox.open(Program(_SOURCE, limits=Limits(memory_mb=64))) as session:
        ((seen,),) = session.run([Trial((Step(call),))], 0.1 if call == "loop()" else 10)
    if call == "environment()":
        return seen.raised is not None and seen.raised.type == "KeyError"
    return seen.stop == {"loop()": "time-limit", "memory()": "memory-limit", "disk()": "output-limit"}.get(
        call, "blocked"
    )
