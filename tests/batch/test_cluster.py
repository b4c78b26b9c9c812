"""A real scheduler and real workers, on this machine's loopback."""

import json
import os
import socket
import subprocess
import sys

import pytest
from harness import write

pytest.importorskip("distributed")
pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="needs full isolation"),
    pytest.mark.usefixtures("one_version"),
]

IMPATIENT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "3s"}

# Each ends when its standard input closes, so it cannot outlive the tests.
SCHEDULER = """
import asyncio, sys
from distributed import Scheduler
async def serve():
    options = dict(host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0", idle_timeout=600)
    async with Scheduler(**options) as scheduler:
        print(scheduler.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)
asyncio.run(serve())
"""
WORKER = """
import asyncio, sys
from distributed import Worker
async def serve():
    options = dict(host="127.0.0.1", nthreads=2, dashboard=False, dashboard_address="127.0.0.1:0", memory_limit=0)
    async with Worker(sys.argv[1], **options) as worker:
        print(worker.address, flush=True)
        await asyncio.to_thread(sys.stdin.read)
asyncio.run(serve())
"""


@pytest.fixture
def start(classroom, tmp_path_factory):
    """Gives the process and its address."""

    def start(script, *arguments, **env):
        home = tmp_path_factory.mktemp("dask")
        env = {**os.environ, **classroom.env, "DASK_TEMPORARY_DIRECTORY": str(home), **env}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        process = subprocess.Popen([sys.executable, "-c", script, *arguments], cwd=home, env=env, **pipes)
        classroom.started.append(process)
        return process, process.stdout.readline().strip()

    return start


def test_a_cluster_gives_the_same_as_this_machine_also_when_a_worker_is_killed(classroom, start):
    room = classroom
    room.hand_in({f"s{number:02}.py": (room.SLOW, room.SLOW, room.WRONG)[number % 3] for number in range(36)})
    room.batch("-j4", "-o", room.root / "hier")
    _, address = start(SCHEDULER)
    (doomed, _), _ = start(WORKER, address), start(WORKER, address)

    process = room.start("--cluster", address)
    room.wait(lambda: len(room.reports()) >= 4 and room.children(doomed.pid))
    doomed.kill()
    assert process.communicate(timeout=200)[1] == ""
    assert process.returncode == 0
    here = map(json.loads, (room.root / "hier/results.jsonl").open())
    for one, other in zip(room.results().values(), here, strict=True):
        assert one | {"provenance": None} == other | {"provenance": None}
    assert room.text("students/s02.html") == (room.root / "hier/students/s02.html").read_text(encoding="utf-8")
    room.assert_nothing_is_left()


def test_workers_must_be_there_and_prove_their_isolation_and_their_grader(classroom, start):
    classroom.hand_in({"an.py": classroom.RIGHT})
    _, address = start(SCHEDULER)
    assert "geen workers" in classroom.batch("--cluster", address, code=2, **IMPATIENT).stderr
    start(WORKER, address, GRADER_SANDBOX="portable")
    assert "--allow-limited" in classroom.batch("--cluster", address, code=2).stderr
    _, older = start("import grader.version\ngrader.version.VERSION = '0.9'" + WORKER, address)
    said = classroom.batch("--cluster", address, "--allow-limited", code=2).stderr
    assert older in said
    assert "versie 0.9" in said


def test_a_scheduler_that_does_not_answer(classroom):
    classroom.hand_in({"an.py": classroom.RIGHT})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "antwoordt geen" in classroom.batch("--cluster", address, code=2, **IMPATIENT).stderr


def test_without_dask_the_message_names_the_extra(classroom):
    classroom.hand_in({"an.py": classroom.RIGHT})
    path = [str(write(classroom.root / "zonder", {"distributed.py": "raise ImportError"})), os.getenv("PYTHONPATH")]
    done = classroom.batch("--cluster", "nergens", code=2, PYTHONPATH=os.pathsep.join(filter(None, path)))
    assert "extra `cluster`" in done.stderr
