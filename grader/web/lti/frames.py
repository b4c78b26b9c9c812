"""The pages that an LMS opens are the only ones that another site may put in a frame. None of them uses a session."""

import functools
from collections.abc import Callable

from django.conf import settings
from django.http import HttpResponse
from django.utils import translation

from grader.model.errors import Refusal
from grader.web import pages
from grader.web.visit import Denied, Visit

# A hosted LMS frames from an address that its registration does not name, and may send a form on through others.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "base-uri 'none'; form-action http: https:; frame-ancestors http: https:"
)

View = Callable[[Visit], HttpResponse]


def for_lms(view: View) -> View:
    """Also a refusal has to show in the frame, where the site's own error page would stay blank."""

    @functools.wraps(view)
    def framed(request: Visit) -> HttpResponse:
        if settings.LANGUAGE_COOKIE_NAME not in request.COOKIES and "lang" not in request.GET:
            pages.speak(request, translation.get_language_from_request(request))
        try:
            response = view(request)
        except Refusal as refusal:
            status = refusal.status if isinstance(refusal, Denied) else 400
            message = pages.say(refusal.key, **refusal.fields)
            response = pages.page(request, "lti/refused.html", status=status, message=message)
        response["Content-Security-Policy"] = _POLICY
        # An LMS that opens one of these pages in a window of its own waits for word from it.
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        response.xframe_options_exempt = True
        return response

    return framed


def may_be_framed(request: Visit) -> bool:
    """Safari says where a page goes only since 16.4. For an older browser, the page's script finds out."""
    if destination := request.headers.get("Sec-Fetch-Dest"):
        return destination != "document"
    return request.headers.get("User-Agent", "").startswith("Mozilla/")
