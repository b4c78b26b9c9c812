"""Which column of the LMS's gradebook is for which assignment.

A launch names its activity's column. The course's list of columns gives those of activities that no one has opened.
"""

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.lineitem import LineItem

from grader.course.types import Assignment
from grader.model.base import in_language
from grader.web import edition
from grader.web.lti import claims, courses, scores
from grader.web.lti.claims import LaunchClaims, ListedColumn
from grader.web.lti.connection import Connector, reading
from grader.web.lti.models import Delivery, GradeColumn, LmsCourse
from grader.web.models import Role

_TAG = "nakijker:"
_MEDIA_TYPE = "application/vnd.ims.lis.v2.lineitemcontainer+json"


def line_item(assignment: Assignment, language: str) -> LineItem:
    made = LineItem().set_label(in_language(assignment.title, language)).set_score_maximum(assignment.maximum)
    return made.set_resource_id(assignment.name).set_tag(_TAG + assignment.name)


@transaction.atomic
def note(course: LmsCourse, message: LaunchClaims) -> None:
    if message.link is None or message.assignment not in edition.current().course.assignments:
        return
    link, url = str(message.link.id), (message.grades and message.grades.lineitem) or ""
    same = _locked(course).filter(Q(link=link) | Q(url=url) if url else Q(link=link))
    column = same.order_by("-url").first() or GradeColumn(course=course)
    if (column.assignment, column.link, column.url) == (message.assignment, link, url or column.url):
        return
    by_teacher = message.custom_assignment or message.person.role == Role.TEACHER
    if column.id and column.assignment != message.assignment and not by_teacher:
        return
    if column.id and url not in ("", column.url):
        Delivery.objects.filter(column=column).delete()
    column.assignment, column.link, column.url = message.assignment, link, url or column.url
    column.save()
    same.exclude(id=column.id).delete()
    if column.url:
        scores.on_change(assignment=column.assignment)
    else:
        courses.refresh(course)


def _locked(course: LmsCourse) -> QuerySet[GradeColumn]:
    """A class opens a new activity all at once, and it must still get one column."""
    course.lock()
    return GradeColumn.objects.filter(course=course)


def discover(course: LmsCourse, connector: Connector) -> None:
    """Raises CallFailed."""
    scope = next((each for each in (claims.COLUMNS_SCOPE, claims.READ_COLUMNS_SCOPE) if each in course.scopes), None)
    if not course.columns_url or scope is None:
        return
    with reading():
        pages = list(connector.pages(scope, course.columns_url, _MEDIA_TYPE))
        listed = [each for page in pages for each in msgspec.convert(page, list[ListedColumn])]
    _store(course, listed)
    if scope == claims.COLUMNS_SCOPE:
        _create_missing(course, connector)


@transaction.atomic
def _store(course: LmsCourse, listed: list[ListedColumn]) -> None:
    known = list(_locked(course))
    for item in listed:
        link, tag = str(item.resource_link_id or ""), item.tag or ""
        column = next((each for each in known if each.url == item.id or (link and each.link == link)), None)
        if column and not column.url:
            column.url = item.id
            column.save(update_fields=["url"])
        elif not column and tag.startswith(_TAG) and tag.removeprefix(_TAG) in edition.current().course.assignments:
            GradeColumn.objects.create(course=course, assignment=tag.removeprefix(_TAG), url=item.id, link=link)


def _create_missing(course: LmsCourse, connector: Connector) -> None:
    """For an activity that was added by its address. A second link to the same assignment needs none."""
    service = AssignmentsGradesService(connector, {"scope": [claims.COLUMNS_SCOPE], "lineitems": course.columns_url})  # type: ignore[list-item]
    own = GradeColumn.objects.filter(course=course)
    for column in own.filter(url=""):
        assignment = edition.current().course.assignments.get(column.assignment)
        if assignment and assignment.maximum and not own.filter(assignment=assignment.name).exclude(url="").exists():
            with reading():
                made = service.create_lineitem(line_item(assignment, "nl").set_resource_link_id(column.link))
                own.filter(id=column.id, url="").update(url=msgspec.convert(made.get_id(), claims.Url))
