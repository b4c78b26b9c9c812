"""One course of an LMS: tying it, and following its marks."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect
from django.utils import timezone

from grader.web import pages
from grader.web.lti import addresses, courses, scores
from grader.web.lti.models import Delivery, GradeColumn, LmsCourse, Platform
from grader.web.lti.teacher import arrivals
from grader.web.staff import log
from grader.web.visit import Visit, not_found

_SHOWN = 300


def find(course_id: int) -> LmsCourse:
    course = LmsCourse.objects.select_related("platform").filter(id=course_id).first()
    if course is None:
        raise not_found()
    return course


def show(request: Visit, course_id: int) -> HttpResponse:
    course = find(course_id)
    if request.method == "POST":
        action = request.POST.get("do", "")
        if action not in _ACTIONS:
            raise not_found()
        with transaction.atomic():
            _ACTIONS[action](request, course)
        pages.notify(request, f"lti.done-{action}")
        return HttpResponseRedirect(pages.url("lti-course", course_id) if course.id else pages.url("lti-overview"))
    if not course.tied:
        return pages.page(request, "lti/request.html", lms_course=course, foreign=_foreign(course))
    tallies = arrivals.tallies(course)
    missing = [each for tally in tallies for each in tally.missing]
    context: dict[str, Any] = {"tallies": tallies, "missing": missing[:_SHOWN], "more": len(missing[_SHOWN:])}
    return pages.page(request, "lti/course.html", lms_course=course, foreign=_foreign(course), **context)


def _foreign(course: LmsCourse) -> list[str]:
    """Where the platform says that this course's services are, while its registration does not name the place."""
    urls = GradeColumn.objects.filter(course=course).values_list("url", flat=True)
    origins = {addresses.origin(url) for url in (course.roster_url, course.columns_url, *urls)}
    return sorted(origin for origin in origins - course.platform.origins if origin)


def _tie(request: Visit, course: LmsCourse) -> None:
    log.record(log.entry("lti.log-tied", request.member, new=course.title))
    _allow_shown(request, course)
    courses.tie(course)


def _untie(request: Visit, course: LmsCourse) -> None:
    if course.tied:
        log.record(log.entry("lti.log-untied", request.member, old=course.title))
    courses.forget(course)


def _allow_shown(request: Visit, course: LmsCourse) -> None:
    platform = course.platform
    platform.other_origins += [origin for origin in _foreign(course) if origin in request.POST.getlist("origin")]
    platform.save(update_fields=["other_origins"])


def _allow(request: Visit, course: LmsCourse) -> None:
    _allow_shown(request, course)
    _retry(request, course)


def _retry(request: Visit, course: LmsCourse) -> None:
    # A platform that has asked for a pause gets it.
    Platform.objects.filter(id=course.platform_id).exclude(problem="busy").update(paused_until=None)
    scores.on_change()
    scores.wake(course.platform_id, timezone.now())
    courses.refresh(course)


def _resend(request: Visit, course: LmsCourse) -> None:
    """For when marks were lost or changed in the LMS, which the site cannot see."""
    Delivery.objects.filter(column__course=course, points__isnull=False).update(settled=False)
    _retry(request, course)


def _drop(request: Visit, course: LmsCourse) -> None:
    for column in GradeColumn.objects.filter(course=course):
        if str(column.id) == request.POST.get("column"):
            column.delete()


_ACTIONS = {"tie": _tie, "untie": _untie, "allow": _allow, "retry": _retry, "resend": _resend, "drop": _drop}
