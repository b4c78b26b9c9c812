"""The queue of work, in the database.

A worker claims a job with one conditional update, and holds it for a few seconds at a time. When it dies its hold
runs out, and another worker takes the job up. So a job runs at least once, and what it writes inside `finishing` is
written exactly once.

The queue is fair. Lower priorities wait for higher ones. A member has one job running at a time, and when that ends
their other jobs go behind all that are waiting, and behind those that come in for as long as it took.
The worker that is kept free for verdicts leaves them alone meanwhile, so that it stays free for the others.
"""

import contextlib
import enum
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, timedelta
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from grader.sandbox import Sandbox
from grader.web import doorbell, sql
from grader.web.models import QueuedJob

HOLD = timedelta(seconds=10)
TRIES = 4
_SHORTEST_VERDICT, _SHORTEST_HINT = 0.03, 0.1
"""Seconds."""
_SLOWEST = 20
"""Times as long as those."""
_QUICK = timedelta(seconds=1)
"""The worker for verdicts leaves a job alone that a slow one has pushed further back than this."""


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
    return QueuedJob.objects.filter(Q(held_until=None) | Q(held_until__lt=timezone.now()), key=key)


def is_waiting(key: str) -> bool:
    statement = "SELECT 1 FROM web_queuedjob WHERE key = %s AND COALESCE(held_until < %s, TRUE) LIMIT 1"
    return bool(sql.rows(statement, key, timezone.now()))


def expected_wait(key: str) -> float:
    """Seconds before it is worth asking about a job again.

    The members who are ahead of it give the least. On a machine that is behind, each of them takes far longer, and the
    asking adds to that. How long the job has waited so far shows it.
    """
    own = sql.rows("SELECT priority, rank, not_before FROM web_queuedjob WHERE key = %s AND holder = ''", key)
    if not own:
        return 0
    priority, (rank, since) = own[0][0], (moment.replace(tzinfo=UTC) for moment in own[0][1:])
    statement = """
        SELECT COUNT(DISTINCT member_id), COUNT(held_until) FROM (
            SELECT member_id, held_until FROM web_queuedjob WHERE (priority, rank) < (%s, %s)
            ORDER BY priority, rank LIMIT 1000
        ) ahead"""
    members, running = sql.rows(statement, priority, rank)[0]
    least: float = members * (_SHORTEST_HINT if priority else _SHORTEST_VERDICT) / max(running, 2)
    waited: timedelta = timezone.now() - since
    return min(max(least, waited.total_seconds() / 4), _SLOWEST * least)


def pacing(key: str, longest: float = 10) -> dict[str, str]:
    """As a header. When the workers are behind, a class that keeps asking would take the cores that those need."""
    return {"Grader-Wait": f"{min(expected_wait(key), longest):.2f}"}


def claim(lowest: Priority = Priority.BACKGROUND) -> QueuedJob | None:
    now, holder = timezone.now(), uuid.uuid4().hex
    kinds = ", ".join(["%s"] * len(HANDLERS))
    # SQLite has one writer at a time anyway.
    locking = "FOR UPDATE SKIP LOCKED" if connection.vendor == "postgresql" else ""
    statement = f"""
        UPDATE web_queuedjob SET holder = %s, held_until = %s, tries = tries + 1 WHERE id = (
            SELECT id FROM web_queuedjob job
            WHERE COALESCE(held_until < %s, TRUE) AND not_before <= %s AND priority <= %s AND kind IN ({kinds})
            AND (%s OR rank <= %s)
            AND NOT EXISTS (
                -- A student's new verdict need not wait for the hint of their last attempt.
                SELECT 1 FROM web_queuedjob running
                WHERE running.member_id = job.member_id AND running.priority <= job.priority
                AND running.held_until >= %s
            )
            ORDER BY priority, rank, id LIMIT 1 {locking}
        )"""
    takes_any = lowest != Priority.VERDICT
    if not sql.change(statement, holder, now + HOLD, now, now, int(lowest), *HANDLERS, takes_any, now + _QUICK, now):
        return None
    return sql.one(QueuedJob, "held_until = %s AND holder = %s", now + HOLD, holder)


def hold(claimed: QueuedJob) -> None:
    _held(claimed).update(held_until=timezone.now() + HOLD)


@contextlib.contextmanager
def finishing(claimed: QueuedJob) -> Iterator[None]:
    """One transaction that ends the job and stores its outcome. Raises TakenOver, and then stores nothing."""
    with transaction.atomic():
        own = "id = %s AND holder = %s AND held_until IS NOT NULL"
        if not sql.change(f"DELETE FROM web_queuedjob WHERE {own}", claimed.id, claimed.holder):
            raise TakenOver
        if claimed.member_id and claimed.held_until:
            now = timezone.now()
            behind = now + (now - (claimed.held_until - HOLD))
            others = "member_id = %s AND priority = %s AND rank < %s AND holder = ''"
            statement = f"UPDATE web_queuedjob SET rank = %s WHERE {others}"
            sql.change(statement, behind, claimed.member_id, int(claimed.priority), behind)
        yield
    claimed.holder = ""


def put_back(claimed: QueuedJob, seconds: float = 0, *, tried: bool) -> None:
    start = timezone.now() + timedelta(seconds=seconds)
    _held(claimed).update(holder="", held_until=None, not_before=start, tries=F("tries") - int(not tried))


def _held(claimed: QueuedJob) -> QuerySet[QueuedJob]:
    return QueuedJob.objects.filter(id=claimed.id, holder=claimed.holder, held_until__isnull=False)
