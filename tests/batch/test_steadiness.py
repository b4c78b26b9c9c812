"""Unruly submissions and killed processes change nobody's grade."""

import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs the fork server and /proc")

# Each ends by itself, should the sandbox fail to stop it.
UNRULY = {
    "lus": "for _ in range(10**9): pass",
    "slaap": "import time; time.sleep(20)",
    "vloed": "for _ in range(10**4): print('x' * 10**4)",
    "geheugen": "b'x' * 400_000_000",
}


def test_unruly_submissions_cost_only_their_own_case(classroom):
    room = classroom
    for name, statement in UNRULY.items():
        source = f"def dubbel(n):\n    if n > 1:\n        return 2 * n\n    {statement}\n"
        room.hand_in({f"{name}.py": source + room.HALF})
        room.hand_in({f"{name}{number}.py": (room.RIGHT, room.WRONG)[number % 2] for number in range(4)})
    room.batch("-j5")
    for name in UNRULY:
        assert [room.scores()[f"{name}{end}"] for end in ("", 0, 1, 2, 3)] == [2.5, 3, 1.5, 3, 1.5]
    room.assert_nothing_is_left()


@pytest.mark.parametrize(("jobs", "depth"), [(2, 1), (2, 2), (1, 1)], ids=["worker", "its server", "the only server"])
def test_a_killed_process_has_its_submission_tried_again(classroom, jobs, depth):
    classroom.hand_in({f"s{number:02}.py": classroom.SLOW for number in range(6 * jobs)})
    process = classroom.start("-j", jobs)
    classroom.wait(lambda: len(classroom.reports()) >= 2)
    victim = process.pid
    for _ in range(depth):
        victim = classroom.children(victim)[0]
    os.kill(victim, signal.SIGKILL)
    assert process.wait(120) == 0
    assert list(classroom.scores().values()) == [3] * 6 * jobs
    classroom.assert_nothing_is_left()


FATAL = """
import os, signal
from grader.batch.tasks import GradeTask, Worker
from grader.cli.main import run

def do(self, task, do=Worker.do):
    if isinstance(task, GradeTask) and task.student == "bo":
        os.kill(os.getpid(), signal.SIGKILL)
    return do(self, task)

Worker.do = do
run()
"""


def test_a_submission_whose_workers_keep_dying_is_not_graded(classroom):
    room = classroom
    # So many that a worker has other tasks before and after the fatal one.
    others = ["an", *(f"s{number:02}" for number in range(16))]
    room.hand_in({f"{name}.py": room.RIGHT for name in (*others, "bo")})
    command = [sys.executable, "-c", FATAL, *map(str, room.arguments("-j2"))]
    ended = subprocess.run(command, env=os.environ | room.env, cwd=room.root, capture_output=True, timeout=120)
    assert ended.returncode == 3
    assert room.scores() == {"bo": None} | dict.fromkeys(others, 3)
    assert room.reports() == [f"{name}.html" for name in others]
    room.assert_nothing_is_left()
    assert "bo (rekenen): geen score" in room.batch().stdout
    assert room.scores()["bo"] == 3
