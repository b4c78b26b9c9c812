"""The page of the log."""

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse

from grader.web import access, pages
from grader.web.models import Member
from grader.web.staff import lookup
from grader.web.staff.models import LogEntry
from grader.web.visit import Visit


def show(request: Visit) -> HttpResponse:
    entries = LogEntry.objects.select_related("by", "member").order_by("-id")
    assignments = access.assignments(request.member)
    if (name := request.GET.get("assignment", "")) in [each.name for each in assignments]:
        entries = entries.filter(assignment=name)
    if request.GET.get("q"):
        people = lookup.narrowed(request, lookup.by_name(Member.objects.all()))
        entries = entries.filter(Q(member__in=people) | Q(by__in=people))
    page = Paginator(entries, 100).get_page(request.GET.get("page"))
    return pages.page(request, "staff/log.html", page=page, everything=assignments)
