"""What is built from a teacher's clone holds nothing of the teacher's own."""

import shutil
import subprocess
import sys
import tarfile
import zipfile

from harness import ROOT, write

TEACHERS_OWN = ("exercises/examen/exercise.yaml", "exercises/examen.zip", "submissions/examen.py", "examen/punten.csv")


def test_the_wheel_and_the_sdist_have_only_the_bundled_exercises(tmp_path):
    clone = write(tmp_path / "clone", dict.fromkeys(TEACHERS_OWN, "geheim"))
    for name in ("grader", "exercises"):
        shutil.copytree(ROOT / name, clone / name, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, clone)
    shutil.rmtree(clone / "exercises/hanoi")  # A teacher may clear out the examples.
    # The wheel comes straight from the clone, as with `pip install .`
    command = [sys.executable, "-m", "build", "--no-isolation", "--sdist", "--wheel", "-o", tmp_path]
    subprocess.run(command, cwd=clone, check=True, capture_output=True)
    with zipfile.ZipFile(*tmp_path.glob("*.whl")) as wheel, tarfile.open(*tmp_path.glob("*.tar.gz")) as sdist:
        in_wheel, in_sdist = wheel.namelist(), [name.partition("/")[2] for name in sdist.getnames()]
    assert [name for name in in_wheel + in_sdist if "examen" in name] == []
    assert {"grader/bundled/ducci/exercise.yaml", "grader/report/static/theme.css", "nakijker_pytest.py"} <= {*in_wheel}
    assert {"exercises/ducci/exercise.yaml", "grader/pytest_plugin.py", "pyproject.toml"} <= {*in_sdist}
