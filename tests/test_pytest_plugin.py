import os
import subprocess
import sys
import tomllib
import xml.etree.ElementTree as ElementTree

import pytest
from harness import ROOT, write

PLUGIN = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]["pytest11"]["grader"]
EXERCISE = {
    "exercise.yaml": """
        format: 1
        title: Twee
        reference: reference.py
        functions:
          dubbel:
            cases: |
              >>> dubbel([2])
              >>> dubbel([3])
            hidden: |
              >>> dubbel([424242])
            generate:
              count: 5
              args:
                x: lists(integers(3, 9), min_size=1, max_size=1)
          grootste:
            forbid: [max]
            cases: |
              >>> grootste(1, 2)
        """,
    "reference.py": "def dubbel(x):\n    return 2 * x[0]\n\ndef grootste(a, b):\n    return a if a > b else b\n",
}
WRONG = "def dubbel(x):\n    print(x)\n    return x[0] ** 2\n\ndef grootste(a, b):\n    return max(a, b)\n"
IMPORTED = "import sys\nif 'pytest' in sys.modules:\n    open(__file__ + '.imported', 'w')\n"


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    return write(tmp_path_factory.mktemp("plugin") / "twee", EXERCISE)


def run_pytest(folder, *arguments):
    """The run, and each test's name with why it did not pass."""
    command = [sys.executable, "-P", "-m", "pytest", "-p", PLUGIN, "--junitxml=out.xml", *map(str, arguments)]
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONIOENCODING": "utf-8"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=200)
    cases = ElementTree.parse(folder / "out.xml").iter("testcase") if (folder / "out.xml").exists() else ()
    return done, {f"{case.get('classname')}.{case.get('name')}": " ".join(case.itertext()) for case in cases}


def test_inactive_it_imports_only_itself(tmp_path):
    test = (
        "import sys\ndef test():\n    assert {m for m in sys.modules if m.startswith(('grader', 'msgspec', 'nak'))} == "
    )
    done, tests = run_pytest(write(tmp_path, {"test_mine.py": test + repr({PLUGIN})}))
    assert done.returncode == 0 and tests == {"test_mine.test": ""}, done.stdout


def test_cases_are_tests_with_the_explanation(tmp_path, exercise):
    write(tmp_path, {"mijn.py": WRONG + IMPORTED})
    done, tests = run_pytest(tmp_path, f"--grader={exercise}", "--doctest-modules", "mijn.py")
    assert done.returncode == 1
    assert {name.removeprefix("mijn."): not why for name, why in tests.items()} == {
        "dubbel.voorbeeld-1[dubbel([2])]": True,
        "dubbel.voorbeeld-2[dubbel([3])]": False,
        "dubbel.extra-tests": False,
        "dubbel.verborgen-1": False,
        "grootste.voorbeeld-1[grootste(1, 2)]": True,
        "grootste.aanpak": False,
    }
    assert "Verwacht 6 Gekregen 9" in " ".join(tests["mijn.dubbel.voorbeeld-2[dubbel([3])]"].split())
    assert "`max`" in tests["mijn.grootste.aanpak"]
    assert tests["mijn.dubbel.verborgen-1"] == "Deze verborgen test is niet geslaagd."
    assert "van de 2 punten" in done.stdout and "424242" not in done.stdout + str(tests)
    assert not list(tmp_path.glob("*.imported"))


def test_in_a_folder_it_finds_the_file_and_imports_nothing(tmp_path, exercise):
    files = {"twee.py": "from hulp import *\n", "hulp.py": EXERCISE["reference.py"], "__init__.py": "", "test_a.py": ""}
    write(tmp_path / "werk", {name: text + IMPORTED for name, text in files.items()})
    done, tests = run_pytest(tmp_path, f"--grader={exercise}", "--grader-with=werk/hulp.py", "--grader-lang=en")
    assert done.returncode == 0 and "Everything is right" in done.stdout
    assert "= werk/twee.py =" in done.stdout, "files of one name in several folders can be told apart"
    assert len(tests) == 6 and "werk.twee.dubbel.hidden-1" in tests
    assert not list(tmp_path.rglob("*.imported"))


def test_one_test_can_be_named_and_an_unreadable_file_fails_it(tmp_path, exercise):
    write(tmp_path, {"mijn.py": "def dubbel(x)\n    return 4\n"})
    _, tests = run_pytest(tmp_path, f"--grader={exercise}", "mijn.py::dubbel::voorbeeld-1[dubbel([2])]")
    [why] = tests.values()
    assert "def dubbel(x)" in why


def test_an_unknown_exercise_is_a_wrong_call(tmp_path):
    done, _ = run_pytest(tmp_path, "--grader=duci")
    assert done.returncode == pytest.ExitCode.USAGE_ERROR and "Bedoel je `ducci`?" in done.stderr
