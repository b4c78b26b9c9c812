"""The people of an LMS course, and joining them to people from the site's own roster."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from django.db import transaction
from django.http import HttpResponse, HttpResponseRedirect

from grader.lms import spelling
from grader.web import pages
from grader.web.lti import identities
from grader.web.lti.models import Enrolment, Identity, LmsCourse
from grader.web.lti.teacher import course_pages
from grader.web.models import Member
from grader.web.visit import Visit, not_found

_SUGGESTED = 500
"""At a time, since Django takes a thousand fields in a form."""


class SuggestedJoin(NamedTuple):
    identity: Identity
    member: Member
    by_number: bool
    """Otherwise only the name is the same, and in many an LMS students choose their own."""

    @property
    def key(self) -> str:
        return f"{self.identity.id}:{self.member.id}"


def listing(request: Visit, course_id: int) -> HttpResponse:
    course = course_pages.find(course_id)
    enrolled = list(Enrolment.objects.filter(course=course).select_related("identity__member"))
    enrolled.sort(key=lambda each: (not each.role, each.identity.name.casefold()))
    free = _free(course)
    suggestions = _suggestions([each.identity for each in enrolled if each.role], free)
    if request.method == "POST":
        ticked = set(request.POST.getlist("pair"))
        chosen = [each for each in suggestions if each.key in ticked]
        for each in chosen:
            _join(request, each.identity, each.member)
        pages.notify(request, "lti.done-join", count=len(chosen))
        return HttpResponseRedirect(pages.url("lti-people", course_id))
    context: dict[str, Any] = {"enrolled": enrolled, "suggestions": suggestions[:_SUGGESTED], "any_free": bool(free)}
    return pages.page(request, "lti/people.html", lms_course=course, **context)


def one(request: Visit, course_id: int, identity_id: int) -> HttpResponse:
    course = course_pages.find(course_id)
    identity = Identity.objects.filter(id=identity_id, enrolments__course=course).select_related("member").first()
    if identity is None:
        raise not_found()
    candidates = [member for member in _free(course) if identities.may_join(identity, member)]
    if request.method != "POST":
        return pages.page(request, "lti/person.html", lms_course=course, identity=identity, candidates=candidates)
    if request.POST.get("do") == "separate" and identity.joined:
        identities.separate(identity, request.member)
        pages.notify(request, "lti.done-separate")
    elif chosen := [member for member in candidates if str(member.id) == request.POST.get("member")]:
        _join(request, identity, chosen[0])
        pages.notify(request, "lti.done-join", count=1)
    else:
        raise not_found()
    return HttpResponseRedirect(pages.url("lti-people", course_id))


@transaction.atomic
def _join(request: Visit, identity: Identity, member: Member) -> None:
    if identity.member_id != request.member.id:
        identities.join(identity, member, request.member)
        return
    # A teacher who came through the LMS joins themselves, and so ends the member as whom they are signed in.
    identities.join(identity, member, member)
    request.member = member
    request.session["member"] = member.id


def _free(course: LmsCourse) -> list[Member]:
    """Those from the site's own roster who are no one at this LMS yet."""
    own = Member.objects.filter(active=True).exclude(identities__joined=False)
    return list(own.exclude(identities__issuer=course.platform.issuer).order_by("name", "identifier"))


def _suggestions(people: list[Identity], free: list[Member]) -> list[SuggestedJoin]:
    by_number, by_name = defaultdict(list), defaultdict(list)
    for member in free:
        by_number[member.identifier.casefold()].append(member)
        by_name[_words(member.name)].append(member)
    found = []
    for identity in people:
        numbered = by_number[identity.number.casefold()]
        fitting = numbered or by_name[_words(identity.name)]
        if len(fitting) == 1 and identities.may_join(identity, fitting[0]):
            found.append(SuggestedJoin(identity, fitting[0], bool(numbered)))
    claimed = Counter(each.member.id for each in found)
    return [each for each in found if claimed[each.member.id] == 1]


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(spelling.words(name)))
