"""The list of people, one person's page, their links, and the site as a student sees it."""

import base64
import copy
from collections.abc import Sequence
from urllib.parse import urlsplit

from django.conf import settings
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Count, Max
from django.http import HttpResponse, HttpResponseRedirect

from grader.batch.tables import Value
from grader.web import access, credentials, names, pages, people
from grader.web.models import Credential, Group, Member, Role, StoredDecision
from grader.web.signals import MemberChange
from grader.web.staff import exports, forms, log, lookup
from grader.web.staff.models import LogEntry
from grader.web.student.progress import progress
from grader.web.visit import Visit, not_found


def everyone(request: Visit) -> HttpResponse:
    members = sorted(lookup.by_name(Member.objects.all()), key=lambda each: (not each.active, not each.is_staff))
    links = _links()
    listed = [each for each in lookup.narrowed(request, members) if request.GET.get("role", "") in ("", each.role)]
    return pages.page(
        request,
        "staff/people.html",
        page=Paginator(listed, 100).get_page(request.GET.get("page")),
        groups=lookup.groups(),
        roles=Role.values,
        links=links,
        without_link=len(_never_had_link()),
    )


def show(request: Visit, person: int) -> HttpResponse:
    member = lookup.person(person)
    seen = forms.seen(member)
    opened = [] if member.is_staff else access.assignments(request.member)
    totals = StoredDecision.objects.filter(member=member, exercise="", score__isnull=False, withdrawn=None)
    return pages.page(
        request,
        "staff/person.html",
        person=member,
        seen=seen,
        standings=progress(member, opened, request.language, request.member),
        totals={each.assignment: each for each in totals},
        groups=lookup.groups(),
        roles=Role.values,
        links=_links(member=member),
        entries=LogEntry.objects.filter(member=member).select_related("by").order_by("-id")[:50],
    )


@forms.stores
def change(request: Visit, person: int) -> None:
    before = lookup.person(person)
    after, group = copy.copy(before), names.tidy(forms.text(request, "group"))
    after.name = names.tidy(forms.text(request, "name", needed="teaching.needs-name")) or before.name
    after.group = Group.objects.get_or_create(name=group)[0] if group else None
    # No one takes away their own access, so the course always keeps a teacher.
    if before != request.member:
        if request.POST.get("role") not in Role.values:
            raise not_found()
        after.role, after.active = request.POST["role"], "active" in request.POST
    forms.check_unchanged(request, before)
    people.store([MemberChange(before, after)], request.member)
    pages.notify(request, "teaching.person-stored")


def issue_link(request: Visit, person: int) -> HttpResponse:
    return issued(request, [lookup.person(person)])


def issue_missing_links(request: Visit) -> HttpResponse:
    return issued(request, _never_had_link())


@transaction.atomic
def withdraw_links(request: Visit, person: int) -> HttpResponse:
    member = lookup.person(person)
    credentials.withdraw([member])
    log.record(log.entry("teaching.log-links-withdrawn", request.member, member=member))
    if member == request.member:
        credentials.sign_in(request, member)
        return issued(request, [member])
    pages.notify(request, "teaching.links-withdrawn", name=member.name)
    return HttpResponseRedirect(pages.url("staff-person", person))


def issued(request: Visit, members: Sequence[Member]) -> HttpResponse:
    """A new link for each. Only hashes are stored, so this page is the one chance to get them, also as a file."""
    with transaction.atomic():
        links = list(zip(members, credentials.issue(members, credentials.LINK), strict=True))
        log.record(*(log.entry("teaching.log-link", request.member, member=member) for member in members))
    rows: list[list[Value]] = [["id", "name", "role", "link"]]
    rows += [[member.identifier, member.name, member.role, link] for member, link in links]
    table = base64.b64encode(exports.as_csv(rows, request.language)).decode()
    local = urlsplit(settings.SITE_URL).hostname in ("127.0.0.1", "localhost", "::1")
    return pages.page(request, "staff/links.html", links=links, table=table, local=local)


def look_as(request: Visit, person: int) -> HttpResponse:
    request.session["viewing_as"] = lookup.student(person).id
    return HttpResponseRedirect(pages.url("home"))


def stop_looking(request: Visit) -> HttpResponse:
    viewed = request.session.pop("viewing_as", None)
    is_known = viewed and Member.objects.filter(id=viewed).exists()
    return HttpResponseRedirect(pages.url("staff-person", viewed) if is_known else pages.url("staff"))


def _links(**only: Member) -> dict[int, dict[str, object]]:
    """For each member with a valid link: how many they have, and when one was last used."""
    valid = Credential.objects.filter(kind=credentials.LINK, withdrawn=None, **only)
    return {row["member"]: row for row in valid.values("member").annotate(number=Count("id"), last_used=Max("used"))}


def _never_had_link() -> list[Member]:
    """Someone whose link was withdrawn does not get a new one in passing."""
    return lookup.by_name(Member.objects.filter(active=True).exclude(credentials__kind=credentials.LINK))
