"""The libraries are found, and only those, however pip has installed them."""

import os
import subprocess
import sys
import sysconfig

import pytest
from sandbox.trying import configured, outcomes


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.mark.parametrize("choices", ["", "portable"])
def test_a_target_folder_gives_only_what_pip_put_there(tmp_path, monkeypatch, choices):
    installed = ["package/__init__.py", "single.py", "grader/bundled/reference.py"]
    closed = [installed[-1], "course/reference.py", "submission.py"]
    record = "".join(f"{name},,\n" for name in [*installed, "../../bin/tool"])
    write(tmp_path, dict.fromkeys([*installed, *closed], "x = 1") | {"package-1.dist-info/RECORD": record})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with configured(choices) as sandbox:
        if "user" in sandbox.guards:
            pytest.skip("another user cannot enter the test's folder")
        reads = [f"open({str(tmp_path / name)!r})" for name in closed]
        seen = outcomes(sandbox, "import os, package, single", "package.x + single.x", *reads, "list(os.environ)")
    assert seen[:-1] == ["2", *["blocked"] * len(closed)]
    assert "GRADER" not in seen[-1]


@pytest.mark.parametrize("choices", ["", "portable"])
def test_a_users_libraries_are_those_in_the_graders_home(tmp_path, monkeypatch, choices):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("PYTHONUSERBASE", raising=False)
    python = os.path.realpath(sys.executable)
    if sys.flags.no_user_site or subprocess.run([python, "-m", "site", "--user-site"], capture_output=True).returncode:
        pytest.skip("this Python has no libraries by user")
    packages = sysconfig.get_path("purelib", "posix_user", {"userbase": ".local"})
    write(tmp_path, {f"{packages}/mine.py": "x = 1", "secret": ""})
    with configured(choices, python) as sandbox:
        if "user" in sandbox.guards:
            pytest.skip("another user cannot enter the test's folder")
        assert outcomes(sandbox, "import mine", "mine.x", f"open({str(tmp_path / 'secret')!r})") == ["1", "blocked"]
