"""The log of changes to marks, deadlines and people. Write to it in the transaction that makes the change."""

from datetime import datetime
from typing import NamedTuple

from grader.report.message import Message
from grader.web import pages
from grader.web.models import Member
from grader.web.staff.models import LogEntry


class Phrase(NamedTuple):
    """A value that each reader gets in their own language."""

    key: str


LoggedValue = str | float | datetime | Phrase | None


def entry(
    kind: str,
    by: Member | None,
    *,
    member: Member | None = None,
    group: str = "",
    assignment: str = "",
    exercise: str = "",
    old: LoggedValue = None,
    new: LoggedValue = None,
    reason: str = "",
) -> LogEntry:
    """For `record`. `kind` is the key of a phrase without fields. Name a student only as `member`, for erasing."""
    where = {"member": member, "group": group, "assignment": assignment, "exercise": exercise}
    return LogEntry(kind=kind, by=by, old=as_json(old), new=as_json(new), reason=reason, **where)


def record(*entries: LogEntry) -> None:
    LogEntry.objects.bulk_create(entries)


def as_json(value: LoggedValue) -> object:
    if isinstance(value, datetime):
        return {"moment": value.isoformat()}
    return {"phrase": value.key} if isinstance(value, Phrase) else value


def worded(stored: object) -> str | Message:
    """An entry's `old` or `new`, in the language of the request."""
    match stored:
        case {"moment": str(moment)}:
            return pages.moment(datetime.fromisoformat(moment))
        case {"phrase": str(key)}:
            return pages.say(key)
        case int() | float():
            return pages.number(stored)
    return str(stored or "")
