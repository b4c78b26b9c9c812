"""An LMS of its own for each test, on the shared site."""

from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from django.db.models import Q
from django.utils import timezone
from lti_platform import Click, Lms
from sites import Client, until

from grader.web import credentials
from grader.web.lti import courses
from grader.web.lti.models import Identity, LmsCourse, Platform
from grader.web.models import QueuedJob


class Tab:
    """A browser without script, in a tab of its own."""

    def __init__(self, lms, click):
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Accept-Language"] = "en"
        begun = self.session.get(lms.login_url(click), allow_redirects=False)
        assert begun.status_code == 302, begun.text
        self.form = lms.launch_form(dict(parse_qsl(urlsplit(begun.headers["Location"]).query)))
        self.launch_url = self.form.pop("launch_url")

    def finish(self, **changes):
        self.answer = self.session.post(self.launch_url, self.form | changes)
        return self.answer

    @property
    def signed_in(self):
        return self.session.get(self.launch_url.removesuffix("lti/launch")).status_code == 200


class TiedLms(Lms):
    """With the shortcuts that tests share."""

    def register(self):
        urls = {
            f"{name}_url": f"{self.url}/{path}" for name, path in (("login", "auth"), ("token",) * 2, ("keys",) * 2)
        }
        self.platform = Platform.objects.create(
            name="Proef", issuer=self.url, client_id=self.client_id, deployments=[self.deployment], **urls
        )
        self.course = LmsCourse.objects.create(
            platform=self.platform, deployment=self.deployment, context="course-1", title="Cursus", tied=True
        )
        self.course_page = f"/staff/lms/courses/{self.course.id}/"

    def begin(self, user, activity, **more):
        return Tab(self, Click(user, activity, **more))

    def open(self, user, activity, **more):
        tab = self.begin(user, activity, **more)
        tab.finish()
        return tab

    def identity(self, user):
        return Identity.objects.filter(issuer=self.url, subject=user.id).select_related("member").first()

    def member(self, user):
        return self.identity(user).member

    def client(self, user):
        """For handing in through the API."""
        return Client(self.site, token=credentials.issue([self.member(user)], credentials.TOKEN)[0])

    def refresh(self):
        courses.refresh(self.course)
        self.settle()
        self.course.refresh_from_db()

    def settle(self):
        """Until no job of LTI is running, or could be. The clock is read last, since a job that ends may add one."""
        starts = QueuedJob.objects.filter(kind__startswith="lti-").values_list("not_before", flat=True)
        until(lambda: all(start > timezone.now() for start in starts.all()))

    def paths(self, ending):
        return [at for at, path in self.requests if path.endswith(ending)]


@pytest.fixture
def new_lms(site):
    """`new_lms()` is not registered yet."""
    made = []

    def new_lms():
        made.append(TiedLms(site.url))
        made[-1].site = site
        return made[-1]

    yield new_lms
    for lms in made:
        lms.intercept = lambda path, request: None

    def nothing_runs():
        """A job that started while its platform is deleted would fail, and a verdict can bring a new one."""
        QueuedJob.objects.filter(kind__startswith="lti-", held_until=None).delete()
        return not QueuedJob.objects.filter(Q(kind__startswith="lti-") | Q(kind="verdict")).exists()

    until(nothing_runs)
    Platform.objects.all().delete()
    for lms in made:
        lms.stop()


@pytest.fixture
def lms(new_lms):
    made = new_lms()
    made.register()
    return made


@pytest.fixture
def teacher(enrol):
    """Of the site, reading English."""
    client = enrol("teacher", "Lena Maes")
    client.post("/language", {"language": "en"})
    return client
