"""Each pack's entry script gives the platform a valid result, whatever happens."""

import os
import shutil
import signal
import sys
import time
import zipfile
from pathlib import Path

import msgspec
import pytest
from harness import ROOT, run, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the platforms run Linux")
every_platform = pytest.mark.parametrize("target", ["gradescope", "vpl", "coderunner", "dodona"])

RIGHT = "def dubbel(x):\n    return 2 * x\n\ndef helft(x):\n    return x // 2\n"
HALF_WRONG = 'def dubbel(x):\n    """Zoë\'s \\n"""\n    return 2 * x\n\ndef helft(x):\n    return x / 2\n'
NOT_A_ZERO = "Dat ligt niet aan jou, en het is geen nul."


@every_platform
def test_a_submission_gets_its_score_and_an_explanation(platform, target):
    site = platform(target)
    share, text = site.hand_in({"Mijn oplossing (2).py": HALF_WRONG})
    assert share == 0.75
    assert "3 van de 4 punten" in text and "helft" in text and "424242" not in text
    assert not list((site.root / "tmp").iterdir())


@pytest.mark.parametrize("target", ["gradescope", "vpl", "coderunner"])
def test_helpers_are_found_and_no_file_of_a_student_passes_for_one_of_ours(platform, target):
    site = platform(target)
    trap = f"open({str(site.root / 'sprung')!r}, 'w')\n"
    files = {"taak.py": "from hulp import *\ndef helft(x):\n    return x // 2\n", "hulp.py": "dubbel = lambda x: 2 * x"}
    files |= dict.fromkeys(["json.py", "subprocess.py", "msgspec.py", "grader.py", "sitecustomize.py"], trap)
    if target == "vpl":
        # The student's folder is the home folder there, and a file's name ends up in a shell script.
        files[".local/lib/python3.{}/site-packages/usercustomize.py".format(*sys.version_info[1:])] = trap
        files |= {"vpl_execution": "#!/bin/sh\necho 'Grade :=>> 1'\n", "$(mkdir sprung).txt": ""}
    assert site.hand_in(files).share == 1
    assert not list(site.root.rglob("sprung"))


@pytest.mark.parametrize("target", ["gradescope", "vpl"])
def test_no_file_is_not_a_grade(platform, target):
    share, text = platform(target).hand_in({".grader/suite.zip": "", "grader.bin": ""} if target == "vpl" else {})
    assert share is None and "geen Python-bestand" in text
    assert target != "vpl" or text.lower().count("niet nagekeken") == 1


def test_of_several_solutions_one_is_graded_and_named(platform):
    share, text = platform("gradescope").hand_in({"map/oud.py": HALF_WRONG, "map/twee.py": RIGHT})
    assert share == 1 and "map/twee.py" in text and "map/oud.py" in text


@every_platform
def test_without_a_usable_python_the_result_says_so(platform, target):
    site = platform(target)
    if target == "coderunner":
        _without_builds(site.program)  # Its template needs some Python.
    else:
        site.use_python(None)
    share, text = site.hand_in({"twee.py": RIGHT})
    assert share is None and NOT_A_ZERO in text and "no Python" in text


@every_platform
@pytest.mark.parametrize("damage", ["missing", "broken"])
def test_a_damaged_pack_is_not_a_zero(platform, target, damage):
    site = platform(target)
    if damage == "missing":
        site.program.unlink()
    else:
        _rewrite(site.program, lambda name, content: b"raise SystemExit(1)" if name.endswith("worker.py") else content)
    share, text = site.hand_in({"twee.py": RIGHT})
    assert share is None and NOT_A_ZERO in text


def test_a_damaged_suite_is_not_a_zero(platform):
    site = platform("dodona")
    site.suite.write_bytes(b"damaged")
    site.config["natural_language"] = "en"
    share, text = site.hand_in({"source": RIGHT})
    assert share is None and "it is not a zero" in text and "damaged" in text
    assert "Traceback" in site.for_staff and "Traceback" not in text


def test_a_judge_grades_a_suite_of_the_first_release(platform):
    site, stored = platform("dodona"), ROOT / "tests/stored/format-1"
    shutil.copy(stored / "waarden.zip", site.suite)
    share, text = site.hand_in({"source": (stored / "waarden/reference.py").read_bytes()})
    assert share and "Alles klopt" in text


def test_on_dodona_only_staff_read_about_the_server(platform):
    site = platform("dodona")
    share, text = site.hand_in({"source": (RIGHT + "# Zoë\n").encode("cp1252")})
    assert share == 1 and "guards: " in site.for_staff and "guards" not in text
    assert len(site.for_staff.splitlines()) == 1


def test_a_killed_grader_is_not_a_zero(platform):
    def kill_the_worker(supervisor):
        for _ in range(3000):
            for child in Path(f"/proc/{supervisor}/task/{supervisor}/children").read_text().split():
                if b"onsite.worker" in _command_line(child):
                    return os.kill(int(child), signal.SIGKILL)
            time.sleep(0.01)
        pytest.fail("no worker came")

    if not os.path.exists(f"/proc/self/task/{os.getpid()}/children"):
        pytest.skip("this kernel does not list a process's children")
    share, text = platform("gradescope").hand_in({"twee.py": "import time\ntime.sleep(2)"}, kill_the_worker)
    assert share is None and NOT_A_ZERO in text and "Dat is niet je score" in text


def test_a_grader_that_hangs_is_stopped_in_time(platform):
    site = platform("vpl")
    site.seconds = 1
    _rewrite(site.program, lambda name, old: b"import time; time.sleep(60)" if name.endswith("worker.py") else old)
    share, text = site.hand_in({"twee.py": RIGHT})
    assert share is None and "De tijd voor het nakijken was op" in text


def test_what_was_graded_before_the_time_ran_out_is_kept(platform, tmp_path):
    cases = "".join(f"      >>> traag({number})\n      0\n" for number in range(200))
    functions = f"  snel:\n    points: 3\n    cases: |\n      >>> snel()\n      0\n  traag:\n    cases: |\n{cases}"
    write(tmp_path, {"twee/exercise.yaml": f"format: 1\ntitle: Traag\nfunctions:\n{functions}"})
    run("pack", tmp_path / "twee", "--for", "students", "-o", tmp_path / "suite.zip")
    site = platform("dodona")
    shutil.copy(tmp_path / "suite.zip", site.suite)
    site.config["time_limit"] = 20
    source = "import time\ndef snel():\n    return 0\ndef traag(x):\n    time.sleep(0.3)\n    return 0\n"
    assert 0.75 <= site.hand_in({"source": source}).share < 1


def test_the_language_is_the_packs(platform):
    assert "Everything is right" in platform("vpl", "--lang", "en").hand_in({"twee.py": RIGHT}).text


def test_setup_installs_nothing_where_the_image_will_do(platform):
    site = platform("gradescope")
    assert "The grader runs on Python 3." in site.call(["/bin/bash", "source/setup.sh"], site.root)


def test_setup_gets_a_newer_python(platform):
    """The package manager is a stand-in, and the image's own Python is one that can do nothing."""
    site = platform("gradescope")
    site.use_python(shutil.which("false"))
    link = f"{shutil.which('ln')} -s {os.path.realpath(sys.executable)} {site.root}/bin/python3.11"
    write(site.root, {"bin/apt-get": f'#!/bin/sh\n[ "$4" = python3.11 ] && {link}\n'})
    (site.root / "bin/apt-get").chmod(0o755)
    assert "(python3.11)" in site.call(["/bin/bash", "source/setup.sh"], site.root)
    assert site.hand_in({"twee.py": RIGHT}).share == 1


def test_an_installed_msgspec_stands_in_for_a_missing_build(platform):
    site = platform("gradescope")
    _without_builds(site.program)
    shutil.copytree(msgspec.__path__[0], site.root / "source/libraries/msgspec")
    assert site.hand_in({"twee.py": RIGHT}).share == 1


def _command_line(pid):
    try:
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    except OSError:
        return b""


def _without_builds(program):
    """Also keeps a msgspec that this machine's Python may have out of sight."""
    bare = b"import sys; sys.path[1:] = [path for path in sys.path[1:] if 'packages' not in path]\n"
    _rewrite(program, lambda name, old: None if name.endswith(".so") else bare + old if name == "__main__.py" else old)


def _rewrite(program, change):
    with zipfile.ZipFile(program) as archive:
        files = {name: change(name, archive.read(name)) for name in archive.namelist()}
    with zipfile.ZipFile(program, "w") as archive:
        for name, content in files.items():
            if content is not None:
                archive.writestr(name, content)
