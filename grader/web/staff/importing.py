"""Puts the students and the work of an LMS download on the site, so that staff can mark it like any other work."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from django.db import transaction
from django.utils import timezone

from grader.batch.marking import Marker
from grader.batch.plan import Solution
from grader.batch.preparation import Prepared
from grader.lms.matching import name_orders
from grader.lms.spelling import squeezed
from grader.model.errors import Refusal
from grader.web import marks, people, queue, submissions
from grader.web.models import Member, Role, StoredDecision, StoredSubmission
from grader.web.roster import RosterRow
from grader.web.staff import log

ORIGIN = "lms"


@dataclass
class Imported:
    members: dict[str, Member] = field(default_factory=dict)
    """By the id that `batch` has for them."""
    added: list[str] = field(default_factory=list)
    """The names of those who were not on the site."""
    paths: dict[tuple[str, str, str], str] = field(default_factory=dict)
    """Of each attempt in the download, as `write_decisions` takes them."""


def import_work(prepared: Prepared) -> Imported:
    """The same download a second time adds nothing."""
    imported = _people(prepared)
    for marker in prepared.markers:
        if member := imported.members.get(marker.participant.id):
            with transaction.atomic():
                imported.paths |= _attempts(marker, member)
                _extensions(marker, member)
    return imported


def _people(prepared: Prepared) -> Imported:
    """By an id that the LMS gives, or else by a name that only one person has on each side."""
    everyone = list(Member.objects.all())
    by_code = {each.identifier.casefold(): each for each in everyone}
    by_name = defaultdict(set)
    for member in everyone:
        for order in name_orders(member.name):
            by_name[squeezed(order)].add(member)
    namesakes = Counter(squeezed(marker.participant.name) for marker in prepared.markers)
    codes = {marker: list(_codes(marker, prepared)) for marker in prepared.markers}
    found: dict[Marker, Member] = {}
    taken, new = set[Member](), {}
    for marker, own in codes.items():
        known = (by_code[code.casefold()] for code in own if code.casefold() in by_code)
        if meant := next((each for each in known if each not in taken and _may_be(marker, each)), None):
            found[marker] = meant
            taken.add(meant)
    for marker in (marker for marker in prepared.markers if marker not in found):
        name = marker.participant.name
        named = {member for order in name_orders(name)[:2] for member in by_name[squeezed(order)]}
        if len(named) == 1 == namesakes[squeezed(name)] and not named & taken:
            taken |= named
            found[marker] = named.pop()
        elif marker.work:
            free = [code for code in codes[marker] if code.casefold() not in by_code]
            new[marker] = RosterRow((free or codes[marker])[0][:200], name[:200], None, None)
            by_code[new[marker].identifier.casefold()] = Member()
    found |= zip(new, people.enrol(list(new.values())), strict=True)
    members = {marker.participant.id: member for marker, member in found.items() if member.role == Role.STUDENT}
    return Imported(members, [row.name for row in new.values()])


def _codes(marker: Marker, prepared: Prepared) -> Iterator[str]:
    """What a roster may have as this participant's id. The last is for someone whom nothing else tells apart."""
    participant = marker.participant
    # A group that hands in together has its members' rows, and is none of them.
    for row in participant.rows if len(participant.rows) == 1 else ():
        yield from filter(None, (row.person.number, row.person.username, row.person.email))
    if student := participant.student:
        yield from filter(None, (student.username, student.email))
        # Moodle numbers its participants anew in each assignment, so that number is no one's id.
        if prepared.download.platform != "moodle":
            yield participant.id
    yield f"{participant.name} [{participant.id}]"


def _may_be(marker: Marker, member: Member) -> bool:
    """An LMS's own number for one student can be the roster's id of another, so the name has to bear it out."""
    participant = marker.participant
    if member.identifier != participant.id or not participant.id.isdecimal() or participant.name == participant.id:
        return True
    return not set(map(squeezed, name_orders(member.name))).isdisjoint(map(squeezed, name_orders(participant.name)))


def _attempts(marker: Marker, member: Member) -> dict[tuple[str, str, str], str]:
    assignment, now, paths = marker.assignment, timezone.now(), {}
    there = list(StoredSubmission.objects.filter(member=member, assignment=assignment.name).order_by("id"))
    for exercise, attempts in marker.work.items():
        known = [each for each in there if each.exercise == exercise]
        if len(attempts) == 1 and attempts[0].time is None:
            # Nothing but the order of the uploads tells that a student went back to an earlier version.
            replaced = [each for each in known if each.origin == ORIGIN][:-1]
            known = [each for each in known if each not in replaced]
        for attempt in reversed(attempts):
            if not isinstance(solution := attempt.solution, Solution):
                continue
            try:
                files = {each.name: each.read() for each in (*solution.helpers, solution.file)}
            except Refusal:
                continue  # `batch` lists it as not graded.
            same = (each for each in known if attempt.time in (None, each.received))
            stored = next((each for each in same if each.files == files), None)
            if stored is None:
                # As in `batch`, work without a time counts in full.
                received, priority = attempt.time or min(now, assignment.due or now), queue.Priority.BACKGROUND
                stored = submissions.store(
                    member, assignment.name, exercise, files, received, ORIGIN, priority, main=solution.file.name
                )
            paths[marker.participant.id, exercise, str(stored.id)] = attempt.path
    return paths


def _extensions(marker: Marker, member: Member) -> None:
    """Those that were granted in the LMS."""
    name = marker.assignment.name
    for due in (decision.due for decision in marker.decisions if decision.due):
        old = marks.standing(member, marker.assignment).due()
        if old and due > old:
            marks.decide(StoredDecision(member=member, assignment=name, due=due))
            log.record(log.entry("teaching.log-extension", None, member=member, assignment=name, old=old, new=due))
