"""The course as it is in force.

`serve` builds it from the files and keeps it in the database. So pages and workers on any machine agree on it, and the
last good one is still there after a restart with a faulty file.
"""

import hashlib
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
from django.db import transaction
from django.utils import timezone

from grader.course.types import Course
from grader.model.base import Data, Text
from grader.model.suite import Suite
from grader.version import VERSION
from grader.web import signals, sql
from grader.web.models import StoredEdition
from grader.web.visit import Denied


class BuiltExercise(Data, frozen=True):
    suite: Suite
    statement: Text
    """Safe HTML, in each language."""
    starter: Text
    references: tuple[str, ...] = ()
    """For the hint search."""


class Edition(Data, frozen=True):
    course: Course
    exercises: dict[str, BuiltExercise]
    """Those of the assignments. A name from a request is only ever looked up here."""

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.course.timezone))


_known: tuple[str, Edition | None] = ("", None)


def current() -> Edition:
    """As it was at the start of the latest request or job."""
    if found := _known[1] or refresh():
        return found
    raise Denied(503, "site.unavailable")


def refresh() -> Edition | None:
    """None before `serve` has stored one, and where another version of the grader has."""
    global _known
    if sql.rows("SELECT stamp FROM web_storededition") != [(_known[0],)]:
        stored = StoredEdition.objects.first()
        _known = (stored.stamp, _decoded(stored)) if stored else ("", None)
    return _known[1]


def _decoded(stored: StoredEdition) -> Edition | None:
    try:
        return msgspec.msgpack.decode(stored.content, type=Edition) if stored.stamp.startswith(f"{VERSION} ") else None
    except msgspec.DecodeError:
        return None


def publish(edition: Edition, problems: list[str]) -> bool:
    """Whether it differs from the one before."""
    content = msgspec.msgpack.encode(edition)
    stamp = f"{VERSION} {hashlib.sha256(content).hexdigest()}"
    with transaction.atomic():
        if StoredEdition.objects.filter(stamp=stamp).update(problems=problems):
            return False
        fields = {"stamp": stamp, "content": content, "problems": problems, "made": timezone.now()}
        StoredEdition.objects.update_or_create(id=1, defaults=fields)
        refresh()
        signals.course_changed.send(None)
    return True


def problems() -> list[str]:
    """What keeps the files as they are now from being in force. For staff."""
    return StoredEdition.objects.values_list("problems", flat=True).first() or []
