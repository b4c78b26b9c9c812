"""What staff type, and what happens when it cannot be stored as it is. Nothing that was typed gets lost."""

import functools
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db import transaction
from django.db.models import Q, QuerySet
from django.http import HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

from grader.web import edition, pages
from grader.web.models import Member
from grader.web.staff.anonymity import Mask
from grader.web.staff.models import LogEntry
from grader.web.visit import Denied, Visit

MAX_TEXT = 4000


class NotStored(Denied):
    """Shows the form again with what was typed. `entries` are the changes that someone else made meanwhile."""

    def __init__(self, key: str, entries: Sequence[LogEntry] = (), **fields: object) -> None:
        super().__init__(409 if entries else 400, key, **fields)
        self.entries = entries


def stores(view: Callable[..., None]) -> Callable[..., HttpResponse]:
    """Makes a view of a function that stores a form: all or nothing, and then back to the page that the form was on."""

    @functools.wraps(view)
    def wrapped(request: Visit, **parts: Any) -> HttpResponse:
        try:
            with transaction.atomic():
                view(request, **parts)
        except NotStored as refusal:
            posted = request.POST.copy()
            posted.pop("csrfmiddlewaretoken", None)
            if refusal.entries:
                posted["seen"] = " ".join([request.POST.get("seen", ""), *(str(each.id) for each in refusal.entries)])
            fields = [(name, value) for name, values in posted.lists() for value in values]
            context: dict[str, Any] = {"message": pages.say(refusal.key, **refusal.fields), "entries": refusal.entries}
            about = (each.member for each in refusal.entries if each.member and "names=hidden" in back(request))
            context["mask"] = Mask(next(about, None))
            return pages.page(
                request, "staff/again.html", status=refusal.status, fields=fields, back=back(request), **context
            )
        return HttpResponseRedirect(back(request))

    return wrapped


def back(request: Visit) -> str:
    wanted = request.POST.get("back", "")
    is_local = wanted.startswith("/") and wanted.isprintable() and url_has_allowed_host_and_scheme(wanted, None)
    return wanted if is_local else pages.url("staff")


def text(request: Visit, name: str, *, needed: str = "") -> str:
    """`needed` is the phrase for when it is empty."""
    typed = re.sub("[\0-\x08\x0b-\x1f\x7f]", "", request.POST.get(name, "")).strip()
    if len(typed) > MAX_TEXT:
        raise NotStored("teaching.too-long", most=MAX_TEXT)
    if needed and not typed:
        raise NotStored(needed)
    return typed


def whole(typed: str) -> int:
    """0 for what is no whole number."""
    return int(typed) if re.fullmatch(r"[0-9]{1,15}", typed.strip()) else 0


def score(request: Visit, maximum: float, name: str = "score") -> float:
    typed = request.POST.get(name, "").strip().replace(",", ".")
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{0,6})?|\.[0-9]{1,6}", typed) or float(typed) > maximum:
        raise NotStored("teaching.wrong-score", maximum=maximum)
    return float(typed)


def moment(request: Visit, name: str) -> datetime:
    """On the course's clock."""
    try:
        typed = datetime.strptime(request.POST.get(name, "").strip().replace(" ", "T")[:16], "%Y-%m-%dT%H:%M")
    except ValueError:
        raise NotStored("teaching.wrong-moment") from None
    if not 2000 <= typed.year < 2200:
        raise NotStored("teaching.wrong-moment")
    return typed.replace(tzinfo=ZoneInfo(edition.current().course.timezone))


def changes_for(member: Member) -> QuerySet[LogEntry]:
    """Oldest first, with those for the member's group."""
    whose = Q(member=member) | Q(member=None, group=member.group.name) if member.group else Q(member=member)
    return LogEntry.objects.filter(whose).select_related("by").order_by("id")


def seen(member: Member) -> str:
    """For a form's field `seen`. Ask it before reading what the page shows, so that it never claims too much.

    It lists every entry, and not only the last: on PostgreSQL an entry can be committed after one with a higher id.
    """
    return " ".join(map(str, changes_for(member).values_list("id", flat=True)))


def check_unchanged(request: Visit, member: Member, assignment: str = "", exercise: str = "") -> None:
    """Stops a form whose page did not show what someone else has since decided on the same mark, or the same person."""
    # Two forms about one member take turns here, so that the second finds the first.
    Member.objects.select_for_update(no_key=True).filter(id=member.id).exists()
    entries = changes_for(member).filter(assignment=assignment).exclude(kind__startswith="teaching.log-comment-")
    shown = request.POST.get("seen", "").split()
    others = [each for each in entries if str(each.id) not in shown and each.by_id != request.member.id]
    if bearing := [each for each in others if not exercise or each.exercise in ("", exercise)]:
        raise NotStored("teaching.changed-meanwhile", bearing)
