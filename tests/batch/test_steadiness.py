"""Unruly submissions and killed processes change nobody's grade."""

import contextlib
import os
import signal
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


def test_a_submission_whose_workers_keep_dying_is_not_graded(classroom):
    room = classroom
    room.hand_in({"an.py": room.RIGHT, "bo.py": room.SLOW.replace("0.05", "0.8")})
    process = room.start("-j2")
    room.wait(room.reports)

    def kill_workers():
        for worker in room.children(process.pid):
            with contextlib.suppress(ProcessLookupError):
                os.kill(worker, signal.SIGKILL)
        return process.poll() is not None

    room.wait(kill_workers)
    assert process.returncode == 3
    assert room.scores() == {"an": 3, "bo": None}
    assert room.reports() == ["an.html"]
    assert "bo (rekenen): geen score" in room.batch().stdout
    assert room.scores()["bo"] is not None
