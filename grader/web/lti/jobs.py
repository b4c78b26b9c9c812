"""The work that waits for a platform, and so is done by a worker."""

import contextlib
import random
from datetime import timedelta

from django.utils import timezone

from grader.sandbox import Sandbox
from grader.web import queue
from grader.web.lti import columns, roster, scores, sender
from grader.web.lti.connection import CallFailed, Connector
from grader.web.lti.models import LmsCourse, Platform
from grader.web.models import QueuedJob

_READ_AGAIN_AFTER = (5, 30, 300, 1800)
"""Seconds, while the platform does not answer. After that, the next launch or the teacher asks again."""


@queue.handler("lti-review")
def review(job: QueuedJob, sandbox: Sandbox) -> None:
    scores.review(job.arguments["assignment"], job.arguments["members"])


def _send_much_later(job: QueuedJob, reason: str) -> None:
    scores.wake(job.arguments["platform"], timezone.now() + timedelta(seconds=sender.LONGEST_PAUSE))


@queue.handler("lti-send", give_up=_send_much_later)
def send(job: QueuedJob, sandbox: Sandbox) -> None:
    _be_alone(job)
    if platform := Platform.objects.filter(id=job.arguments["platform"]).first():
        sender.send_due(platform)
    with queue.finishing(job):
        if at := sender.next_turn(job.arguments["platform"]):
            scores.wake(job.arguments["platform"], at)


@queue.handler("lti-refresh")
def refresh(job: QueuedJob, sandbox: Sandbox) -> None:
    _be_alone(job)
    course = LmsCourse.objects.select_related("platform").filter(id=job.arguments["course"], tied=True).first()
    if course is None:
        return
    if course.platform.problem == "busy" and (until := course.platform.paused_until) and until > timezone.now():
        raise queue.Later((until - timezone.now()).total_seconds())
    failed = _read(course)
    if failed and failed.reason == "busy":
        sender.pause(course.platform, failed)
    with queue.finishing(job):
        outcome = {"problem": failed.reason, "detail": failed.detail} if failed else {"problem": "", "detail": ""}
        LmsCourse.objects.filter(id=course.id).update(**outcome)
        scores.on_change()
        failures = job.arguments["failures"]
        if failed and failed.is_general and failures < len(_READ_AGAIN_AFTER):
            delay = max(_READ_AGAIN_AFTER[failures], failed.wait)
            queue.add(queue.job(job.kind, key=job.key, delay=delay, course=course.id, failures=failures + 1))


def _read(course: LmsCourse) -> CallFailed | None:
    """A platform may refuse the roster and still give the columns."""
    refused = None
    with contextlib.closing(Connector(course.platform)) as connector:
        for read in (roster.read, columns.discover):
            try:
                read(course, connector)
            except CallFailed as failed:
                if failed.is_general and failed.reason != "no-token":
                    return failed
                refused = refused or failed
    return refused


def _be_alone(job: QueuedJob) -> None:
    """Each worker has claimed its job before it looks, so of two that start together at least one steps back."""
    if QueuedJob.objects.filter(key=job.key, held_until__gte=timezone.now()).exclude(id=job.id).exists():
        raise queue.Later(random.uniform(0.5, 1.5))
