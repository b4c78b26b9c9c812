import json
import subprocess
import sys

import pytest
from harness import run, write
from msgspec.structs import replace

from grader.exercise import pack

REFERENCE = r'''
class Fout(Exception):
    pass

def antwoord(soort, extra=0):
    if soort == "print":
        print('a\tb\n\n"""\\ ')
    if soort == "prompt":
        print(">>>x")
    if soort == "fout":
        raise Fout("mis")
    return {"set": {"a", "b", "c"}, "float": 0.1 + 0.2, "tekst": "a\nb"}.get(soort)

def delers(n):
    return [n, 1]

class Teller:
    def __init__(self, stand):
        self.stand = stand
    def tel(self, stap):
        self.stand += stap
    def __str__(self):
        return str(self.stand)
'''
EXERCISE = """
format: 1
reference: reference.py
functions:
  antwoord:
    raises: [Fout]
    prints: true
    cases: |
      >>> antwoord('print')
      >>> antwoord('prompt')
      >>> antwoord('fout')
      >>> antwoord('set')
      >>> antwoord('float')
      >>> antwoord('tekst', extra=1)
    hidden: |
      >>> antwoord('4711')
  delers:
    compare: {order: any}
    cases: |
      >>> delers(7)
classes:
  Teller:
    cases: |
      >>> teller = Teller(1)
      >>> teller.tel(2)
      >>> print(teller)
"""
PROGRAM = 'format: 1\nprogram:\n  cases:\n    - {stdin: "3", stdout: "9"}\n'


def python(path):
    return subprocess.run([sys.executable, path], capture_output=True, text=True, check=True, timeout=60).stdout


def test_the_doctests_fail_at_first_and_pass_for_a_right_solution(tmp_path):
    write(tmp_path, {"alles/exercise.yaml": EXERCISE, "alles/reference.py": REFERENCE})
    assert run("start", "alles", cwd=tmp_path).returncode == 0
    path = tmp_path / "alles.py"
    text = path.read_text(encoding="utf-8")
    assert "def antwoord(soort, extra=None):" in text and "def __str__(self):" in text and "4711" not in text
    assert "failed=7" in python(path)

    definitions, main = text.split("if __name__")
    keep = "__test__ = {f.__name__: f.__doc__ for f in (antwoord, delers, Teller)}\n"
    other = REFERENCE.replace("0.1 + 0.2", "0.3").replace("[n, 1]", "[1, n]")
    path.write_text(f"{definitions}{keep}{other}\nif __name__{main}", encoding="utf-8")
    assert python(path).startswith("TestResults(failed=0, attempted=")


def test_a_starter_can_be_checked_at_once(tmp_path):
    assert "grader check ducci.py" in run("start", "ducci", cwd=tmp_path).stdout
    result = json.loads(run("check", "ducci.py", "-f", "json", "--no-hints", cwd=tmp_path).stdout)
    assert (result["score"], result["findings"]) == (0, [])


def test_a_program_starts_silent_with_its_examples(tmp_path):
    run("start", write(tmp_path / "kwadraat", {"exercise.yaml": PROGRAM}), "-o", "werk/", "--lang", "en", cwd=tmp_path)
    path = tmp_path / "werk/kwadraat.py"
    assert "#   Input:\n#     | 3\n#   Output:\n#     | 9\n" in path.read_text() and python(path) == ""


def test_the_teachers_starter_goes_first(tmp_path):
    write(tmp_path, {"exercise.yaml": PROGRAM + "starter: s.py\n", "s.py": "# één\n"})
    assert run("start", tmp_path, "-o", "-").stdout == "# één\n"


FILES = """
format: 1
files: {data/alles.txt: een, mijn.txt: twee}
program:
  cases:
    - {files: {in.txt: drie}, stdout: a}
  hidden:
    - {files: {geheim.txt: vier}, stdout: b}
"""


def test_the_files_that_the_examples_read_come_along(tmp_path):
    write(tmp_path, {"lees/exercise.yaml": FILES, "werk/mijn.txt": "van mij"})
    done = run("start", "lees", "-o", "werk", cwd=tmp_path)
    assert "Ernaast staan de bestanden `data/alles.txt` en `in.txt` uit de opgave." in done.stdout
    found = {path.name: path.read_text().strip() for path in (tmp_path / "werk").rglob("*.txt")}
    assert found == {"alles.txt": "een", "in.txt": "drie", "mijn.txt": "van mij"}


def test_a_pack_puts_no_file_outside_the_folder(tmp_path):
    run("pack", write(tmp_path / "lees", {"exercise.yaml": FILES}), "--for", "students", cwd=tmp_path)
    (tmp_path / "werk").mkdir()
    (tmp_path / "werk/link").symlink_to(tmp_path)
    names = ["../weg.txt", f"{tmp_path}/weg.txt", "link/weg.txt", ".map/weg.txt", "", "a\0weg.txt"]
    suite = replace(pack.read(tmp_path / "lees.zip"), files=dict.fromkeys(names, b""))
    (tmp_path / "lees.zip").write_bytes(pack.dump(suite))
    assert "Ernaast staat het bestand `in.txt`" in run("start", "lees.zip", "-o", "werk", cwd=tmp_path).stdout
    assert not list(tmp_path.rglob("*weg.txt"))


@pytest.mark.parametrize("kind", ["file", "link"])
def test_nothing_is_overwritten(tmp_path, kind):
    path = tmp_path / "ducci.py"
    path.write_text("mine") if kind == "file" else path.symlink_to(tmp_path / "elsewhere")
    done = run("start", "ducci", cwd=tmp_path)
    assert done.returncode == 2 and "bestaat al" in done.stderr
    assert not (tmp_path / "elsewhere").exists() and (kind == "link" or path.read_text() == "mine")
