"""Signing in and out, and choosing a language."""

from django.http import HttpResponse, HttpResponseRedirect
from django.utils.http import url_has_allowed_host_and_scheme

from grader.web import credentials, pages
from grader.web.models import Member
from grader.web.visit import Denied, Visit


def enter(request: Visit, secret: str) -> HttpResponse:
    """Fetching a link only shows a button, since mail scanners and chat programs fetch every link that they see."""
    link = credentials.find(secret, credentials.LINK)
    if link is None:
        raise Denied(404, "site.wrong-link")
    if request.method != "POST":
        return pages.page(request, "site/enter.html", member=link.member)
    credentials.sign_in(request, link.member, link)
    return HttpResponseRedirect(pages.url("staff" if link.member.is_staff else "home"))


def leave(request: Visit) -> HttpResponse:
    request.session.flush()
    return HttpResponseRedirect(pages.url("left"))


def left(request: Visit) -> HttpResponse:
    return pages.page(request, "site/left.html")


def choose_language(request: Visit) -> HttpResponse:
    language = "en" if request.POST.get("language") == "en" else "nl"
    back = request.POST.get("back", "")
    response = HttpResponseRedirect(back if url_has_allowed_host_and_scheme(back, None) else pages.url("home"))
    if request.visitor:
        Member.objects.filter(id=request.visitor.id).update(language=language)
    pages.remember_language(response, language)
    return response
