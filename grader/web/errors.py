"""A request that cannot be granted: a page that says what to do next, or the same words as JSON."""

import contextlib

from django.http import HttpResponse, JsonResponse

from grader.model.errors import Refusal
from grader.report.wording import phrase
from grader.web import limits, pages
from grader.web.visit import Denied, Visit, not_found


def refused(request: Visit, refusal: Refusal) -> HttpResponse:
    status = refusal.status if isinstance(refusal, Denied) else 400
    message = phrase(refusal.key, getattr(request, "language", "nl"), **refusal.fields)
    response: HttpResponse
    if getattr(request, "wants_json", False):
        response = JsonResponse({"error": refusal.key.partition(".")[2], "message": message.plain()}, status=status)
    else:
        response = pages.page(
            request, "site/error.html", status=status, code=status, message=message, typed=_typed(request)
        )
    if status == 401:
        response["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        response["Retry-After"] = str(refusal.fields.get("seconds", 2))
    return response


def _typed(request: Visit) -> str:
    """Code that came with a refused form goes back to the student, who may have no other copy."""
    with contextlib.suppress(Exception):
        if int(request.META.get("CONTENT_LENGTH") or 0) <= limits.CODE_BYTES:
            return str(request.POST.get("code", ""))
    return ""


def bad_request(request: Visit, exception: Exception) -> HttpResponse:
    try:
        request.get_host()
    except Exception:
        # The page would tell the course's title to whoever made a name of their own point here.
        return HttpResponse(phrase("site.wrong-host", "en").plain() + "\n", status=400, content_type="text/plain")
    return refused(request, Denied(400, "site.bad-request"))


def stale_form(request: Visit, reason: str = "") -> HttpResponse:
    return refused(request, Denied(403, "site.stale-form"))


def missing(request: Visit, exception: Exception) -> HttpResponse:
    return refused(request, not_found())


def failed(request: Visit) -> HttpResponse:
    return refused(request, Denied(500, "site.failed"))
