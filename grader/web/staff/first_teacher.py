"""How the first teacher gets in: by a link that `serve` prints, which works while the course has no teacher."""

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.crypto import constant_time_compare, salted_hmac

from grader.web import credentials, names, pages, people
from grader.web.models import Member, Role, StoredEdition
from grader.web.roster import RosterRow
from grader.web.staff import members
from grader.web.staff.models import LogEntry
from grader.web.visit import Denied, Visit


def link() -> str | None:
    return None if _teachers().exists() else settings.SITE_URL + pages.url("staff-first", _secret())


@transaction.atomic
def enter(request: Visit, secret: str) -> HttpResponse:
    # Two requests take turns here, so that only one of them finds no teacher.
    list(StoredEdition.objects.select_for_update().values_list("id"))
    if _teachers().exists() or not constant_time_compare(secret, _secret()):
        raise Denied(404, "site.wrong-link")
    name = names.tidy(request.POST.get("name", ""))
    if not name:
        return pages.page(request, "staff/first.html")
    taken = set(Member.objects.values_list("identifier", flat=True))
    identifier = next(each for n in range(1, len(taken) + 2) if (each := f"teacher-{n}") not in taken)
    (teacher,) = people.enrol([RosterRow(identifier, name, Role.TEACHER, None)])
    credentials.sign_in(request, teacher)
    request.visitor = request.member = teacher
    return members.issued(request, [teacher])


def _teachers() -> QuerySet[Member]:
    return Member.objects.filter(role=Role.TEACHER, active=True)


def _secret() -> str:
    """Another once there has been a teacher, so that a link in an old log does not come back to life."""
    last = LogEntry.objects.filter(new={"phrase": "site.role-teacher"}).order_by("id").last()
    return salted_hmac("first teacher", str(last and last.id)).hexdigest()
