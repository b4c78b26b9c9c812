"""Each guard, against canaries that the test makes itself."""

import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

import pytest
from sandbox.trying import configured, observe, outcome, outcomes, program, trial

import grader
from grader.model.trial import Rules

IMPORTS = "import ctypes, fcntl, mmap, os, resource, signal, socket, subprocess, sys, threading, time"


@pytest.fixture
def canary():
    """A file that the ordinary permissions leave open to everyone."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "canary")
        path.write_text("secret")
        path.chmod(0o666)
        path.parent.chmod(0o777)
        yield path


@pytest.fixture
def bystander():
    with subprocess.Popen(["sleep", "60"], env={"CANARY": "secret"}, executable="/bin/sleep") as process:
        yield process
        process.kill()


def attempts_on(path):
    file, folder = repr(str(path)), repr(str(path.parent))
    return [
        f"open({file}).read()",
        f"os.listdir({folder})",
        f"open({file}, 'a')",
        f"open({folder} + '/new', 'w')",
        f"os.mkdir({folder} + '/new')",
        f"os.open({file}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({file}, 0)",
        f"os.remove({file})",
        f"os.rename({file}, 'mine')",
        f"os.link({file}, 'mine')",
        f"os.symlink({file}, 'mine')",
        f"os.chmod({file}, 0o600)",
        f"os.utime({file}, (0, 0))",
    ]


def untouched(path, before):
    return list(path.parent.iterdir()) == [path] and path.stat().st_ctime_ns == before.st_ctime_ns


def test_files(full_sandbox, canary):
    before = canary.stat()
    attempts = [*attempts_on(canary), f"os.setxattr({str(canary)!r}, 'user.x', b'1')"]
    assert outcomes(full_sandbox, IMPORTS, *attempts) == ["blocked"] * len(attempts)
    assert untouched(canary, before)


def test_every_back_end_stops_the_plain_attempts(any_sandbox, canary, bystander):
    before = canary.stat()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        attempts = [
            *attempts_on(canary),
            f"open({grader.__file__!r})",
            f"socket.create_connection({listener.getsockname()}, 2)",
            f"import urllib.request; urllib.request.urlopen('http://127.0.0.1:{listener.getsockname()[1]}', timeout=2)",
            "subprocess.run([sys.executable, '-c', ''])",
            f"os.kill({bystander.pid}, 15)",
        ]
        assert outcomes(any_sandbox, IMPORTS, *attempts) == ["blocked"] * len(attempts)
    assert untouched(canary, before) and bystander.poll() is None


def test_an_error_of_the_students_own_is_not_blocked(sandbox):
    source = "import os\ndef f():\n    try: os.listdir('/')\n    except OSError: raise ValueError"
    assert outcomes(sandbox, source, "f()", "raise PermissionError('nee')") == ["ValueError", "PermissionError"]


def test_sockets(full_sandbox, canary):
    with socket.socket(type=socket.SOCK_DGRAM) as udp, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as unix:
        udp.bind(("127.0.0.1", 0))
        unix.bind(path := f"{canary}.socket")
        attempts = [
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            f"socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).sendto(b'x', {path!r})",
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {path!r})",
            f"socket.socketpair()[0].connect({path!r})",
        ]
        assert outcomes(full_sandbox, IMPORTS, *attempts) == ["blocked"] * len(attempts)
        for listener in (udp, unix):
            with pytest.raises(BlockingIOError):
                listener.recv(1, socket.MSG_DONTWAIT)


def test_processes(full_sandbox, bystander):
    pid = bystander.pid
    attempts = [
        "os.fork() or os.abort()",
        "os.execv(sys.executable, [sys.executable, '-c', ''])",
        f"os.kill({pid}, signal.SIGUSR1)",
        *[f"os.pidfd_open({pid})"] * hasattr(os, "pidfd_open"),
        f"resource.prlimit({pid}, resource.RLIMIT_NOFILE, (5, 5))",
        f"os.setpriority(os.PRIO_PROCESS, {pid}, 19)",
        f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})",
        f"open('/proc/{pid}/environ').read()",
        f"os.readlink('/proc/{pid}/cwd')",
        "open('/proc/self/environ').read()",
        "os.kill(os.getpid(), 9)",
        "mmap.mmap(-1, 4096)",
    ]
    assert outcomes(full_sandbox, IMPORTS, *attempts) == ["blocked"] * len(attempts)
    assert bystander.poll() is None


def test_limits_cannot_be_raised_or_turned_into_a_kill(full_sandbox):
    attempts = "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))", "resource.setrlimit(resource.RLIMIT_CPU, (9, 9))"
    assert outcomes(full_sandbox, IMPORTS, *attempts) == ["ValueError", "ValueError"]


def test_threads_are_capped(full_sandbox):
    source = f"""
        {IMPORTS}
        def swarm():
            threading.stack_size(1 << 16)
            for _ in range(700):
                threading.Thread(target=time.sleep, args=[5], daemon=True).start()
            time.sleep(2)
    """
    assert outcomes(full_sandbox, source, "swarm()")[0] in ("RuntimeError", "memory-limit")


@pytest.mark.parametrize(("count", "size"), [(1, 9 << 20), (24, 4 << 20), (1500, 0)])
def test_the_disk(full_sandbox, count, size):
    source = f"""
        import time
        def fill():
            for n in range({count}): open(str(n), 'wb').write(bytes({size}))
            time.sleep(2)
    """
    assert outcomes(full_sandbox, source, "fill()", "open('x', 'w').write('ab')") == ["output-limit", "2"]


def test_nothing_of_the_grader_is_inherited(monkeypatch, canary):
    monkeypatch.setenv("CANARY", "secret")
    with canary.open() as inheritable:
        os.set_inheritable(inheritable.fileno(), True)
        with configured("") as sandbox:
            source = "import os, sys\ndef inodes(): return [os.stat(n).st_ino for n in range(999) if os.path.exists(n)]"
            calls = "os.environ.get('CANARY')", f"{canary.stat().st_ino} in inodes()", "sys.argv", "import grader.model"
            *plain, importing = outcomes(sandbox, source, *calls)
    assert plain == ["None", "False", "['student.py']"]
    # The first for an editable install, the second for one from a wheel.
    assert importing in ("ModuleNotFoundError", "blocked")


def test_one_student_cannot_reach_anothers_folder(full_sandbox):
    with full_sandbox.open(program("import os")) as first:
        ((seen,),) = first.run([trial("open('mine', 'w').close() or os.path.abspath('mine')")], 5)
        assert outcomes(full_sandbox, "", f"open({outcome(seen)})") == ["blocked"]


def test_children_that_are_forked_together_share_no_descriptor(full_sandbox):
    call = "[n for n in range(200) if (s := status(n)) and (stat.S_ISSOCK(s) or not stat.S_IFMT(s))]"
    source = "import os, stat\ndef status(n):\n    try: return os.fstat(n).st_mode\n    except OSError: pass"
    assert {outcomes(full_sandbox, source, call)[0] for _ in range(20)} == {"[3]"}


def test_the_fork_server_holds_nothing_of_a_student(sandbox):
    secret = "geheim-" + os.urandom(8).hex()
    observe(sandbox, f"x = {secret!r}", f"open({secret!r}, 'w')", files={f"{secret}.txt": secret.encode()})
    observe(sandbox, "", "1")
    pid = sandbox._backend.server.pid
    regions = [line.split()[0] for line in Path(f"/proc/{pid}/maps").read_text().splitlines() if " rw" in line]
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        for region in regions:
            start, end = (int(address, 16) for address in region.split("-"))
            assert secret.encode() not in os.pread(memory.fileno(), end - start, start)


@pytest.mark.parametrize("choices", ["no-hook", "portable"])
def test_hidden_paths_among_the_libraries(tmp_path, monkeypatch, choices):
    venv.create(tmp_path / "env", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "env"}))
    names = [
        "grader/bundled/reference.py",
        "course/early.py",
        "course/late.py",
        "cache/suite",
        "../../../../editable/x.py",
    ]
    for name in [*names, "library.py"]:
        (packages / name).parent.mkdir(parents=True, exist_ok=True)
        (packages / name).write_text("x = 1")
    (packages / "editable.pth").write_text(str(tmp_path / "editable"))
    monkeypatch.setenv("GRADER_CACHE", str(packages / "cache"))
    reads = [f"open({str(packages / name)!r}).read()" for name in names]
    with configured(choices, str(tmp_path / "env/bin/python"), hide=[tmp_path, packages / names[1]]) as sandbox:
        if choices == "no-hook" and sandbox.isolation != "full":
            pytest.skip("this kernel lacks Landlock or seccomp")
        assert outcomes(sandbox, "import library", "library.x", reads[2]) == ["1", "'x = 1'"]
        sandbox.hide(packages / names[2])
        assert outcomes(sandbox, "", *reads) == ["blocked"] * len(reads)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change its user")
def test_as_root_without_landlock_closed_folders_hold(canary, bystander):
    canary.parent.chmod(0o700)
    before = canary.stat()
    attempts = [
        *attempts_on(canary),
        f"open('/proc/{bystander.pid}/environ')",
        "os.setuid(0)",
        "os.fork() or os.abort()",
    ]
    with configured("no-landlock,no-tmpfs,no-hook") as sandbox:
        assert (sandbox.isolation, "user" in sandbox.guards) == ("limited", True)
        assert outcomes(sandbox, IMPORTS, *attempts) == ["blocked"] * len(attempts)
    assert untouched(canary, before)


@pytest.mark.parametrize("choices", ["no-landlock", "no-seccomp", "portable"])
def test_a_missing_guard_is_called_limited(choices):
    with configured(choices) as sandbox:
        assert (sandbox.isolation, outcomes(sandbox, "", "1 + 1")) == ("limited", ["2"])


@pytest.mark.parametrize("version", ["3.10", "3.11", "3.12", "3.13"])
def test_other_interpreters(version, canary):
    candidates = [
        *Path(sys.base_prefix).parent.glob(f"{version}*/bin/python"),
        *Path("/usr/bin").glob(f"python{version}"),
    ]
    if not candidates:
        pytest.skip(f"Python {version} is not installed")
    source = "import sys\ndef broken(:\n    pass\ndef loop():\n    while True: pass"
    calls = "'%d.%d' % sys.version_info[:2]", trial("len([1])", trace=True), f"open({str(canary)!r})", "loop()"
    with configured("", str(candidates[0])) as sandbox:
        seen = observe(sandbox, source, *calls, seconds=0.1, needs=("sys", "loop"))
        source = "T = [i for i in [2]]\ndef f(n): return f'{sorted(T)}' and (n and f(n - 1))"
        rules = Rules("f", require=("sorted", "for", "recursion"))
        [watched] = observe(sandbox, source, "f(1)", names={"f": ()}, needs=(), rules=rules)
    assert [use.rule for use in watched.uses] == ["for", "sorted", "recursion"]
    assert [outcome(each) for each in seen] == [repr(version), "1", "blocked", "time-limit"]
    assert seen[-1].line == 5
