"""The course at a glance, and the page of one assignment. The database counts, so no mark is computed here."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q
from django.http import HttpResponse
from django.utils import timezone

from grader.course import deadlines
from grader.web import access, edition, pages
from grader.web.models import Member, Role
from grader.web.staff import decisions, lookup, tasks
from grader.web.staff.models import Task
from grader.web.visit import Visit


@dataclass
class ExerciseCounts:
    tried: int = 0
    passed: int = 0
    """Students."""
    stale: int = 0
    not_graded: int = 0
    """Attempts."""


def course(request: Visit) -> HttpResponse:
    assignments = access.assignments(request.member)
    return pages.page(
        request,
        "staff/overview.html",
        assignments=assignments,
        released={each.name for each in assignments if access.is_released(each)},
        counts=_counts(),
        class_size=Member.objects.filter(role=Role.STUDENT, active=True).count(),
    )


def assignment(request: Visit, assignment: str) -> HttpResponse:
    found, students = access.assignment(request.member, assignment), lookup.students()
    extensions = decisions.in_force(assignment).filter(due__isnull=False)
    ends = [deadlines.closes(found, due) for due in (None, *(each.due for each in extensions))]
    return pages.page(
        request,
        "staff/assignment.html",
        working=any(end is None or end > timezone.now() for end in ends),
        assignment=found,
        released=access.is_released(found),
        counts=_counts(submission__assignment=assignment),
        students=students,
        class_size=len(students),
        groups=lookup.groups(),
        extensions=extensions,
        similarity=tasks.find(Task.Kind.SIMILARITY, assignment),
    )


def _counts(**only: str) -> dict[tuple[str, str], ExerciseCounts]:
    results, where = lookup.class_results().filter(**only), ("submission__assignment", "submission__exercise")
    counts: dict[tuple[str, str], ExerciseCounts] = defaultdict(ExerciseCounts)
    students = results.values_list(*where).annotate(
        tried=Count("submission__member", distinct=True),
        passed=Count("submission__member", distinct=True, filter=Q(status="passed")),
        not_graded=Count("id", filter=Q(status="not-graded")),
    )
    for name, exercise, tried, passed, not_graded in students:
        counts[name, exercise] = ExerciseCounts(tried, passed, 0, not_graded)
    built = edition.current().exercises
    for name, exercise, digest, attempts in results.values_list(*where, "digest").annotate(attempts=Count("id")):
        if exercise in built and digest != built[exercise].suite.digest:
            counts[name, exercise].stale += attempts
    return counts
