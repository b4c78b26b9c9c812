"""From a click in the LMS to a session here.

    /lti/login    gives the browser a secret, and sends it to the platform
    /lti/launch   checks what the platform says, and gives the browser a ticket
    /lti/enter    trades the ticket and the secret for a session

In a tab of its own the secret is a cookie. A browser leaves that out of the platform's POST, hence the third step. In
a frame cookies may be blocked, so the secret lies in the frame's sessionStorage, and a button takes it to a new tab.
"""

import secrets
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect
from django.utils import timezone

from grader.web import access, credentials, edition, pages
from grader.web.lti import addresses, columns, courses, frames, handshake, identities, picker
from grader.web.lti.models import Launch
from grader.web.models import Member, Role
from grader.web.visit import Denied, Visit

_LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint", "lti_deployment_id")


@frames.for_lms
def login(request: Visit) -> HttpResponse:
    asked = request.POST if request.method == "POST" else request.GET
    framed = frames.may_be_framed(request) and "own_tab" not in asked
    begun = handshake.begin(asked, framed=framed)
    # The picker signs no one in, so it needs no secret, and it must stay in its frame.
    if framed and asked.get("target_link_uri") != addresses.own(addresses.PICKER):
        again = pages.url("lti-login", own_tab=1, **{name: asked[name] for name in _LOGIN_FIELDS if name in asked})
        return pages.page(request, "lti/onward.html", begun=begun, again=again)
    response = HttpResponseRedirect(begun.url)
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(
        _cookie(begun.nonce), begun.secret, handshake.LOGIN_TIME.seconds, secure=secure, httponly=True, samesite="Lax"
    )
    return response


@frames.for_lms
def launch(request: Visit) -> HttpResponse:
    platform, message, stored, framed = handshake.accept(request.POST)
    pages.speak(request, message.language or request.language)
    person = message.person
    picks = message.message_type == "LtiDeepLinkingRequest"
    if picks and person.role not in (Role.TEACHER, Role.ASSISTANT):
        raise Denied(403, "lti.picker-for-staff")
    course = courses.of_launch(platform, message)
    if picks:
        return picker.begin(request, course, message)
    if not course.tied:
        return pages.page(request, "lti/untied.html", status=403, course=course, picking=None)
    if not person.role:
        identities.lose_role(course, person)
        raise Denied(403, "lti.no-role")
    ticket = secrets.token_hex(20)
    with transaction.atomic():
        stored.enrolment = identities.arrive(course, message)
        stored.ticket, stored.assignment = credentials.digest_of(ticket), message.assignment
        stored.save()
        columns.note(course, message)
        courses.refresh_if_stale(course)
    member = Member.objects.get(identities=stored.enrolment.identity_id)
    if not member.active:
        raise Denied(403, "lti.left")
    if not framed:
        return HttpResponseRedirect(pages.url("lti-enter", ticket=ticket), status=303)
    assignment = next((each for each in access.assignments(member) if each.name == stored.assignment), None)
    context: dict[str, Any] = {"assignment": assignment, "member": member, "ticket": ticket, "nonce": stored.nonce}
    return pages.page(request, "lti/open.html", **context, landing=_landing(member, stored.assignment))


@frames.for_lms
def enter(request: Visit) -> HttpResponse:
    ticket = (request.POST if request.method == "POST" else request.GET).get("ticket", "")
    waiting = Launch.objects.filter(
        ticket=credentials.digest_of(ticket), made__gte=timezone.now() - handshake.TICKET_TIME
    )
    stored = waiting.select_related("enrolment__identity__member").first()
    if stored is None or stored.enrolment is None:
        raise Denied(401, "lti.replayed")
    if request.method == "POST":
        # Someone who posts their own ticket and secret from another site would sign the visitor in as themselves.
        secret = request.POST.get("secret", "") if request.headers.get("Origin") == settings.SITE_URL else ""
    else:
        secret = request.COOKIES.get(_cookie(stored.nonce), "")
    if not secrets.compare_digest(credentials.digest_of(secret), stored.browser):
        raise Denied(403, "lti.other-browser")
    identity = stored.enrolment.identity
    if not identity.member.active or not stored.enrolment.role:
        raise Denied(403, "lti.left")
    if not waiting.update(ticket=""):
        raise Denied(401, "lti.replayed")
    credentials.sign_in(request, identity.member)
    request.session[identities.SESSION_KEY] = identity.id
    return _land(request, identity.member, identity.language, stored)


def _land(request: Visit, member: Member, language: str, stored: Launch) -> HttpResponse:
    landing = _landing(member, stored.assignment)
    response = HttpResponseRedirect(landing, status=303)
    response.delete_cookie(_cookie(stored.nonce))
    if language:
        # A cookie, so that a language that someone chose on the site still goes first.
        pages.remember_language(response, language)
    if stored.assignment and landing == pages.url("home"):
        pages.speak(request, member.language or language or request.language)
        exists = stored.assignment in edition.current().course.assignments
        pages.notify(request, "lti.not-open" if exists else "lti.no-such-assignment")
    return response


def _landing(member: Member, name: str) -> str:
    visible = any(each.name == name for each in access.assignments(member))
    return pages.url("assignment", name) if visible else pages.url("home")


def _cookie(nonce: str) -> str:
    """One for each launch, since a student may open several activities at once."""
    return f"{'__Host-' if settings.SESSION_COOKIE_SECURE else ''}lti-{nonce[:12]}"
