"""An assignment with its deadline and decisions, on downloads and worksheets as Moodle 4.5 wrote them."""

import csv
import io
import json
import os
import shutil
import stat
import zipfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from unittest import mock

import pytest
from harness import ROOT, run, write

from grader.batch import tasks
from grader.batch.request import Request
from grader.batch.run import run as run_batch
from grader.batch.selection import Selection
from grader.course.marks import mark
from grader.course.types import Attempt, Decision
from grader.course_files.decisions import write_decisions
from grader.course_files.reader import read_course
from grader.lms.export import ExportedAttempt, ExportedStudent, write_export
from grader.model.errors import Refusal
from grader.report.wording import phrase

MOODLE = Path(__file__).parent / "moodle"
COURSE = """
    format: 1
    assignments:
      cijfers: {title: Cijfers, exercises: {cijfersom: 20}, due: 2026-12-27 22:00, late: {per_day: 10%}}
      week: {exercises: {dubbel: 12, half: 8}, due: 2027-02-15 22:00, late: {per_day: 10%, until: 2027-02-18 22:00}}
      beste: {exercises: {dubbel: 12, half: 8}, due: 2027-02-15 22:00, late: {per_day: 25%}, counts: best}
      examen: {exercises: [dubbel, half], due: 2027-02-15 22:00, feedback: on-release}
"""
EXERCISES = {
    "dubbel": ">>> dubbel(0)\n0\n>>> dubbel(2)\n4\n>>> dubbel(3)\n6",
    "half": ">>> half(8)\n4",
}
DUBBEL, TWO_THIRDS = "def dubbel(n):\n    return 2 * n\n", "def dubbel(n):\n    return n * n\n"
HALF, NO_HALF = "def half(n):\n    return n // 2\n", "def half(n):\n    return n\n"
CANVAS = "Student,ID,Section,Taak (7)\nPoints Possible,,,100\nAn Nys,1,,{}\nBo Maes,2,,{}\n"


@pytest.fixture
def batch(tmp_path, monkeypatch, sandbox):
    """`batch` as a library, in a teacher's folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRADER_DEBUG", "1")
    shutil.copytree(MOODLE, tmp_path, dirs_exist_ok=True)
    files = {"course.yaml": COURSE}
    for name, cases in EXERCISES.items():
        files[f"exercises/{name}/exercise.yaml"] = f"format: 1\nfunctions: {{{name}: {{cases: {json.dumps(cases)}}}}}"
    write(tmp_path, files)

    def batch(source, assignment=None, *exercises, decisions=None, gradebook=None, output="uit", **options):
        if decisions:
            Path("beslissingen.csv").write_text(decisions, encoding="utf-8")
        paths = {"decisions": decisions and "beslissingen.csv", "gradebook": gradebook, "output": output}
        paths = {name: Path(path) for name, path in paths.items() if path}
        options = {"jobs": 1, "hints": False, "language": "en", **paths, **options}
        return run_batch(Request(Path(source), exercises, assignment, **options), sandbox)

    return batch


def marks(finished):
    return {row.id: row.mark.out_of() for row in finished.overview.rows}


def column(heading, path="uit/gradebook.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [row[heading] for row in csv.DictReader(file)]


def edit(path, heading, cells, to=None):
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.reader(file))
    for row, text in cells.items():
        rows[row + 1][rows[0].index(heading)] = text
    with open(to or path, "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)


def refusal(caught):
    return phrase(caught.value.key, "en", **caught.value.fields).plain()


def files_of(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".grader" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.mark.usefixtures("batch", "one_version")
def test_one_command_gives_the_marks_and_a_rerun_changes_nothing(classroom):
    shutil.copytree(ROOT / "exercises/cijfersom", "exercises/cijfersom")
    decisions = (
        "student;exercise;score;comment;file;due\r\n"
        "Zoë De Smet;;;;;30/12/2026 22:00\r\n"
        '11;cijfersom;7,5;"Goed idee; <b>maar</b> niet af";;\r\n'
        "Niet Ingediend;;12;Mondeling;;\r\n;;;;;\r\n"
    )
    Path("beslissingen.csv").write_bytes(decisions.encode("cp1252"))
    command = ["batch", "nl.zip", "-a", "cijfers", "--decisions", "beslissingen.csv", "--gradebook", "nl.csv"]
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": ""}
    done = run(*command, "--no-hints", env=classroom.env | ascii_only)
    assert done.returncode == 0, done.stderr
    out = Path("reports/nl-cijfers")
    assert column("Cijfer", out / "gradebook.csv") == ["20,00", "14,40", "7,50", "16,00", "12,00", "14,40"]
    assert "&lt;b&gt;maar" in column("Feedback tekstvak", out / "gradebook.csv")[2]
    assert done.stdout.index("eerst het werkblad") < done.stdout.index("recenter zijn") < done.stdout.index("daarna")
    line = "16 = 20 verdiend, twee dagen te laat"
    for name in ("students/Çağla DHondt-Öz (9).html", "staff/Çağla DHondt-Öz (9).html", "grades.csv", "results.jsonl"):
        assert line in (out / name).read_text(encoding="utf-8")
    assert line in done.stdout
    assert "&lt;b&gt;maar" in (out / "students/Jan Peeters (11).html").read_text(encoding="utf-8")
    if os.name == "posix":
        assert {stat.S_IMODE(path.stat().st_mode) for path in files_of(out)} == {0o600}
        assert {stat.S_IMODE(path.stat().st_mode) for path in (out, out / ".grader", out / "staff")} == {0o700}
    before = files_of(out)
    assert run(*command, "--no-hints", env=classroom.env).returncode == 0
    assert files_of(out) == before


def test_groups_get_their_grades_and_a_member_can_have_a_decision_of_their_own(batch):
    finished = batch("team.zip", "cijfers", gradebook="team.csv", decisions="student,score\nZoë De Smet,5\n")
    assert column("Grade") == ["5.00", "14.40", "16.00", "16.00", "14.40", "14.40"]
    assert [row.name for row in finished.overview.rows] == ["Default group", "Groep A & B", "Team 2", "Zoë De Smet"]
    assert "does not reach Default group" in finished.overview.alerts[0].plain()
    with zipfile.ZipFile("uit/feedback.zip") as feedback:
        assert "Groep A amp; B_1_assignsubmission_file/feedback-cijfersom.html" in feedback.namelist()


def test_a_name_that_windows_1252_cannot_hold_is_found_as_excel_saves_it(batch):
    write("k", {f"{name}/dubbel.py": DUBBEL for name in ("Łukasz Nys", "Şan Maes", "Jan Maes", "Ayşe Doğan", "李明")})
    decisions = "student;score\nLukasz Nys;1\nMaes, ?an;2\nAy?e Do?an;3\n"
    found = marks(batch("k", "week", decisions=decisions))
    assert found == {"Łukasz Nys": 1, "Şan Maes": 2, "Ayşe Doğan": 3, "Jan Maes": 12, "李明": 12}
    with pytest.raises(Refusal):
        batch("k", "week", decisions="student;score\n??;1\n")


def test_the_worksheet_of_another_assignment_is_called_that(batch):
    batch("nl.zip", "cijfers", gradebook="en.csv")
    assert Path("uit/index.html").read_text("utf-8").count("has this name under another number") >= 5
    assert column("Grade") == [""] * 6


def test_a_draft_is_flagged_and_an_extension_in_moodle_holds(batch):
    status = "Submitted for grading - Extension granted until: Wednesday, 30 December 2026, 10:00 PM - "
    edit("draft.csv", "Status", {0: status})
    overview = batch("draft.zip", "cijfers", gradebook="draft.csv").overview
    assert [row.id for row, _ in dict(overview.attention())["batch.drafts-heading"]] == ["47"]
    assert column("Grade")[:2] == ["20.00", "14.40"]
    assert [row.name for row in overview.rows if overview.status(row) == "absent"] == ["Niet Ingediend"]


def test_an_unknown_date_is_listed(batch):
    write(".", {"k/nys_LATE_1_81_dubbel.py": DUBBEL, "k/maes_LATE_2_82_dubbel.py": DUBBEL})
    finished = batch("k", "week", decisions="student,submitted\n2,2027-02-16 09:00\n")
    assert marks(finished) == {"1": 12, "2": 10.8}
    assert [row.id for row, _ in dict(finished.overview.attention())["batch.undated-heading"]] == ["1"]
    assert "says that nys was late" in finished.overview.alerts[1].plain()


@pytest.mark.parametrize(("assignment", "points"), [("week", 15.2), ("beste", 20), ("examen", 2)])
def test_which_attempt_counts(batch, assignment, points):
    early, late = "k/1-9 - An Nys - Feb 15, 2027 926 PM/", "k/1-9 - An Nys - Feb 16, 2027 1022 AM/"
    write(".", {early + "dubbel.py": DUBBEL, early + "half.py": HALF, late + "dubbel.py": TWO_THIRDS})
    (row,) = batch("k", assignment).overview.rows
    assert row.mark.out_of() == points
    if assignment == "examen":
        (note,) = (note for note in row.notes if note.report)
        assert "came too late" in Path("uit", note.report).read_text(encoding="utf-8")
        assert len(os.listdir("uit/students")) == 2


def test_the_times_of_dodona_and_blackboard(batch):
    info = (
        "filename,id,full_name,status,submission_id,created_at\n"
        "dubbel/An Nys/100.py,7,An Nys,wrong,100,2027-02-15 20:59:00 UTC\n"
        "dubbel/An Nys/101.py,7,An Nys,correct,101,2027-02-15 21:01:00 UTC\n"
        "half/An Nys/99.py,7,An Nys,correct,99,2027-02-15 21:30:00 +0100\n"
    )
    files = {"dubbel/An Nys/100.py": TWO_THIRDS, "dubbel/An Nys/101.py": DUBBEL, "half/An Nys/99.py": HALF}
    write("dodona", files | {"info.csv": info})
    assert [marks(batch("dodona", name)) for name in ("week", "examen")] == [{"7": 18.8}, {"7": 1.67}]
    write("bb", {f"Taak_r0{day}_attempt_2027-02-{day}-21-26-05_dubbel.py": DUBBEL for day in (15, 17, 19)})
    assert marks(batch("bb", "week")) == {"r015": 12, "r017": 9.6, "r019": None}


def test_work_that_is_all_too_late_gets_no_grade_until_it_is_accepted(batch):
    write(".", {"k/1-9 - An Nys - Feb 16, 2027 1022 AM/dubbel.py": DUBBEL, "blad.csv": CANVAS.format("", "")})
    finished = batch("k", "examen", gradebook="blad.csv")
    assert (finished.overview.status(finished.overview.rows[0]), finished.complete) == ("too-late", True)
    assert column("Taak (7)") == ["100", "", ""]
    assert batch("k", "examen", gradebook="blad.csv", decisions="student,late\nNys An,accept\n").reused == 1
    assert column("Taak (7)") == ["100", "50.00", ""]


def test_a_stray_file_never_halves_the_class(batch):
    files = {"An Nys/dubbel.py": TWO_THIRDS, "Bo Maes/dubbel.py": DUBBEL, "Bo Maes/half.py": HALF, "Cas/x.py": DUBBEL}
    write("k", files | {"../blad.csv": CANVAS.format("", "")})
    with pytest.raises(Refusal) as caught:
        batch("k", gradebook="blad.csv")
    assert "`-e dubbel`" in refusal(caught)
    assert not Path("uit").exists()
    batch("k", None, "dubbel", gradebook="blad.csv")
    assert column("Taak (7)")[1:] == ["66.67", "100.00"]
    batch("k", None, "dubbel", "half", gradebook="blad.csv")
    assert column("Taak (7)")[1:] == ["33.33", "100.00"]


def test_an_exam_with_shared_files_ties_and_odd_names(batch):
    files = {"an/examen.py": DUBBEL + HALF, "bo/dubbel.py": DUBBEL + HALF, "cas/a.py": DUBBEL, "cas/b.py": TWO_THIRDS}
    write("k", files | {"dirk/dubbel.py": DUBBEL, "dirk/vraag2.pyy": HALF, "els/x.py": "half = lambda n: n // 2"})
    finished = batch("k", "examen")
    assert marks(finished) == {"an": 2, "bo": 2, "cas": None, "dirk": 1, "els": None}
    assert finished.overview.rows[2].cells["dubbel"].tie == ("cas/a.py", "cas/b.py")
    assert not finished.complete
    decisions = "student,exercise,file,score\ncas,,b.py\ndirk,half,vraag2.pyy\nels,half,x.py\n"
    finished = batch("k", "examen", decisions=decisions)
    assert marks(finished) == {"an": 2, "bo": 2, "cas": 0.67, "dirk": 2, "els": 1}
    assert finished.complete


def test_files_with_the_same_name_before_each_exercise_are_one_students(batch):
    write("k", {"jan_dubbel.py": DUBBEL, "Jan_half.py": HALF, "oef1 dubbel - An Nys.py": DUBBEL})
    assert marks(batch("k", "week")) == {"An Nys": 12, "Jan": 20}


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("Jan Peeters,,5", "row 2: `Jan Peeters` can be more than one student. Write the id: `4` or `6`."),
        ("Zoe De Smed,,,,,2027-01-05", "Do you mean `Zoë De Smet`?"),
        ("Iemand Anders,,5", "not in the download"),
        ("3,cijfersum,5", "Do you mean `cijfersom`?"),
        ("3,,21", "21 is more than the 20 points"),
        ("3,,5\nZoë De Smet,cijfersom,6", "row 3: Row 2 has something else"),
        ("3,,,,taak.py", "has no file `taak.py`"),
        ("3,,,,,02/03/2027", "which is the day"),
    ],
)
def test_a_decision_in_doubt_stops_the_run(batch, rows, words):
    with pytest.raises(Refusal) as caught:
        batch("en.zip", "cijfers", decisions=f"student,exercise,score,comment,file,due\n{rows}\n")
    assert words in refusal(caught)
    assert not Path("uit").exists()


def test_decisions_for_other_weeks_and_absent_students_are_passed_over_with_a_word(batch):
    write("k", {"007/dubbel.py": DUBBEL, "bo/dubbel.py": DUBBEL})
    decisions = "student;opdracht;oefening;score;uitstel\n7;;half;3\nbo;examen;;0\nbo;;ducci;0\nXavier Wu;;;;1-3-2027\n"
    finished = batch("k", "week", decisions=decisions)
    assert marks(finished) == {"007": 15, "bo": 12}
    alerts = " ".join(alert.plain() for alert in finished.overview.alerts)
    assert "rows 3 and 4" in alerts
    assert "Xavier Wu" in alerts


class TestGradesThatAPersonGave:
    @pytest.fixture
    def grade(self, batch):
        folders = [f"k/{name}_assignsubmission_file" for name in ("Zoë De Smet_3", "Jan Peeters_6")]

        def grade(code, sheet="en.csv", **options):
            write(".", {f"{folder}/dubbel.py": code for folder in folders})
            kept = batch("k", None, "dubbel", gradebook=sheet, **options).overview.upload.kept
            return column("Grade", f"{options.get('output', 'uit')}/gradebook.csv")[:2], [name for name, _ in kept]

        return grade

    def test_one_in_the_sheet_stays_and_is_listed(self, grade):
        edit("en.csv", "Grade", {0: "17.00"})
        assert grade(DUBBEL) == (["17.00", "20.00"], ["Zoë De Smet"])
        assert column("Feedback comments")[:2] == ["", "Result from the grader: 20 out of 20."]
        assert grade(DUBBEL, replace_grades=True) == (["20.00", "20.00"], [])

    @pytest.mark.parametrize("output", ["uit", "elders"])
    def test_the_graders_own_is_replaced_when_it_comes_back_from_the_platform(self, grade, output):
        grade(TWO_THIRDS)
        edit("uit/gradebook.csv", "Grade", {0: "17.00"}, to="terug.csv")
        assert grade(DUBBEL, "terug.csv", output=output) == (["17.00", "20.00"], ["Zoë De Smet"])
        assert column("Feedback comments", f"{output}/gradebook.csv")[1].startswith("Result from the grader: 20 out")

    @pytest.mark.parametrize("sheet", ["en.csv", "uit/gradebook.csv"])
    def test_one_typed_into_the_output_is_never_lost(self, batch, grade, sheet):
        grade(DUBBEL)
        grade(TWO_THIRDS)
        # The grader once wrote this very number there.
        edit("uit/gradebook.csv", "Grade", {0: "20", 4: "9"})
        for _ in range(2):
            assert grade("def dubbel(n): pass", sheet) == (["20", "0.00"], ["Zoë De Smet"])
            assert column("Grade")[4] == "9"
        batch("k", None, "dubbel")
        assert grade(TWO_THIRDS) == (["20", "13.33"], ["Zoë De Smet"])
        edit("uit/gradebook.csv", "Grade", {0: ""})
        assert grade(TWO_THIRDS) == (["13.33", "13.33"], [])

    def test_one_typed_in_dutch_excel_is_found_too(self, grade):
        grade(TWO_THIRDS)
        edit("uit/gradebook.csv", "Grade", {0: "17,5", 1: "13,33"})
        with open("uit/gradebook.csv", encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file))
        with open("uit/gradebook.csv", "w", encoding="cp1252", errors="replace", newline="") as file:
            csv.writer(file, delimiter=";").writerows(rows)
        assert grade(DUBBEL) == (["17.5", "20.00"], ["Zoë De Smet"])
        assert os.listdir("uit/edited") == ["gradebook-1.csv"]

    def test_feedback_is_never_lost(self, grade):
        edit("en.csv", "Feedback comments", {0: "Kom eens langs."})
        grade(TWO_THIRDS)
        edit("uit/gradebook.csv", "Feedback comments", {1: column("Feedback comments")[1] + " Bijna!"}, to="terug.csv")
        assert grade(DUBBEL, "terug.csv") == (["20.00", "20.00"], [])
        own, added = column("Feedback comments")[:2]
        assert own == "Kom eens langs."
        assert added.startswith("Result from the grader: 20 out of 20.")
        assert added.endswith("Bijna!")

    @pytest.mark.parametrize("written", ["Goed bezig!         x < 3   ", "   "], ids=["formatted", "only an image"])
    def test_feedback_from_moodles_editor_is_not_imported_again(self, grade, written):
        edit("en.csv", "Feedback comments", {0: written})
        for sheet in ("en.csv", "uit/gradebook.csv"):
            assert grade(DUBBEL, sheet) == (["20.00", "20.00"], [])
            assert column("Identifier")[:2] == ["Participant -3", "Participant 6"]
            with open("uit/gradebook-2.csv", encoding="utf-8-sig", newline="") as file:
                (row,) = csv.DictReader(file)
            assert (row["Identifier"], row["Grade"], "Feedback comments" in row) == ("Participant 3", "20.00", False)
        edit("en.csv", "Grade", {0: "20.00"})
        grade(DUBBEL)
        assert (column("Identifier")[0], os.path.exists("uit/gradebook-2.csv")) == ("Participant -3", False)

    def test_the_graders_own_feedback_is_replaced_after_the_editor_has_saved_it(self, grade):
        grade(TWO_THIRDS)
        edit("uit/gradebook.csv", "Feedback comments", {0: column("Feedback comments")[0] + "   "}, to="terug.csv")
        grade(DUBBEL, "terug.csv")
        assert column("Identifier")[0] == "Participant 3"
        assert column("Feedback comments")[0] == "Result from the grader: 20 out of 20."

    def test_brightspaces_output_can_be_given_again_although_it_has_no_names(self, batch):
        sheet = "OrgDefinedId,Last Name,First Name,Taak Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n"
        work = [f"k/{who} - Feb 1, 2027 926 PM/dubbel.py" for who in ("1-9 - An Nys", "2-9 - Bo Maes")]
        write(".", {"blad.csv": sheet + "#1,Nys,An,,#\n#2,Maes,Bo,,#\n"} | dict.fromkeys(work, TWO_THIRDS))
        batch("k", None, "dubbel", gradebook="blad.csv")
        edit("uit/gradebook.csv", "Taak Points Grade", {0: "8"})
        write(".", dict.fromkeys(work, DUBBEL))
        batch("k", None, "dubbel", gradebook="uit/gradebook.csv")
        assert column("Taak Points Grade") == ["8", "10.00"]


def test_downloads_with_the_same_name_get_a_folder_each(batch):
    write(".", {"A/download/an.py": DUBBEL, "B/download/bo.py": DUBBEL})
    folders = [batch(f"{name}/download", None, "dubbel", output=None).folder for name in "ABAB"]
    assert folders == [Path("reports/download-dubbel"), Path("reports/B-download-dubbel")] * 2
    assert [os.listdir(folder / "students") for folder in folders[:2]] == [["an.html"], ["bo.html"]]


def test_a_folder_that_is_named_for_another_source_or_class_keeps_what_it_had(batch):
    write(".", {"A/an.py": DUBBEL, "B/an.py": TWO_THIRDS})
    batch("A", None, "dubbel")
    before = {path.relative_to("uit"): content for path, (content, _) in files_of("uit").items()}
    assert [batch("B", None, "dubbel").copy for _ in range(2)] == [Path("uit/earlier/1"), None]
    assert {path.relative_to("uit/earlier/1"): each[0] for path, each in files_of("uit/earlier").items()} == before
    os.rename("B/an.py", "B/bo.py")
    finished = batch("B", None, "dubbel")
    assert (os.listdir(finished.copy / "students"), finished.overview.moves) == (["an.html"], [])
    assert os.listdir("uit/students") == ["bo.html"]
    if os.name == "posix":
        assert not any(path.stat().st_mode & 0o077 for path in Path("uit/earlier").rglob("*"))


def test_what_was_typed_for_one_week_is_no_grade_for_the_next(batch):
    folder = "k/Zoë De Smet_3_assignsubmission_file"
    write(folder, {"dubbel.py": DUBBEL, "half.py": HALF})
    batch("k", None, "dubbel", gradebook="en.csv")
    edit("uit/gradebook.csv", "Grade", {0: "7"})
    batch("k", None, "half", gradebook="en.csv")
    assert [column("Grade", f"uit/{where}gradebook.csv")[0] for where in ("", "earlier/1/")] == ["20.00", "7"]


def test_decisions_hold_when_the_option_is_forgotten(batch):
    write("k", {"an.py": TWO_THIRDS, "bo/half.py": HALF})
    batch("k", "week", decisions="student,score\nan,17")
    again = batch("k", "week")
    assert (marks(again)["an"], again.recalled.name) == (17, "beslissingen.csv")
    os.remove("beslissingen.csv")
    with pytest.raises(Refusal) as caught:
        batch("k", "week")
    assert "--no-decisions" in refusal(caught)
    assert [marks(batch("k", "week", no_decisions=flag))["an"] for flag in (True, False)] == [8, 8]
    batch("k", "week", decisions="student,score\nan,17")
    assert marks(batch("k", "beste"))["an"] == 8


def test_work_that_canvas_calls_late_gets_no_grade_until_it_is_known_how_late(batch):
    files = dict.fromkeys(["k/nysan_LATE_1_81_dubbel.py", "k/maesbo_2_82_dubbel.py"], DUBBEL)
    write(".", {**files, "canvas.csv": CANVAS.format("", "")})
    ((name, why),) = batch("k", "week", gradebook="canvas.csv").overview.upload.students
    assert (name, "submitted" in why.plain(), column("Taak (7)")[1:]) == ("An Nys", True, ["", "60.00"])
    batch("k", "week", gradebook="canvas.csv", decisions="student,submitted\nAn Nys,2027-02-16 09:00")
    assert column("Taak (7)")[1:] == ["54.00", "60.00"]


def test_an_output_folder_of_the_first_release_is_updated_whole(batch):
    """In its gradebook.csv, the 13.40 is the grader's and the 3.00 was in the teacher's sheet."""
    shutil.copytree(ROOT / "tests/stored/format-1/batch", "reports/k-dubbel")
    shutil.copy("reports/k-dubbel/gradebook.csv", "terug.csv")
    write("k", {"An Nys/dubbel.py": DUBBEL, "Bo Maes/dubbel.py": DUBBEL})
    finished = batch("k", None, "dubbel", gradebook="terug.csv", output=None)
    assert (finished.folder, finished.kept) == (Path("reports/k-dubbel"), [])
    assert [(move.name, move.before, move.after) for move in finished.overview.moves] == [
        ("An Nys", 0.67, 1),
        ("Bo Maes", None, 1),
    ]
    assert column("Taak (7)", finished.folder / "gradebook.csv") == ["20", "20.00", "3.00"]
    assert sorted(os.listdir(finished.folder / "students")) == ["An Nys.html", "Bo Maes.html"]


@pytest.mark.parametrize("stored", sorted(ROOT.glob("tests/stored/course-*")), ids=lambda path: path.name)
def test_a_stored_course_goes_on_with_its_decisions_and_its_output_folder(batch, stored, monkeypatch):
    """In its gradebook.csv, the 19 was typed by the teacher and the other grades are the grader's."""
    monkeypatch.chdir(shutil.copytree(stored, "stored"))
    out = Path("reports/download-week1")
    finished = batch("download.zip", "week1", gradebook="sheet.csv", output=None)
    assert marks(finished) == {"1": 18, "2": 20, "3": 20, "4": 7.5}
    assert (finished.folder, finished.kept, finished.copy, finished.overview.moves) == (out, [], None, [])
    assert column("Grade", out / "gradebook.csv") == ["18.00", "20.00", "19", "7.50"]
    batch(
        "download.zip",
        "week1",
        gradebook=stored / out / "gradebook.csv",
        output=None,
        decisions="student,score\n1,5\n2,6",
    )
    assert column("Grade", out / "gradebook.csv")[:3] == ["5.00", "6.00", "19"]


@pytest.mark.parametrize("name", ["week", "beste", "examen"])
def test_the_sites_export_gives_the_marks_that_the_site_has(batch, sandbox, name):
    random, file = Random(name), read_course()
    assignment = file.course.assignments[name]
    shares = {DUBBEL: 1, TWO_THIRDS: 2 / 3, HALF: 1, NO_HALF: 0}
    students = [ExportedStudent(id, "Jan Maes", "A") for id in ("007", "7", "=1", "a/b", "r1", "r2", "afwezig")]
    attempts, decisions, expected = [], [], {}

    def moment():
        return datetime(2027, 2, 14, tzinfo=UTC) + timedelta(days=6 * random.random())

    for student in students:
        own, decided = [], []
        for _ in range(4 * (student.id != "afwezig")):
            code, number = random.choice(list(shares)), len(attempts) + 1
            exercise = "dubbel" if "dubbel" in code else "half"
            own.append(Attempt(str(number), exercise, shares[code], moment(), number))
            files = {"main.py": b"from hulp import *", "hulp.py": code.encode()}
            attempts.append(ExportedAttempt(student.id, exercise, str(number), own[-1].time, number, files))
            choices = [Decision(due=moment()), Decision(exercise, 0.625, "-zo"), Decision(exercise, accept_late=True)]
            decided += random.sample([*choices, Decision(exercise, attempt=str(number))], random.randint(0, 1))
        decided += [Decision(None, 1), Decision(None, 1.5)] * (student.id == "afwezig")
        decisions += [(student.id, decision) for decision in decided]
        expected[student.id] = mark(assignment, own, decided)
    content = io.BytesIO()
    paths = write_export(content, name, students, attempts)
    write(".", {"export.zip": content.getvalue(), "d.csv": write_decisions(decisions, paths)})
    steps = []
    request = Request(Path("export.zip"), decisions=Path("d.csv"), jobs=1, hints=False)
    finished = run_batch(
        request, sandbox, selection=Selection.of_course(file, name), progress=lambda *s: steps.append(s)
    )
    found = {row.id: (row.mark.out_of(), row.mark.late, row.mark.comments) for row in finished.overview.rows}
    assert found == {id: (each.out_of(), each.late, each.comments) for id, each in expected.items()}
    assert steps == [(done, len(steps) - 1) for done in range(len(steps))]


def test_hints_draw_on_the_class_and_only_staff_see_the_repair(batch, monkeypatch):
    monkeypatch.setattr(tasks, "verdict", judge := mock.Mock(wraps=tasks.verdict))
    write("k", {"an.py": TWO_THIRDS, "bo.py": "def dubbel(x):\n    return x + x\n"})
    batch("k", None, "dubbel", hints=True)
    assert judge.call_count == 2
    findings = json.loads(Path("uit/results.jsonl").read_text().splitlines()[0])["parts"][0]["findings"]
    (hint,) = (finding for finding in findings if finding["code"] == "line-hint")
    assert "n + n" in hint["repaired"]
    assert len(Path("uit/staff/an.html").read_text("utf-8")) > len(Path("uit/students/an.html").read_text("utf-8"))
