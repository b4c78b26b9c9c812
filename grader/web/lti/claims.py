"""What a platform says in a launch and in a roster, as types. Platforms write null for much that they leave out."""

import re
from collections.abc import Iterable
from typing import Annotated, Any
from urllib.parse import parse_qs

import msgspec

from grader.model.base import Data
from grader.web.models import Role
from grader.web.names import tidy

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/"
SCORE_SCOPE = f"{_GRADES}scope/score"
COLUMNS_SCOPE = f"{_GRADES}scope/lineitem"
READ_COLUMNS_SCOPE = f"{_GRADES}scope/lineitem.readonly"
ROSTER_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

RANKS = ("", Role.STUDENT, Role.ASSISTANT, Role.TEACHER)
# A role in the course and its sub-role: in full, as a bare name, or as the URN of LTI 1.1.
_COURSE_ROLE = re.compile(
    r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/]|urn:lti:role:ims/lis/)?(\w+)(?:[#/](\w+))?"
)

Id = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f\ud800-\udfff]{1,255}\Z")]
Url = Annotated[str, msgspec.Meta(pattern=r"\A[ -~]{0,2000}\Z")]


class LmsPerson(Data, frozen=True):
    subject: str
    name: str
    number: str
    role: str
    """A Role, or empty for someone who has none that counts here."""


class Named(Data, frozen=True, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None

    @property
    def full_name(self) -> str:
        return tidy(self.name or "") or tidy(f"{self.given_name or ''} {self.family_name or ''}")


class Titled(Data, frozen=True):
    id: Id | int
    title: str | None = None
    label: str | None = None


class GradeService(Data, frozen=True):
    scope: list[Url] = []
    lineitems: Url | None = None
    lineitem: Url | None = None


class RosterService(Data, frozen=True):
    context_memberships_url: Url | None = None


class PickerSettings(Data, frozen=True):
    deep_link_return_url: Url
    accept_multiple: bool | str | None = None
    accept_lineitem: bool | str | None = None
    data: Any = None


class LaunchClaims(Named, frozen=True, kw_only=True):
    sub: Id
    message_type: str = msgspec.field(name=f"{LTI}message_type")
    deployment: Id = msgspec.field(name=f"{LTI}deployment_id")
    roles: list[str] = msgspec.field(name=f"{LTI}roles")
    target: str | None = msgspec.field(name=f"{LTI}target_link_uri", default=None)
    context: Titled | None = msgspec.field(name=f"{LTI}context", default=None)
    link: Titled | None = msgspec.field(name=f"{LTI}resource_link", default=None)
    custom: dict[str, Any] | None = msgspec.field(name=f"{LTI}custom", default=None)
    lis: dict[str, Any] | None = msgspec.field(name=f"{LTI}lis", default=None)
    presentation: dict[str, Any] | None = msgspec.field(name=f"{LTI}launch_presentation", default=None)
    locale: str | None = None
    picker: PickerSettings | None = msgspec.field(name=f"{DEEP_LINKING}deep_linking_settings", default=None)
    grades: GradeService | None = msgspec.field(name=f"{_GRADES}claim/endpoint", default=None)
    roster: RosterService | None = msgspec.field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default=None
    )

    @property
    def person(self) -> LmsPerson:
        return LmsPerson(self.sub, self.full_name, _number((self.lis or {}).get("person_sourcedid")), role(self.roles))

    @property
    def language(self) -> str:
        """Empty if the LMS does not say."""
        locale = str((self.presentation or {}).get("locale") or self.locale or "")
        return locale and ("nl" if re.match(r"nl(?![a-z])", locale, re.I) else "en")

    @property
    def assignment(self) -> str:
        """The name that the picker gave the activity, or that a teacher typed in its address."""
        in_address = parse_qs((self.target or "").partition("?")[2]).get("assignment", [""])[0]
        return self.custom_assignment or tidy(in_address)

    @property
    def custom_assignment(self) -> str:
        """Only a teacher can set this, while an LMS may launch any address of the site that a student asks for."""
        return tidy(str((self.custom or {}).get("assignment") or ""))


class ListedMember(Named, frozen=True, kw_only=True):
    user_id: Id | int
    roles: list[str] | None = None
    status: str | None = None
    lis_person_sourcedid: str | int | None = None

    @property
    def person(self) -> LmsPerson:
        active = (self.status or "Active").lower() == "active"
        number = _number(self.lis_person_sourcedid)
        return LmsPerson(str(self.user_id), self.full_name, number, role(self.roles or ()) if active else "")


class RosterPage(Data, frozen=True):
    members: list[ListedMember]
    context: Titled | None = None


class ListedColumn(Data, frozen=True, rename="camel"):
    id: Url
    tag: str | None = None
    resource_link_id: Id | int | None = None


def role(roles: Iterable[str]) -> str:
    """Only roles in the course count. Whoever teaches at the institution, or runs the LMS, may be a student here."""
    held = {found.groups() for each in roles if (found := _COURSE_ROLE.fullmatch(each))}
    principal = {name for name, _ in held}
    # An assistant is an Instructor too, with a sub-role beside it.
    instructs_as = [sub_role for name, sub_role in held if name == "Instructor" and sub_role]
    if "TeachingAssistant" in principal or any(re.match("TeachingAssistant|Grader", each) for each in instructs_as):
        return Role.ASSISTANT
    return Role.TEACHER if "Instructor" in principal else Role.STUDENT if "Learner" in principal else ""


def _number(told: object) -> str:
    """A platform leaves a variable as it is, such as `$Person.sourcedId`, where it has no value for it."""
    number = tidy(str(told or ""))
    return "" if number.startswith("$") else number
