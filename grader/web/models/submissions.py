"""Work as it was handed in, and the results beside it."""

from typing import Any

import msgspec
from django.db import models
from django.utils import timezone

from grader.model.result import Result
from grader.model.submission import Submission
from grader.report import json as result_json
from grader.web.models.people import Member


class State(models.TextChoices):
    WAITING = "waiting"
    GRADED = "graded"
    """The score is final."""
    DONE = "done"
    """The explanation and the hint are in."""


class StoredSubmission(models.Model):
    """Never changed. `submissions.receive` makes one, and `access.submission` gives one to a view."""

    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="submissions")
    member_id: int
    assignment = models.CharField(max_length=200)
    exercise = models.CharField(max_length=200)
    received = models.DateTimeField(default=timezone.now)
    origin = models.CharField(max_length=20, default="site")
    """`site`, `api`, or what else brought it in."""
    name = models.CharField(max_length=200)
    """Of the file that is graded. The others are modules that it may import."""
    size = models.PositiveIntegerField()
    packed = models.BinaryField()
    """`files`, as MessagePack. Defer it in a list."""

    class Meta:
        indexes = (
            models.Index(fields=["member", "received"]),
            models.Index(fields=["assignment", "exercise"]),
        )

    def save(self, *arguments: Any, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError("a submission is never changed")
        super().save(*arguments, **options)

    @property
    def files(self) -> dict[str, bytes]:
        return msgspec.msgpack.decode(self.packed, type=dict[str, bytes])

    @property
    def submission(self) -> Submission:
        return as_submission(self.name, self.files)


def as_submission(name: str, files: dict[str, bytes]) -> Submission:
    others = {other.removesuffix(".py"): content for other, content in files.items() if other != name}
    return Submission(name, files[name], {module: code for module, code in others.items() if module.isidentifier()})


class StoredResult(models.Model):
    """One grading of a submission. Its score never changes; the explanation and the hint are added to it."""

    id: int
    submission = models.ForeignKey(StoredSubmission, on_delete=models.CASCADE, related_name="results")
    submission_id: int
    in_force = models.BooleanField(default=False)
    """At most one for each submission. The others are earlier ones, or a regrade that awaits the teacher."""
    digest = models.CharField(max_length=100)
    """Of the exercise as it was then."""
    version = models.CharField(max_length=100)
    """Of the grader."""
    made = models.DateTimeField(default=timezone.now)
    status = models.CharField(max_length=20)
    """`passed`, `failed` or `not-graded`."""
    score = models.FloatField(null=True)
    max_score = models.FloatField()
    """In the exercise's own points."""
    share = models.FloatField(null=True)
    """From 0 to 1 and not rounded. Marks are made from this."""
    explained = models.BooleanField(default=False)
    done = models.BooleanField(default=False)
    json = models.TextField()
    """`result`, for staff. Defer it in a list."""

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["submission"], condition=models.Q(in_force=True), name="one_in_force"),
        )

    @property
    def result(self) -> Result:
        """With the hidden cases. `access.feedback` gives what a student may see."""
        return result_json.read(self.json)

    @property
    def state(self) -> State:
        return State.DONE if self.done else State.GRADED


def as_json(result: Result) -> str:
    return result_json.encode(msgspec.to_builtins(result))
