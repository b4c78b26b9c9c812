import json
import subprocess

import pytest
from harness import GRADER, ROOT, check, codes, run, write

from grader.report.formats import FORMATS
from grader.report.signatures import is_report

DUCCI = (ROOT / "exercises/ducci/reference.py").read_text(encoding="utf-8")
POLKA = (ROOT / "exercises/polka/reference.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", ["Ducci (1).PY", "random.py", "ducci/poging.py.txt", "é <b>.py"])
def test_the_name_makes_no_difference(tmp_path, name):
    done = run("check", name, "-f", "json", cwd=write(tmp_path, {name: "import random\nrandom.random()\n" + DUCCI}))
    result = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (0, "")
    assert (result["exercise"], result["status"], result["score"]) == ("ducci", "passed", 10.0)


def test_the_result_has_the_fields_of_the_interface(tmp_path):
    result = check(tmp_path, DUCCI.replace("return tuple(abs", "return list(abs") + "\ninput()\n", "ducci")
    assert {"format", "exercise", "submission", "status", "score", "max_score", "isolation"} <= result.keys()
    assert [(finding["code"], finding["line"]) for finding in result["findings"]] == [("top-level-input", 21)]
    part = result["parts"][0]
    assert (part["name"], part["status"], part["score"], part["passed"]) == ("volgende", "failed", 0.0, 0)
    smallest = next(case for case in part["cases"] if case["kind"] == "generated")
    assert (smallest["expected"], smallest["actual"]) == ("(0,)", "[0]")
    assert {case["call"] for case in part["cases"] if case["kind"] == "hidden"} == {None}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "welk bestand"),
        (["--lang", "en"], "Missing argument"),
        (["mijn", "oefening.py"], "tussen aanhalingstekens"),
        (["beide.py", "-f", "pdf"], "Kies `text`, `html`"),
        (["beide.py", "-e"], "De optie `-e`"),
        (["nergens.py"], "nergens.py"),
        (["beide"], "Bedoel je `beide.py`?"),
        (["."], "is een map"),
        (["beide.py"], "ducci, polka"),
        (["niets.py"], "bij welke oefening"),
        (["beide.py", "-e", "duci"], "Bedoel je `ducci`?"),
        (["beide.py", "-e", "duci", "--lang", "en"], "Do you mean `ducci`?"),
        (["beide.py", "-e", "."], "geen `exercise.yaml`"),
        (["beide.py", "-e", "kapot.zip"], "geen oefenpakket"),
        (["beide.py", "-e", "ducci", "-o", "beide.py"], "niet overschreven"),
        (["niets.py", "-e", "ducci", "-o", "beide.py"], "niet overschreven"),
        (["beide.py", "-e", "ducci", "-o", "niets.py/x.html"], "kan niet worden geschreven"),
        (["beide.py", "-e", "ducci", "--python", "nergens"], "nergens"),
    ],
)
def test_a_wrong_call_names_its_cause(tmp_path, arguments, said):
    write(tmp_path, {"beide.py": DUCCI + POLKA, "niets.py": "x = 1", "kapot.zip": "PK"})
    done = run("check", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
    assert (tmp_path / "beide.py").read_text(encoding="utf-8") == DUCCI + POLKA


def test_a_local_exercise_goes_before_a_bundled_one(tmp_path):
    text = "format: 1\nfunctions:\n  f:\n    cases: |\n      >>> f()\n      1\n"
    write(tmp_path, {"exercises/ducci/exercise.yaml": text, "ducci.py": "def f(): return 1"})
    assert run("check", "ducci.py", cwd=tmp_path).returncode == 0


def test_a_file_beside_it_is_only_there_when_named(tmp_path):
    write(tmp_path, {"hulp.py": DUCCI})
    assert check(tmp_path, "from hulp import *", "ducci")["score"] == 0
    assert check(tmp_path, "from hulp import *", "ducci", "--with", tmp_path / "hulp.py")["status"] == "passed"


def test_the_ending_of_the_output_chooses_the_format(tmp_path):
    done = run("check", "-", "-o", "nieuw/rapport.html", stdin=POLKA, cwd=tmp_path)
    assert (done.returncode, done.stdout) == (0, "")
    assert (tmp_path / "nieuw/rapport.html").read_text(encoding="utf-8").lower().startswith("<!doctype html>")


@pytest.mark.parametrize("form", FORMATS)
def test_no_format_shows_a_hidden_case(tmp_path, form):
    source = DUCCI + "def periode(reeks):\n    print(reeks)\n    raise KeyError(reeks)\n"
    done = run("check", "-", "-e", "ducci", "-f", form, stdin=source)
    assert done.returncode == 1
    assert "periode" in done.stdout
    assert "731" not in done.stdout + done.stderr


@pytest.mark.parametrize("name", ["notities.txt", "punten.csv", "index.html", "results.json", "README.md", "rapport"])
def test_the_output_never_replaces_another_file(tmp_path, name):
    write(tmp_path, {name: "# Van mij\n"})
    done = run("check", "-", "-o", name, stdin=POLKA, cwd=tmp_path)
    assert done.returncode == 2 and "niet overschreven" in done.stderr
    assert (tmp_path / name).read_text() == "# Van mij\n"


@pytest.mark.parametrize("form", FORMATS)
def test_a_faulty_exercise_replaces_an_earlier_report_by_one_without_a_grade(tmp_path, form):
    write(tmp_path, {"kapot/exercise.yaml": "format: 1\nfuncties: {}\n", "uit": ""})
    assert run("check", "-", "-f", form, "-o", "uit", stdin=POLKA, cwd=tmp_path).returncode == 0
    done = run("check", "-", "-e", "kapot", "-f", form, "-o", "uit", stdin=POLKA, cwd=tmp_path)
    assert done.returncode == 2 and "exercise.yaml" in done.stderr
    report = (tmp_path / "uit").read_text(encoding="utf-8")
    assert "geen nul" in report and "the exercise is faulty" in report and is_report(report.encode())


def test_a_damaged_pack_gives_a_result_on_standard_output(tmp_path):
    done = run("check", "-", "-e", "kapot.zip", "-f", "json", stdin=POLKA, cwd=write(tmp_path, {"kapot.zip": "PK"}))
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["score"]) == (2, "not-graded", None)


def test_top_level_trouble_costs_nothing(tmp_path):
    result = check(tmp_path, "print('start')\nexit()\nwhile True: pass\n1 / 0\n" + DUCCI, "ducci")
    assert (result["status"], set(codes(result))) == ("passed", {"top-level-error"})


def test_many_at_once_on_one_empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADER_CACHE", str(tmp_path / "cache"))
    text = "format: 1\nreference: r.py\nfunctions:\n  f:\n    cases: '>>> f(2)'\n"
    write(tmp_path, {"e/exercise.yaml": text, "e/r.py": "def f(x): return x", "s.py": "def f(x): return x + x"})
    command = [*GRADER, "check", "s.py", "-e", "e"]
    running = [subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) for _ in range(6)]
    outcomes = {(process.communicate()[0], process.returncode) for process in running}
    assert [code for _, code in outcomes] == [1]
    assert not list((tmp_path / "cache").glob(".*"))


def test_a_home_that_cannot_be_written(tmp_path):
    home = write(tmp_path, {"home": "a file, so that not even root can write in it"}) / "home"
    done = run("check", "-", stdin=POLKA, env={"HOME": str(home), "GRADER_CACHE": "", "XDG_CACHE_HOME": ""})
    assert (done.returncode, done.stderr) == (0, "")


def test_the_line_to_paste_uses_the_students_own_name():
    assert "print(deal(" in run("check", "-", "-e", "polka", stdin="def deal(reeks): return []").stdout
