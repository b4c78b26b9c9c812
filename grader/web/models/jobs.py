"""The queue's table. `queue` has the rules."""

from typing import Any

from django.db import models
from django.utils import timezone

from grader.web.models.people import Member


class QueuedJob(models.Model):
    """Work that is waiting or running. It is deleted when it is done."""

    id: int
    kind = models.CharField(max_length=50)
    arguments: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict)
    attachment = models.BinaryField(default=b"")
    key = models.CharField(max_length=200, default="", db_index=True)
    """To find it by, such as `verdict:12`."""
    member = models.ForeignKey(Member, null=True, on_delete=models.CASCADE, related_name="+")
    member_id: int | None
    """Whose turn it uses."""
    priority = models.SmallIntegerField()
    rank = models.DateTimeField(default=timezone.now)
    """Its place among jobs of the same priority."""
    not_before = models.DateTimeField(default=timezone.now)
    holder = models.CharField(max_length=32, default="")
    """Stands for one claim by one worker."""
    held_until = models.DateTimeField(null=True, db_index=True)
    tries = models.PositiveSmallIntegerField(default=0)

    class Meta:
        # It has all that `expected_wait` reads. To get at a row's later columns, SQLite reads through its attachment.
        indexes = (models.Index(fields=["priority", "rank", "id", "member", "held_until"], name="job_order"),)
