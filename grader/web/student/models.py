"""What a student does short of handing in."""

from django.db import models
from django.utils import timezone

from grader.web.models import Member


class Draft(models.Model):
    """A copy of the code that a student last typed for an exercise, so that they can go on at another computer."""

    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")
    assignment = models.CharField(max_length=200)
    exercise = models.CharField(max_length=200)
    saved = models.DateTimeField(default=timezone.now)
    browser = models.CharField(max_length=40)
    """A random name, by which the browser that sent it knows that it has this or something newer."""
    files: "models.JSONField[list[list[str]]]" = models.JSONField()
    """Names and texts, with the file that is graded first."""


class Tryout(models.Model):
    """A run of a student's own call or input. It is no attempt, and is deleted within minutes of the next one."""

    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="+")
    made = models.DateTimeField(default=timezone.now)
    transcript = models.TextField(default="")
    """A `trying.Transcript` as JSON. Empty while it waits."""
