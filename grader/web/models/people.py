"""Who takes part in the course, and what they sign in with."""

from django.db import models
from django.utils import timezone


class Role(models.TextChoices):
    STUDENT = "student"
    ASSISTANT = "assistant"
    TEACHER = "teacher"


class Group(models.Model):
    id: int
    name = models.CharField(max_length=200, unique=True)


class Member(models.Model):
    """A person in the course."""

    id: int
    identifier = models.CharField(max_length=200, unique=True)
    """The roster's `id`, by which `batch` and a gradebook know the student too."""
    name = models.CharField(max_length=200)
    role = models.CharField(max_length=20, choices=Role.choices, default=Role.STUDENT)
    group = models.ForeignKey(Group, null=True, on_delete=models.SET_NULL, related_name="members")
    group_id: int | None
    language = models.CharField(max_length=2, default="")
    """Empty until they choose one."""
    active = models.BooleanField(default=True)
    """Someone who has left cannot sign in, and keeps their work."""
    added = models.DateTimeField(default=timezone.now)

    @property
    def is_staff(self) -> bool:
        return self.role != Role.STUDENT

    @property
    def is_teacher(self) -> bool:
        return self.role == Role.TEACHER


class Credential(models.Model):
    """A personal link or a token for the API. The secret itself is shown once, and never stored."""

    class Kind(models.TextChoices):
        LINK = "link"
        TOKEN = "token"

    id: int
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="credentials")
    member_id: int
    kind = models.CharField(max_length=10, choices=Kind.choices)
    digest = models.CharField(max_length=64, unique=True)
    issued = models.DateTimeField(default=timezone.now)
    used = models.DateTimeField(null=True)
    """When someone last signed in with this link."""
    withdrawn = models.DateTimeField(null=True)
