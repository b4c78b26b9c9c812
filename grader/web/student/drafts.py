"""The site's copies of code that is not handed in. The browser has the real drafts; a lab's computer may forget those.

A copy is only replaced by a later edit of the same draft, and only removed by a browser that had that very edit. So
what is typed in one tab or at one computer never takes away what was typed in another.
"""

from datetime import timedelta
from typing import Annotated, Any

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.http import JsonResponse
from django.utils.crypto import salted_hmac
from msgspec import Meta

from grader.web import limits, throttle
from grader.web.student.models import Draft
from grader.web.visit import Denied, Visit

_Key = Annotated[str, Meta(pattern=r"\A[0-9-]{1,40}\Z")]
_Count = Annotated[int, Meta(ge=0, lt=2**31)]


class _Work(msgspec.Struct):
    name: str
    code: str
    modules: dict[str, str]


class _Sent(msgspec.Struct):
    key: _Key
    edit: _Count
    age: _Count
    """In seconds, since the browser's clock may be wrong."""
    work: _Work


class _Changes(msgspec.Struct):
    drafts: Annotated[list[_Sent], Meta(max_length=limits.DRAFTS)]
    gone: Annotated[dict[_Key, _Count], Meta(max_length=100)]


def prefix(request: Visit, assignment: str, exercise: str) -> str:
    """For the keys in the browser's storage, which other people and other courses at this address may use too."""
    # A teacher who looks at the site as a student neither finds that student's drafts there, nor leaves any.
    whose = request.member.identifier if request.member is request.visitor else f"\n{request.member.identifier}"
    return f"draft/{salted_hmac('drafts', whose).hexdigest()[:16]}/{assignment}/{exercise}/"


def check_author(request: Visit, assignment: str, exercise: str) -> None:
    """A page can stay open while someone else signs in in another tab. Without script, its CSRF token stops it."""
    own = prefix(request, assignment, exercise)
    if request.POST.get("prefix", own) != own:
        raise Denied(403, "student.someone-else")


def store(request: Visit, assignment: str, exercise: str) -> None:
    try:
        changes = msgspec.json.decode(str(request.POST.get("changes", "")), type=_Changes)
    except (msgspec.DecodeError, RecursionError):
        raise Denied(400, "site.bad-request") from None
    throttle.DRAFTS.check(request.member.id)
    throttle.DRAFTS.charge(request.member.id, 1)
    own, outdated = _own(request, assignment, exercise), Q(id=None)
    for key, edit in [*changes.gone.items(), *((sent.key, sent.edit) for sent in changes.drafts)]:
        outdated |= Q(key=key, edit__lte=edit)
    with transaction.atomic():
        own.filter(outdated).delete()
        # Requests can overtake each other.
        newer = set(own.values_list("key", flat=True))
        Draft.objects.bulk_create(
            Draft(
                member=request.member,
                assignment=assignment,
                exercise=exercise,
                key=sent.key,
                edit=sent.edit,
                saved=request.received - timedelta(seconds=sent.age),
                work=msgspec.json.encode(sent.work).decode(),
            )
            for sent in changes.drafts
            if sent.key not in newer
        )
        _keep_the_newest(own)


def _keep_the_newest(own: QuerySet[Draft]) -> None:
    room = limits.FORM_BYTES
    for place, (number, size) in enumerate(own.order_by("-saved", "-id").values_list("id", Length("work"))):
        room -= size
        if place >= limits.DRAFTS or room < 0:
            own.filter(id=number).delete()


def for_script(request: Visit, assignment: str, exercise: str) -> list[dict[str, Any]]:
    """Not for a teacher who looks at the site as this student."""
    found = _own(request, assignment, exercise).order_by("edit") if request.member is request.visitor else ()
    return [
        {"key": each.key, "edit": each.edit, "time": each.saved.timestamp() * 1000, **msgspec.json.decode(each.work)}
        for each in found
    ]


def listing(request: Visit) -> JsonResponse:
    """Which edits the site has, of all exercises. A browser that signs out need not keep those."""
    found = Draft.objects.filter(member=request.member).defer("work") if request.member is request.visitor else ()
    copies = [
        {"prefix": prefix(request, each.assignment, each.exercise), "key": each.key, "edit": each.edit}
        for each in found
    ]
    return JsonResponse({"copies": copies})


def _own(request: Visit, assignment: str, exercise: str) -> QuerySet[Draft]:
    return Draft.objects.filter(member=request.member, assignment=assignment, exercise=exercise)
