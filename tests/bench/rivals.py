"""The same 30 Ducci cases for each tool, the files to grade, and how each tool is installed and called."""

import random
import runpy
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = {"grader": str(ROOT), "pedal": "pedal==3.0.4", "check50": "check50"}

SOLUTION = """\
def volgende(reeks):
    uit_{n} = []
    for i in range(len(reeks)):
        uit_{n}.append(abs(reeks[i] - reeks[(i + 1) % len(reeks)]))
    return tuple(uit_{n})


def ducci(reeks):
    rijen_{n} = [tuple(reeks)]
    while any(rijen_{n}[-1]) and rijen_{n}[-1] not in rijen_{n}[:-1]:
        rijen_{n}.append(volgende(rijen_{n}[-1]))
    return tuple(rijen_{n})


def periode(reeks):
    stappen_{n} = ducci(reeks)
    if not any(stappen_{n}[-1]):
        return 0
    return len(stappen_{n}) - 1 - stappen_{n}.index(stappen_{n}[-1])
"""

MISTAKES = (("(i + 1) % len(reeks)", "i + 1"), ("return 0", "return 1"), (" - 1 - ", " - "))
"""Each is a piece of SOLUTION, and what a student wrote in its place."""

FLOOR = """\
import os, pathlib, sys
cases = {cases!r}
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.py")):
    if not (child := os.fork()):
        names = {{}}
        exec(path.read_text(), names)
        os._exit(any(names[name](argument) != result for name, argument, result in cases))
    assert os.waitpid(child, 0)[1] == 0
"""


def install(home):
    """Each in an environment of its own. The grader anew each time, from a wheel as a user gets it."""
    for name, package in PACKAGES.items():
        known = (home / name / "bin" / name).exists()
        if not known:
            subprocess.run([sys.executable, "-m", "venv", home / name], check=True)
        if not known or name == "grader":
            again = ["--force-reinstall", "--no-deps"] if known else []
            subprocess.run([home / name / "bin/pip", "install", "-q", *again, package], check=True, capture_output=True)
    return {name: home / name / "bin" / name for name in PACKAGES}


def write_cases(folder):
    reference = runpy.run_path(ROOT / "exercises/ducci/reference.py")
    draw = random.Random(1)
    inputs = [[draw.randint(0, 40) for _ in range(draw.randint(3, 6))] for _ in range(10)]
    cases = [(name, each, reference[name](each)) for name in ("volgende", "ducci", "periode") for each in inputs]

    exercise = ["format: 1", "functions:"]
    # Otherwise a function that only the cases call counts as a fault.
    pedal = ["from pedal import *", "suppress('algorithmic', 'unused_variable')"]
    check50 = ["import check50", "import check50.py"]
    for number, (name, argument, result) in enumerate(cases):
        exercise += [f"  {name}:", "    cases: |"] if number % len(inputs) == 0 else []
        exercise += [f"      >>> {name}({argument})", f"      {result}"]
        pedal.append(f"assert_equal(call({name!r}, {argument}), {result})")
        check50.append(
            f"@check50.check()\ndef case_{number}():\n    '{name} {number}'\n"
            f"    if check50.py.import_('ducci.py').{name}({argument}) != {result}:\n"
            "        raise check50.Failure('wrong')"
        )
    files = {
        "ducci30/exercise.yaml": exercise,
        "pedal_script.py": pedal,
        "checks/__init__.py": check50,
        "checks/.cs50.yml": ["check50: true"],
        "floor.py": [FLOOR.format(cases=cases)],
    }
    for name, lines in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("\n".join(lines) + "\n")


def write_class(folder, numbers):
    """Right solutions that all differ, so that no tool can use a result twice."""
    folder.mkdir()
    for number in numbers:
        (folder / f"student{number:06}.py").write_text(SOLUTION.format(n=number))
    return folder
