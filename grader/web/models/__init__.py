"""What people do on the site, by topic. The course itself is files."""

from grader.web.models.decisions import Release, StoredDecision
from grader.web.models.editions import StoredEdition
from grader.web.models.jobs import QueuedJob
from grader.web.models.people import Credential, Group, Member, Role
from grader.web.models.submissions import State, StoredResult, StoredSubmission

__all__ = [
    "Credential",
    "Group",
    "Member",
    "QueuedJob",
    "Release",
    "Role",
    "State",
    "StoredDecision",
    "StoredEdition",
    "StoredResult",
    "StoredSubmission",
]
