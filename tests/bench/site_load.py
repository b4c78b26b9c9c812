"""A deadline: `python tests/bench/site_load.py`. It starts a site of its own on loopback, and loads it from here.

Each student signs in, reads the exercise, submits a mistake, waits for the hint, and submits a right program, with the
requests that a browser makes. One in ten loops or floods instead. At a third of the time a worker is killed. At two
thirds the database is stopped without warning and started again; on SQLite, by killing the site and its workers.

It fails where acknowledged work is lost or changed, a score differs from that of `check`, pages were slow, or feedback
stayed away. The workers need about a core for it, so run it on a quiet machine.
"""

import argparse
import asyncio
import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import quote

from site_rig import CORES, MISTAKES, PROGRAMS, Student, course, cpu_seconds, family, program

EXERCISE = "/assignments/week1/ducci/"
FLOOD = 80
"""Requests in a row, of which the limit on rate lets 60 in."""
QUICK_PAGE = 1.0
"""Seconds, for 95 of 100 pages."""
PATIENCE = 600
"""Seconds after the last student's arrival."""


class Postgres:
    """A throwaway server that listens only on a Unix socket, and waits for the disk as a real one does."""

    def __init__(self, folder):
        newest = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=shutil.which("initdb"))
        self._programs, self._folder = Path(newest or sys.exit("PostgreSQL is not installed")).parent, folder
        # It refuses to run as root.
        self._user = "postgres" if os.getuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self.url = f"postgresql://grader@{quote(folder, safe='')}/postgres"
        self._run("initdb", "-U", "grader", "-A", "trust", "-E", "UTF8", "--no-sync")

    def _run(self, name, *arguments):
        command = [self._programs / name, "-D", f"{self._folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "-w", "-l", f"{self._folder}/log", "-o", f"-k {self._folder} -c listen_addresses=", "start")

    def stop(self):
        self._run("pg_ctl", "-m", "immediate", "stop")


class Deadline:
    def __init__(self, site, postgres, seconds):
        self.site, self.postgres, self.seconds = site, postgres, seconds
        self.acknowledged = []
        self.times = defaultdict(list)
        self.statuses = Counter()
        self._numbers = itertools.count()

    def workers(self):
        started = family(self.site.processes[-1].pid)[1:]
        return [pid for pid in started if b"grader.web.supervisor" in _command_line(pid)]

    async def disasters(self):
        await asyncio.sleep(self.seconds / 3)
        # While it has a job, if one comes soon: a worker's sandbox then has a student's process.
        for _ in range(200):
            busiest = max(self.workers(), key=lambda pid: len(family(pid)))
            if len(family(busiest)) > min(len(family(pid)) for pid in self.workers()):
                break
            await asyncio.sleep(0.01)
        os.kill(busiest, signal.SIGKILL)
        await asyncio.sleep(self.seconds / 3)
        began = time.perf_counter()
        await asyncio.to_thread(self._restart)
        print(f"the database was away for {time.perf_counter() - began:.1f} s")

    def _restart(self):
        if self.postgres:
            self.postgres.stop()
            time.sleep(2)
            self.postgres.start()
        else:
            for pid in (self.site.processes[-1].pid, *self.workers()):
                os.kill(pid, signal.SIGKILL)
            self.site.processes.pop().wait()
            self.site.start("-j", CORES)

    async def insist(self, request, label=None):
        """Again while the site is away, as a student would."""
        while True:
            reply = await request()
            self.statuses[reply.status] += 1
            if reply.status not in (0, 503):
                self.times[label].append(reply.seconds)
                return reply
            await asyncio.sleep(1)

    async def attempt(self, student, kind, label):
        code, began = program(kind, next(self._numbers)), time.perf_counter()
        reply = await self.insist(lambda: student.page(f"{EXERCISE}submit", {"code": code}, script=True), "a receipt")
        assert reply.status == 201, reply
        update = reply.json
        self.acknowledged.append((student, int(update["poll"].split("/")[2]), kind, code))
        while update["stage"] == "waiting":
            update = await self.news(student, update)
        self.times[label].append(time.perf_counter() - began)
        while update["stage"] != "done":
            update = await self.news(student, update)
        if kind in MISTAKES:
            self.times["a hint"].append(time.perf_counter() - began)

    async def news(self, student, update):
        pause, advised = 0.025, 0
        while True:
            await asyncio.sleep(max(pause, advised))
            reply = await self.insist(lambda: student.page(f"{update['poll']}?seen={update['stage']}", script=True))
            if reply.status != 204:
                assert reply.status == 200, reply
                return reply.json
            pause, advised = min(pause * 1.35, 2.5), reply.wait

    async def flood(self, student):
        for _ in range(FLOOD):
            code = program("right", next(self._numbers))
            reply = await self.insist(lambda code=code: student.submit(code))
            assert reply.status in (201, 429), reply
            if reply.status == 201:
                self.acknowledged.append((student, reply.json["id"], "right", code))

    async def visit(self, student, number):
        draw = random.Random(number)
        await asyncio.sleep(draw.uniform(0, 0.9 * self.seconds))
        if number % 20 == 19:
            await self.flood(student)
            return
        assert (await self.insist(student.sign_in)).status == 302
        loops = number % 20 == 9
        for kind in ("loops", "prints for ever") if loops else (draw.choice(MISTAKES), "right"):
            for path in ("/", EXERCISE):
                assert (await self.insist(lambda path=path: student.page(path), "a page")).status == 200
            await self.attempt(student, kind, "a loop's verdict" if loops else "a verdict")
            await asyncio.sleep(draw.uniform(0, 0.05 * self.seconds))

    async def run(self, students, scores):
        """The faults."""
        faults = []
        visits = [asyncio.create_task(self.visit(student, number)) for number, student in enumerate(students)]
        await self.disasters()
        ended, waiting = await asyncio.wait(visits, timeout=self.seconds / 3 + PATIENCE)
        for visit in waiting:
            visit.cancel()
        for visit in ended:
            visit.result()
        if waiting:
            faults.append(f"{len(waiting)} students still waited for feedback, at a load of {os.getloadavg()[1]:.1f}")
        async with asyncio.timeout(PATIENCE):
            for student, number, kind, code in self.acknowledged:
                result = await student.verdict(number)
                if result is None or result["source"] != code:
                    faults.append(f"submission {number} is lost")
                elif result["score"] != scores[kind]:
                    faults.append(f"submission {number} ({kind}) has {result['score']}, and {scores[kind]} from check")
        return faults


def _command_line(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""


def checked(site, kind):
    (site.folder / "ducci.py").write_text(program(kind, 0), "utf-8")
    return json.loads(site.command("check", "ducci.py", "-f", "json").stdout)["score"]


def percentile(times, share):
    return sorted(times)[int(share * (len(times) - 1))]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=600, help="in which they come")
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        postgres = None
        if options.database == "postgresql":
            postgres = Postgres(stack.enter_context(tempfile.TemporaryDirectory()))
            postgres.start()
            stack.callback(postgres.stop)
        site = stack.enter_context(course(postgres.url if postgres else ""))
        site.start("-j", 0 if postgres else CORES)
        if postgres:
            site.spawn("worker", "-j", CORES, ready="The workers are running")
        students = [Student(client) for client in site.add(*["student"] * options.students)]
        scores = {kind: checked(site, kind) for kind in PROGRAMS}
        print(f"{options.students} students in {options.seconds:.0f} s, {options.database}, {CORES} cores")
        deadline, began = Deadline(site, postgres, options.seconds), time.perf_counter()
        faults = asyncio.run(deadline.run(students, scores))
        print(f"{len(deadline.acknowledged)} acknowledged; all checked after {time.perf_counter() - began:.0f} s")
        if postgres:
            web, workers = cpu_seconds([site.processes[0].pid]), cpu_seconds(family(site.processes[1].pid))
            print(f"CPU: web {web:.0f} s, workers {workers:.0f} s")
        if "Traceback" in site.log or deadline.statuses[500]:
            faults.append(site.log[-5000:])
    for label in sorted(filter(None, deadline.times)):
        usual, slow, worst = (percentile(deadline.times[label], share) for share in (0.5, 0.95, 1))
        print(f"{label}: median {usual:.3f} s, 95th percentile {slow:.3f} s, worst {worst:.1f} s")
    print("answers by status (0 is none):", dict(sorted(deadline.statuses.items())))
    if percentile(deadline.times["a page"], 0.95) > QUICK_PAGE:
        faults.append("pages were slow")
    print("\n".join(faults[:20]) or "Nothing is lost, every score equals that of check, and pages stayed quick.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
