"""What a student does short of handing in."""

from django.db import models
from django.utils import timezone

from grader.web.models import Member


class Draft(models.Model):
    """A copy of code that a student typed and has not handed in, so that they can go on at another computer."""

    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")
    assignment = models.CharField(max_length=200)
    exercise = models.CharField(max_length=200)
    saved = models.DateTimeField(default=timezone.now)
    key = models.CharField(max_length=40)
    """Random, and of the page in which it was typed."""
    edit = models.PositiveIntegerField()
    """Counts up in that page."""
    work = models.TextField()
    """The files' names and texts, as JSON. PostgreSQL's own type for that cannot hold a NUL."""


class Tryout(models.Model):
    """A run of a student's own call or input. It is no attempt, and is deleted within minutes of the next one."""

    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    transcript = models.TextField(default="")
    """A `trying.Transcript` as JSON. Empty while it waits."""
