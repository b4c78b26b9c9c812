"""Names and Role Provisioning: everyone in an LMS course, also those who never came."""

from datetime import timedelta

import msgspec
from django.db import transaction
from django.utils import timezone

from grader.web.lti import claims, identities
from grader.web.lti.claims import RANKS, LmsPerson
from grader.web.lti.connection import CallFailed, Connector, reading
from grader.web.lti.models import Enrolment, LmsCourse
from grader.web.models import Role

_MEDIA_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
_UNLISTED_STAY = timedelta(days=1)
"""How long after a launch someone keeps their role whom no roster has ever listed, such as the LMS's administrator."""


def read(course: LmsCourse, connector: Connector) -> None:
    """Raises CallFailed."""
    if course.roster_url:
        _store(course, _fetch(course, connector))


def _fetch(course: LmsCourse, connector: Connector) -> dict[str, LmsPerson]:
    """By subject. All pages or CallFailed, since whoever is missing is taken to have left."""
    listed: dict[str, LmsPerson] = {}
    with reading():
        for body in connector.pages(claims.ROSTER_SCOPE, course.roster_url, _MEDIA_TYPE):
            page = msgspec.convert(body, claims.RosterPage)
            if page.context and str(page.context.id) != course.context:
                raise CallFailed("other-course", str(page.context.id))
            for person in (member.person for member in page.members):
                earlier = listed.get(person.subject, person)
                listed[person.subject] = max(earlier, person, key=lambda each: RANKS.index(each.role))
    if not listed:
        raise CallFailed("empty")
    return listed


@transaction.atomic
def _store(course: LmsCourse, listed: dict[str, LmsPerson]) -> None:
    now = timezone.now()
    if not LmsCourse.objects.filter(id=course.id).update(roster_read=now):
        return
    enrolled = Enrolment.objects.filter(course=course).select_related("identity")
    known = {enrolment.identity.subject: enrolment for enrolment in enrolled}
    new = [person for person in listed.values() if person.role and person.subject not in known]
    changed = identities.find_or_make(course.platform.issuer, new)
    enrolments = (
        Enrolment(course=course, identity=identity, role=person.role, listed_as=person.role)
        for identity, person in zip(changed, new, strict=True)
    )
    Enrolment.objects.bulk_create(enrolments, ignore_conflicts=True)
    for subject, enrolment in known.items():
        found = listed.get(subject)
        if found:
            identities.describe(enrolment.identity, found)
        roles = {"role": _role(course, enrolment, found), "listed_as": found.role if found else ""}
        if (enrolment.role, enrolment.listed_as) != tuple(roles.values()):
            Enrolment.objects.filter(id=enrolment.id).update(**roles)
            changed.append(enrolment.identity)
    identities.apply_roles(changed)


def _role(course: LmsCourse, enrolment: Enrolment, listed: LmsPerson | None) -> str:
    """A roster that has not changed can lower the role that a launch gave, and never raises it."""
    if listed is None:
        just_came = enrolment.launched and timezone.now() - enrolment.launched < _UNLISTED_STAY
        return enrolment.role if just_came and not enrolment.listed_as else ""
    if not enrolment.role or enrolment.listed_as not in ("", listed.role):
        return listed.role
    at_most = Role.ASSISTANT if course.is_in_moodle and listed.role == Role.STUDENT else listed.role
    return min(enrolment.role, at_most, key=RANKS.index)
