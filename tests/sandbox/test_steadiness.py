"""Whatever happens to a process, there is a right grade or none, and nothing is left behind."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from sandbox.trying import configured, eventually, is_running, observe, outcome, outcomes, program, run_all, trial

from grader.grading.grade import grade
from grader.model.errors import GraderError, Refusal
from grader.model.submission import Submission
from grader.sandbox import Sandbox, monitor

COUNTER = """
    import os, time
    calls = []
    def count(pause=0):
        time.sleep(pause)
        calls.append(1)
        return len(calls)
"""


def ask(session, call):
    return int(outcome(run_all(session, [trial(call)])[0][0]))


@pytest.mark.parametrize("victim", ["os.getpid()", "os.getppid()"])
def test_a_kill_from_outside_changes_nothing_not_even_state(victim):
    with Sandbox() as sandbox, sandbox.open(program(COUNTER)) as session:
        pid = ask(session, victim)
        assert ask(session, "count()") == 1
        running = session.run([trial("count()"), trial("count(0.2)"), trial("count(0.2)")], 5)
        first = next(running)
        os.kill(pid, signal.SIGKILL)
        assert [outcome(seen[0]) for seen in (first, *running)] == ["2", "3", "4"]


def test_a_server_that_died_between_students_is_replaced():
    with Sandbox() as sandbox:
        pid = int(outcomes(sandbox, "import os", "os.getppid()")[0])
        os.kill(pid, signal.SIGKILL)
        assert outcomes(sandbox, "", "1") == ["1"]


def test_repeated_kills_give_no_grade():
    with configured("no-seccomp,no-hook") as sandbox, pytest.raises(GraderError, match="killed"):
        outcomes(sandbox, "import os", "os.kill(os.getpid(), 9)")


def test_an_abandoned_run_does_not_answer_the_next(any_sandbox):
    with any_sandbox.open(program(COUNTER)) as session:
        next(session.run([trial("count()"), trial("count(30)")], 60))
        assert ask(session, "count()") == 1
        next(session.run([trial("count()")], 5))
        assert ask(session, "count()") == 3


def test_orders_larger_than_a_socket_holds(any_sandbox):
    trials = [trial("len(input())", stdin="x" * 100_000)] * 20
    assert set(outcomes(any_sandbox, "", *trials)) == {"100000"}


def test_threads_can_share_a_sandbox(sandbox):
    def grade(number):
        return outcomes(sandbox, f"import os\nx = {number}", "x", "os.abort()", "x")

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(grade, range(18))) == [[str(n), "crash", str(n)] for n in range(18)]


def test_threads_grade_at_once_each_with_its_own_sandbox(suite_of):
    suite = suite_of("forbid: [sum]\nfunctions:\n  f:\n    cases: |\n      >>> f(2)\n      4\n      >>> f(3)\n      9")
    sources = ["return n * n", "return sum([n] * n)", "return n + n", "return '\\d'[n]", "while n: pass"]

    def results(_):
        with Sandbox() as own:
            graded = [grade(suite, Submission("a.py", f"def f(n):\n  {body}".encode()), own) for body in sources]
        return [(result.score, [each.code for each in result.parts[0].findings]) for result in graded]

    alone, filters = results(0), warnings.filters[:]
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(results, range(3))) == [alone] * 3
    assert ([score for score, _ in alone], warnings.filters) == ([1, 0, 0.5, 0, 0], filters)


@pytest.mark.parametrize("choices", ["", "portable"])
def test_waiting_for_a_core_is_not_sleeping(choices):
    """Eight steps share one core, so each takes far longer on the clock than a sleeper gets."""
    source = "import time\ndef work():\n    end = time.thread_time() + 0.05\n    while time.thread_time() < end: pass"
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        with configured(choices) as sandbox, ThreadPoolExecutor(8) as pool:
            results = list(pool.map(lambda _: outcomes(sandbox, source, "work()", seconds=0.12), range(8)))
    finally:
        os.sched_setaffinity(0, cores)
    assert results == [["None"]] * 8


def test_a_suspended_process_is_not_sleeping(any_sandbox):
    source = (
        COUNTER
        + """
    def work():
        end = time.thread_time() + 0.1
        while time.thread_time() < end: pass
    """
    )
    with any_sandbox.open(program(source)) as session:
        pid = ask(session, "os.getpid()")
        os.kill(pid, signal.SIGSTOP)
        threading.Timer(1.6, os.kill, (pid, signal.SIGCONT)).start()
        [[seen]] = session.run([trial("work()")], 0.2)
    assert (outcome(seen), seen.seconds < 0.5) == ("None", True)


def test_the_seconds_of_a_step_include_its_sleep(any_sandbox):
    [seen] = observe(any_sandbox, COUNTER, "count(0.6)")
    assert 0.1 < seen.seconds < 1


def test_a_grader_that_looks_late_does_not_blame_a_step_for_the_next_ones(sandbox, monkeypatch):
    source = "import time\ndef work():\n    end = time.thread_time() + 0.08\n    while time.thread_time() < end: pass"
    looks, cpu_seconds = [], monitor._cpu_seconds

    def late(pid):
        looks.append(pid)
        time.sleep(0.6 * (len(looks) == 2))
        return cpu_seconds(pid)

    with sandbox.open(program(source)) as session:
        assert not session.loaded.incidents
        monkeypatch.setattr(monitor, "_cpu_seconds", late)
        assert [outcome(seen[0]) for seen in session.run([trial("work()")] * 4, 0.15)] == ["None"] * 4


@pytest.mark.parametrize("choices", ["", "no-tmpfs", "portable"])
def test_nothing_is_left(choices, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = set(os.listdir("/proc/self/fd"))
    with configured(choices) as sandbox:
        mess = "os.makedirs('a/' * 40); os.mkdir('closed', 0); os.abort()"
        _, pid = outcomes(sandbox, "import os", mess, "os.getpid()")
        unclosed = sandbox.open(program("import os"))
        other = ask(unclosed, "os.getpid()")
    assert not is_running(pid) and not is_running(other) and not list(tmp_path.iterdir())
    unclosed.restart()
    assert eventually(lambda: set(os.listdir("/proc/self/fd")) <= before)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_no_child_outlives_the_grader(number, tmp_path):
    script = """if True:
        import signal
        from grader.model.trial import *
        from grader.sandbox import Sandbox
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with Sandbox() as sandbox, sandbox.open(Program("import os, time")) as session:
                for seen in session.run([Trial((Step(call),)) for call in ("os.getpid()", "time.sleep(60)")], 60):
                    print(seen[0].value, flush=True)
        except KeyboardInterrupt:
            pass
    """
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", script], stdout=-1, stderr=-1, env=environment) as grader:
        child = int(grader.stdout.readline())
        grader.send_signal(number)
        assert grader.communicate() == (b"", b"")
    assert eventually(lambda: not is_running(child) and not list(tmp_path.iterdir()))


def test_a_python_that_cannot_be_used(tmp_path):
    (tmp_path / "old").write_text("#!/bin/sh\necho 3 8 /usr/bin/python3.8")
    (tmp_path / "old").chmod(0o755)
    cases = {tmp_path / "none": "python-missing", tmp_path: "not-python", "true": "not-python"}
    for path, key in {**cases, tmp_path / "old": "python-too-old"}.items():
        with pytest.raises(Refusal, match=f"sandbox.{key}"):
            Sandbox(str(path))


def test_the_portable_back_end_needs_nothing_of_unix():
    script = """if True:
        import os, psutil, select, signal, sys
        sys.modules.update(dict.fromkeys(["resource", "fcntl", "ctypes", "pwd", "grp"]))
        import subprocess
        del os.fork, os.posix_spawn, select.poll, signal.setitimer, signal.SIGPROF
        from grader.model.trial import *
        from grader.sandbox import Sandbox
        with Sandbox() as sandbox, sandbox.open(Program("x = 7")) as session:
            print(next(session.run([Trial((Step("x"),))], 5))[0].value)
    """
    environment = {**os.environ, "GRADER_SANDBOX": "portable"}
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment).stdout == b"7\n"


def test_a_file_that_cannot_be_prepared_gives_no_grade(sandbox):
    with pytest.raises(GraderError, match="OSError"):
        outcomes(sandbox, "", "1", files={"x" * 300: b""})


def test_the_hash_seed_can_be_chosen(sandbox):
    with Sandbox(hash_seed=1) as other:
        assert outcomes(other, "", "hash('a')") != outcomes(sandbox, "", "hash('a')")
