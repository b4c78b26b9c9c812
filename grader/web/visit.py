"""What a view gets, and how it refuses."""

from datetime import datetime

from django.http import HttpRequest

from grader.model.base import Language
from grader.model.errors import Refusal
from grader.web.models import Member


class Visit(HttpRequest):
    """A request, with what the middleware has added to it."""

    received: datetime
    """When its last byte came in, as `server` noted it."""
    language: Language
    visitor: Member | None
    """Who is signed in, or whose token it is."""
    member: Member
    """Whose pages these are: the visitor, or the student as whom a teacher looks. Not set where the rule is ANYONE."""
    wants_json: bool


class Denied(Refusal):
    """Ends a request with this status, and with the phrase as a page or as JSON."""

    def __init__(self, status: int, key: str, **fields: object) -> None:
        super().__init__(key, **fields)
        self.status = status


def not_found() -> Denied:
    """The same for what does not exist as for what is someone else's."""
    return Denied(404, "site.not-found")
