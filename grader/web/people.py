"""Puts the people of a roster in the course."""

from collections.abc import Sequence

from django.db import transaction

from grader.web.models import Group, Member, Role
from grader.web.roster import RosterRow


@transaction.atomic
def enrol(rows: Sequence[RosterRow]) -> list[Member]:
    """In the roster's order. Someone whose id is known is brought up to date, and no one is removed."""
    groups = {name: Group.objects.get_or_create(name=name)[0] for name in {row.group for row in rows} if name}
    known = {member.identifier: member for member in Member.objects.all()}
    members = []
    for row in rows:
        member = known.get(row.identifier) or Member(identifier=row.identifier)
        member.name, member.role, member.active = row.name, Role(row.role or member.role), True
        if row.group is not None:
            member.group = groups.get(row.group)
        member.save()
        members.append(member)
    return members
