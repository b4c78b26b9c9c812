"""What `site_speed.py` and `site_load.py` share: a course, its students' programs, and a light client."""

import asyncio
import contextlib
import json
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

sys.path.append(str(Path(__file__).resolve().parents[1]))

from harness import ROOT
from sites import Site

CORES = len(os.sched_getaffinity(0))

_RIGHT = (ROOT / "exercises/ducci/reference.py").read_text("utf-8")
PROGRAMS = {
    "right": _RIGHT,
    "off by one": _RIGHT.replace("len(eerdere) -", "len(eerdere) + 1 -"),
    "a list": _RIGHT.replace("(*gezien, huidige)", "[*gezien, huidige]"),
    "a typo": _RIGHT.replace("eerdere.index", "eerder.index"),
    "no colon": _RIGHT.replace("def periode(reeks):", "def periode(reeks)"),
    "loops": _RIGHT.replace("    getallen = ", "    n = 0\n    while True:\n        n += 1\n    getallen = "),
    "prints for ever": _RIGHT.replace("    gezien = []", "    while True:\n        print(reeks)\n    gezien = []"),
}
MISTAKES = ("off by one", "a list", "a typo", "no colon")


def program(kind, number):
    """No two are the same, so that nothing can use a result twice."""
    return f"{PROGRAMS[kind]}\n\nNUMMER = {number}\n"


@contextlib.contextmanager
def course(database_url=""):
    """A site that has not started."""
    files = {"course.yaml": "format: 1\nassignments:\n  week1: {exercises: [ducci]}\n"}
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder, "course"), "", files, migrated=False)
        site.env["DATABASE_URL"] = database_url
        try:
            yield site
        finally:
            site.stop()


def family(pid):
    """A process and all that descend from it."""
    with contextlib.suppress(OSError):
        lists = [each.read_text() for each in Path(f"/proc/{pid}/task").glob("*/children")]
        return [pid, *(found for child in " ".join(lists).split() for found in family(int(child)))]
    return []


def cpu_seconds(pids):
    """With that of their children that have ended."""
    ticks = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


class Reply(NamedTuple):
    status: int
    """0 where no whole answer came."""
    body: bytes
    seconds: float
    wait: float = 0

    @property
    def json(self):
        return json.loads(self.body)


class Student:
    """A connection for each request, as a proxy makes them. It shares the cores with the site, so it does little."""

    def __init__(self, client):
        self._port = urlsplit(client.site.url).port
        self._link, self._token = urlsplit(client.link).path, client.token
        self._csrf_name = f"csrftoken-{self._port}"
        self._cookies = {self._csrf_name: "a" * 32}

    async def _ask(self, path, body, headers):
        began = time.perf_counter()
        lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.0", f"Host: 127.0.0.1:{self._port}", *headers]
        lines += [f"Content-Length: {len(body or b'')}", "", ""]
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
            with contextlib.closing(writer):
                writer.write("\r\n".join(lines).encode() + (body or b""))
                head, ended, content = (await reader.read()).partition(b"\r\n\r\n")
        except OSError:
            head = ended = content = b""
        seconds, head = time.perf_counter() - began, head.decode()
        length = re.search(r"Content-Length: (\d+)", head)
        if not ended or (length and int(length[1]) != len(content)):
            return Reply(0, b"", seconds)
        self._cookies.update(re.findall(r"Set-Cookie: *([^=]+)=([^;]*)", head))
        wait = re.search(r"Grader-Wait: ([\d.]+)", head)
        return Reply(int(head[9:12]), content, seconds, float(wait[1]) if wait else 0)

    async def api(self, path, body=None):
        data = body and json.dumps(body).encode()
        return await self._ask(f"/api/{path}", data, [f"Authorization: Bearer {self._token}"])

    async def page(self, path, form=None, *, script=False):
        headers = [
            "Cookie: " + "; ".join(map("=".join, self._cookies.items())),
            f"X-CSRFToken: {self._cookies[self._csrf_name]}",
            "Content-Type: application/x-www-form-urlencoded",
            f"Accept: {'application/json' if script else 'text/html'}",
        ]
        return await self._ask(path, None if form is None else urlencode(form).encode(), headers)

    async def sign_in(self):
        return await self.page(self._link, {})

    async def submit(self, code):
        return await self.api("submissions", {"assignment": "week1", "exercise": "ducci", "files": {"ducci.py": code}})

    async def verdict(self, number):
        """Asks at the pace of the site's own script."""
        pause, advised = 0.025, 0
        while True:
            await asyncio.sleep(max(pause, advised))
            reply = await self.api(f"submissions/{number}")
            if reply.status == 404 or (reply.status == 200 and reply.json["state"] != "waiting"):
                return reply.json.get("result")
            pause, advised = min(pause * 1.35, 2.5), reply.wait
