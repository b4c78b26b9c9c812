"""What a run writes, and what it refuses."""

import csv
import json
import os
import re
import zipfile

import openpyxl
import pytest
from harness import ROOT, run, write

HOSTILE = ["=1+1", "@SUM(A1)", "<img src=x onerror=alert(1)>", "007", 'a;"b'] if os.name == "posix" else ["=1+1", "007"]


@pytest.fixture(scope="module")
def graded(shared_classroom):
    room = shared_classroom
    room.hand_in(
        {
            "Zoë/rekenen.py": "from hulp import *\n" + room.HALF,
            "Zoë/hulp.py": "def dubbel(n):\n    return n + n\n",
            "jan/taak.py": room.WRONG,
            "piet/taak.rar": b"Rar!",
            **{f"{name}/rekenen.py": room.RIGHT for name in HOSTILE},
        }
    )
    (room.source / "leeg").mkdir()
    room.done = room.batch("-j2", code=3)
    return room


def test_each_line_of_the_results_is_for_staff(graded):
    jan = graded.results()["jan"]
    assert (jan["name"], jan["submission"], jan["exercise"], jan["status"]) == (
        "jan",
        "jan/taak.py",
        "rekenen",
        "failed",
    )
    assert (jan["format"], jan["score"], jan["max_score"]) == (1, 1.5, 3)
    assert "dubbel(7919)" in [case["call"] for case in jan["parts"][0]["cases"]]
    assert graded.results()["Zoë"]["status"] == "passed"


def test_no_page_shows_a_hidden_case(graded):
    assert len(graded.reports()) == 2 + len(HOSTILE)
    assert "dubbel(1)" in graded.text("index.html")
    assert not any("7919" in graded.text(page) for page in ("index.html", "students/jan.html"))


def test_refused_work_is_no_zero_and_nobody_disappears(graded):
    piet = graded.results()["piet"]
    assert (piet["status"], piet["score"], piet["submission"]) == ("not-graded", None, "piet/taak.rar")
    assert piet["findings"][0]["message"].startswith("Dit soort archief wordt niet geopend.")
    assert "leeg" not in graded.results()
    for text in (graded.done.stdout, graded.text("index.html"), graded.text("grades.csv")):
        assert "piet" in text
        assert "leeg" in text
    assert graded.done.stdout.endswith(f"{graded.out / 'index.html'}\n")
    assert graded.done.stderr == ""


def test_the_csv_is_for_dutch_excel(graded):
    assert graded.text("grades.csv").startswith("\ufeffStudent;Naam;Status;Totaal (/3);dubbel (/2);half (/1);Opmerking")
    rows = {row[0]: row for row in csv.reader(graded.text("grades.csv").splitlines(), delimiter=";")}
    assert rows["jan"][3:6] == ["1,5", "0,5", "1"]
    assert rows["piet"][2:6] == ["niet nagekeken", "", "", ""]
    assert "'=1+1" in rows
    assert not any(cell.startswith(("=", "@")) for row in rows.values() for cell in row)


def test_in_the_workbook_names_are_text_and_points_are_numbers(graded):
    rows = {row[0].value: row for row in openpyxl.load_workbook(graded.out / "grades.xlsx").active.iter_rows()}
    assert [cell.value for cell in rows["jan"][3:6]] == [1.5, 0.5, 1]
    assert rows["piet"][3].value is None
    assert {rows[name][0].data_type for name in HOSTILE} == {"s"}


def test_one_worker_writes_the_same_as_two(graded, tmp_path):
    graded.batch("-j1", "-o", tmp_path, code=3)
    for name in ("results.jsonl", "grades.csv", "index.html", "students/jan.html"):
        one, two = (re.sub(rb'"graded_at":"[^"]*"', b"", (out / name).read_bytes()) for out in (tmp_path, graded.out))
        assert one == two


def test_the_invented_class(tmp_path):
    done = run("batch", ROOT / "submissions", "--no-hints", "--lang", "en", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    out = tmp_path / "reports/submissions"
    results = {(r["name"], r["exercise"]): r for r in map(json.loads, (out / "results.jsonl").open())}
    assert len(results) == len(list(out.glob("students/*.html"))) == 22
    assert {r["status"] for (name, _), r in results.items() if name == "Amira El Idrissi"} == {"passed"}
    assert [part["status"] for part in results["Noor Peeters", "ducci"]["parts"]] == ["passed", "passed", "failed"]
    assert results["Lotte Bakker", "polka"]["submission"] == "Lotte Bakker/taak2.py"
    for row in csv.DictReader((out / "grades.csv").open(encoding="utf-8-sig")):
        scores = {exercise: r["score"] for (name, exercise), r in results.items() if name == row["Name"]}
        assert {name: float(cell) for name in ("ducci", "hanoi", "polka") if (cell := row[f"{name} (/10)"])} == scores
        assert float(row["Total (/30)"]) == pytest.approx(sum(scores.values()), abs=0.015)
    assert "Most common mistakes:\n  4 students: `volgende`" in done.stdout


def test_a_function_that_fails_through_another_is_no_second_mistake(classroom):
    classroom.hand_in({"an.py": "def dubbel(n):\n    return 1 / 0\ndef half(n):\n    return dubbel(n) // 4\n"})
    said = classroom.batch(FORCE_COLOR="1", NO_COLOR="").stdout
    assert classroom.results()["an"]["parts"][1]["findings"][0]["code"] == "depends-on"
    assert said.count("1 student:") == classroom.text("index.html").count("1 student:") == 1
    assert "\x1b[36mdubbel" in said


def test_a_file_without_functions_is_one_mistake(classroom):
    classroom.hand_in({"an.py": "print(2 * 3)\n"})
    assert classroom.batch().stdout.count("1 student:") == 1


def test_a_moodle_download_gives_a_gradebook_and_feedback_and_neither_goes_stale(classroom):
    folders = [f"{name}_assignsubmission_file" for name in ("Zoë De Smet_11", "Jan Maes_12", "Els Nys_13")]
    download = classroom.root / "download.zip"
    with zipfile.ZipFile(download, "w") as archive:
        archive.writestr(f"{folders[0]}/a.py", classroom.RIGHT)
        archive.writestr(f"{folders[1]}/a.py", classroom.WRONG)
        archive.writestr(f"{folders[2]}/a.pdf", "%PDF-")
    sheet = (
        "Identificatie,Volledige naam,Cijfer,Maximaal cijfer,Laatst gewijzigd (beoordeling)\n"
        'Deelnemer11,Zoë De Smet,,"20,00",-\n'
        'Deelnemer12,Jan Maes,,"20,00",-\n'
        'Deelnemer13,Els Nys,"3,00","20,00",-\n'
    )
    write(classroom.root, {"blad.csv": sheet})
    folder, classroom.source = classroom.source, download
    classroom.batch("--gradebook", "blad.csv", code=3)
    assert classroom.scores() == {"11": 3, "12": 1.5, "13": None}
    filled = list(csv.reader(classroom.text("gradebook.csv").splitlines()))
    assert [float(row[2].replace(",", ".")) for row in filled[1:]] == [20, 10, 3]
    with zipfile.ZipFile(classroom.out / "feedback.zip") as feedback:
        assert sorted(feedback.namelist()) == sorted(f"{name}/feedback-rekenen.html" for name in folders[:2])

    classroom.source = write(folder, {"an.py": classroom.RIGHT})
    classroom.batch()
    assert classroom.reports() == ["an.html"]
    assert not (classroom.out / "gradebook.csv").exists()
    assert not (classroom.out / "feedback.zip").exists()


def test_namesakes_are_told_apart(classroom):
    classroom.hand_in({f"Jan Maes_{number}_assignsubmission_file/a.py": classroom.WRONG for number in (1, 2)})
    write(classroom.root, {"blad.csv": "Student,ID,Section,Taak (7)\nPoints Possible,,,10\nJan Maes,5,,\n"})
    said = classroom.batch("-j1", "--gradebook", "blad.csv").stdout
    assert "Jan Maes [1]: Rij 3" in said
    assert classroom.reports() == ["Jan Maes (1).html", "Jan Maes (2).html"]
    assert "Jan Maes [2]" in classroom.text("index.html")


@pytest.mark.parametrize(
    ("columns", "choice", "grades", "said"),
    [
        ("Taak 1 (7),Taak 2 (8)", "Taak 2", [("", "8.00"), ("", "6.00"), ("", "")], "totaal van `macht` en `rekenen`"),
        ("Rekenen (7),Macht (8)", None, [("8.00", "8.00"), ("8.00", ""), ("8.00", "")], "`Macht (8)` is 1 score"),
        ("Rekenen (7),Macht (8)", "macht", [("", "8.00"), ("", ""), ("", "")], "voor `rekenen` is geen kolom"),
    ],
    ids=["their total", "a column each", "one of the columns"],
)
def test_several_exercises_in_the_gradebook(classroom, columns, choice, grades, said):
    other = "format: 1\nfunctions:\n  kwadraat:\n    cases: |\n      >>> kwadraat(3)\n      9\n"
    write(classroom.root, {"exercises/macht/exercise.yaml": other})
    classroom.exercise.rename(classroom.root / "exercises/rekenen")
    square = "def kwadraat(n):\n    return n * n\n"
    classroom.hand_in(
        {
            "An Nys/rekenen.py": classroom.RIGHT,
            "An Nys/macht.py": square,
            "Bo Maes/rekenen.py": classroom.RIGHT,
            "Cas Roos/rekenen.py": classroom.RIGHT,
            "Cas Roos/macht.rar": b"Rar!",
        }
    )
    rows = "".join(f"{name},{number},,,\n" for number, name in enumerate(["An Nys", "Bo Maes", "Cas Roos"], 1))
    write(classroom.source, {"blad.csv": f"Student,ID,Section,{columns}\n" + rows})
    options = (
        "--gradebook",
        "klas/blad.csv",
        "--gradebook-max",
        "8",
        *(["--gradebook-column", choice] if choice else []),
    )
    options += ("-e", "macht", "-e", "rekenen") * (choice == "Taak 2")
    done = run("batch", "klas", *options, "-o", "klas/uit", cwd=classroom.root)
    assert done.returncode == 3, done.stderr
    filled = list(csv.reader((classroom.source / "uit/gradebook.csv").open(encoding="utf-8")))
    assert [tuple(row[3:]) for row in filled[1:]] == grades
    assert said in done.stdout


def test_a_gradebook_that_cannot_be_used_is_refused_before_grading(classroom):
    classroom.hand_in({"an.py": classroom.RIGHT})
    assert "blad.csv" in classroom.batch("--gradebook", "blad.csv", code=2).stderr
    assert not classroom.out.exists()


def test_limited_isolation_needs_a_flag(classroom):
    classroom.hand_in({"an.py": classroom.RIGHT, "bo.py": classroom.WRONG})
    assert "--allow-limited" in classroom.batch(code=2, GRADER_SANDBOX="portable").stderr
    assert not classroom.out.exists()
    classroom.batch("--allow-limited", GRADER_SANDBOX="portable")
    assert classroom.scores() == {"an": 3, "bo": 1.5}
    assert classroom.results()["an"]["isolation"] == "limited"


def test_a_terminal_gets_a_progress_bar(classroom):
    pty = pytest.importorskip("pty")
    classroom.hand_in({"an.py": classroom.RIGHT, "bo.py": classroom.RIGHT})
    classroom.env["TERM"] = "xterm"
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as screen:
        assert classroom.start(stderr=screen).wait(120) == 0
        assert b"Nakijken" in terminal.read(10_000)
