"""Marks on their way to the LMS."""

import io
import json
import threading
import zipfile
from datetime import timedelta

import pytest
import requests
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from lti_platform import INSTRUCTOR
from sites import PATIENCE, RIGHT, WRONG, Site, until

from grader.web import marks, pages
from grader.web.lti.models import Delivery, GradeColumn, Platform
from grader.web.lti.teacher import arrivals
from grader.web.models import StoredDecision, StoredResult


@pytest.fixture
def noor(lms):
    """She has opened week1."""
    user = lms.user()
    user.activity = lms.activity("week1")
    lms.open(user, user.activity)
    lms.settle()
    return user


def give(lms, user, score, assignment="week1"):
    decision = StoredDecision(member=lms.member(user), assignment=assignment, score=score)
    marks.decide(decision)
    return decision


def arrives(lms, user, *expected, activity=None):
    until(lambda: lms.marks(activity or user.activity, user) == list(expected))
    lms.settle()


def test_a_mark_goes_again_only_when_it_changes(lms, noor):
    client = lms.client(noor)
    client.graded(RIGHT)
    arrives(lms, noor, 20)
    client.graded(RIGHT + "# nog eens\n")
    lms.settle()
    decision = give(lms, noor, 12.5)
    arrives(lms, noor, 20, 12.5)
    marks.withdraw(decision)
    arrives(lms, noor, 20, 12.5, 20)
    first, by_hand, _ = lms.scores[noor.activity.column, noor.id]
    assert (first["scoreMaximum"], first["gradingProgress"], "comment" in first) == (25, "FullyGraded", False)
    assert by_hand["comment"].startswith("12,5")
    assert len(lms.paths("/token")) <= 3  # One for each scope.


def test_a_zero_is_sent_and_a_mark_that_is_withdrawn_is_emptied(lms, noor):
    decision = give(lms, noor, 0)
    arrives(lms, noor, 0)
    marks.withdraw(decision)
    arrives(lms, noor, 0, None)
    assert lms.scores[noor.activity.column, noor.id][-1]["gradingProgress"] == "NotReady"


def test_late_work_goes_only_once_it_counts(lms, noor):
    closed = lms.activity("closed", 10)
    lms.open(noor, closed)
    lms.client(noor).graded(RIGHT, "closed")
    lms.settle()
    assert lms.marks(closed, noor) == []
    marks.decide(StoredDecision(member=lms.member(noor), assignment="closed", accept_late=True))
    arrives(lms, noor, 10, activity=closed)


def test_an_exam_goes_only_after_its_release(lms, noor, teacher):
    exam = lms.activity("exam", 10)
    lms.open(noor, exam)
    lms.client(noor).graded(WRONG, "exam")
    lms.refresh()
    assert lms.paths("/scores") == []
    assert "Nothing is sent before you release" in teacher.get(lms.course_page).text
    try:
        marks.release("exam", None)
        arrives(lms, noor, 2.5, activity=exam)
    finally:
        marks.take_back_release("exam")
    give(lms, noor, 7, "exam")
    lms.refresh()
    assert lms.marks(exam, noor) == [2.5]
    assert "What had already arrived (1)" in teacher.get(lms.course_page).text


def test_work_that_the_grader_failed_on_is_not_sent(lms, noor, teacher):
    lms.intercept = lambda path, request: (503, {}, b"") if path.endswith("/scores") else None
    number = lms.client(noor).graded(RIGHT)["id"]
    until(lambda: lms.paths("/scores"))
    StoredResult.objects.filter(submission=number).update(status="not-graded", share=None)
    # The LMS goes on refusing, so only a sender that gives up the mark can end this.
    until(lambda: not Delivery.objects.filter(due__isnull=False).exists())
    assert "has not been graded yet" in teacher.get(lms.course_page).text


def test_after_an_outage_only_the_newest_mark_goes(lms, noor):
    lms.intercept = lambda path, request: (502, {}, b"")
    give(lms, noor, 3)
    until(lambda: Platform.objects.get(id=lms.platform.id).problem == "down")
    give(lms, noor, 4)
    give(lms, noor, 2)
    lms.intercept = lambda path, request: None
    arrives(lms, noor, 2)


def test_a_change_during_a_request_is_sent_after_it(lms, noor):
    give(lms, noor, 1)
    arrives(lms, noor, 1)
    under_way, go_on = threading.Event(), threading.Event()

    def slowly(path, request):
        if path.endswith("/scores"):
            under_way.set()
            go_on.wait(PATIENCE)

    lms.intercept = slowly
    give(lms, noor, 2)
    assert under_way.wait(PATIENCE)
    give(lms, noor, 1)
    go_on.set()
    arrives(lms, noor, 1, 2, 1)


def test_a_mark_whose_answer_was_lost_is_put_right(lms, noor):
    give(lms, noor, 1)
    arrives(lms, noor, 1)

    def take_it_and_fail(path, request):
        if path.endswith("/scores") and request["json"]["scoreGiven"] == 2:
            lms.answer(request)
            return 504, {}, b""
        return None

    lms.intercept = take_it_and_fail
    give(lms, noor, 2)
    until(lambda: 2 in lms.marks(noor.activity, noor))
    give(lms, noor, 1)
    until(lambda: lms.marks(noor.activity, noor)[-1] == 1)


def test_a_platform_that_asks_for_a_pause_gets_it(lms, noor, teacher):
    other = lms.user("Bo")
    lms.refresh()
    answers = iter([(429, {"Retry-After": "3"}, b"")])
    lms.intercept = lambda path, request: next(answers, None) if path.endswith("/scores") else None
    give(lms, noor, 1)
    until(lambda: lms.paths("/scores"))
    lms.settle()
    give(lms, other, 2)
    teacher.post(lms.course_page, {"do": "retry"})
    arrives(lms, noor, 1)
    arrives(lms, other, 2, activity=noor.activity)
    refused = lms.paths("/scores")[0]
    assert min(at for at, _ in lms.requests if at > refused) - refused >= 3


def test_a_pause_that_is_asked_while_the_roster_is_read_holds_for_marks_too(lms, noor):
    answers = iter([(503, {"Retry-After": "2"}, b"")])
    lms.intercept = lambda path, request: next(answers, None) if path == "/members" else None
    before = len(lms.paths("/members"))
    lms.refresh()
    refused = lms.paths("/members")[before]
    give(lms, noor, 1)
    lms.refresh()
    arrives(lms, noor, 1)
    assert min(at for at, _ in lms.requests if at > refused) - refused >= 2


def test_locked_grades_do_not_hold_up_the_others(lms, noor):
    other = lms.user("Bo")
    lms.refresh()
    # As after a whole column of them.
    Platform.objects.filter(id=lms.platform.id).update(failures=20)
    lms.intercept = lambda path, request: (500, {}, b"") if (request["json"] or {}).get("userId") == noor.id else None
    give(lms, noor, 1)
    until(lambda: Platform.objects.get(id=lms.platform.id).problem == "down")
    assert Platform.objects.get(id=lms.platform.id).paused_until < timezone.now() + timedelta(seconds=10)
    give(lms, other, 2)
    arrives(lms, other, 2, activity=noor.activity)


def test_a_fault_in_giving_a_token_is_the_platforms_and_not_the_marks(lms, noor):
    lms.intercept = lambda path, request: (500, {}, b"") if path == "/token" else None
    give(lms, noor, 1)
    until(lambda: Platform.objects.get(id=lms.platform.id).problem == "down")
    assert Delivery.objects.get().refusals == 0
    lms.intercept = lambda path, request: None
    arrives(lms, noor, 1)


def test_a_token_that_the_platform_has_forgotten_is_replaced(lms, noor):
    answers = iter([(401, {}, b"")])
    lms.intercept = lambda path, request: next(answers, None) if path.endswith("/scores") else None
    give(lms, noor, 1)
    arrives(lms, noor, 1)
    assert [path.rsplit("/")[-1] for _, path in lms.requests[-3:]] == ["scores", "token", "scores"]


def test_one_refused_mark_holds_up_no_other_and_the_teacher_reads_why(lms, noor, teacher):
    other = lms.user("Bo")
    lms.refresh()

    def refuse_noor(path, request):
        return (422, {}, b"<User> not in course") if (request["json"] or {}).get("userId") == noor.id else None

    lms.intercept = refuse_noor
    give(lms, noor, 1)
    give(lms, other, 2)
    arrives(lms, other, 2, activity=noor.activity)
    assert "&lt;User&gt; not in course" in teacher.get(lms.course_page).text
    assert "1 not arrived" in teacher.get("/staff/lms/").text
    assert "1 mark has not arrived" in teacher.get("/staff/").text
    lms.intercept = lambda path, request: None
    teacher.post(lms.course_page, {"do": "retry"})
    arrives(lms, noor, 1)


def test_a_mark_that_was_given_up_on_is_no_longer_missed_once_its_student_has_left(lms, noor, teacher):
    lms.user("Bo")
    lms.refresh()
    column = GradeColumn.objects.get(course=lms.course)
    Delivery.objects.create(column=column, identity=lms.identity(noor), settled=False, refusals=6, problem="refused")
    assert "1 mark has not arrived" in teacher.get("/staff/").text
    lms.users.remove(noor)
    lms.refresh()
    assert "not arrived" not in teacher.get("/staff/").text


def test_a_deleted_column_can_be_forgotten(lms, noor, teacher):
    del lms.columns[noor.activity.column]
    give(lms, noor, 1)
    until(lambda: "Forget the column" in teacher.get(lms.course_page).text)
    teacher.post(lms.course_page, {"do": "drop", "column": GradeColumn.objects.get(course=lms.course).id})
    assert not Delivery.objects.exists()


def test_a_column_elsewhere_is_not_called_until_the_teacher_allows_it(lms, new_lms, teacher):
    elsewhere, user, activity = new_lms(), lms.user(), lms.activity("week1")
    elsewhere.intercept = lambda path, request: (204, {}, b"")
    lms.columns[activity.column]["id"] = f"{elsewhere.url}/column"
    lms.open(user, activity)
    give(lms, user, 1)
    until(lambda: "is not a registered address" in teacher.get(lms.course_page).text)
    assert elsewhere.requests == []
    teacher.post(lms.course_page, {"do": "allow", "origin": f"http://localhost:{elsewhere.port}"})
    until(lambda: elsewhere.paths("/column/scores"))


def test_columns_are_found_on_every_page_without_a_launch(lms, noor):
    for label in "abc":
        lms.add_column({"label": label, "tag": "of another tool"})
    column = lms.add_column({"tag": "nakijker:best"})
    give(lms, noor, 4, "best")
    lms.refresh()
    until(lambda: lms.scores[column, noor.id])
    assert sorted(GradeColumn.objects.values_list("assignment", flat=True)) == ["best", "week1"]


def test_an_activity_without_a_column_gets_one_unless_its_assignment_has_one(lms, noor):
    for name in ("week1", "best"):
        lms.open(noor, lms.activity(name, maximum=None))
    lms.settle()
    _, made = lms.columns.values()
    assert (made["scoreMaximum"], made["resourceLinkId"]) == (10, lms.activities[-1].id)


def test_staff_get_no_marks_and_a_student_outside_the_lms_is_listed(lms, noor, enrol):
    lena, outsider = lms.user("Lena", INSTRUCTOR), enrol().member
    lms.refresh()
    give(lms, lena, 1)
    marks.decide(StoredDecision(member=outsider, assignment="week1", score=2))
    lms.settle()
    assert lms.paths("/scores") == []
    assert outsider in [each.member for tally in arrivals.tallies(lms.course) for each in tally.missing]


def test_the_teachers_page_takes_as_many_queries_for_any_class(lms, noor):
    def queries():
        lms.refresh()
        with CaptureQueriesContext(connection) as captured:
            arrivals.tallies(lms.course)
        return len(captured)

    few = queries()
    for number in range(4):
        lms.user(f"Student {number}")
    assert queries() == few


def test_export_backup_and_erasure_cover_what_the_lms_knows(site, lms, noor, teacher, tmp_path):
    give(lms, noor, 1.25)
    arrives(lms, noor, 1.25)
    lms.settle()
    member = lms.member(noor)
    session = {cookie.name: cookie.value for cookie in teacher.cookies}
    export = requests.get(site.url + pages.url("staff-data", member.id), cookies=session)
    tables = json.loads(zipfile.ZipFile(io.BytesIO(export.content)).read("data.json"))
    assert (tables["lti_identity"][0]["subject"], tables["lti_delivery"][0]["points"]) == (noor.id, 1.25)
    assert len(tables["lti_enrolment"]) == 1

    site.command("backup", tmp_path / "backup.zip")
    with Site(tmp_path / "elsewhere", files={}) as restored:
        assert restored.command("restore", tmp_path / "backup.zip").returncode == 0
        restored.command("backup", "again.zip")
    before, after = (lti_tables(path) for path in (tmp_path / "backup.zip", restored.folder / "again.zip"))
    assert before == after
    assert b"PRIVATE KEY" in after["tables/lti.signingkey.jsonl"]

    teacher.post(pages.url("staff-erase", member.id), {"identifier": member.identifier})
    assert (lms.identity(noor), Delivery.objects.count(), lms.course.enrolments.count()) == (None, 0, 0)


def lti_tables(backup):
    with zipfile.ZipFile(backup) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.startswith("tables/lti.")}
