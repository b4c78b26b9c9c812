"""Runs an invented file in the fork server.

Python specialises code and fills its caches at first use. In a child, that also copies every memory page it writes to.
"""

import marshal
import os

from . import job, steps
from .folder import Folder
from .observer import Observer
from .wire import Channel, framed

_SOURCE = """\
def f(items, n=0):
    found = []
    for i in range(len(items)):
        while n < 2 and items[i] not in items[:i]:
            n += abs(items[-1] % 2 - 3)
        found.append((i, items.index(items[i])))
    if not any(found):
        return None
    return tuple(found) if items[0] else [str(n), n / 2, {n: True}]
"""
_JOB = {
    "source": _SOURCE,
    "faults": [],
    "modules": {},
    "setup": "",
    "names": {"f": ()},
    "files": {},
    "seconds": 10.0,
    "memory_mb": 0,
    "load": True,
    "uses": False,
    "skip": set(),
}
# Python 3.11 specialises a function at its eighth call, and settles during the next few.
_ROUNDS = 10


class _NoFolder(Folder):
    def fill(self, files: dict[str, bytes]) -> None:
        """The server has no working folder to clear."""


def rehearse(observer: Observer) -> None:
    calls = [marshal.dumps(steps.compiled(call)) for call in ("f([])", "f([0, 1])", "f([1, 2, 3])")]
    trials: list[object] = [([call], None, {}, (), "f", False, False, False, False) for call in calls]
    # An order of no length ends the job.
    script = framed(_JOB) + framed((10.0, trials)) + bytes(4)
    real = observer.channel, observer.folder
    incoming, end = os.pipe()
    try:
        # The server's standard output leads nowhere.
        observer.channel, observer.folder = Channel(incoming, 1), _NoFolder()
        for _ in range(_ROUNDS):
            os.write(end, script)
            job.serve(observer, {"pid": 0, "folder": ""}, lambda size: None)
    finally:
        observer.channel, observer.folder = real
        os.close(incoming)
        os.close(end)
