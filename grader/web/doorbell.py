"""Wakes idle workers the moment that there is a job. Only for speed: they also look by themselves every second.

PostgreSQL has NOTIFY for this. With SQLite all workers are on this machine, and each listens on a named pipe.
"""

import contextlib
import errno
import os
import select
import uuid
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection

_CHANNEL = "grader_jobs"


def ring() -> None:
    """Never fails, since the job is stored by now."""
    with contextlib.suppress(Exception):
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute(f"NOTIFY {_CHANNEL}")
        else:
            for pipe in _folder().glob("*.pipe"):
                _write(pipe)


def _write(pipe: Path) -> None:
    try:
        with open(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as file:
            file.write(b".")
    except OSError as error:
        if error.errno == errno.ENXIO:  # No one reads it: its worker has died.
            pipe.unlink(missing_ok=True)


def _folder() -> Path:
    return Path(settings.DATA_FOLDER, "workers")


class Doorbell:
    """Call `listen`, look for work, and then `wait`: a ring after `listen` is never missed."""

    def __init__(self) -> None:
        self._pipe: int | None = None
        self._listening: Any = None

    def listen(self) -> None:
        if connection.vendor == "postgresql":
            connection.ensure_connection()
            if self._listening is not connection.connection:
                with connection.cursor() as cursor:
                    cursor.execute(f"LISTEN {_CHANNEL}")
                self._listening = connection.connection
            with connection.wrap_database_errors:
                list(self._listening.notifies(timeout=0))
        elif self._pipe is None:
            _folder().mkdir(exist_ok=True)
            # It gets its real name once it has a reader, or `ring` would take it for a dead worker's.
            new = _folder() / uuid.uuid4().hex
            os.mkfifo(new, 0o600)
            self._pipe = os.open(new, os.O_RDWR | os.O_NONBLOCK)
            new.rename(new.with_suffix(".pipe"))
        else:
            with contextlib.suppress(BlockingIOError):
                os.read(self._pipe, 1 << 16)

    def wait(self, seconds: float) -> None:
        if self._pipe is not None:
            select.select([self._pipe], [], [], seconds)
        else:
            with connection.wrap_database_errors:
                list(self._listening.notifies(timeout=seconds, stop_after=1))
