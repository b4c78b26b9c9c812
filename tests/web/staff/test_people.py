"""Rosters, links, roles, and one student's data."""

import io
import json
import re
import uuid
import zipfile

import openpyxl
import pytest
from classroom import download, field, send, upload, words
from django.utils import timezone
from sites import HIDDEN, WRONG, Client

from grader.web.models import Member
from grader.web.roster import RosterRow, read_roster
from grader.web.staff.models import LogEntry, Task, TaskFile


@pytest.fixture
def teacher(enrol):
    return enrol("teacher", "Els Vermeulen")


def test_a_pasted_roster_shows_and_logs_what_changes(teacher, student):
    typed = f"id\tnaam\trol\n{student.id}\tNoor Peeters\tassistent\n"
    preview = teacher.post("/staff/roster", {"typed": typed})
    assert "Rol: Student → Assistent" in words(preview)
    assert student.get("/staff/").status == 403
    assert teacher.post("/staff/enrol", {"rows": field(preview, "rows") + "x"}).status == 400
    teacher.post("/staff/enrol", {"rows": field(preview, "rows")})
    assert student.get("/staff/").status == 200
    entry = LogEntry.objects.get(member=student.member, kind="teaching.log-role")
    assert (entry.by, entry.old) == (teacher.member, {"phrase": "site.role-student"})


def test_a_workbook_keeps_its_zeros_and_lost_zeros_are_noticed(teacher):
    number, book, content = uuid.uuid4().int % 10**8 + 10**8, openpyxl.Workbook(), io.BytesIO()
    for row in (["Klas 1"], [], ["ID", "Naam"], [number, "Maes, Zoë"]):
        book.active.append(row)
    book.active["A4"].number_format = "0" * 11
    book.save(content)
    preview = upload(teacher, "/staff/roster", {"roster": ("klas.xlsx", content.getvalue())})
    teacher.post("/staff/enrol", {"rows": field(preview, "rows")})
    assert Member.objects.get(identifier=f"00{number}").name == "Maes, Zoë"
    assert "nullen weggelaten" in teacher.post("/staff/roster", {"typed": f"id;naam\n{number};Zoë"}).text


@pytest.mark.any_database
@pytest.mark.parametrize(
    "table",
    [
        "Studentnummer;Roepnaam;Tussenvoegsel;Achternaam;Klas\n007;Daan;de;Vries;A",
        "Stamnummer;Naam;Voornaam;Klas;Groep\n007;de Vries;Daan;1;A",
        '"First name","Last name","ID number","Email address",Groups\nDaan,de Vries,007,d@example.org,A',
        "E-mailadres\tid\tVoornaam\tNaam\tgroep\nd@example.org\t007\tDaan\tDaan de Vries\tA",
        "id,voornaam,achternaam,groep\nid,voornaam,achternaam,groep\n007,Daan,de Vries,A",
    ],
)
def test_a_roster_can_have_the_headings_of_a_school_or_an_lms(table):
    assert read_roster(table.encode()) == [RosterRow("007", "Daan de Vries", None, "A")]


def test_a_faulty_roster_names_the_line_and_keeps_what_was_typed(teacher):
    answer = teacher.post("/staff/roster", {"typed": "id,name,role\n1,An,baas"})
    assert answer.status == 400
    assert "regel 2" in answer.text
    assert "1,An,baas</textarea>" in answer.text


def test_a_teacher_cannot_lock_themselves_out(teacher):
    page = f"/staff/people/{teacher.member.id}/"
    send(teacher, page, f"{page}change", name="Els", role="student")
    assert teacher.post("/staff/roster", {"typed": f"id,name,role\n{teacher.id},Els,student"}).status == 400
    link = re.search(r'class="link">([^<]+)<', teacher.post(f"{page}unlink").text)[1]
    assert teacher.get("/staff/people/").status == 200
    assert Client(teacher.site).get(teacher.link.removeprefix(teacher.site.url)).status == 404
    assert Client(teacher.site, link=link).sign_in().get("/staff/people/").status == 200


def test_withdrawing_links_and_unenrolling_sign_a_student_out(teacher, student):
    page = f"/staff/people/{student.member.id}/"
    teacher.post(f"{page}unlink")
    assert (student.get("/").status, student.api("assignments").status) == (401, 401)
    student.link = re.search(r'class="link">([^<]+)<', teacher.post(f"{page}link").text)[1]
    assert student.sign_in().get("/").status == 200
    send(teacher, page, f"{page}change", name="Noor", role="student")
    assert student.get("/").status == 401
    assert "Inschrijving ingeschreven → uitgeschreven" in words(teacher.get(page))


def test_looking_as_a_student_changes_nothing_of_theirs(teacher, student):
    number = student.graded(WRONG)["id"]
    teacher.post(f"/staff/attempts/{number}/comment", {"text": "Kijk"})
    teacher.post(f"/staff/people/{student.member.id}/look")
    assert "Kijk" in teacher.get(f"/attempts/{number}/comments").text
    assert "nieuwe opmerking" in student.get("/").text


def test_erasing_also_takes_an_upload_that_was_refused(teacher, student):
    task = Task.objects.create(
        kind="upload", assignment=student.id, finished=timezone.now(), fault="Welke kolom?", outcome={"members": []}
    )
    TaskFile.objects.create(task=task, name="source", content=b"alleen van mij")
    teacher.post(f"/staff/people/{student.member.id}/erase", {"identifier": student.id})
    assert not TaskFile.objects.filter(task=task.id).exists()


def test_one_students_data_is_exported_and_erased(own_site):
    teacher, student, other = (each.sign_in() for each in own_site.start().add("teacher", "student", "student"))
    number = student.graded(WRONG + "# alleen van mij\n")["id"]
    other.graded(WRONG + "# van een ander\n")
    for edit, code in enumerate(["# alleen van mij\n" * 1000, "# klad, alleen van mij"], 1):
        assert student.keep_draft(("1", edit, code)) == 204
    page = re.search(r'(/staff/people/\d+/)"', teacher.get(f"/staff/people/?q={student.id}").text)[1]
    teacher.post(f"/staff/attempts/{number}/comment", {"text": "Persoonlijk woord"})
    teacher.post("/staff/assignments/week1/similarity/make")
    own_site.settle()
    assert teacher.get("/staff/assignments/week1/similarity").status == 200

    archive = zipfile.ZipFile(io.BytesIO(download(teacher, f"{page}data.zip")))
    everything = b"".join(map(archive.read, archive.namelist())).decode()
    assert archive.read(f"attempts/{number}/som.py").decode() == WRONG + "# alleen van mij\n"
    assert json.loads(archive.read("data.json"))["staff_comment"][0]["text"] == "Persoonlijk woord"
    assert "# klad, alleen van mij" in everything
    assert not re.search(rf"van een ander|{other.id}|som\({HIDDEN}", everything)

    assert teacher.post(f"{page}erase", {"identifier": "ja"}).status == 400
    assert "gewist" in teacher.post(f"{page}erase", {"identifier": student.id}).text
    assert teacher.get("/staff/assignments/week1/similarity").status == 404
    assert (student.get("/").status, other.get("/").status) == (401, 200)
    if not own_site.env["DATABASE_URL"]:
        stored = own_site.stored_bytes()
        assert b"van een ander" in stored
        assert not re.search(f"alleen van mij|Persoonlijk woord|{student.id}".encode(), stored)
