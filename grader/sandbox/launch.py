"""How a sandbox's interpreter is found and started, and the folder that it gets."""

import contextlib
import os
import sys
import tempfile

from grader.model.errors import GraderError, Refusal
from grader.runner.folder import empty

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
START = os.path.join(_PACKAGE, "runner", "start.py")

# What an interpreter needs to start, and to find `pip install --user`. It forgets these before a student's code runs.
_INHERITED = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "PYTHONUSERBASE", "HOME", "APPDATA")
_ENVIRONMENT = {
    "PYTHONUTF8": "1",
    "PYTHONWARNINGS": "ignore",
    "LC_ALL": "C.UTF-8",
    "MALLOC_ARENA_MAX": "1",
}
_QUESTION = "import sys; print('%d %d %s' % (sys.version_info[0], sys.version_info[1], sys.executable))"


class Launcher:
    """The command line and the environment of a sandbox's interpreter."""

    def __init__(self, python: str, disabled: list[str], hash_seed: int) -> None:
        self.python = python
        self.disabled = disabled
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.environment = inherited | _ENVIRONMENT | {"PYTHONHASHSEED": str(hash_seed)}
        if sys.flags.no_user_site:
            self.environment["PYTHONNOUSERSITE"] = "1"
        if python == sys.executable:
            self.environment["GRADER_TARGETS"] = os.pathsep.join(_targets())

    def command(self, mode: str, folder: str) -> list[str]:
        return [self.python, START, mode, folder, ",".join(self.disabled)]


def _targets() -> list[str]:
    """Where `pip install --target` may have put the grader's libraries (runner/library.py)."""
    named = "" if sys.flags.ignore_environment else os.environ.get("PYTHONPATH", "")
    return [*map(os.path.abspath, filter(None, named.split(os.pathsep))), os.path.dirname(_PACKAGE)]


def interpreter(python: str | None) -> str:
    """The program behind `--python`, which may be a name on the PATH or a version manager's script."""
    if python is None or python == sys.executable:
        return sys.executable
    import subprocess

    try:
        answer = subprocess.run(
            [python, "-X", "utf8", "-E", "-c", _QUESTION], stdin=subprocess.DEVNULL, capture_output=True, timeout=30
        )
        major, minor, path = os.fsdecode(answer.stdout).strip().splitlines()[-1].split(" ", 2)
        version = int(major), int(minor)
    except FileNotFoundError:
        raise Refusal("sandbox.python-missing", path=python) from None
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        raise Refusal("sandbox.not-python", path=python) from None
    if version < (3, 10):
        raise Refusal("sandbox.python-too-old", path=python, version=f"{major}.{minor}")
    return path


def make_folder() -> str:
    try:
        return os.path.realpath(tempfile.mkdtemp(prefix="grader-"))
    except OSError:
        raise GraderError("there is no temporary folder to write in; set TMPDIR") from None


def remove_folder(path: str) -> None:
    # A leftover is no reason to withhold a grade. `shutil.rmtree` would fail on folders that a student nests deeply.
    with contextlib.suppress(OSError):
        empty(path)
        os.rmdir(path)
