"""The overview, with invitations and keys, and the form for one platform."""

import re
from typing import Any
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Count, Q
from django.http import HttpResponse, HttpResponseRedirect, QueryDict
from django.utils import timezone

from grader.report.message import Message
from grader.web import pages
from grader.web.lti import addresses, courses, keys, registration, scores
from grader.web.lti.models import LmsCourse, Platform
from grader.web.names import tidy
from grader.web.staff import log
from grader.web.visit import Visit, not_found

_ADDRESSES = ("login_url", "token_url", "keys_url")
_REQUIRED = ("issuer", "client_id", *_ADDRESSES)
_LISTS = ("deployments", "other_origins")
_FIELDS = ("name", *_REQUIRED, "audience", *_LISTS)


def overview(request: Visit) -> HttpResponse:
    action = request.POST.get("do")
    if action in ("withdraw", "rotate"):
        if action == "withdraw":
            registration.open_invitations().delete()
        else:
            keys.rotate(at_once="at_once" in request.POST)
        pages.notify(request, f"lti.done-{action}")
        return HttpResponseRedirect(pages.url("lti-overview"))
    invitation = registration.invite() if action == "invite" else None
    owed = Q(columns__deliveries__due__isnull=False) | Q(columns__deliveries__problem__gt="")
    counted = LmsCourse.objects.annotate(owed=Count("columns__deliveries", filter=owed))
    return pages.page(
        request,
        "lti/overview.html",
        invitation=invitation,
        invitations=registration.open_invitations().count(),
        days=registration.INVITATION_TIME.days,
        platforms=list(Platform.objects.order_by("name", "id")),
        courses=list(counted.select_related("platform").order_by("-tied", "-asked")),
        key=keys.current(),
    )


def edit(request: Visit, platform_id: int | None = None) -> HttpResponse:
    platform = Platform() if platform_id is None else Platform.objects.filter(id=platform_id).first()
    if platform is None:
        raise not_found()
    action = request.POST.get("do", "save") if request.method == "POST" else None
    if platform_id and action in ("remove", "accept"):
        (_remove if action == "remove" else _accept)(request, platform)
        pages.notify(request, f"lti.done-{action}")
        return HttpResponseRedirect(pages.url("lti-overview"))
    faults = _fill(platform, request.POST) if action else {}
    if action and not faults:
        _save(request, platform)
        pages.notify(request, "lti.done-save")
        return HttpResponseRedirect(pages.url("lti-overview"))
    values = {name: getattr(platform, name) for name in _FIELDS} | {
        name: ", ".join(getattr(platform, name)) for name in _LISTS
    }
    own = {name: addresses.own(name) for name in ("launch", "login", "jwks")} | {
        "picker": addresses.own(addresses.PICKER)
    }
    context: dict[str, Any] = {"platform": platform, "values": values, "mistakes": faults, "own": own}
    return pages.page(request, "lti/platform.html", status=400 if faults else 200, **context)


def _fill(platform: Platform, posted: QueryDict) -> dict[str, Message]:
    """Returns what is wrong, by field."""
    # What is copied from another page often brings spaces along, visible or not.
    typed = {name: re.sub("[\0\u200b\ufeff]", "", posted.get(name, "")).strip() for name in _FIELDS}
    if platform.id:
        typed["issuer"] = platform.issuer  # Its people are known by it.
    faults = {name: pages.say("lti.too-long") for name, text in typed.items() if len(text) > addresses.LONGEST}
    faults |= {name: pages.say("lti.too-long") for name in ("issuer", "client_id") if len(typed[name]) > 255}
    lists = {name: list(dict.fromkeys(re.findall(r"[^\s,;]+", typed[name]))) for name in _LISTS}
    for name, url in [
        *((name, typed[name]) for name in _ADDRESSES),
        *(("other_origins", each) for each in lists["other_origins"]),
    ]:
        if not addresses.origin(url):
            faults[name] = pages.say("lti.not-https", url=tidy(url))
    faults |= {name: pages.say("lti.required") for name in _REQUIRED if not typed[name]}
    same = Platform.objects.filter(issuer=typed["issuer"], client_id=typed["client_id"]).exclude(id=platform.id or 0)
    if same.exists():
        faults["client_id"] = pages.say("lti.registered-already")
    typed["name"] = tidy(typed["name"] or ("" if faults else urlsplit(typed["login_url"]).netloc))
    for name, value in {**typed, **lists}.items():
        setattr(platform, name, value)
    return faults


@transaction.atomic
def _save(request: Visit, platform: Platform) -> None:
    if not platform.id:
        log.record(log.entry("lti.log-registered", request.member, new=platform.issuer))
    if platform.refused_deployment in platform.deployments:
        platform.refused_deployment = ""
    if platform.problem != "busy":
        platform.paused_until = None
    platform.save()
    # What was mended may be why marks or a roster did not get through.
    for course in LmsCourse.objects.filter(platform=platform, tied=True):
        courses.refresh(course)
        scores.wake(platform.id, timezone.now())


def _accept(request: Visit, platform: Platform) -> None:
    """Only the deployment that the teacher saw, which another launch may have replaced since."""
    deployment = request.POST.get("deployment", "")
    if not deployment or deployment != platform.refused_deployment:
        raise not_found()
    platform.deployments.append(deployment)
    _save(request, platform)


@transaction.atomic
def _remove(request: Visit, platform: Platform) -> None:
    log.record(log.entry("lti.log-removed", request.member, old=platform.issuer))
    for course in LmsCourse.objects.filter(platform=platform):
        courses.forget(course)
    platform.delete()
