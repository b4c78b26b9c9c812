"""What staff's templates, and this section's slots in other pages, can call beyond what every template has."""

from datetime import datetime
from typing import Any
from urllib.parse import quote

from django.template import engines
from django.utils import timezone

from grader.course import deadlines
from grader.course.types import Assignment
from grader.web import access, edition, pages
from grader.web.staff import anonymity, comments, forms, log
from grader.web.visit import Visit


def install() -> None:
    backend: Any = engines["jinja2"]
    backend.env.globals.update(
        unread_comments=comments.unread,
        commented_attempts=comments.commented,
        exercise_title=exercise_title,
        is_open=access.is_open,
        feedback_elsewhere=feedback_elsewhere,
        with_query=with_query,
        alias=anonymity.alias,
        max_text=forms.MAX_TEXT,
    )
    backend.env.filters.update(logged=log.worded, on_clock=on_clock)


def exercise_title(name: str) -> str:
    built = edition.current().exercises.get(name)
    return (built and pages.text(built.suite.title)) or name


def on_clock(moment: datetime) -> str:
    """As the value of a field for a date and a time."""
    return f"{edition.current().local(moment):%Y-%m-%dT%H:%M}"


def feedback_elsewhere(exam: Assignment) -> list[tuple[str, Assignment]]:
    """Its exercises that are also in an assignment where students get feedback before the exam closes."""
    end = deadlines.closes(exam)
    if end and end < timezone.now():
        return []
    others = edition.current().course.assignments.values()
    telling = [each for each in others if each.feedback == "now" and not (end and each.opens and each.opens > end)]
    return [(name, each) for name in exam.exercises for each in telling if name in each.exercises]


def with_query(request: Visit, **changes: object) -> str:
    """The address of this page with other values. An empty one is left out."""
    query = request.GET.copy()
    for name, value in changes.items():
        query[name] = str(value)
    for name in [name for name, value in query.items() if not value]:
        del query[name]
    return f"{quote(request.path)}?{query.urlencode()}".rstrip("?")
