"""A real `grader serve` with real workers, and a plain client for it.

With GRADER_TEST_POSTGRES set to the URL of a server's `postgres` database, each site gets a database of its own there.
"""

import atexit
import contextlib
import csv
import functools
import http.cookiejar
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from pathlib import Path
from typing import NamedTuple

from harness import GRADER, run, write
from ports import reserved_port

POSTGRES = os.environ.get("GRADER_TEST_POSTGRES")

HIDDEN = "4711"
"""In a hidden case of `som`, and nowhere else."""

SOM = f"""
    format: 1
    title: {{nl: De som, en: The sum}}
    statement: statement.md
    reference: reference.py
    functions:
      som:
        points: 10
        cases: |
          >>> som(3)
          6
          >>> som(0)
          0
        hidden: |
          >>> som({HIDDEN})
"""
RIGHT = "def som(n):\n    totaal = 0\n    for i in range(n + 1):\n        totaal += i\n    return totaal\n"
WRONG = RIGHT.replace("n + 1", "n")
"""Earns a quarter."""
LOOPS = "def som(n):\n    while True:\n        n += 1\n"

COURSE = {
    "course.yaml": """
        format: 1
        title: {nl: Programmeren 1, en: Programming 1}
        assignments:
          week1:
            title: {nl: Reeksen, en: Sequences}
            exercises: {som: 20, gemiddelde: 5}
            due: 2099-02-15 22:00
          files: {exercises: [nummeren]}
          best: {exercises: [som], counts: best}
          late: {exercises: [som], due: 2020-02-15 22:00, late: {per_day: 0%}}
          closed: {exercises: [som], due: 2020-02-15 22:00}
          exam: {title: Examen, exercises: [som], feedback: on-release, counts: best}
          future: {title: Verrassing, exercises: [som], opens: 2099-02-08 09:00}
    """,
    "exercises/som/exercise.yaml": SOM,
    "exercises/som/reference.py": "def som(n):\n    return n * (n + 1) // 2\n",
    "exercises/som/statement.md": "Tel de getallen van 1 tot en met $n$ op.\n\n<script>alert('statement')</script>\n",
}


PATIENCE = 300
"""Seconds that a test waits for what must happen. Only a failing test takes that long, however busy the machine."""


def until(condition, seconds=PATIENCE):
    """Its first true answer."""
    end, pause = time.monotonic() + seconds, 0.02
    while not (answer := condition()):
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.3)
    return answer


def new_database_url():
    """Empty for SQLite."""
    return urllib.parse.urlsplit(POSTGRES)._replace(path=f"/site_{uuid.uuid4().hex}").geturl() if POSTGRES else ""


@functools.cache
def _migrated(on_postgres):
    """A site with nothing but its tables. Copying those is much quicker than migrating."""
    site = Site(Path(tempfile.mkdtemp()), None if on_postgres else "", {})
    atexit.register(shutil.rmtree, site.folder)
    atexit.register(site.__exit__)
    site.data.mkdir()
    command = [sys.executable, "-P", "-m", "grader.web", "migrate", "--skip-checks"]
    subprocess.run(
        command, env=os.environ | site.env | {"GRADER_DATA": str(site.data)}, check=True, capture_output=True
    )
    return site


class Answer(NamedTuple):
    status: int
    text: str
    headers: dict
    url: str

    @property
    def json(self):
        return json.loads(self.text)


class Client:
    """One person's browser without script, and their token."""

    def __init__(self, site, id="", link="", token="", **_):
        self.site, self.id, self.link, self.token = site, id, link, token
        self.cookies = http.cookiejar.CookieJar()
        handlers = urllib.request.HTTPCookieProcessor(self.cookies), urllib.request.ProxyHandler({})
        self._opener = urllib.request.build_opener(*handlers)

    def request(self, method, path, body=None, headers=None):
        request = urllib.request.Request(self.site.url + path, body, headers or {}, method=method)
        try:
            answer = self._opener.open(request, timeout=PATIENCE)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return Answer(answer.status, answer.read().decode(errors="replace"), answer.headers, answer.url)

    def get(self, path, **headers):
        return self.request("GET", path, headers=headers)

    def post(self, path, fields=None, **headers):
        if not any("csrftoken" in cookie.name for cookie in self.cookies):
            self.get("/left")
        token = next(cookie.value for cookie in self.cookies if "csrftoken" in cookie.name)
        return self.request(
            "POST", path, urllib.parse.urlencode(fields or {}).encode(), {"X-CSRFToken": token, **headers}
        )

    def sign_in(self):
        assert self.post(urllib.parse.urlsplit(self.link).path).status == 200
        return self

    def api(self, path, body=None):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        return self.request("GET" if data is None else "POST", f"/api/{path}", data, headers)

    def submit(self, code, assignment="week1", exercise="som"):
        """The submission's id. `code` is a text, or texts by file name."""
        files = code if isinstance(code, dict) else {f"{exercise}.py": code}
        answer = self.api("submissions", {"assignment": assignment, "exercise": exercise, "files": files})
        assert answer.status == 201, answer.text
        return answer.json["id"]

    def keep_draft(self, *drafts, assignment="week1", gone=None, **fields):
        """As the page's script does. Each draft is a key, the number of its edit, and the code."""
        changes = {"gone": gone or {}}
        changes["drafts"] = [
            {"key": key, "edit": edit, "age": 0, "work": {"name": "som.py", "code": code, "modules": {}}}
            for key, edit, code in drafts
        ]
        return self.post(f"/assignments/{assignment}/som/draft", {"changes": json.dumps(changes), **fields}).status

    def wait(self, number, states=("done",)):
        return until(lambda: (answer := self.api(f"submissions/{number}").json)["state"] in states and answer)

    def graded(self, code, assignment="week1", exercise="som"):
        return self.wait(self.submit(code, assignment, exercise))


class Site:
    def __init__(self, folder, database_url=None, files=COURSE, *, migrated=True):
        """Without `migrated`, its first command finds no data folder and no tables."""
        self._migrated = migrated
        self.folder = write(folder, files)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data = self.folder / "site-data"
        self.url = None
        self.processes = []
        self.env = {"DATABASE_URL": new_database_url() if database_url is None else database_url}
        self.on_database("CREATE DATABASE {}")

    def on_database(self, statement):
        if self.env["DATABASE_URL"]:
            import psycopg

            with psycopg.connect(POSTGRES, autocommit=True) as connection:
                connection.execute(statement.format(urllib.parse.urlsplit(self.env["DATABASE_URL"]).path[1:]))

    def rows(self, statement):
        if url := self.env["DATABASE_URL"]:
            import psycopg

            connection = psycopg.connect(url, autocommit=True)
        else:
            connection = sqlite3.connect(self.data / "site.sqlite3", timeout=PATIENCE, isolation_level=None)
        with contextlib.closing(connection):
            return connection.execute(statement).fetchall()

    def settle(self):
        """Until all that was handed in has its verdict, its hint and its summary. A hint can change a mistake."""
        until(lambda: not self.rows("SELECT 1 FROM web_queuedjob WHERE kind NOT LIKE 'lti-%' LIMIT 1"))

    def stored_bytes(self):
        """Of SQLite's files. Closing one of them in this process would take away its connection's locks."""
        return subprocess.check_output(["cat", os.devnull, *self.data.glob("site.sqlite3*")])

    def _copy_tables(self):
        if self._migrated and not self.data.exists():
            template = _migrated(bool(self.env["DATABASE_URL"]))
            shutil.copytree(template.data, self.data)
            name = urllib.parse.urlsplit(template.env["DATABASE_URL"]).path[1:]
            self.on_database("DROP DATABASE {}")
            self.on_database("CREATE DATABASE {} TEMPLATE " + name)

    @property
    def log(self):
        return (self.folder / "log").read_text("utf-8")

    def spawn(self, *arguments, ready, env=None, program=GRADER):
        """A command that keeps running. Returns once it has printed something that matches `ready`."""
        with open(self.folder / "log", "ab") as log:
            before = len(self.log)
            command, env = [*program, *map(str, arguments)], {**os.environ, **self.env, **(env or {})}
            process = subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log)
        self.processes.append(process)
        found = until(lambda: re.search(ready, self.log[before:]) or process.poll() is not None)
        assert found is not True, self.log
        return found

    def start(self, *options, env=None):
        """Again on the same port, if it ran before."""
        if "--demo" not in options:
            self._copy_tables()
        port = urllib.parse.urlsplit(self.url).port if self.url else reserved_port()
        found = self.spawn("serve", "--port", port, "-j", 1, *options, ready=r"The site is at (\S+)\. ", env=env)
        self.url = self.url or found[1]
        return self

    def command(self, *arguments, **options):
        return run(*arguments, cwd=self.folder, **options | {"env": self.env | options.get("env", {})})

    def add(self, *roles):
        """A Client for each, through `grader people add`."""
        self._copy_tables()
        rows = [f"{uuid.uuid4().hex[:8]},Noor {number},{role}" for number, role in enumerate(roles)]
        done = self.command("people", "add", "-", stdin="\n".join(["id,name,role", *rows]))
        assert done.returncode == 0, done.stderr
        return [Client(self, **row) for row in csv.DictReader(io.StringIO(done.stdout))]

    def stop(self):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            process.wait(PATIENCE)
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.on_database("DROP DATABASE {} WITH (FORCE)")
