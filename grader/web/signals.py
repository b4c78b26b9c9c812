"""How one section hears from another. A change is announced inside the transaction that makes it."""

from typing import NamedTuple

from django.dispatch import Signal

from grader.web.models import Member

marks_changed = Signal()
"""With `assignment`, a name, and `member_ids`, a list, or None for everyone. Also after a release."""

course_changed = Signal()
"""A new edition is in force. Deadlines or points may differ, and with them any mark."""


class LineComment(NamedTuple):
    line: int | None
    """None for the attempt as a whole."""
    text: str


line_comments = Signal()
"""With `submission`, whose feedback is being shown. A receiver returns the LineComments that staff wrote on it."""


class MemberChange(NamedTuple):
    before: Member | None
    """None for a newcomer."""
    after: Member


people_changed = Signal()
"""With `changes`, a list of MemberChanges, and `by`, a member, or None for a command or the LMS."""
