"""The student's pages without script: what they say, and what an exam keeps back."""

import json
import re
from datetime import timedelta
from html import unescape
from types import SimpleNamespace

import pytest
from django.utils import timezone
from harness import ROOT
from sites import HIDDEN, LOOPS, RIGHT, WRONG, until

from grader.grading.verdict import not_graded
from grader.web import edition, limits, marks, results, routes, signals, throttle
from grader.web.models import StoredDecision, StoredSubmission
from grader.web.staff.models import Comment
from grader.web.student import drafts, feedback
from grader.web.student.changes import changes
from grader.web.visit import Denied

JSON = {"Accept": "application/json"}


def words(answer):
    assert answer.status == 200
    return " ".join(re.sub(r"<[^>]*>", " ", answer.text.partition("<body>")[2]).split())


def test_the_form_works_without_script(student):
    answer = student.post("/assignments/week1/som/submit", {"code": WRONG.replace("\n", "\r\n")})
    number = int(answer.url.split("/")[-2])
    student.wait(number)
    page = words(student.get(f"/attempts/{number}/"))
    assert "5 / 20" in page
    assert "Stap voor stap" in page
    assert student.get(f"/attempts/{number}/download").text == WRONG
    assert "5 / 25" in words(student.get("/"))


@pytest.mark.parametrize("how", ["signed out", "stale"])
def test_a_refused_form_gives_the_code_back(student, how):
    if how == "signed out":
        student.post("/leave")
    answer = student.request("POST", "/assignments/week1/som/submit", b"code=x+%3C+1+%23+mijn+werk")
    assert answer.status == (401 if how == "signed out" else 403)
    assert "x &lt; 1 # mijn werk</textarea>" in answer.text


def test_which_attempt_counts_and_why(student):
    first, second = (student.graded(code, "best")["id"] for code in (RIGHT, WRONG))
    history = words(student.get("/assignments/best/som/?tab=history"))
    assert "De poging die de meeste punten oplevert, telt." in history
    assert "Poging 1 telt mee" in history
    assert "Deze poging telt." in words(student.get(f"/attempts/{first}/"))
    assert "een andere poging telt" in words(student.get(f"/attempts/{second}/"))


def test_late_work_an_extension_and_a_teachers_score(enrol):
    student = enrol(group="uitstel")
    student.graded(RIGHT, "late")
    student.graded(RIGHT, "closed")
    assert "te laat, zonder aftrek" in words(student.get("/assignments/late/"))
    assert "te laat: telt niet mee" in words(student.get("/assignments/closed/"))
    marks.decide(
        StoredDecision(group=student.member.group, assignment="closed", due=timezone.now() + timedelta(days=2.5))
    )
    assert re.search("10 / 10 Nog 2 dagen Uitstel tot", words(student.get("/assignments/closed/")))
    by_hand = StoredDecision(
        member=student.member, assignment="closed", exercise="som", score=7, comment="<i>Netjes</i>"
    )
    marks.decide(by_hand)
    page = words(student.get("/assignments/closed/som/"))
    assert "7 = bepaald door de docent" in page
    assert "&lt;i&gt;Netjes" in page
    marks.withdraw(by_hand)
    assert "Netjes" not in student.get("/assignments/closed/som/").text


def everything(client, numbers):
    """What each of a student's routes answers about the exam, without what differs between any two students."""
    answers = []
    for pattern, route in routes.table():
        if route.rule.name in ("MEMBER", "TOKEN") and "GET" in route.methods and pattern.name != "attempt-download":
            for number in numbers if "<int:number>" in str(pattern.pattern) else [0]:
                parts = {"assignment": "exam", "exercise": "som", "number": number}
                path = re.sub(
                    r"<\w+:(\w+)>", lambda part, parts=parts: str(parts.get(part[1], 0)), str(pattern.pattern)
                )
                is_api = route.rule.name == "TOKEN"
                answers.append((client.api(f"{path[4:]}?mark") if is_api else client.get(f"/{path}")).text)
    answers += [client.post(f"/attempts/{number}/again", **JSON).text for number in numbers]
    varying = (
        r'value=\\?"\w{64}|draft/\w+|\d\d:\d\d[\d:.]*|"received": [\d.]+|(attempts/|tryouts/|"id": ?|value="|from=)\d+'
    )
    return [re.sub(varying, "", text) for text in answers]


def test_an_exam_looks_the_same_whether_the_work_is_right_or_wrong(enrol):
    """Two students hand in the same texts, but for one of them the results are swapped and marked by hand."""
    students = enrol(), enrol()
    numbers = [[each.graded(code, "exam")["id"] for code in (RIGHT, WRONG)] for each in students]
    # Midnight may have come between them.
    StoredSubmission.objects.filter(id__in=[*numbers[0], *numbers[1]]).update(received=timezone.now())
    right, wrong = StoredSubmission.objects.filter(id__in=numbers[1]).order_by("id")
    good = right.results.get().result
    results.store(
        right,
        not_graded(edition.current().exercises["som"].suite, right.submission, "full", "x"),
        "",
        done=True,
        in_force=True,
    )
    results.store(wrong, good, "", done=False, in_force=True)
    marks.decide(StoredDecision(member=students[1].member, assignment="exam", exercise="som", score=3, comment="Goed"))
    Comment.objects.create(submission=wrong, line=1, text="Zo")
    assert everything(students[0], numbers[0]) == everything(students[1], numbers[1])
    assert students[0].api(f"submissions/{numbers[0][1]}").json["result"] is None
    assert "Ontvangen" in words(students[0].get(f"/attempts/{numbers[0][1]}/"))

    try:
        marks.release("exam", None)
        assert students[0].wait(numbers[0][1])["result"]["score"] == 2.5
        assert "10 / 10" in words(students[0].get("/assignments/exam/"))
    finally:
        marks.take_back_release("exam")
    assert students[0].api(f"submissions/{numbers[0][1]}").json["result"] is None


def test_what_the_grader_failed_at_can_be_graded_again_and_nothing_else(student):
    stored = StoredSubmission.objects.get(id=student.graded(RIGHT)["id"])
    student.post(f"/attempts/{stored.id}/again")
    assert stored.results.get().in_force
    failed = not_graded(edition.current().exercises["som"].suite, stored.submission, "full", "disk full")
    results.store(stored, failed, "", done=True, in_force=True)
    assert "Dit is geen nul" in words(student.get(f"/attempts/{stored.id}/"))
    assert "Niet nagekeken &ndash; / 20" in words(student.get("/assignments/week1/"))
    student.post(f"/attempts/{stored.id}/again")
    assert student.wait(stored.id)["result"]["score"] == 10


def test_staffs_comments_stand_at_their_lines(student):
    def comments(**_):
        return [signals.LineComment(2, "<b>Mooi</b>")]

    numbers = [student.graded(RIGHT, assignment)["id"] for assignment in ("week1", "exam")]
    request = type("Request", (), {"member": student.member, "language": "nl"})
    signals.line_comments.connect(comments)
    shown, withheld = (feedback.feedback_for(request, StoredSubmission.objects.get(id=each)) for each in numbers)
    signals.line_comments.disconnect(comments)
    assert "&lt;b&gt;Mooi" in shown.below_lines()[2]
    assert {"line": 2, "kind": "remark", "text": "<b>Mooi</b>"} in shown.for_script()["notes"]
    assert withheld.comments == []


def test_the_files_that_the_examples_read_can_be_downloaded_and_are_there_for_a_tryout(student):
    where = "/assignments/files/nummeren/"
    assert f"{where}file?name=lijstje.txt" in student.get(where).text
    text = student.get(f"{where}file?name=lijstje.txt").text
    assert text == (ROOT / "exercises/nummeren/lijstje.txt").read_text("utf-8")
    assert [student.get(f"{where}file?name={name}").status for name in ("reference.py", "../som/reference.py")] == [
        404
    ] * 2
    assert text.split()[0] in tried(student, "pass", "nummeren", "files", call="open('lijstje.txt').read()")["html"]


def test_the_editors_first_file_is_the_one_that_is_graded(student):
    fields = {"name": "taak.py", "code": RIGHT, "modules": json.dumps({"som.py": WRONG})}
    student.post("/assignments/week1/som/submit", fields)
    assert StoredSubmission.objects.get(member=student.member).name == "taak.py"


def copies(client):
    start = json.loads(re.search(r'id="start-data">(.*?)</script>', client.get("/assignments/week1/som/").text)[1])
    return start["drafts"], sorted(each["code"] for each in start["copies"])


def test_a_draft_is_only_its_authors(enrol):
    student, other, teacher = enrol(), enrol(), enrol("teacher")
    teacher.post(f"/staff/people/{student.member.id}/look")
    prefix, code = copies(student)[0], "# klad\0</script>"
    assert [each.keep_draft(("1", 1, code), prefix=prefix) for each in (student, other, teacher)] == [204, 403, 403]
    assert [copies(each)[1] for each in (student, other, teacher)] == [[code], [], []]
    listed = [each.get("/drafts").json["copies"] for each in (student, other, teacher)]
    assert listed == [[{"prefix": prefix, "key": "1", "edit": 1}], [], []]
    assert copies(teacher)[0] != prefix
    assert "# klad" not in student.get("/assignments/exam/som/").text


def test_a_draft_goes_only_for_a_browser_that_had_its_last_edit(student):
    student.keep_draft(("1", 2, "lab"), ("2", 1, "home"))
    student.keep_draft(("1", 1, "overtaken"), gone={"1": 1})
    student.post("/assignments/week1/som/submit", {"code": RIGHT})
    assert copies(student)[1] == ["home", "lab"]
    student.keep_draft(("2", 2, "home again"), gone={"1": 2})
    assert copies(student)[1] == ["home again"]


def test_drafts_have_limits_on_number_size_and_rate(student, monkeypatch):
    for key in range(limits.DRAFTS + 1):
        student.keep_draft((str(key), 1, str(key)))
    assert copies(student)[1] == ["1", "2", "3", "4", "5"]
    assert [student.keep_draft((key, 1, key * 600_000)) for key in "67"] == [204, 204]
    assert [code[0] for code in copies(student)[1]] == ["7"]
    refused = [("8", 1, "8" * limits.FORM_BYTES), ("\0", 1, ""), ("8", 2**31, ""), ("8", 1, "\ud800")]
    assert [student.keep_draft(each) for each in refused] == [413, 400, 400, 400]

    # In this process, where a minute can be made to last.
    monkeypatch.setattr(throttle, "time", SimpleNamespace(monotonic=lambda: 0))
    form = {"changes": json.dumps({"drafts": [], "gone": {}})}
    request = SimpleNamespace(member=student.member, visitor=student.member, POST=form)
    for _ in range(limits.DRAFT_COPIES_A_MINUTE):
        drafts.store(request, "week1", "som")
    with pytest.raises(Denied) as denied:
        drafts.store(request, "week1", "som")
    assert denied.value.status == 429


def test_changes_between_two_attempts():
    (stretch,) = changes("a = 1\nb = 2\n", "a = 1\nb = 3\nc = '<'\n")
    assert [(line.kind, line.number) for line in stretch] == [("same", 1), ("removed", 2), ("added", 2), ("added", 3)]
    assert "&lt;" in stretch[-1].code
    assert changes("a\n", "a") == []
    assert changes("a\n" * 2000, "b") is None
    assert [line.kind for line in changes("", "\n\nb")[0]] == ["same", "added", "added"]


def tried(student, code, exercise="som", assignment="week1", **fields):
    started = student.post(f"/assignments/{assignment}/{exercise}/try", {"code": code, **fields}, **JSON)
    assert started.status == 201, started.text
    return until(lambda: (answer := student.get(started.json["poll"], **JSON)).status == 200 and answer.json)


@pytest.mark.parametrize(
    ("code", "fields", "shown"),
    [
        (WRONG, {"call": "som(4)"}, "som(4) 6"),
        (WRONG, {"call": ">>> x = som(4)\r\n>>> print(x + 1)\r\n99"}, "x = som(4) print(x + 1) 7"),
        (WRONG, {"call": "som('<b>')"}, "TypeError: "),
        (WRONG, {"call": "som(4"}, "SyntaxError"),
        ("def som(n:\n", {"call": "som(4)"}, "regel 1"),
        ("def som(n): n", {"call": "som(4)"}, "niets teruggegeven"),
        ("def som(n): return n\nprint(som(5))", {"call": "som(4)"}, "5 som(4) 4"),
        ("from hulp import som", {"call": "som(1)", "modules": '{"hulp.py": "som = str"}'}, "som(1) &#39;1&#39;"),
        (LOOPS, {"call": "som(4)"}, "duurde te lang"),
        ("print(2 * int(input('Getal: ')))", {"exercise": "gemiddelde", "stdin": "21"}, "Getal: 21 42"),
        ("input()\nprint(input('B: ') * 2)", {"exercise": "gemiddelde", "stdin": "a\nb"}, "B: bb"),
        ("input()", {"exercise": "gemiddelde"}, "vraagt invoer"),
    ],
)
def test_a_tryout_shows_what_the_code_did_and_is_no_attempt(student, code, fields, shown):
    html = tried(student, code, **fields)["html"]
    assert shown in " ".join(re.sub(r"<[^>]*>", " ", html).split())
    assert "<b>" not in html
    assert not StoredSubmission.objects.filter(member=student.member).exists()


def test_a_notebook_that_goes_on_in_the_editor_is_still_graded_as_one(student):
    cell = RIGHT.replace("return totaal", "display(totaal)\n    return totaal")
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": [cell]}]})
    assert student.graded({"som.ipynb": notebook})["result"]["score"] == 10
    page = student.get("/assignments/week1/som/").text
    code = unescape(re.search(r'name="code"[^>]*>\n(.*?)</textarea>', page, re.S)[1])
    assert student.graded(code)["result"]["score"] == 10
    assert "NameError" not in tried(student, code, call="som(3)")["html"]


def test_a_tryout_in_an_exam_knows_nothing_of_the_answers(student):
    search = "import gc\ndef som(n):\n    tables = [each for each in gc.get_objects() if type(each) is dict]\n"
    search += "    return any(str(n + 1) in repr(each)[:9999] for each in tables)"
    assert (
        ">False<" in tried(student, search, assignment="exam", call=f"som({sum(range(int(HIDDEN) + 1)) - 1})")["html"]
    )
