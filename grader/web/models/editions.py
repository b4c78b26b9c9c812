"""The last good version of the course's files. `edition` reads it, and `watcher` writes it."""

from django.db import models
from django.utils import timezone


class StoredEdition(models.Model):
    """At most one row. It can always be made again from the files, so a backup does not need it."""

    id: int
    stamp = models.CharField(max_length=100)
    """Changes with the content."""
    content = models.BinaryField()
    made = models.DateTimeField(default=timezone.now)
    problems: "models.JSONField[list[str]]" = models.JSONField(default=list)
    """What is wrong with the files as they are now, a line each."""
