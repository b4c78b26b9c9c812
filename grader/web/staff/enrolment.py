"""A roster comes in in two steps: a preview of what it would change, and then the change."""

import copy

import msgspec
from django.core import signing
from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect

from grader.model.errors import Refusal
from grader.web import pages, people
from grader.web.models import Member, Role
from grader.web.roster import RosterRow, read_roster
from grader.web.signals import MemberChange
from grader.web.staff import lookup, members
from grader.web.visit import Denied, Visit

_SALT = "roster"


def preview(request: Visit) -> HttpResponse:
    if request.method != "POST":
        return pages.page(request, "staff/roster.html", fault=None, typed="")
    upload, typed = request.FILES.get("roster"), request.POST.get("typed", "")
    try:
        if not upload and not typed.strip():
            raise Refusal("teaching.no-roster")
        rows = read_roster(upload.read() if upload else typed.encode(errors="replace"))
        _check_own_role(request, rows)
    except Refusal as refusal:
        fault = pages.say(refusal.key, **refusal.fields)
        return pages.page(request, "staff/roster.html", status=400, fault=fault, typed=typed)
    found = people.changes(rows)
    absent = _absent(rows)
    new = [after for before, after in found if before is None]
    # A spreadsheet drops the zeros of 007, which would make a second person of the same student.
    known = {each.identifier.lstrip("0").casefold(): each for each in absent}
    twins = [(each, known[key]) for each in new if (key := each.identifier.lstrip("0").casefold()) in known]
    return pages.page(
        request,
        "staff/roster-preview.html",
        new=new,
        changed=[(*change, fields) for change in found if (fields := people.differences(change))],
        total=len(found),
        absent=absent,
        twins=twins,
        rows=signing.dumps(rows, salt=_SALT, compress=True),
    )


def confirm(request: Visit) -> HttpResponse:
    try:
        rows = msgspec.convert(signing.loads(request.POST.get("rows", ""), salt=_SALT), list[RosterRow])
    except signing.BadSignature:
        raise Denied(400, "site.stale-form") from None
    _check_own_role(request, rows)
    with transaction.atomic():
        known = set(Member.objects.values_list("identifier", flat=True))
        new = [each for each in people.enrol(rows, request.member) if each.identifier not in known]
        if "remove" in request.POST:
            leaving = [MemberChange(each, copy.copy(each)) for each in _absent(rows)]
            for change in leaving:
                change.after.active = False
            people.store(leaving, request.member)
        pages.notify(request, "teaching.roster-stored", count=len(new))
        if new and "links" in request.POST:
            return members.issued(request, new)
    return HttpResponseRedirect(pages.url("staff-people"))


def _absent(rows: list[RosterRow]) -> list[Member]:
    listed = {row.identifier for row in rows}
    return [student for student in lookup.students() if student.identifier not in listed]


def _check_own_role(request: Visit, rows: list[RosterRow]) -> None:
    if any(row.identifier == request.member.identifier and row.role not in (None, Role.TEACHER) for row in rows):
        raise Refusal("teaching.own-role", id=request.member.identifier)
