"""Finds out who is asking, holds the request to its route's terms, and turns a refusal into an answer."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime

from django.conf import settings
from django.db import InterfaceError, OperationalError
from django.http.response import HttpResponseBase

from grader.model.errors import Refusal
from grader.web import credentials, edition, errors, pages, throttle
from grader.web.models import Member, Role
from grader.web.routes import Route, Rule
from grader.web.visit import Denied, Visit, not_found

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
"""For every answer whose view has not set one of its own."""

log = logging.getLogger(__name__)


class Visits:
    def __init__(self, respond: Callable[[Visit], HttpResponseBase]) -> None:
        self._respond = respond

    def __call__(self, request: Visit) -> HttpResponseBase:
        request.received = datetime.fromtimestamp(float(request.META.get("HTTP_GRADER_RECEIVED") or time.time()), UTC)
        request.visitor = None
        request.wants_json = request.path.startswith("/api/") or request.headers.get("Accept") == "application/json"
        _choose_language(request)
        began = time.thread_time()
        response = self._respond(request)
        _charge(request, time.thread_time() - began)
        response.setdefault("Content-Security-Policy", POLICY)
        response.setdefault("Cache-Control", "no-store")
        return response

    def process_view(self, request: Visit, view: object, *_: object) -> HttpResponseBase | None:
        """Runs before the CSRF check, which reads the body."""
        try:
            if not isinstance(view, Route):
                raise not_found()
            edition.refresh()
            request.visitor = (credentials.bearer if view.rule is Rule.TOKEN else credentials.signed_in)(request)
            _choose_language(request)
            _admit(request, view)
        except (Refusal, OperationalError, InterfaceError) as error:
            response = self.process_exception(request, error)
            if response and response.status_code == 405 and isinstance(view, Route):
                response["Allow"] = ", ".join(view.methods)
            return response
        return None

    def process_exception(self, request: Visit, error: Exception) -> HttpResponseBase | None:
        if isinstance(error, OperationalError | InterfaceError):
            log.error("The database does not answer: %s", str(error).strip())
            error = Denied(503, "site.unavailable")
        return errors.refused(request, error) if isinstance(error, Refusal) else None


def _charge(request: Visit, seconds: float) -> None:
    if request.visitor and not request.visitor.is_staff:
        throttle.WORK.charge(request.visitor.id, seconds)


def _choose_language(request: Visit) -> None:
    chosen = request.visitor.language if request.visitor else ""
    pages.speak(request, request.GET.get("lang") or chosen or request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME))


def _admit(request: Visit, route: Route) -> None:
    visitor = request.visitor
    length = request.META.get("CONTENT_LENGTH") or "0"
    too_large = not length.isdecimal() or int(length) > route.max_bytes
    if route.rule is not Rule.ANYONE:
        if visitor is None:
            raise Denied(401, "site.no-token" if route.rule is Rule.TOKEN else "site.signed-out")
        if (route.rule is Rule.STAFF and not visitor.is_staff) or (
            route.rule is Rule.TEACHER and not visitor.is_teacher
        ):
            raise Denied(403, "site.staff-only" if route.rule is Rule.STAFF else "site.teachers-only")
        request.member = (route.rule is Rule.MEMBER and _viewed(request, visitor)) or visitor
        if request.member is not visitor and request.method not in ("GET", "HEAD"):
            raise Denied(403, "site.only-looking")
    if request.method not in route.methods:
        raise Denied(405, "site.wrong-method")
    # Only reading is refused: handing in has limits of its own, and must stay possible.
    if visitor and request.method != "POST":
        throttle.WORK.check(visitor.id)
    if too_large:
        raise Denied(413, "site.too-large", megabytes=route.max_bytes // 1_000_000)


def _viewed(request: Visit, visitor: Member) -> Member | None:
    """The student as whom a teacher has asked to see the site."""
    if not visitor.is_teacher or "viewing_as" not in request.session:
        return None
    return Member.objects.filter(id=request.session["viewing_as"], role=Role.STUDENT).first()
