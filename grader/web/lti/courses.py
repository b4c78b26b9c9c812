"""The LMS's courses: which of them are tied to this one, and when their rosters and columns are read again."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from grader.web import queue
from grader.web.lti import claims, identities
from grader.web.lti.claims import LaunchClaims
from grader.web.lti.models import Identity, LmsCourse, Platform
from grader.web.models import Role
from grader.web.names import tidy
from grader.web.visit import Denied

STALE_AFTER = timedelta(hours=1)


def of_launch(platform: Platform, message: LaunchClaims) -> LmsCourse:
    """One that is not tied is returned only for its instructor, whose launch is the request to tie it."""
    if message.context is None:
        raise Denied(403, "lti.no-course")
    where = {"platform": platform, "deployment": message.deployment, "context": str(message.context.id)}
    told = _told(message) | {"title": tidy(message.context.title or message.context.label or "") or "?"}
    course = LmsCourse.objects.filter(**where).first()
    if not (course and course.tied) and message.person.role != Role.TEACHER:
        raise Denied(403, "lti.not-tied")
    course = course or LmsCourse.objects.get_or_create(**where, defaults={"asked_by": message.full_name, **told})[0]
    if changed := {field: value for field, value in told.items() if getattr(course, field) != value}:
        # The first launches may come before the platform has anything to tell about its services.
        LmsCourse.objects.filter(id=course.id).update(**changed, refreshed=None)
        course.refresh_from_db()
    return course


def _told(message: LaunchClaims) -> dict[str, object]:
    """What a launch leaves out stays as it was: a platform names fewer services for some kinds of launch."""
    grades = message.grades or claims.GradeService()
    roster_url = message.roster and message.roster.context_memberships_url
    told = {"roster_url": roster_url, "columns_url": grades.lineitems, "scopes": grades.lineitems and grades.scope}
    return {field: value for field, value in told.items() if value}


@transaction.atomic
def tie(course: LmsCourse) -> None:
    course.tied, course.asked_by = True, ""
    course.save(update_fields=["tied", "asked_by"])
    refresh(course)


@transaction.atomic
def forget(course: LmsCourse) -> None:
    """Whoever came only through this course can no longer sign in. Their work stays."""
    course.lock()
    enrolled = list(Identity.objects.filter(enrolments__course=course))
    course.delete()
    identities.apply_roles(enrolled)


def refresh_if_stale(course: LmsCourse) -> None:
    now = timezone.now()
    stale = Q(refreshed=None) | Q(refreshed__lt=now - STALE_AFTER)
    if LmsCourse.objects.filter(stale, id=course.id).update(refreshed=now):
        refresh(course)


def refresh(course: LmsCourse, delay: float = 0) -> None:
    """Has a worker read the roster and the columns."""
    key = f"lti-refresh:{course.id}"
    if not delay:
        now = timezone.now()
        LmsCourse.objects.filter(id=course.id).update(refreshed=now)
        if queue.waiting(key).filter(not_before__lte=now).update(not_before=now):
            return
    queue.add(queue.job("lti-refresh", key=key, delay=delay, course=course.id, failures=0))
