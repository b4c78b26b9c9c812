"""docs/site-service.md as it is written: the wheel outside the checkout, behind nginx with TLS, in a browser."""

import subprocess
import sys
import sysconfig
import zipfile

import pytest
from browser import browser  # noqa: F401
from harness import ROOT
from playwright.sync_api import expect
from proxy import needs_nginx, start_behind_nginx
from sites import PATIENCE, RIGHT


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A Python that has the wheel and this environment's libraries, but not the checkout."""
    build = [sys.executable, "-m", "build", "--no-isolation", "--wheel", "-o", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    (libraries,) = (tmp_path / "venv").glob("lib/python*/site-packages")
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel:
        wheel.extractall(libraries)
    monkeypatch.setenv("PYTHONPATH", sysconfig.get_path("purelib"))
    python = str(tmp_path / "venv/bin/python")
    where = subprocess.check_output([python, "-P", "-c", "import grader; print(grader.__file__)"], text=True)
    if not where.startswith(str(libraries)):
        pytest.skip("this environment has the grader installed among its libraries, not editable")
    return [python, "-P", "-m", "grader"]


@needs_nginx
@pytest.mark.any_database
def test_the_wheel_behind_nginx(own_site, installed, browser, tmp_path):  # noqa: F811
    url = start_behind_nginx(own_site, tmp_path, installed).url
    (student,) = own_site.add("student")
    assert student.link.startswith(url)

    with browser.new_context(ignore_https_errors=True, base_url=url) as context:
        context.set_default_timeout(1000 * PATIENCE)
        page = context.new_page()
        answers = []
        page.on("response", answers.append)
        page.goto(student.link)
        page.locator("main button").click()
        page.locator("a[href='/assignments/week1/som/']").click()
        page.locator(".ace_content").click()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(RIGHT)
        page.locator("#submit").click()
        expect(page.locator("#score")).to_contain_text("20 / 20")
        assert [answer.url for answer in answers if answer.status >= 400] == []
        assert "max-age" in answers[0].headers["strict-transport-security"]
        assert [(each["name"][:7], each["secure"]) for each in context.cookies()] == [("__Host-", True)] * 2

        own_site.processes[-1].terminate()
        own_site.processes[-1].wait()
        assert page.goto(student.link).status == 502
        assert page.evaluate("fetch('/favicon.ico').then(answer => answer.status)") == 502
        assert page.goto("/lti/register?invitation=unused").status == 502
    own_site.stop()
    logs = (tmp_path / "grader.log").read_text() + (tmp_path / "errors.log").read_text() + own_site.log
    assert "POST /enter/..." in logs
    assert "invitation" not in logs
    assert student.link.rpartition("/")[2] not in logs
