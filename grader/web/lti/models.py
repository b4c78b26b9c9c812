"""Platforms, their courses and people, and the marks that are owed to them."""

from django.db import models
from django.utils import timezone

from grader.web.lti import addresses
from grader.web.models import Member


class SigningKey(models.Model):
    """In the database, since workers on other machines sign with it too."""

    id: int
    private = models.TextField()
    public = models.TextField()
    made = models.DateTimeField(default=timezone.now)
    retired = models.DateTimeField(null=True)


class Invitation(models.Model):
    """Lets whoever has its address register one platform. The address is shown once, and never stored."""

    id: int
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()
    used = models.BooleanField(default=False)


class Platform(models.Model):
    """One registration of this site in an LMS."""

    id: int
    name = models.CharField(max_length=200)
    issuer = models.CharField(max_length=255)
    client_id = models.CharField(max_length=255)
    login_url = models.TextField()
    token_url = models.TextField()
    keys_url = models.TextField()
    audience = models.TextField(default="")
    """For token requests, where it is not `token_url`."""
    deployments: "models.JSONField[list[str]]" = models.JSONField(default=list)
    refused_deployment = models.CharField(max_length=255, default="")
    """The latest that came in a signed launch and is not among `deployments`, for a teacher to accept."""
    other_origins: "models.JSONField[list[str]]" = models.JSONField(default=list)
    """Where else it has its services. A hosted LMS has one issuer for all its customers, and an address for each."""
    failures = models.PositiveIntegerField(default=0)
    """How often in a row it has not answered when marks were sent."""
    paused_until = models.DateTimeField(null=True)
    problem = models.CharField(max_length=50, default="")
    """Why it is paused: a `connection.CallFailed.reason`, with its detail."""
    detail = models.TextField(default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["issuer", "client_id"], name="one_platform_for_a_client"),)

    @property
    def is_paused(self) -> bool:
        return self.paused_until is not None and self.paused_until > timezone.now()

    @property
    def origins(self) -> set[str]:
        """All that the site may call."""
        own = (self.issuer, self.login_url, self.token_url, self.keys_url, *self.other_origins)
        return {origin for origin in map(addresses.origin, own) if origin}


class LmsCourse(models.Model):
    """What LTI calls a context. Until a teacher here ties it, it is only a request, and no one gets in through it."""

    id: int
    platform = models.ForeignKey(Platform, on_delete=models.CASCADE, related_name="courses")
    platform_id: int
    deployment = models.CharField(max_length=255)
    context = models.CharField(max_length=255)
    title = models.CharField(max_length=200)
    tied = models.BooleanField(default=False)
    asked_by = models.CharField(max_length=200, default="")
    """The name of the instructor who came first. Emptied once it is tied."""
    asked = models.DateTimeField(default=timezone.now)
    roster_url = models.TextField(default="")
    columns_url = models.TextField(default="")
    scopes: "models.JSONField[list[str]]" = models.JSONField(default=list)
    """Of Assignment and Grade Services, as the latest launch gave them."""
    refreshed = models.DateTimeField(null=True)
    """When the roster and the columns were last asked for."""
    roster_read = models.DateTimeField(null=True)
    problem = models.CharField(max_length=50, default="")
    """Why the roster or the columns could not be read: a `connection.CallFailed.reason`, with its detail."""
    detail = models.TextField(default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["platform", "deployment", "context"], name="one_lms_course"),)

    @property
    def is_in_moodle(self) -> bool:
        """Moodle has no word for a non-editing teacher: its launch says instructor, and its roster says learner."""
        return "/mod/lti/services.php/" in self.roster_url

    def lock(self) -> None:
        """Until the transaction ends. Before anything else, or a launch and the roster can each wait for the other."""
        LmsCourse.objects.select_for_update(no_key=True).filter(id=self.id).first()


class Identity(models.Model):
    """Someone at an LMS, and who they are here."""

    id: int
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)
    member = models.ForeignKey(Member, on_delete=models.CASCADE, related_name="identities")
    member_id: int
    joined = models.BooleanField(default=False)
    """Whether a teacher joined it to someone from the site's own roster, whose name and role the LMS leaves alone."""
    name = models.CharField(max_length=200, default="")
    number = models.CharField(max_length=200, default="")
    """The student number that the LMS gives. It suggests whom to join, and proves nothing."""
    role = models.CharField(max_length=20, default="")
    """The highest in any tied course; empty for none. Only a change reaches the member, so a teacher's choice lasts."""
    language = models.CharField(max_length=2, default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["issuer", "subject"], name="one_identity"),)


class Enrolment(models.Model):
    id: int
    course = models.ForeignKey(LmsCourse, on_delete=models.CASCADE, related_name="enrolments")
    course_id: int
    identity = models.ForeignKey(Identity, on_delete=models.CASCADE, related_name="enrolments")
    identity_id: int
    role = models.CharField(max_length=20, default="")
    """Empty for someone who has left."""
    listed_as = models.CharField(max_length=20, default="")
    """The role in the latest roster."""
    launched = models.DateTimeField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["course", "identity"], name="one_enrolment"),)


class Launch(models.Model):
    """A launch that was accepted. It is kept for a while, so that its nonce cannot be used again."""

    id: int
    nonce = models.CharField(max_length=64, unique=True)
    made = models.DateTimeField(default=timezone.now, db_index=True)
    browser = models.CharField(max_length=64)
    """The digest of the secret that the browser got when it began."""
    ticket = models.CharField(max_length=64, default="", db_index=True)
    """The digest of what that browser can trade for a session, once. Empty if there is none."""
    enrolment = models.ForeignKey(Enrolment, null=True, on_delete=models.SET_NULL, related_name="+")
    assignment = models.CharField(max_length=200, default="")


class GradeColumn(models.Model):
    """What LTI calls a line item."""

    id: int
    course = models.ForeignKey(LmsCourse, on_delete=models.CASCADE, related_name="columns")
    course_id: int
    assignment = models.CharField(max_length=200)
    url = models.TextField(default="")
    """Empty for an activity that came without a column, until one is found or made."""
    link = models.CharField(max_length=255, default="")
    """The id of the activity, if it is known."""


class Delivery(models.Model):
    """What one column in the LMS has for one student, and whether it is owed something newer."""

    id: int
    column = models.ForeignKey(GradeColumn, on_delete=models.CASCADE, related_name="deliveries")
    column_id: int
    identity = models.ForeignKey(Identity, on_delete=models.CASCADE, related_name="deliveries")
    identity_id: int
    points = models.FloatField(null=True)
    maximum = models.FloatField(default=0)
    comment = models.TextField(default="")
    settled = models.BooleanField(default=True)
    """False from the start of a request until one succeeds, since one that fails may still have arrived."""
    timestamp = models.DateTimeField(null=True)
    """Of the latest request. The LMS refuses an earlier one that comes after it."""
    due = models.DateTimeField(null=True, db_index=True)
    """When to send. None if nothing is owed, or if the LMS has refused it too often."""
    version = models.PositiveIntegerField(default=0)
    """Rises with each change of the mark, so that one during a request is not taken for sent."""
    refusals = models.PositiveSmallIntegerField(default=0)
    problem = models.CharField(max_length=50, default="")
    """A `connection.CallFailed.reason`, with its detail."""
    detail = models.TextField(default="")

    class Meta:
        constraints = (models.UniqueConstraint(fields=["column", "identity"], name="one_delivery"),)
