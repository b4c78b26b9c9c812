"""One site for the whole run. This process has Django on the same database, so a test can also use the models.

Tests share it without cleaning up: each makes people of its own with `enrol`. One that changes the course's files,
stops the server or counts everyone takes `own_site`.
"""

import os
import runpy
import time
import uuid
from unittest import mock

import django
import pytest
from browser import DESKTOP
from django.conf import settings
from playwright.sync_api import expect
from sites import PATIENCE, Client, Site, new_database_url

_DATABASE_URL = new_database_url()
expect.set_options(timeout=1000 * PATIENCE)


def pytest_configure(config):
    config.addinivalue_line("markers", "any_database: proves nothing more on PostgreSQL, so CI runs it only on SQLite")


def _settings(**environment):
    with mock.patch.dict(os.environ, DATABASE_URL=_DATABASE_URL, **environment):
        return {name: value for name, value in runpy.run_module("grader.web.settings").items() if name.isupper()}


# Test modules import the models while they are collected, long before there is a site.
with mock.patch.dict(os.environ):
    settings.configure(**_settings(GRADER_DATA=os.devnull + "-data") | {"LOGGING_CONFIG": None})
    django.setup()
time.tzset()


@pytest.fixture(scope="session")
def site(tmp_path_factory, _own_cache):
    from django.db import connection

    with Site(tmp_path_factory.mktemp("course"), _DATABASE_URL) as site, pytest.MonkeyPatch.context() as patch:
        site.start()
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in this thread.
        own = _settings(GRADER_COURSE=str(site.folder / "course.yaml"))
        connection.settings_dict["NAME"] = own.pop("DATABASES")["default"]["NAME"]
        for name, value in own.items():
            setattr(settings, name, value)
        yield site
        connection.close()
    assert "Traceback" not in site.log, site.log


@pytest.fixture
def own_site(tmp_path):
    """Not started yet, and out of the models' reach."""
    with Site(tmp_path / "course") as site:
        yield site


@pytest.fixture
def enrol(site):
    """`enrol("teacher")` gives a new member's Client, signed in, with their row as `.member`."""
    from grader.web import credentials, people
    from grader.web.roster import RosterRow

    def enrol(role="student", name="Noor Peeters", group=None):
        (member,) = people.enrol([RosterRow(uuid.uuid4().hex[:12], name, role, group)])
        (link,), (token,) = (credentials.issue([member], kind) for kind in (credentials.LINK, credentials.TOKEN))
        client = Client(site, member.identifier, link, token).sign_in()
        client.member = member
        return client

    return enrol


@pytest.fixture
def student(enrol):
    return enrol()


@pytest.fixture
def visit(browser):
    """`visit(client, "/path", viewport=PHONE)` signs in with the link. Import `browser` into the test's module.

    An error in a script, a breach of the content security policy or a request to another host fails the test.
    """
    contexts, faults = [], []

    def visit(client, path="/", viewport=DESKTOP, **options):
        context = browser.new_context(viewport=viewport, base_url=client.site.url, **options)
        contexts.append(context)
        context.set_default_timeout(1000 * PATIENCE)
        own = (client.site.url, "data:")
        context.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda entry: "Content Security Policy" in entry.text and faults.append(entry.text))
        page = context.new_page()
        page.goto(client.link)
        page.locator("main button").click()
        page.wait_for_url(lambda url: "/enter/" not in url)
        if page.url != client.site.url + path:
            page.goto(path)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
