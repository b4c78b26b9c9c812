"""What staff write and ask for. Their decisions on marks are in `web.models`."""

from typing import Any

from django.db import models
from django.utils import timezone

from grader.web.models import Member, StoredResult, StoredSubmission


class LogEntry(models.Model):
    """One change, made by `log.entry`. It is never changed, and goes only when its student is erased."""

    id: int
    made = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="+")
    by_id: int | None
    """None for a command, the course's files or the LMS."""
    kind = models.CharField(max_length=100)
    """The key of the phrase that says what changed."""
    member = models.ForeignKey(Member, null=True, on_delete=models.CASCADE, related_name="+")
    member_id: int | None
    group = models.CharField(max_length=200, default="")
    assignment = models.CharField(max_length=200, default="")
    exercise = models.CharField(max_length=200, default="")
    old: "models.JSONField[Any]" = models.JSONField(null=True)
    new: "models.JSONField[Any]" = models.JSONField(null=True)
    reason = models.TextField(default="")


class KnownTerms(models.Model):
    """An assignment's deadlines and points as the course last had them, to log what the next edition changes."""

    assignment = models.CharField(max_length=200, primary_key=True)
    terms: "models.JSONField[dict[str, Any]]" = models.JSONField()


class SharedComment(models.Model):
    """Written once for a mistake. Each attempt that it reaches gets a Comment, so a regrade takes none away."""

    id: int
    assignment = models.CharField(max_length=200)
    exercise = models.CharField(max_length=200)
    mistake = models.CharField(max_length=32)
    """`SeenMistake.key`."""
    text = models.TextField()
    reaches_later = models.BooleanField(default=False)
    """Whether whoever makes the mistake afterwards gets it too."""
    by = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="+")
    by_id: int | None
    made = models.DateTimeField(default=timezone.now)
    withdrawn = models.DateTimeField(null=True)


class Comment(models.Model):
    id: int
    submission = models.ForeignKey(StoredSubmission, on_delete=models.CASCADE, related_name="+")
    submission_id: int
    line = models.PositiveIntegerField(null=True)
    """None for the attempt as a whole."""
    text = models.TextField()
    shared = models.ForeignKey(SharedComment, null=True, on_delete=models.CASCADE, related_name="copies")
    shared_id: int | None
    by = models.ForeignKey(Member, null=True, on_delete=models.SET_NULL, related_name="+")
    by_id: int | None
    made = models.DateTimeField(default=timezone.now)
    read = models.DateTimeField(null=True)
    withdrawn = models.DateTimeField(null=True)


class ResultSummary(models.Model):
    """What the pages about a class need of one result, which is too large to read a thousand of."""

    result = models.OneToOneField(StoredResult, primary_key=True, on_delete=models.CASCADE, related_name="summary")
    result_id: int
    final = models.BooleanField()
    """False while the result's hint may still change what its mistakes are."""
    content = models.TextField()
    """A `summaries.AttemptSummary`, as JSON."""


class Task(models.Model):
    """Long work on one assignment that staff have asked for, with what goes in and comes out as TaskFiles."""

    class Kind(models.TextChoices):
        SIMILARITY = "similarity"
        UPLOAD = "upload"

    id: int
    kind = models.CharField(max_length=20, choices=Kind.choices)
    assignment = models.CharField(max_length=200)
    options: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict)
    asked = models.DateTimeField(default=timezone.now)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    finished = models.DateTimeField(null=True)
    fault = models.TextField(default="")
    outcome: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["kind", "assignment"], name="one_task_of_a_kind"),)


class TaskFile(models.Model):
    """In the database, since a worker may be on another machine."""

    id: int
    task = models.ForeignKey(Task, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=50)
    content = models.BinaryField()

    class Meta:
        constraints = (models.UniqueConstraint(fields=["task", "name"], name="one_file_of_a_name"),)
