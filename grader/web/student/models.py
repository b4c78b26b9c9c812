"""A run of a student's own call or input. It is no attempt, and is deleted within minutes of the next one."""

from django.db import models
from django.utils import timezone

from grader.web.models import Member


class Tryout(models.Model):
    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    transcript = models.TextField(default="")
    """A `trying.Transcript` as JSON. Empty while it waits."""
