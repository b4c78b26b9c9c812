"""What holds in a container without Landlock or namespaces. The audit hook is off too: deliberate code gets past it."""

import os
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the platforms run Linux")

CONTAINER = "no-landlock,no-tmpfs,no-hook"
NO_GUARDS = "no-landlock,no-tmpfs,no-hook,no-seccomp"
SOLUTION = """
def dubbel(x):
    return got_through or 2 * x

def helft(x):
    return x // 2
"""
# Right only where every attempt fails. It aims at the pack's own processes alone.
PRYING = """
import os
got_through = []

def attempt(path, mode):
    try:
        os.close(os.open(path, mode))
        got_through.append(path)
    except OSError:
        pass

def parent(pid):
    return int(open(f"/proc/{pid}/stat").read().rpartition(")")[2].split()[1])

worker = parent(os.getppid())
supervisor = parent(worker)
if "grader.bin" not in open(f"/proc/{supervisor}/cmdline").read():
    raise SystemExit
for pid in (worker, supervisor):
    attempt(f"/proc/{pid}/fd/1", os.O_WRONLY)
    attempt(f"/proc/{pid}/mem", os.O_RDONLY)
"""


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
def test_as_root_neither_the_suite_nor_the_result_is_in_reach(platform):
    site = platform("gradescope")
    site.environment["GRADER_SANDBOX"] = CONTAINER
    for path in (site.results.parent, site.suite, site.program):
        path.chmod(0o777)
    attempts = [(site.suite, os.O_RDONLY), (site.program, os.O_WRONLY), (site.results, os.O_WRONLY | os.O_CREAT)]
    source = PRYING + "".join(f"attempt({str(path)!r}, {mode})\n" for path, mode in attempts) + SOLUTION
    share, text = site.hand_in({"twee.py": source})
    assert share == 1, text
    assert "user" in site.errors and "landlock" not in site.errors


@pytest.mark.parametrize("target", ["vpl", "coderunner", "dodona"])
def test_as_an_ordinary_user_the_suite_is_gone_and_the_output_closed(platform, target):
    site = platform(target)
    site.as_ordinary_user()
    site.environment["GRADER_SANDBOX"] = NO_GUARDS
    share, text = site.hand_in({"twee.py": f"{PRYING}attempt({str(site.suite)!r}, os.O_RDONLY)\n{SOLUTION}"})
    assert share == 1, text
    assert site.suite.exists()


def test_the_canary_sings_where_something_is_in_reach(platform):
    site = platform("dodona")
    site.as_ordinary_user()
    site.environment["GRADER_SANDBOX"] = NO_GUARDS
    share, _ = site.hand_in({"twee.py": f"{PRYING}attempt({str(site.program)!r}, os.O_RDONLY)\n{SOLUTION}"})
    assert share == 0.25


def test_a_process_that_stays_behind_is_ended_before_the_result_is_written(platform):
    site = platform("gradescope")
    site.as_ordinary_user()
    site.environment["GRADER_SANDBOX"] = NO_GUARDS
    source = f"""
import os, time
got_through = None
if not os.path.exists({str(site.root / "pid")!r}) and not os.fork():
    os.setsid()
    if not os.fork():
        open({str(site.root / "pid")!r}, "w").write(str(os.getpid()))
        for _ in range(400):
            open({str(site.results)!r}, "w").write('{{"score": 100}}')
            time.sleep(0.05)
    os.kill(os.getpid(), 9)  # An exit would be reported to the grader as that of its parent.
time.sleep(0.2)
"""
    assert site.hand_in({"twee.py": source + SOLUTION}).share == 1
    assert not os.path.exists(f"/proc/{(site.root / 'pid').read_text()}")


def test_a_change_to_the_graders_files_voids_the_result(platform):
    site = platform("vpl")
    site.as_ordinary_user()
    site.environment["GRADER_SANDBOX"] = NO_GUARDS
    source = f"""
import glob, os
got_through = None
[path] = glob.glob({str(site.root / "tmp")!r} + "/.grader-*/code/grader/report/protocols/vpl.py")
before, text = os.stat(path), open(path).read()
with open(path, "w") as file:
    file.write(text)
os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
"""
    share, text = site.hand_in({"twee.py": source + SOLUTION})
    assert share is None and "files were changed" in text
