"""Makes the stored site that later releases must open: `python tests/stored_site.py tests/stored/site-1`.

Run it once for each release that adds a migration, into a new folder. A folder that was released is never made again.
It holds the course with its data folder, a backup of the same, and what the site showed.
"""

import contextlib
import io
import json
import os
import re
import sqlite3
import sys
import tempfile
import zipfile
from pathlib import Path

from classroom import PRINTS, exercise_path, marks, number_of, send, upload
from sites import COURSE, RIGHT, WRONG, Client, Site

ROSTER = "id,name,role,group\nt1,Els Vermeulen,teacher,\n007,Zoë De Smet,,A\n8,Daan Maes,,A\n9,Fien Claes,,B\n"
ASSIGNMENTS = ("week1", "best", "closed", "exam")


def fill(site):
    """Does one of everything that leaves something in the database. Gives what `check` needs."""
    rows = site.command("people", "add", "-", stdin=ROSTER).stdout.splitlines()[1:]
    teacher, zoe, daan, fien = (Client(site, row.split(",")[0], *row.split(",")[3:]).sign_in() for row in rows)
    commented = zoe.graded(PRINTS)["id"]
    chosen = daan.graded(RIGHT)["id"]
    for student, code, assignment in ((daan, WRONG, "week1"), (zoe, RIGHT, "closed"), (fien, WRONG, "exam")):
        student.graded(code, assignment)
    zoe.keep_draft(("1", 1, "# nog niet af"), assignment="best")
    person = number_of(teacher, "007")
    marking = f"{exercise_path()}mark/{person}"
    score = {"exercise": "som", "score": "12,5", "reason": "Bijna juist."}
    send(teacher, marking, f"/staff/assignments/week1/students/{person}/score", **score)
    send(teacher, marking, f"/staff/attempts/{chosen}/choose")
    teacher.post(f"/staff/attempts/{commented}/comment", {"text": "Eén regel scheelt het.", "line": "5"})
    teacher.post("/staff/assignments/closed/extend", {"who": "A", "due": "2099-01-01T12:00"})
    teacher.post("/staff/assignments/exam/release", {"released": "yes"})
    site.settle()
    page = teacher.get(exercise_path()).text
    for mistake in re.findall(r'href="([^"]+/mistakes/\w+/)"', page):
        teacher.post(f"{mistake}comment", {"text": "Dit kwam vaak voor.", "later": "on"})
    teacher.post("/staff/assignments/week1/similarity/make")
    download = io.BytesIO()
    with zipfile.ZipFile(download, "w") as archive:
        archive.writestr("Kobe Nys_4_assignsubmission_file/som.py", RIGHT)
    upload(teacher, "/staff/assignments/best/upload/new", {"source": ("best.zip", download.getvalue())})
    site.settle()
    return {
        "teacher": teacher.link.removeprefix(site.url),
        "student": zoe.link.removeprefix(site.url),
        "token": zoe.token,
        "attempt": commented,
        "marks": {name: marks(teacher, name) for name in ASSIGNMENTS},
    }


def check(site, shown):
    """That a site on the same data shows the same, and takes new work. Gives its page about the LMS."""
    teacher = Client(site, link=site.url + shown["teacher"]).sign_in()
    student = Client(site, link=site.url + shown["student"], token=shown["token"]).sign_in()
    assert {name: marks(teacher, name) for name in shown["marks"]} == shown["marks"]
    attempt = student.get(f"/attempts/{shown['attempt']}/").text
    for text in ("Eén regel scheelt het.", "Dit kwam vaak voor.", "Bijna juist.", "totaal"):
        assert text in attempt
    assert "# nog niet af" in student.get("/assignments/best/som/").text
    assert "12,5" in teacher.get("/staff/log").text
    assert teacher.get(exercise_path()).text.count('/example"') == 2
    assert "Feedback vrijgegeven" in teacher.get("/staff/").text
    for page in ("assignments/week1/similarity", "assignments/best/upload/files/reports.zip", "class"):
        assert teacher.get(f"/staff/{page}").status == 200, page
    assert student.graded(RIGHT)["result"]["status"] == "passed"
    return teacher.get("/staff/lms/").text


def add_an_lms(site):
    """Not tied, and its column has no address, so nothing ever calls it. No private key goes in the repository."""
    from grader.web import start

    os.environ.pop("DATABASE_URL", None)
    start.open_site(site.folder / "course.yaml", None)
    from django.db import connection

    from grader.web.lti import models as lti
    from grader.web.models import Member

    issuer = "https://lms.invalid"
    urls = {f"{name}_url": f"{issuer}/{name}" for name in ("login", "token", "keys")}
    platform = lti.Platform.objects.create(name="Oefen-LMS", issuer=issuer, client_id="c", deployments=["1"], **urls)
    course = lti.LmsCourse.objects.create(platform=platform, deployment="1", context="7", title="Programmeren")
    identity = lti.Identity.objects.create(issuer=issuer, subject="s", member=Member.objects.get(identifier="007"))
    enrolment = lti.Enrolment.objects.create(course=course, identity=identity, role="student")
    column = lti.GradeColumn.objects.create(course=course, assignment="week1", link="activity")
    lti.Delivery.objects.create(column=column, identity=identity, points=12.5, maximum=25)
    lti.Launch.objects.create(nonce="n", browser="b", enrolment=enrolment)
    lti.Invitation.objects.create(digest="d", expires=course.asked)
    connection.close()


def row_counts(database):
    with contextlib.closing(sqlite3.connect(database)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {name: connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch, "course"), "") as site:
        shown = fill(site.start())
        site.stop()
        add_an_lms(site)
        assert site.command("backup", folder.absolute() / "backup.zip").returncode == 0
        database = Path(scratch, "site.sqlite3")
        with contextlib.closing(sqlite3.connect(site.data / "site.sqlite3")) as connection:
            connection.execute("VACUUM INTO ?", [str(database)])
        with zipfile.ZipFile(folder / "site.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(database, "site-data/site.sqlite3")
            for name in (*COURSE, "site-data/secret"):
                archive.write(site.folder / name, name)
        (folder / "shown.json").write_text(json.dumps(shown, indent=1) + "\n", "utf-8")
        print("Tables without rows:", *(name for name, count in row_counts(database).items() if not count))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
