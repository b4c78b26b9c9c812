"""The queue of work, in the database.

A worker claims a job with one conditional update, and holds it for a few seconds at a time. When it dies its hold
runs out, and another worker takes the job up. So a job runs at least once, and what it writes inside `finishing` is
written exactly once.

The queue is fair. Lower priorities wait for higher ones. A member has one job running at a time, and when that ends
their other jobs go behind all that are waiting, and behind those that come in for as long as it took.
"""

import contextlib
import enum
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from grader.sandbox import Sandbox
from grader.web import doorbell
from grader.web.models import QueuedJob

HOLD = timedelta(seconds=10)
TRIES = 4


class Priority(enum.IntEnum):
    VERDICT = 0
    """Someone is looking at the screen. One worker takes nothing else."""
    EXPLANATION = 1
    HINT = 2
    BACKGROUND = 3


class Later(Exception):
    """Raised by a handler to have its job run again after a while. That does not count as a try."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class TakenOver(Exception):
    """This worker's hold ran out and another has the job, or the job was deleted."""


Run = Callable[[QueuedJob, Sandbox], None]
GiveUp = Callable[[QueuedJob, str], None]


@dataclass(frozen=True)
class Handler:
    run: Run
    give_up: GiveUp | None


HANDLERS: dict[str, Handler] = {}


def handler(kind: str, *, give_up: GiveUp | None = None) -> Callable[[Run], Run]:
    """Marks the function that does a kind of job. After TRIES faults or deaths, `give_up` gets the job and a reason."""

    def register(run: Run) -> Run:
        HANDLERS[kind] = Handler(run, give_up)
        return run

    return register


def job(
    kind: str,
    priority: Priority = Priority.BACKGROUND,
    *,
    member_id: int | None = None,
    key: str = "",
    delay: float = 0,
    attachment: bytes = b"",
    **arguments: Any,
) -> QueuedJob:
    """For `add`. The arguments are JSON."""
    start = timezone.now() + timedelta(seconds=delay)
    return QueuedJob(
        kind=kind,
        priority=priority,
        member_id=member_id,
        key=key,
        rank=start,
        not_before=start,
        attachment=attachment,
        arguments=arguments,
    )


def add(jobs: QueuedJob | Iterable[QueuedJob]) -> None:
    """Call it in the transaction that stores what the jobs are about, so that neither exists without the other."""
    QueuedJob.objects.bulk_create([jobs] if isinstance(jobs, QueuedJob) else jobs)
    transaction.on_commit(doorbell.ring)


def waiting(key: str) -> QuerySet[QueuedJob]:
    """The jobs with this key that no worker has started. One that runs may already have read what has since changed."""
    return QueuedJob.objects.filter(_free(timezone.now()), key=key)


def claim(lowest: Priority = Priority.BACKGROUND) -> QueuedJob | None:
    while True:
        now = timezone.now()
        ready = QueuedJob.objects.filter(_free(now), not_before__lte=now, priority__lte=lowest, kind__in=HANDLERS)
        running = QueuedJob.objects.filter(held_until__gte=now, member__isnull=False)
        for member, priority in running.values_list("member_id", "priority"):
            # A student's new verdict need not wait for the hint of their last attempt.
            ready = ready.exclude(member_id=member, priority__gte=priority)
        found = ready.order_by("priority", "rank", "id").first()
        if found is None:
            return None
        found.holder, found.held_until = uuid.uuid4().hex, now + HOLD
        unclaimed = QueuedJob.objects.filter(_free(now), id=found.id, tries=found.tries, not_before=found.not_before)
        found.tries += 1
        if unclaimed.update(holder=found.holder, held_until=found.held_until, tries=found.tries):
            return found


def hold(claimed: QueuedJob) -> None:
    _held(claimed).update(held_until=timezone.now() + HOLD)


@contextlib.contextmanager
def finishing(claimed: QueuedJob) -> Iterator[None]:
    """One transaction that ends the job and stores its outcome. Raises TakenOver, and then stores nothing."""
    with transaction.atomic():
        if not _held(claimed).delete()[0]:
            raise TakenOver
        if claimed.member_id and claimed.held_until:
            now = timezone.now()
            behind = now + (now - (claimed.held_until - HOLD))
            others = QueuedJob.objects.filter(member_id=claimed.member_id, priority=claimed.priority, rank__lt=behind)
            others.update(rank=behind)
        yield
    claimed.holder = ""


def put_back(claimed: QueuedJob, seconds: float = 0, *, tried: bool) -> None:
    start = timezone.now() + timedelta(seconds=seconds)
    _held(claimed).update(holder="", held_until=None, not_before=start, tries=F("tries") - int(not tried))


def _free(now: datetime) -> Q:
    return Q(held_until=None) | Q(held_until__lt=now)


def _held(claimed: QueuedJob) -> QuerySet[QueuedJob]:
    return QueuedJob.objects.filter(id=claimed.id, holder=claimed.holder, held_until__isnull=False)
