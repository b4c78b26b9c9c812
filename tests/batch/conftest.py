"""A tiny exercise, and `grader batch` on it as a user runs it."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import GRADER, ROOT, run, write

EXERCISE = """
    format: 1
    title: Rekenen
    limits: {seconds: 0.25, memory_mb: 128}
    functions:
      dubbel:
        points: 2
        cases: |
          >>> dubbel(1)
          2
          >>> dubbel(2)
          4
        hidden: |
          >>> dubbel(7919)
          15838
      half:
        cases: |
          >>> half(8)
          4
"""


class Classroom:
    HALF = "def half(n):\n    return n // 2\n"
    RIGHT = "def dubbel(n):\n    return 2 * n\n" + HALF
    WRONG = "def dubbel(n):\n    return n * n\n" + HALF
    SLOW = "import time\ndef dubbel(n):\n    time.sleep(0.05)\n    return 2 * n\n" + HALF

    def __init__(self, root):
        self.root = root
        self.source, self.out, self.temporary = root / "klas", root / "uit", root / "tmp"
        self.exercise = write(root / "rekenen", {"exercise.yaml": EXERCISE})
        self.temporary.mkdir()
        self.env = {"TMPDIR": str(self.temporary)}
        self.started = []

    def hand_in(self, files):
        write(self.source, files)

    def arguments(self, *options):
        return ["batch", self.source, "-e", self.exercise, "-o", self.out, "--no-hints", *options]

    def batch(self, *options, code=0, **env):
        done = run(*self.arguments(*options), cwd=self.root, env={**self.env, **env})
        assert done.returncode == code, done.stdout + done.stderr
        assert "batch." not in done.stdout + done.stderr, "a phrase without words"
        return done

    def start(self, *options, **how):
        command = [*GRADER, *map(str, self.arguments(*options))]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.started.append(subprocess.Popen(command, env={**os.environ, **self.env}, cwd=self.root, **pipes | how))
        return self.started[-1]

    def results(self):
        return {line["student"]: line for line in map(json.loads, (self.out / "results.jsonl").open(encoding="utf-8"))}

    def scores(self):
        return {student: result["score"] for student, result in self.results().items()}

    def reports(self):
        return sorted(path.name for path in self.out.glob("students/*"))

    def text(self, name):
        return (self.out / name).read_text(encoding="utf-8")

    @staticmethod
    def wait(condition, seconds=90):
        deadline = time.monotonic() + seconds
        while not (answer := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.02)
        return answer

    def processes(self):
        """The parent of each living process that has this test's folder on its command line."""
        if sys.platform != "linux":
            pytest.skip("needs /proc")
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.fsencode(self.root) + b"/" in (entry / "cmdline").read_bytes():
                    found[int(entry.name)] = int((entry / "stat").read_text().rpartition(")")[2].split()[1])
        return found

    def children(self, pid):
        return [child for child, parent in self.processes().items() if parent == pid]

    def assert_nothing_is_left(self):
        self.wait(lambda: not self.processes() and not any(self.temporary.iterdir()), 30)


@pytest.fixture
def classroom(tmp_path):
    classroom = Classroom(tmp_path)
    yield classroom
    for process in classroom.started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def copy_of_the_grader(tmp_path_factory):
    home = tmp_path_factory.mktemp("copy")
    shutil.copytree(ROOT / "grader", home / "grader")
    return home


@pytest.fixture
def one_version(classroom, copy_of_the_grader):
    """Saving a source file makes another grader of it, which rightly grades anew and turns workers away."""
    classroom.env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(copy_of_the_grader), os.getenv("PYTHONPATH")]))


@pytest.fixture(scope="module")
def shared_classroom(tmp_path_factory):
    return Classroom(tmp_path_factory.mktemp("classroom"))
