"""`grader serve` and `grader worker` as processes: starting, refusing, changing files, and being killed."""

import contextlib
import copy
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import run, write
from ports import reserved_port
from sites import COURSE, POSTGRES, RIGHT, SOM, WRONG, Client, until


def children(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for each in lists for child in each.read_text().split()]


def kill_all(site):
    """The commands that this site started, with their workers."""
    for process in site.processes:
        for pid in (process.pid, *children(process.pid)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        process.wait()
    site.processes = []


def test_what_was_acknowledged_survives_kill_9(own_site):
    student, looper = own_site.add("student", "student")
    own_site.start("-j", 0)
    waiting = student.submit(WRONG)
    assert student.api(f"submissions/{waiting}").json | {"received": 0} == {
        "id": waiting,
        "state": "waiting",
        "result": None,
        "assignment": "week1",
        "exercise": "som",
        "received": 0,
    }
    assert student.api(f"submissions/{waiting}").headers["Grader-Wait"] == "0.00"
    kill_all(own_site)

    own_site.start("-j", 0).spawn("worker", "-j", 1, ready="The workers are running")
    assert student.wait(waiting)["result"]["score"] == 2.5
    running = looper.submit("import time\ndef som(n): time.sleep(.5)")
    student.graded(RIGHT)
    kill_all(own_site)

    own_site.start()
    assert looper.wait(running, ("graded", "done"))["result"]["status"] == "failed"
    workers = children(own_site.processes[0].pid)
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
    assert student.graded(RIGHT)["result"]["score"] == 10

    workers = children(own_site.processes[0].pid)
    own_site.processes[0].kill()
    until(lambda: not any(is_running(pid) for pid in workers))
    assert "Traceback" not in own_site.log


@pytest.mark.skipif(not POSTGRES, reason="only PostgreSQL has connections to lose")
def test_the_site_and_its_workers_outlast_the_databases_absence(own_site):
    (student,) = own_site.start().add("student")
    student.graded(RIGHT)
    own_site.on_database("ALTER DATABASE {} ALLOW_CONNECTIONS false")
    own_site.on_database("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{}'")
    until(lambda: student.get("/healthz").status == 503 and "A worker waits for the database" in own_site.log)
    assert student.api("submissions", {}).json["error"] == "unavailable"
    own_site.on_database("ALTER DATABASE {} ALLOW_CONNECTIONS true")
    assert student.graded(RIGHT)["result"]["score"] == 10
    assert "Traceback" not in own_site.log


def test_a_second_web_process_serves_the_same_site(site, student):
    port = reserved_port()
    site.spawn("serve", "-j", 0, "--port", port, "--url", site.url, ready="The site is at")
    with site.processes.pop() as second:
        try:
            same = copy.copy(student)
            same.site = SimpleNamespace(url=f"http://127.0.0.1:{port}")
            number = int(same.post("/assignments/week1/som/submit", {"code": RIGHT}).url.split("/")[-2])
            assert student.wait(number)["result"]["score"] == 10
        finally:
            second.terminate()


def is_running(pid):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def test_changed_files_are_picked_up_and_faulty_ones_leave_the_last_good_version(own_site):
    own_site.start()
    student, teacher = (each.sign_in() for each in own_site.add("student", "teacher"))
    assert own_site.data.stat().st_mode & 0o077 == 0

    write(own_site.folder, {"exercises/som/exercise.yaml": SOM.replace("points: 10", "points: 4")})
    until(lambda: "The changed course is in force" in own_site.log)
    assert student.graded(RIGHT)["result"]["score"] == 4

    retitled = COURSE["course.yaml"].replace("Reeksen", "Sommen")
    write(own_site.folder, {"exercises/som/reference.py": "def som(n): return 1 / 0", "course.yaml": retitled})
    until(lambda: "De laatste goede versie blijft gelden" in teacher.get("/").text)
    assert "exercise.yaml" in teacher.get("/").text
    assert "laatste goede" not in student.get("/").text

    own_site.stop()
    write(own_site.folder, {"course.yaml": "format: 1\nassignments: ["})
    own_site.start()
    assert "course.yaml:" in teacher.get("/").text
    assert student.graded(RIGHT)["result"]["score"] == 4

    write(own_site.folder, COURSE | {"course.yaml": retitled})
    until(lambda: "laatste goede" not in teacher.get("/").text)
    assert "Sommen" in student.get("/").text


@pytest.mark.parametrize(
    ("arguments", "env", "words"),
    [
        (["serve", "--course", "elders.yaml"], {}, "There is no `elders.yaml`"),
        (["serve", "--port", 0, "--course", "faulty.yaml"], {}, "faulty.yaml:2"),
        (["serve", "--url", "https://example.org/prog1"], {}, "without a path"),
        (["serve", "--port", 0, "--data", "."], {}, "a folder of its own"),
        (["serve", "--port", 0], {"DATABASE_URL": "mysql://x"}, "must start with `postgresql://`"),
        (["serve", "--port", 0], {"GRADER_SANDBOX": "no-landlock"}, "limited isolation"),
        (["worker"], {"GRADER_SANDBOX": "portable"}, "limited isolation"),
        (["serve", "--port", 0, "--demo", "--url", "https://a.invalid"], {"GRADER_SANDBOX": "portable"}, "limited"),
    ],
)
@pytest.mark.any_database
def test_it_refuses_to_start_and_says_why(own_site, arguments, env, words):
    write(own_site.folder, {"faulty.yaml": "format: 1\nassignments: 5"})
    done = own_site.command(*arguments, env=env)
    assert done.returncode == 2
    assert words in done.stderr


@pytest.mark.any_database
def test_a_port_in_use_and_a_real_sites_data(site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = site.command("serve", "--port", taken.getsockname()[1])
    assert (done.returncode, "Address already in use" in done.stderr) == (2, True)
    assert "data of a real site" in site.command("serve", "--demo", "--port", 0, "--data", site.data).stderr


@pytest.mark.any_database
def test_people_add_in_the_wrong_folder_makes_nothing(tmp_path):
    assert run("people", "add", "-", stdin="id,name\n1,Noor", cwd=tmp_path).returncode == 2
    assert list(tmp_path.iterdir()) == []


@pytest.mark.any_database
def test_the_demo_runs_on_loopback_with_limited_isolation_and_leaves_nothing(own_site, tmp_path):
    (tmp_path / "tmp").mkdir()
    own_site.start("--demo", env={"GRADER_SANDBOX": "no-landlock", "TMPDIR": str(tmp_path / "tmp")})
    links = dict(re.findall(r"Enter as an? (\w+): (\S+)", own_site.log))
    student, teacher = (Client(own_site, link=links[role]).sign_in() for role in ("student", "teacher"))
    until(lambda: "<b>10</b>" in student.get("/assignments/week1/").text)
    assert "Klassen" in teacher.get("/assignments/week3/").text
    own_site.stop()
    assert list((tmp_path / "tmp").glob("grader-demo*")) == []
    assert not own_site.data.exists()


@pytest.mark.parametrize("command", [["check", "--deploy", "--fail-level", "WARNING"], ["makemigrations", "--check"]])
def test_django_finds_nothing_wrong(site, command):
    env = {**os.environ, **site.env, "GRADER_DATA": str(site.data), "GRADER_URL": "https://prog1.example.org"}
    del env["DJANGO_ALLOW_ASYNC_UNSAFE"]
    done = subprocess.run([sys.executable, "-m", "grader.web", *command], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"no issues \(0 silenced\)|No changes detected", done.stdout)
