"""Who the LMS's people are here. An identity is an issuer with a subject: no name or number ever selects a member."""

import contextlib
import copy
import secrets
from collections import defaultdict
from collections.abc import Sequence

import msgspec
from django.contrib.sessions.models import Session
from django.db import IntegrityError, transaction
from django.utils import timezone

from grader.web import edition, people, signals
from grader.web.lti import scores
from grader.web.lti.claims import RANKS, LaunchClaims, LmsPerson
from grader.web.lti.models import Enrolment, Identity, LmsCourse
from grader.web.models import Member, Role
from grader.web.signals import MemberChange
from grader.web.staff import log
from grader.web.staff.models import Task
from grader.web.visit import Denied

SESSION_KEY = "lti_identity"


@transaction.atomic
def arrive(course: LmsCourse, message: LaunchClaims) -> Enrolment:
    """Someone has launched from a tied course."""
    course.lock()
    person, language = message.person, message.language
    (identity,) = find_or_make(course.platform.issuer, [person])
    if language and language != identity.language:
        identity.language = language
        identity.save(update_fields=["language"])
    enrolment = Enrolment.objects.get_or_create(course=course, identity=identity)[0]
    may_assist = course.is_in_moodle and person.role == Role.TEACHER
    role = Role.ASSISTANT if may_assist and enrolment.listed_as == Role.STUDENT else person.role
    changed = enrolment.role != role
    if changed and may_assist and not enrolment.listed_as:
        # Only the roster can tell which of the two this is, so it is due.
        LmsCourse.objects.filter(id=course.id).update(refreshed=None)
    enrolment.role, enrolment.launched = role, timezone.now()
    enrolment.save(update_fields=["role", "launched"])
    apply_roles([identity])
    if changed:
        scores.on_change(member_ids=[identity.member_id])
    return enrolment


@transaction.atomic
def lose_role(course: LmsCourse, person: LmsPerson) -> None:
    course.lock()
    Enrolment.objects.filter(course=course, identity__subject=person.subject).update(role="")
    apply_roles(list(Identity.objects.filter(issuer=course.platform.issuer, subject=person.subject)))


def find_or_make(issuer: str, persons: Sequence[LmsPerson]) -> list[Identity]:
    """In a few queries for a whole class, since SQLite takes no submissions meanwhile."""
    known = Identity.objects.filter(issuer=issuer, subject__in=[person.subject for person in persons])
    while True:
        found = {identity.subject: identity for identity in known.all()}
        new = [person for person in persons if person.subject not in found]
        if not new:
            break
        # The roster and a launch can bring the same newcomer at the same moment.
        with contextlib.suppress(IntegrityError), transaction.atomic():
            Identity.objects.bulk_create(
                Identity(issuer=issuer, member=member, **msgspec.structs.asdict(person))
                for person, member in zip(new, _new_members(new), strict=True)
            )
    for person in persons:
        describe(found[person.subject], person)
    return [found[person.subject] for person in persons]


def describe(identity: Identity, person: LmsPerson) -> None:
    """Takes over a changed name or number."""
    name, number = person.name or identity.name, person.number or identity.number
    if name != identity.name and not identity.joined:
        Member.objects.filter(id=identity.member_id).update(name=name)
    if (name, number) != (identity.name, identity.number):
        identity.name, identity.number = name, number
        identity.save(update_fields=["name", "number"])


def _new_members(persons: Sequence[LmsPerson | Identity]) -> list[Member]:
    members = []
    for person in persons:
        identifier, role = f"lms-{secrets.token_hex(5)}", person.role or Role.STUDENT
        members.append(
            Member(identifier=identifier, name=person.name or identifier, role=role, active=bool(person.role))
        )
    people.store([MemberChange(None, member) for member in members], None)
    return members


def apply_roles(changed: Sequence[Identity]) -> None:
    """After their enrolments have changed."""
    held = defaultdict(list)
    for identity_id, role in Enrolment.objects.filter(identity__in=changed).values_list("identity_id", "role"):
        held[identity_id].append(role)
    changes = []
    for identity in changed:
        role = max(held[identity.id], key=RANKS.index, default="")
        if role == identity.role:
            continue
        Identity.objects.filter(id=identity.id).update(role=role)
        if not identity.joined:
            before = Member.objects.get(id=identity.member_id)
            after = copy.copy(before)
            # Someone whom a teacher here has sent away does not come back by getting another role in the LMS.
            after.role, after.active = role or before.role, bool(role) and (before.active or not identity.role)
            changes.append(MemberChange(before, after))
    people.store(changes, None)


def may_join(identity: Identity, member: Member) -> bool:
    """A slip of the mouse must not make a student a teacher."""
    return not identity.joined and (not member.is_staff or identity.role in (Role.ASSISTANT, Role.TEACHER))


@transaction.atomic
def join(identity: Identity, member: Member, by: Member) -> None:
    """The member whom the LMS brought goes, and all that they did becomes this one's."""
    made = identity.member
    taken = any(not each.joined or each.issuer == identity.issuer for each in Identity.objects.filter(member=member))
    if taken or not may_join(identity, member):
        raise Denied(409, "lti.cannot-join", name=identity.name, other=member.name)
    log.record(log.entry("lti.log-joined", by, member=member, new=identity.name or identity.subject))
    for relation in Member._meta.get_fields(include_hidden=True):
        if relation.auto_created and (relation.one_to_many or relation.one_to_one):
            field = relation.remote_field
            field.model.objects.filter(**{field.name: made}).update(**{field.name: member})
    Identity.objects.filter(id=identity.id).update(joined=True)
    # Erasing someone finds the uploads and reports that hold their work by these lists.
    for task in Task.objects.all():
        if made.id in task.outcome.get("members", ()):
            task.outcome["members"].append(member.id)
            task.save(update_fields=["outcome"])
    if made.group_id and not member.group_id:
        Member.objects.filter(id=member.id).update(group=made.group_id)
    made.delete()
    for name in edition.current().course.assignments:
        signals.marks_changed.send(None, assignment=name, member_ids=[member.id])


@transaction.atomic
def separate(identity: Identity, by: Member) -> None:
    """Undoes a join. The work stays with the person from the roster, since nothing says who handed in what."""
    log.record(log.entry("lti.log-separated", by, member=identity.member, old=identity.name or identity.subject))
    identity.member, identity.joined = _new_members([identity])[0], False
    identity.save(update_fields=["member", "joined"])
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == identity.id:
            session.delete()
    scores.on_change(member_ids=[identity.member_id])
