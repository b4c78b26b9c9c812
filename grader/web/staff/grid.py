"""The class as a grid of students by exercises. Search, filter, order and page are all in the address."""

from collections.abc import Callable, Iterable, Sequence

from django.core.paginator import Paginator
from django.http import HttpResponse

from grader.course.types import Assignment, ExerciseMark
from grader.web import access, marks, pages
from grader.web.marks import Standing
from grader.web.models import Member
from grader.web.staff import lookup
from grader.web.visit import Visit

PAGE = 50
FILTERS: dict[str, Callable[[ExerciseMark], bool]] = {
    "unfinished": lambda mark: mark.state == "marked" and not mark.is_full,
    "missing": lambda mark: mark.state == "missing",
    "late": lambda mark: bool(mark.lateness.days or mark.too_late),
    "by-hand": lambda mark: mark.by_hand,
    "not-graded": lambda mark: mark.state == "not-graded",
}
"""A student is listed if one of the exercises on the page is like that."""

_Standings = dict[tuple[int, str], Standing]


def show(request: Visit) -> HttpResponse:
    everything = access.assignments(request.member)
    chosen = [each for each in everything if each.name == request.GET.get("assignment")]
    assignments = chosen or [each for each in everything if access.is_open(each)]
    everyone = lookup.students()
    students = lookup.narrowed(request, everyone)
    order, wanted = request.GET.get("sort", "name"), FILTERS.get(request.GET.get("show", ""))
    column, _, exercise = order.removeprefix("-").partition("/")
    by_mark = [each for each in assignments if f"mark:{each.name}" == column]
    # Marks take time, so those of the whole class are only computed as far as they decide who is on the page.
    deciding = assignments if wanted else by_mark
    known = marks.standings(students, deciding) if deciding else {}
    if wanted:
        students = [each for each in students if any(map(wanted, _exercise_marks(known, each, assignments)))]
    if by_mark:
        students.sort(key=lambda each: _rank(known[each.id, by_mark[0].name], exercise))
    elif column == "group":
        students.sort(key=lambda each: each.group.name.casefold() if each.group else "")
    page = Paginator(students[::-1] if order.startswith("-") else students, PAGE).get_page(request.GET.get("page"))
    return pages.page(
        request,
        "staff/grid.html",
        everything=everything,
        assignments=assignments,
        groups=lookup.groups(),
        filters=FILTERS,
        page=page,
        order=order,
        class_size=len(everyone),
        standings=known if wanted else marks.standings(list(page), assignments),
    )


def _exercise_marks(known: _Standings, student: Member, assignments: Sequence[Assignment]) -> Iterable[ExerciseMark]:
    return (mark for assignment in assignments for mark in known[student.id, assignment.name].mark.exercises.values())


def _rank(standing: Standing, exercise: str) -> float:
    """No mark comes below a zero."""
    points = standing.mark.exercises.get(exercise, standing.mark).points
    return -1 if points is None else points
