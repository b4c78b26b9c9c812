"""docs/site-service.md as it is written: the wheel outside the checkout, behind nginx with TLS, in a browser."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
import sysconfig
import zipfile

import pytest
from browser import browser  # noqa: F401
from harness import ROOT
from playwright.sync_api import expect
from sites import PATIENCE, RIGHT, until

PAGE = (ROOT / "docs/site-service.md").read_text("utf-8")
NGINX = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


def replaced(text, replacements):
    for old, new in replacements.items():
        text = text.replace(old, str(new))
    return text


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


@pytest.mark.skipif(not NGINX or not shutil.which("openssl"), reason="no nginx or openssl")
@pytest.mark.any_database
def test_the_wheel_behind_nginx(own_site, installed, browser, tmp_path):  # noqa: F811
    inner, outer, plain = free_ports(3)
    url = f"https://localhost:{outer}"
    here = {
        "https://prog1.example.org": url,
        "prog1.example.org": "localhost",
        "listen 443": f"listen 127.0.0.1:{outer}",
        "listen 80": f"listen 127.0.0.1:{plain}",
        ":8000": f":{inner}",
        "--port 8000": f"--port {inner}",
        "/etc/ssl/grader": tmp_path,
        "/var/log/nginx": tmp_path,
        "/srv/grader/data": own_site.data,
    }
    start = shlex.split(replaced(re.search(r"^ExecStart=\S+ (.*)", PAGE, re.M)[1], here))
    own_site.spawn(*start, "-j", 1, ready="The site is at", program=installed)
    (student,) = own_site.add("student")
    assert student.link.startswith(url)

    certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run(certificate.split(), cwd=tmp_path, check=True, capture_output=True)
    folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    documented = replaced(re.search(r"```nginx\n(.*?)```", PAGE, re.S)[1], here)
    around = f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {folders}\n{documented}}}"
    (tmp_path / "nginx.conf").write_text(around)
    own_site.processes.append(subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors.log"]))
    until((tmp_path / "pid").exists)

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

        own_site.processes[0].terminate()
        own_site.processes[0].wait()
        assert page.goto(student.link).status == 502
    own_site.stop()
    logs = (tmp_path / "grader.log").read_text() + (tmp_path / "errors.log").read_text() + own_site.log
    assert "POST /enter/..." in logs
    assert student.link.rpartition("/")[2] not in logs
