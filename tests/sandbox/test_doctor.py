import harness
import pytest

from grader.sandbox.probes import examine


def test_full_isolation_means_that_every_probe_is_refused(sandbox):
    if sandbox.isolation != "full":
        pytest.skip("this kernel lacks Landlock or seccomp")
    done = harness.run("doctor", env={"GRADER_DEBUG": "1"})
    assert (done.returncode, done.stdout.count("  geblokkeerd  ")) == (0, 12)
    assert "volledig (`full`)" in done.stdout


def test_the_portable_back_end_is_not_flattered():
    done = harness.run("doctor", "--lang", "en", env={"GRADER_SANDBOX": "portable", "GRADER_DEBUG": "1"})
    assert done.returncode == 0
    assert "can be bypassed  using the network" in done.stdout and "Isolation is `limited`" in done.stdout


def test_the_probes_notice_a_missing_guard(monkeypatch):
    monkeypatch.setenv("GRADER_SANDBOX", "no-landlock,no-hook")
    states = examine(None).states
    assert (states["read-public"], states["write-public"], states["network"]) == ("open", "open", "holds")


def test_a_wrong_python_is_a_wrong_call(tmp_path):
    done = harness.run("doctor", "--python", tmp_path / "none")
    assert done.returncode == 2 and "bestaat niet" in done.stderr
