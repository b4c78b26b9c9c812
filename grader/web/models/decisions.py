"""What staff decide. Rows are added and withdrawn, never changed, so the tables are their own history."""

from django.db import models
from django.utils import timezone

from grader.course.types import Decision
from grader.web.models.people import Group, Member
from grader.web.models.submissions import StoredSubmission


class StoredDecision(models.Model):
    """A `course.types.Decision`, for one member or for whoever is in a group."""

    id: int
    member = models.ForeignKey(Member, null=True, on_delete=models.CASCADE, related_name="decisions")
    member_id: int | None
    group = models.ForeignKey(Group, null=True, on_delete=models.PROTECT, related_name="decisions")
    group_id: int | None
    assignment = models.CharField(max_length=200)
    exercise = models.CharField(max_length=200, default="")
    """Empty for the whole assignment."""
    score = models.FloatField(null=True)
    comment = models.TextField(default="")
    attempt = models.ForeignKey(StoredSubmission, null=True, on_delete=models.CASCADE, related_name="+")
    attempt_id: int | None
    due = models.DateTimeField(null=True)
    accept_late = models.BooleanField(default=False)
    by = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    withdrawn = models.DateTimeField(null=True)

    class Meta:
        constraints = (
            models.CheckConstraint(
                condition=models.Q(member__isnull=True) ^ models.Q(group__isnull=True), name="member_or_group"
            ),
        )

    @property
    def decision(self) -> Decision:
        attempt = None if self.attempt_id is None else str(self.attempt_id)
        return Decision(self.exercise or None, self.score, self.comment, attempt, self.due, self.accept_late)


class Release(models.Model):
    """Students may see their feedback for an assignment with `feedback: on-release`."""

    id: int
    assignment = models.CharField(max_length=200)
    by = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    withdrawn = models.DateTimeField(null=True)
