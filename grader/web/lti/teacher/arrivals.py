"""For a teacher: which marks an LMS course has, and why it lacks the others."""

from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Count, Q, QuerySet

from grader.course.types import Assignment
from grader.report.message import Message
from grader.web import edition, marks, pages
from grader.web.lti import scores
from grader.web.lti.models import Delivery, Enrolment, GradeColumn, Identity, LmsCourse
from grader.web.marks import Standing
from grader.web.models import Member, Role


@dataclass(frozen=True)
class Missing:
    member: Member
    assignment: Assignment
    points: float | None
    why: Message
    again: datetime | None = None


@dataclass
class Tally:
    """One column, or an assignment that has none."""

    name: str
    assignment: Assignment | None
    column: GradeColumn | None
    held: str
    arrived: int = 0
    gone: bool = False
    """The LMS says that it has no such column."""
    missing: list[Missing] = field(default_factory=list)


def stuck() -> QuerySet[LmsCourse]:
    """The courses with marks that wait because something went wrong, each with their `count`."""
    waits = Q(platform__problem__gt="", columns__deliveries__due__isnull=False)
    count = Count("columns__deliveries", filter=waits | Q(columns__deliveries__problem__gt=""))
    return LmsCourse.objects.annotate(count=count).filter(count__gt=0)


def tallies(course: LmsCourse) -> list[Tally]:
    """In the same few queries for any class."""
    assignments = edition.current().course.assignments
    columns = list(GradeColumn.objects.filter(course=course).exclude(url="").order_by("id"))
    found = []
    for name in dict.fromkeys([*assignments, *(column.assignment for column in columns)]):
        held = scores.held_back(assignments.get(name))
        own = [Tally(name, assignments.get(name), column, held) for column in columns if column.assignment == name]
        found += own or [Tally(name, assignments.get(name), None, "no-column")]
    people = [enrolment.identity for enrolment in scores.recipients(course.id).order_by("identity__member__name")]
    in_lms = Enrolment.objects.filter(role=Role.STUDENT).values("identity__member")
    outsiders = list(Member.objects.filter(role=Role.STUDENT, active=True).exclude(id__in=in_lms).order_by("name"))
    graded = [tally.assignment for tally in found if tally.assignment and tally.column]
    standings = marks.standings([*(identity.member for identity in people), *outsiders], graded)
    deliveries = {(each.column_id, each.identity_id): each for each in Delivery.objects.filter(column__course=course)}
    for tally in found:
        if tally.column is None or tally.assignment is None:
            continue
        for identity in people:
            delivery = deliveries.get((tally.column.id, identity.id))
            _count(tally, course, identity, standings[identity.member_id, tally.name], delivery)
        for member in outsiders if not tally.held else ():
            if (points := standings[member.id, tally.name].mark.out_of()) is not None:
                tally.missing.append(Missing(member, tally.assignment, points, pages.say("lti.why-not-in-lms")))
    return found


def _count(tally: Tally, course: LmsCourse, identity: Identity, standing: Standing, delivery: Delivery | None) -> None:
    wanted = scores.score(standing, identity)
    tally.gone |= bool(delivery and delivery.problem == "gone")
    if tally.held or (wanted and scores.has_arrived(delivery, wanted)):
        tally.arrived += bool(delivery and delivery.points is not None)
    else:
        platform, due = course.platform, delivery.due if delivery else None
        if wanted is None:
            why = pages.say("lti.why-not-graded")
        elif source := next((each for each in (delivery, platform) if each and each.problem), None):
            why = pages.say(f"lti.problem-{source.problem}", detail=source.detail)
        else:
            why = pages.say("lti.why-on-its-way")
        again = max(due, platform.paused_until or due) if due and wanted else None
        tally.missing.append(Missing(identity.member, standing.assignment, standing.mark.out_of(), why, again))
