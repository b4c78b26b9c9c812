"""Deep linking: in the LMS, a teacher picks assignments and gets an activity for each.

It stays in the LMS's frame and signs no one in. What it has to remember travels in the form, signed.
"""

from datetime import timedelta
from typing import Any

import msgspec
from django.core import signing
from django.db import transaction
from django.http import HttpResponse
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource

from grader.course.types import Assignment
from grader.model.base import Data, in_language
from grader.web import edition, pages
from grader.web.lti import addresses, claims, columns, courses, frames, keys
from grader.web.lti.claims import LaunchClaims, PickerSettings
from grader.web.lti.models import Identity, LmsCourse
from grader.web.visit import Denied, Visit

PICKING_TIME = timedelta(hours=2)
_SALT = "lti.picker"
_LOOK_AFTER = (60, 600)
"""Seconds. The LMS makes a column when the teacher saves the activity, and does not say when that is."""


class Picking(Data, frozen=True):
    course: int
    subject: str
    language: str
    settings: PickerSettings

    @property
    def several(self) -> bool:
        return self.settings.accept_multiple in (True, "true")


def begin(request: Visit, course: LmsCourse, message: LaunchClaims) -> HttpResponse:
    if message.picker is None or not addresses.origin(message.picker.deep_link_return_url):
        raise Denied(400, "lti.incomplete", reason="deep_link_return_url")
    picking = Picking(course.id, message.sub, request.language, message.picker)
    return _respond(request, picking, signing.dumps(msgspec.to_builtins(picking), salt=_SALT))


@frames.for_lms
def pick(request: Visit) -> HttpResponse:
    signed = request.POST.get("picking", "")
    try:
        picking = msgspec.convert(signing.loads(signed, salt=_SALT, max_age=PICKING_TIME), Picking)
    except signing.BadSignature:
        raise Denied(401, "lti.expired") from None
    pages.speak(request, picking.language)
    return _respond(request, picking, signed, request.POST.get("do", ""))


def _respond(request: Visit, picking: Picking, signed: str, action: str = "") -> HttpResponse:
    course = LmsCourse.objects.select_related("platform").filter(id=picking.course).first()
    if course is None:
        raise Denied(403, "lti.not-tied")
    if not course.tied:
        return pages.page(request, "lti/untied.html", status=403, course=course, picking=signed)
    sent_away = Identity.objects.filter(member__active=False).exclude(role="")
    if sent_away.filter(issuer=course.platform.issuer, subject=picking.subject).exists():
        raise Denied(403, "lti.left")
    assignments = list(edition.current().course.assignments.values())
    chosen = [each for each in assignments if each.name in request.POST.getlist("assignment")]
    if action == "cancel" or (action == "add" and chosen):
        chosen = [] if action == "cancel" else chosen if picking.several else chosen[:1]
        answer = _answer(course, picking, chosen)
        return pages.page(request, "lti/return.html", answer=answer, to=picking.settings.deep_link_return_url)
    context: dict[str, Any] = {"assignments": assignments, "picking": signed, "several": picking.several}
    return pages.page(request, "lti/picker.html", **context, none_chosen=action == "add")


def _answer(course: LmsCourse, picking: Picking, chosen: list[Assignment]) -> str:
    link = DeepLink(keys.registration(course.platform), course.deployment, {"data": picking.settings.data})
    message = link.get_message_jwt([_activity(assignment, picking) for assignment in chosen])
    if picking.settings.data is None:
        del message[f"{claims.DEEP_LINKING}data"]
    with transaction.atomic():
        for delay in _LOOK_AFTER if chosen else ():
            courses.refresh(course, delay)
    return str(link.encode_jwt(message))  # type: ignore[no-untyped-call]


def _activity(assignment: Assignment, picking: Picking) -> DeepLinkResource:
    """Without dates: the site applies the deadline, with extensions, and an LMS that knew it would apply it again."""
    title = in_language(assignment.title, picking.language)
    made = DeepLinkResource().set_title(title).set_url(addresses.own("launch"))
    made.set_custom_params({"assignment": assignment.name})
    if assignment.maximum and picking.settings.accept_lineitem not in (False, "false"):
        made.set_lineitem(columns.line_item(assignment, picking.language))
    return made
