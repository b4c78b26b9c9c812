"""An LMS download through the site gives the files that `batch` gives, and follows what staff decide afterwards."""

import csv
import io
import zipfile

import pytest
from browser import browser  # noqa: F401
from classroom import download, exercise_path, marks, number_of, send, settled, upload, words
from harness import write
from playwright.sync_api import expect
from sites import COURSE, RIGHT, WRONG, Site

PAGE = "/staff/assignments/taak/upload/"
COURSE_FILE = """
    format: 1
    title: Programmeren 1
    assignments:
      taak: {exercises: {som: 20}, due: 2020-02-15 22:00, late: {per_day: 10%}}
      canvas: {exercises: {som: 20}}
"""
WORK = {"Zoë De Smet_3": RIGHT, "Jan Peeters_4": WRONG, "Jan Peeters_5": RIGHT, "Kobe Nys_6": RIGHT}
SHEET = """\
Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission),Feedback comments
Participant 3,Zoë De Smet,zoe@example.org,Submitted for grading,,10.00,"Friday, 14 February 2020, 11:26 AM",
Participant 4,Jan Peeters,jan@example.org,Submitted for grading,,10.00,"Friday, 14 February 2020, 11:26 AM",
Participant 5,Jan Peeters,jp@example.org,Submitted for grading,,10.00,"Sunday, 16 February 2020, 11:26 AM",
Participant 6,Kobe Nys,kobe@example.org,"Submitted for grading - Extension granted until: Thursday, 20 February 2020, \
10:00 PM",,10.00,"Tuesday, 18 February 2020, 9:00 AM",
Participant 7,Fien Claes,fien@example.org,No submission,,10.00,-,
"""
ROSTER = "id,name\n4,De Smet Zoë\njp@example.org,Jan Peeters\nf1,Fien Claes\n"


@pytest.fixture
def teacher(tmp_path):
    with Site(tmp_path / "course", files=COURSE | {"course.yaml": COURSE_FILE, "roster.csv": ROSTER}) as site:
        site.start().command("people", "add", "roster.csv")
        yield site.add("teacher")[0].sign_in()
    assert "Traceback" not in site.log, site.log


def grades(teacher):
    rows = csv.DictReader(io.StringIO(download(teacher, f"{PAGE}files/gradebook.csv").decode("utf-8-sig")))
    return [row["Grade"] for row in rows]


def test_a_moodle_download_from_upload_to_gradebook(teacher, visit, tmp_path):
    write(tmp_path, {"sheet.csv": SHEET})
    with zipfile.ZipFile(tmp_path / "taak.zip", "w") as archive:
        for owner, code in WORK.items():
            archive.writestr(f"{owner}_assignsubmission_file/som.py", code)

    upload(teacher, f"{PAGE}new", {"source": ("taak.zip", b"PK\3\4 broken")})
    refused = words(settled(teacher, PAGE))
    assert "Probeer opnieuw" in refused
    assert "site-data" not in refused

    page = visit(teacher, PAGE)
    page.locator("[name=source]").set_input_files(tmp_path / "taak.zip")
    page.locator("[name=sheet]").set_input_files(tmp_path / "sheet.csv")
    page.get_by_role("button", name="Upload en kijk na").click()
    expect(page.locator("#task")).to_contain_text("4 studenten hebben punten")

    options = ["-a", "taak", "--gradebook", tmp_path / "sheet.csv", "-o", tmp_path / "out", "-j", 1]
    assert teacher.site.command("batch", tmp_path / "taak.zip", *options).returncode == 0
    assert download(teacher, f"{PAGE}files/gradebook.csv") == (tmp_path / "out/gradebook.csv").read_bytes()
    assert grades(teacher) == ["10.00", "2.50", "9.00", "10.00", ""]
    feedback = zipfile.ZipFile(io.BytesIO(download(teacher, f"{PAGE}files/feedback.zip")))
    assert feedback.namelist() == zipfile.ZipFile(tmp_path / "out/feedback.zip").namelist()
    # Zoë is found by her name, and not taken for Moodle's participant 4. One Jan is known by his address.
    teacher.site.settle()
    on_site = {"4": 20, "jan@example.org": 5, "jp@example.org": 18, "kobe@example.org": 20, "f1": None}
    assert marks(teacher, "taak") == on_site

    for identifier, score in (("jan@example.org", "12"), ("f1", "7")):
        person = number_of(teacher, identifier)
        marking = f"{exercise_path('taak')}mark/{person}"
        send(teacher, marking, f"/staff/assignments/taak/students/{person}/score", score=score, reason="Mondeling.")
    assert "Maak ze opnieuw" in teacher.get(PAGE).text
    teacher.post(f"{PAGE}again")
    assert "Maak ze opnieuw" not in settled(teacher, PAGE).text
    assert grades(teacher) == ["10.00", "6.00", "9.00", "10.00", "3.50"]
    assert "Poging 1 van 1" in words(teacher.get(f"{exercise_path('taak')}mark/{number_of(teacher, 'kobe')}"))
    check_canvas(teacher)


def check_canvas(teacher):
    """Its downloads have no times, and its number for one student can be the roster's id of another."""
    page = PAGE.replace("taak", "canvas")

    def uploaded(files):
        download = io.BytesIO()
        with zipfile.ZipFile(download, "w") as archive:
            for name, code in files.items():
                archive.writestr(name, code)
        upload(teacher, f"{page}new", {"source": ("submissions.zip", download.getvalue())})
        teacher.site.settle()
        return {student: mark for student, mark in marks(teacher, "canvas").items() if mark is not None}

    fien = "claesfien_12_9002_som.py"
    first = uploaded({"maesdaan_4_9001_som.py": WRONG, fien: RIGHT})
    assert ("4" in first, first["f1"], sum(first.values())) == (False, 20, 25)
    assert uploaded({fien: WRONG})["f1"] == 5
    assert uploaded({fien: RIGHT}) == first
