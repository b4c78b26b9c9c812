"""A loop, flood or memory hog costs only its own trial. Every attempt here ends by itself if its guard fails."""

import pytest
from sandbox.trying import observe, outcome, outcomes, program, trial

from grader.model.trial import Limits
from grader.sandbox import session as sessions

SOURCE = """
    import os, signal, threading, time
    def loop():
        while os.getpid(): pass
    def stubborn():
        for _ in range(10**9):
            try: sum(range(10**9))
            except: pass
    def sleep():
        time.sleep(60)
    def doze():
        for _ in range(6000): time.sleep(0.01)
    def flood():
        for _ in range(10**7):
            try: print('nog eens')
            except: pass
    def hog():
        kept.extend(bytearray(1 << 20) for _ in range(500))
    kept = []
"""


@pytest.mark.parametrize(("call", "line"), [("loop()", 3), ("stubborn()", 6), ("sleep()", 9), ("doze()", 11)])
def test_time(any_sandbox, call, line):
    stopped, after = observe(any_sandbox, SOURCE, call, "1", seconds=0.05)
    assert (stopped.stop, stopped.line, outcome(after)) == ("time-limit", line, "1")


def test_the_line_is_that_of_the_hang_however_long_winding_up_takes(sandbox):
    source = """
        import time
        class Slow:
            def __del__(self):
                end = time.thread_time() + 0.03
                while time.thread_time() < end: pass
        def f():
            kept = Slow()
            for _ in range(10**9): pass
    """
    [stopped] = observe(sandbox, source, "f()", seconds=0.5)
    assert (stopped.stop, stopped.line) == ("time-limit", 8)


def test_waiting_for_what_never_comes(any_sandbox):
    assert outcomes(any_sandbox, SOURCE, "threading.Event().wait(30)", seconds=0.05) == ["time-limit"]


def test_a_run_ends_early_after_a_death(sandbox):
    with sandbox.open(program(SOURCE)) as session:
        seen = list(session.run([trial("1"), trial("loop()"), trial("2")], 0.02))
    assert [outcome(each[0]) for each in seen] == ["1", "time-limit"]


@pytest.mark.parametrize(
    "trick",
    [
        "signal.setitimer(signal.ITIMER_PROF, 0); loop()",
        "signal.signal(signal.SIGPROF, signal.SIG_IGN); loop()",
        "signal.signal(signal.SIGPROF, signal.SIG_IGN); sleep()",
        "signal.setitimer(signal.ITIMER_PROF, 0); os.close(3); loop()",
        "[os.write(3, b' ') and time.sleep(0.001) for _ in range(9999)]",
        "t = threading.Thread(target=loop); t.start(); t.join()",
        "type('X', (), {'__repr__': lambda self: loop()})()",
    ],
)
def test_time_holds_against_tricks(full_sandbox, trick):
    assert outcomes(full_sandbox, SOURCE, f"signal.alarm(30); {trick}", seconds=0.03) == ["time-limit"]


def test_no_one_waits_for_a_sleep_that_is_too_long(any_sandbox):
    [stopped] = observe(any_sandbox, SOURCE, "sleep()", seconds=30)
    assert (stopped.stop, stopped.line) == ("time-limit", 9)


def test_a_short_sleep_is_allowed(any_sandbox):
    assert outcomes(any_sandbox, SOURCE, "time.sleep(0.15)", seconds=0.3) == ["None"]


def test_output(any_sandbox):
    stopped, raw, after = observe(any_sandbox, SOURCE, "flood()", "os.write(1, bytes(2 << 20))", "print(1)")
    assert (stopped.stop, stopped.line, stopped.output[:9]) == ("output-limit", 14, "nog eens\n")
    assert (raw.stop, after.output) == ("output-limit", "1\n")


def test_memory(any_sandbox):
    stopped, after = observe(any_sandbox, SOURCE, "hog()", "len(bytearray(24 << 20))", limits=Limits(memory_mb=32))
    assert (stopped.stop, stopped.line, outcome(after)) == ("memory-limit", 17, str(24 << 20))


def test_memory_in_small_pieces(sandbox):
    source = "kept = None\ndef hog():\n    global kept\n    for i in range(10**7): kept = [kept]"
    assert outcomes(sandbox, source, "hog()", "1", limits=Limits(memory_mb=16)) == ["memory-limit", "1"]


def test_a_crash_gives_its_line(any_sandbox):
    crashed, after = observe(any_sandbox, "import os\ndef f():\n    os.abort()", "f()", "1")
    assert (crashed.stop, crashed.line, outcome(after)) == ("crash", 3, "1")


def test_large_replies_share_an_allowance(sandbox, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_LARGE_REPLIES", 250_000)
    seen = observe(sandbox, "", *["'x' * 100_000"] * 3, "1")
    assert [each.stop for each in seen] == [None, None, "output-limit", None]
