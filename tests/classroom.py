"""What the tests of staff's pages share: forms and files over HTTP, and a class of any size."""

import csv
import html
import io
import re
import urllib.request
import uuid
from datetime import timedelta

from sites import PATIENCE, RIGHT, until

PRINTS = RIGHT.replace("return totaal", "print(totaal)")
SMALL_ONLY = RIGHT.replace("return totaal", "return totaal if n < 1000 else 0")
"""Fails the hidden case of `som`, and no other."""


def exercise_path(assignment="week1", exercise="som"):
    return f"/staff/assignments/{assignment}/exercises/{exercise}/"


def words(answer):
    """The text of a page."""
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", answer.text)).split())


def field(answer, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', answer.text)[1])


def send(client, page, action, **fields):
    """Opens a page and sends a form of it, with what the page knew of the log."""
    opened = client.get(page)
    seen = field(opened, "seen") if 'name="seen"' in opened.text else ""
    return client.post(action, {"seen": seen, "back": page, **fields})


def upload(client, path, files, **fields):
    """`files` has a name and a content for each field."""
    boundary, body = uuid.uuid4().hex, b""
    for name, (file, content) in [*files.items(), *((name, (None, text.encode())) for name, text in fields.items())]:
        named = f'; filename="{file}"' if file else ""
        body += f'--{boundary}\r\nContent-Disposition: form-data; name="{name}"{named}\r\n\r\n'.encode()
        body += content + b"\r\n"
    token = next(cookie.value for cookie in client.cookies if "csrftoken" in cookie.name)
    headers = {"X-CSRFToken": token, "Content-Type": f"multipart/form-data; boundary={boundary}"}
    return client.request("POST", path, body + f"--{boundary}--\r\n".encode(), headers)


def download(client, path):
    handlers = urllib.request.HTTPCookieProcessor(client.cookies), urllib.request.ProxyHandler({})
    with urllib.request.build_opener(*handlers).open(client.site.url + path, timeout=PATIENCE) as answer:
        return answer.read()


def marks(client, assignment):
    """Each student's total by id, from the exported CSV."""
    rows = csv.reader(io.StringIO(download(client, f"/staff/assignments/{assignment}/marks.csv?lang=en").decode()))
    return {row[0]: float(row[3]) if row[3] else None for row in list(rows)[1:]}


def number_of(teacher, identifier):
    """A student's number in an address."""
    return int(re.search(r'/staff/people/(\d+)/"', teacher.get(f"/staff/people/?role=student&q={identifier}").text)[1])


def settled(client, path):
    """The page, once no worker is busy with what it shows."""
    return until(lambda: "data-renew" not in (answer := client.get(path)).text and answer)


def batch_marks(client, assignment, folder):
    """What `grader batch` makes of the exported submissions and decisions."""
    for name in ("submissions.zip", "decisions.csv"):
        (folder / name).write_bytes(download(client, f"/staff/assignments/{assignment}/{name}"))
    options = ["-a", assignment, "--decisions", folder / "decisions.csv", "-o", folder / assignment, "--lang", "en"]
    done = client.site.command("batch", folder / "submissions.zip", *options, "-j", 1, "--no-hints")
    assert done.returncode == 0, done.stdout + done.stderr
    rows = list(csv.reader(io.StringIO((folder / assignment / "grades.csv").read_text("utf-8-sig"))))
    return {row[0]: float(row[3]) if row[3] else None for row in rows[1:]}


def crowd(size, models, by, attempts=3):
    """Stores invented students who each handed in copies of these graded submissions, without grading any of it.

    `models` has, for each exercise of each assignment, a failing and a right StoredResult.
    """
    from django.utils import timezone

    from grader.web import people
    from grader.web.models import StoredDecision, StoredResult, StoredSubmission
    from grader.web.roster import RosterRow
    from grader.web.staff import summaries
    from grader.web.staff.models import Comment, ResultSummary

    tag, now = uuid.uuid4().hex[:6], timezone.now()
    students = people.enrol([RosterRow(f"{tag}{n}", f"Student {n}", None, f"G{n % 8}") for n in range(size)], by)
    for (assignment, exercise), (failing, right) in models.items():
        summary = summaries.as_json(summaries.summarise(failing.result))
        plan = [
            (
                student,
                right if step == attempts - 1 and n % 3 else failing,
                now - timedelta(minutes=50 - 9 * step - n % 20),
            )
            for n, student in enumerate(students)
            for step in range(attempts)
        ]
        where = {"assignment": assignment, "exercise": exercise}
        work = StoredSubmission.objects.bulk_create(
            StoredSubmission(
                member=who, received=when, name=model.submission.name, size=1, packed=model.submission.packed, **where
            )
            for who, model, when in plan
        )
        copied = ("digest", "version", "status", "score", "max_score", "share", "json", "explained", "done", "in_force")
        graded = StoredResult.objects.bulk_create(
            StoredResult(submission=stored, **{name: getattr(model, name) for name in copied})
            for stored, (_, model, _) in zip(work, plan, strict=True)
        )
        failed = [each for each in graded if each.status == "failed"]
        ResultSummary.objects.bulk_create(ResultSummary(result=each, final=True, content=summary) for each in failed)
        Comment.objects.bulk_create(Comment(submission=each, line=1, text="Zo.", by=by) for each in work[::7])
        decided = [StoredDecision(member=each, score=1, comment="Zo.", by=by, **where) for each in students[::5]]
        later = now + timedelta(days=40_000)
        decided += [StoredDecision(member=each, due=later, by=by, **where) for each in students[::10]]
        StoredDecision.objects.bulk_create(decided)
    return students
