"""The site's copy of code that is not handed in. The browser has the real drafts; a lab's computer may forget those."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.crypto import salted_hmac

from grader.web import names
from grader.web.student.models import Draft
from grader.web.visit import Denied, Visit


def prefix(request: Visit, assignment: str, exercise: str) -> str:
    """For the keys in the browser's storage, which other people and other courses at this address may use too."""
    owner = salted_hmac("drafts", request.member.identifier).hexdigest()[:16]
    return f"draft/{owner}/{assignment}/{exercise}/"


def of(request: Visit, assignment: str, exercise: str) -> QuerySet[Draft]:
    return Draft.objects.filter(member=request.member, assignment=assignment, exercise=exercise)


@transaction.atomic
def store(request: Visit, assignment: str, exercise: str, files: dict[str, bytes]) -> None:
    # A page sends this by itself, also after someone else has signed in in another tab.
    if request.POST.get("prefix") != prefix(request, assignment, exercise):
        raise Denied(403, "site.stale-form")
    of(request, assignment, exercise).delete()
    Draft.objects.create(
        member=request.member,
        assignment=assignment,
        exercise=exercise,
        browser=names.tidy(request.POST.get("browser", ""), 40),
        # PostgreSQL's JSON cannot hold a NUL, and neither can Python code.
        files=[[name, content.decode().replace("\0", "")] for name, content in files.items()],
    )


def for_script(request: Visit, assignment: str, exercise: str) -> dict[str, Any] | None:
    """Not for a teacher who looks at the site as this student."""
    found = of(request, assignment, exercise).order_by("id").last() if request.member is request.visitor else None
    if found is None:
        return None
    (name, code), *modules = found.files
    work = {"name": name, "code": code, "modules": {file[0]: file[1] for file in sorted(modules)}}
    return {"work": work, "time": found.saved.timestamp() * 1000, "browser": found.browser}
