"""Puts people in the course, and changes what it knows of them."""

import copy
from collections.abc import Sequence

from django.db import transaction

from grader.web import signals
from grader.web.models import Group, Member, Role
from grader.web.roster import RosterRow
from grader.web.signals import MemberChange

_CHANGING = ("name", "role", "group", "active")


def changes(rows: Sequence[RosterRow]) -> list[MemberChange]:
    """What `enrol` would make of each row. Nothing is stored, so a new member or group has no id."""
    groups = {group.name: group for group in Group.objects.all()}
    known = {member.identifier: member for member in Member.objects.select_related("group")}
    found = []
    for row in rows:
        before = known.get(row.identifier)
        member = copy.copy(before) if before else Member(identifier=row.identifier)
        member.name, member.role, member.active = row.name, Role(row.role or member.role), True
        if row.group is not None:
            member.group = groups.setdefault(row.group, Group(name=row.group)) if row.group else None
        found.append(MemberChange(before, member))
    return found


@transaction.atomic
def enrol(rows: Sequence[RosterRow], by: Member | None = None) -> list[Member]:
    """In the roster's order. Someone whose id is known is brought up to date, and no one is removed."""
    Group.objects.bulk_create([Group(name=name) for name in {row.group for row in rows} if name], ignore_conflicts=True)
    found = changes(rows)
    store(found, by)
    return [change.after for change in found]


@transaction.atomic
def store(found: Sequence[MemberChange], by: Member | None) -> None:
    real = [change for change in found if change.before is None or differences(change)]
    Member.objects.bulk_create([after for before, after in real if before is None])
    Member.objects.bulk_update([after for before, after in real if before], _CHANGING)
    if real:
        signals.people_changed.send(None, changes=real, by=by)


def differences(change: MemberChange) -> list[str]:
    """The names of the fields. None differ for a newcomer."""
    before, after = change
    return [name for name in _CHANGING if before and getattr(before, name) != getattr(after, name)]
