"""One worker process: a warm sandbox, and a loop that takes jobs from the queue. `supervisor` starts it."""

import contextlib
import importlib
import logging
import os
import sys
import threading
import time

from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created

from grader.model.errors import GraderError
from grader.sandbox import Sandbox
from grader.web import edition, isolation, queue, sections
from grader.web.doorbell import Doorbell
from grader.web.models import QueuedJob

log = logging.getLogger(__name__)

_LOOK_EVERY = 1.0


def _without_waiting_for_the_disk(connection: BaseDatabaseWrapper, **_: object) -> None:
    """All writers would wait with it. A power cut that takes a job's outcome away brings the job back too."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous=NORMAL")


class QueueWorker:
    def __init__(self, lowest: queue.Priority, *, allow_limited: bool) -> None:
        self._lowest = lowest
        self._allow_limited = allow_limited
        self._sandbox: Sandbox | None = None
        self._job: QueuedJob | None = None
        self._leaving = False
        importlib.import_module("grader.web.jobs")
        sections.modules("jobs")

    def work(self) -> None:
        connection_created.connect(_without_waiting_for_the_disk)
        threading.Thread(target=self._keep_holding, daemon=True).start()
        threading.Thread(target=self._leave_with_parent, daemon=True).start()
        doorbell = Doorbell()
        while True:
            try:
                self._warm()
                doorbell.listen()
                if not self.take_one():
                    doorbell.wait(_LOOK_EVERY)
            except (OperationalError, InterfaceError) as error:
                log.warning("A worker waits for the database: %s", str(error).strip())
                connection.close()
                time.sleep(1)

    def take_one(self) -> bool:
        """Whether there was a job."""
        if self._leaving or not edition.refresh():
            return False
        job = self._job = queue.claim(self._lowest)
        if job is None:
            return False
        try:
            self._do(job)
        except queue.TakenOver:
            pass
        finally:
            self._job = None
        return True

    def _do(self, job: QueuedJob) -> None:
        handler = queue.HANDLERS[job.kind]
        reason = "its worker died"
        if job.tries <= queue.TRIES:
            try:
                handler.run(job, self._warm())
                if job.holder:
                    with queue.finishing(job):
                        pass
                return
            except queue.Later as later:
                queue.put_back(job, later.seconds, tried=False)
                return
            except (queue.TakenOver, OperationalError, InterfaceError):
                raise
            except Exception as error:
                log.error(
                    "Job %s (%s) failed: %s", job.id, job.kind, error, exc_info=not isinstance(error, GraderError)
                )
                # A student gets to read this, and any other message might quote a hidden case.
                reason = str(error) if isinstance(error, GraderError) else type(error).__name__
                self.close()
            if job.tries < queue.TRIES:
                queue.put_back(job, job.tries - 1, tried=True)
                return
        with queue.finishing(job):
            try:
                with transaction.atomic():
                    if handler.give_up:
                        handler.give_up(job, reason)
            except (OperationalError, InterfaceError):
                raise
            except Exception:
                # The job ends all the same, or it would stop one worker after another for ever.
                log.exception("Job %s (%s) could not be given up", job.id, job.kind)

    def _warm(self) -> Sandbox:
        self._sandbox = self._sandbox or isolation.sandbox(allow_limited=self._allow_limited)
        return self._sandbox

    def close(self) -> None:
        sandbox, self._sandbox = self._sandbox, None
        if sandbox:
            sandbox.close()

    def _keep_holding(self) -> None:
        while True:
            time.sleep(queue.HOLD.total_seconds() / 4)
            try:
                if job := self._job:
                    queue.hold(job)
            except (OperationalError, InterfaceError):
                connection.close()

    def _leave_with_parent(self) -> None:
        """The supervisor holds the other end of standard input, which closes when it stops or is killed."""
        os.read(sys.stdin.fileno(), 1)
        self._leaving = True
        with contextlib.suppress(Exception):
            if job := self._job:
                queue.put_back(job, tried=False)
            else:
                self.close()
        os._exit(0)
