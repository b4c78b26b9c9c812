"""Decisions and comments over HTTP, on the shared site."""

import re
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from classroom import PRINTS, SMALL_ONLY, exercise_path, field, marks, send, words
from django.db import transaction
from msgspec.structs import replace
from sites import HIDDEN, RIGHT, WRONG

from grader.web import edition
from grader.web.models import StoredDecision
from grader.web.staff import mistakes
from grader.web.staff.models import Comment, LogEntry


@pytest.fixture
def assistant(enrol):
    return enrol("assistant", "Joris Mol")


def page_of(student, assignment="week1"):
    return f"{exercise_path(assignment)}mark/{student.member.id}"


def action(student, name, assignment="week1"):
    return f"/staff/assignments/{assignment}/students/{student.member.id}/{name}"


def logged(student):
    entries = LogEntry.objects.filter(member=student.member).exclude(assignment="").order_by("id")
    return [(each.kind.removeprefix("teaching.log-"), each.old, each.new) for each in entries]


@pytest.mark.parametrize("score", ["", "20,01", "-1", "nan", "1e1", "tien", "٣"])
def test_a_wrong_score_is_refused_and_the_reason_is_kept(assistant, student, score):
    answer = send(assistant, page_of(student), action(student, "score"), exercise="som", score=score, reason="Om<dat")
    assert (answer.status, logged(student)) == (400, [])
    assert "van 0 tot en met 20" in answer.text
    assert "Om&lt;dat</textarea>" in answer.text


def test_a_score_needs_a_reason_and_withdrawing_it_brings_the_tests_mark_back(assistant, student):
    student.graded(WRONG)
    page, score = page_of(student), action(student, "score")
    assert send(assistant, page, score, exercise="som", score="9", reason=" ").status == 400
    for points in ("9", "0"):
        assert send(assistant, page, score, exercise="som", score=points, reason="Daarom").status == 200
    assert marks(assistant, "week1")[student.id] == 0
    (undo,) = re.findall(r'action="([^"]*/undo/\d+)"', assistant.get(page).text)
    send(assistant, page, undo)
    assert logged(student) == [("score", 5, 9), ("score", 9, 0), ("withdrawn", 0, 5)]


def test_of_two_scores_sent_at_once_one_is_stopped(enrol, assistant, student):
    form = {"seen": field(assistant.get(page_of(student)), "seen"), "exercise": "som", "reason": "Zo", "score": "3"}
    markers = [assistant, enrol("teacher")]
    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(lambda marker: marker.post(action(student, "score"), form), markers))
    assert sorted(answer.status for answer in answers) == [200, 409]
    assert StoredDecision.objects.filter(member=student.member).count() == 1
    stopped = markers[[answer.status for answer in answers].index(409)]
    assert stopped.post(action(student, "score"), form | {"exercise": "gemiddelde"}).status == 200


def test_a_change_that_was_committed_after_a_later_one_is_not_missed(enrol, assistant, student):
    """PostgreSQL gives out an id before the commit. Here the entry is away while the page is made."""
    teacher, page = enrol("teacher"), page_of(student)
    for exercise in ("som", "gemiddelde"):
        send(teacher, page, action(student, "score"), exercise=exercise, score="3", reason="Zo")
    slow = LogEntry.objects.get(member=student.member, exercise="som")
    LogEntry.objects.filter(id=slow.id).delete()
    form = {"seen": field(assistant.get(page), "seen"), "exercise": "som", "reason": "Zo", "score": "4"}
    slow.save(force_insert=True)
    stopped = assistant.post(action(student, "score"), form)
    assert (stopped.status, marks(assistant, "week1")[student.id]) == (409, 6)
    assert assistant.post(action(student, "score"), form | {"seen": field(stopped, "seen")}).status == 200


def test_staff_are_told_of_an_exam_whose_exercise_gives_feedback_elsewhere(assistant):
    page = words(assistant.get("/staff/assignments/exam/"))
    assert re.search("De som. staat ook in .Reeksen", page)
    assert "staat ook in" not in assistant.get("/staff/assignments/week1/").text


def test_choosing_an_attempt_that_came_too_late_accepts_it(assistant, student):
    first = student.graded(RIGHT, "closed")["id"]
    student.graded(WRONG, "closed")
    assert marks(assistant, "closed")[student.id] is None
    send(assistant, page_of(student, "closed"), f"/staff/attempts/{first}/choose")
    assert logged(student) == [("choice", None, 10)]


def test_an_extension_is_for_one_person_and_later_than_what_they_have(enrol, assistant):
    name = f"An {uuid.uuid4().hex}"
    student, _ = enrol(name=name), enrol(name=name)
    student.graded(RIGHT, "closed")

    def extend(who, due):
        page = "/staff/assignments/closed/"
        return words(send(assistant, page, f"{page}extend", who=who, due=due, note="Ziek geweest"))

    assert "meer dan één" in extend(name, "2099-01-01T10:00")
    assert "geen student of groep" in extend("Niemand", "2099-01-01T10:00")
    assert "Geef een datum" in extend(student.id, "0001-01-01T00:00")
    assert "Uitstel gegeven" in extend(f"{name} ({student.id})", "2099-01-01T10:00")
    assert "1 januari 2099 om 10:00. Kies een later moment" in extend(student.id, "2098-01-01T10:00")
    assert marks(assistant, "closed")[student.id] == 10
    assert logged(student) == [
        ("extension", {"moment": "2020-02-15T21:00:00+00:00"}, {"moment": "2099-01-01T10:00:00+01:00"})
    ]
    assert "Ziek" not in student.get("/assignments/closed/som/").text


def test_a_comment_is_on_a_line_that_exists_and_can_be_removed(assistant, student):
    number = student.graded(RIGHT)["id"]
    add = f"/staff/attempts/{number}/comment"
    assert "van 1 tot en met 5" in assistant.post(add, {"text": "Hier", "line": "6"}).text
    for _ in range(2):
        answer = assistant.post(add, {"text": "Hier\0 zo", "line": "5", "back": "//elsewhere.invalid/"})
    assert answer.url == f"{student.site.url}/staff/"
    assert "Hier zo" in student.get(f"/attempts/{number}/").text
    assert "met een opmerking van je docent" in student.get("/assignments/week1/som/?tab=history").text
    assistant.post(f"/staff/comments/{Comment.objects.get(submission=number).id}/withdraw")
    assert "Hier zo" not in student.get(f"/attempts/{number}/").text


def test_a_comment_can_be_edited_and_the_log_keeps_what_it_was(enrol, assistant, student):
    number = student.graded(RIGHT)["id"]
    form = {"seen": field(assistant.get(page_of(student)), "seen"), "exercise": "som", "reason": "Zo", "score": "3"}
    assistant.post(f"/staff/attempts/{number}/comment", {"text": "Tiepfout", "line": "2"})
    comments, teacher = Comment.objects.filter(submission=number, withdrawn=None), enrol("teacher")
    teacher.post(f"/staff/comments/{comments.get().id}/change", {"text": "Typfout"})
    assert list(comments.values_list("line", "text")) == [(2, "Typfout")]
    teacher.post(f"/staff/comments/{comments.get().id}/withdraw")
    entries = LogEntry.objects.filter(member=student.member, by=teacher.member).order_by("id")
    assert list(entries.values_list("kind", "reason")) == [
        ("teaching.log-comment-changed", "Tiepfout"),
        ("teaching.log-comment-removed", "Typfout"),
    ]
    assert "Opmerking verwijderd" in assistant.get(page_of(student)).text
    assert assistant.post(action(student, "score"), form).status == 200


def mistake_of(student, code):
    """The address of the first mistake in a new attempt, and that attempt's number."""
    number = student.submit(code)
    student.site.settle()
    (attempt,) = (each for each in mistakes.attempts_at("week1", "som") if each.id == number)
    return f"{exercise_path()}mistakes/{attempt.summary.mistakes[0].key}/", number


def test_a_shared_comment_reaches_a_later_maker_once_and_can_be_withdrawn(enrol, assistant):
    first, later = enrol(), enrol()
    page, text = mistake_of(first, PRINTS)[0], uuid.uuid4().hex
    assistant.post(f"{page}comment", {"text": text, "later": "on", "reach": field(assistant.get(page), "reach")})
    _, number = mistake_of(later, PRINTS)
    assert text in later.get(f"/attempts/{number}/").text
    mistake_of(later, PRINTS + "# opnieuw\n")
    (copy,) = Comment.objects.filter(text=text, submission__member=later.member)
    assistant.post(f"/staff/shared/{copy.shared_id}/withdraw")
    assert text not in later.get(f"/attempts/{number}/").text
    assert LogEntry.objects.get(reason=text).by == assistant.member


def test_a_comment_for_a_mistake_that_is_gone_keeps_its_text(assistant):
    answer = assistant.post(f"{exercise_path()}mistakes/0123/comment", {"text": "Lang over nagedacht"})
    assert (answer.status, "Lang over nagedacht</textarea>" in answer.text) == (400, True)


@pytest.mark.any_database
def test_a_name_stays_hidden_in_whatever_the_program_does_with_it(enrol, assistant):
    student = enrol(name="Zoë De Smet")
    code = "def som(n):\n    somVanZoë = n\n    desmet2007 = 'Zoë <De> Smet'\n    return desmet2007 * somVanZoë\n"
    mistake, number = mistake_of(student, code)
    assistant.post(f"/staff/attempts/{number}/comment", {"text": "Bijna, Zoë."})
    send(assistant, page_of(student), action(student, "score"), exercise="som", score="3", reason="Zoë was ziek")
    assert "desmet2007" in words(assistant.get(page_of(student)))
    hidden = assistant.get(f"{page_of(student)}?names=hidden")
    assert "somVanxxx" in words(hidden)
    assert "<De>" not in hidden.text
    count = len(field(assistant.get(mistake), "reach").split(","))
    projected = [assistant.get(f"{mistake}example?example={place}") for place in range(count)]
    assert any("xxx <De> xxx" in words(each) for each in projected)
    form = {"exercise": "som", "score": "4", "reason": "Zo", "back": f"{page_of(student)}?names=hidden"}
    stopped = enrol("teacher").post(action(student, "score"), form)
    assert "xxx was ziek" in stopped.text
    for answer in (hidden, *projected):
        assert not re.search("Zoë|smet", re.sub("<[^>]+>", "", answer.text), re.I)
    assert f"{mistake}?names=hidden" in assistant.get(f"{exercise_path()}?names=hidden").text


def test_a_hidden_case_that_many_fail_unwarned_is_called_out(enrol, assistant):
    group = uuid.uuid4().hex
    students = [enrol(group=group) for _ in range(4)]
    for student, code in zip(students, [SMALL_ONLY] * 3 + [RIGHT], strict=True):
        student.graded(code)
    students[0].graded(RIGHT)
    assistant.site.settle()
    page = words(assistant.get(f"{exercise_path()}?group={group}"))
    assert "Misschien oneerlijk" in page
    assert f"som({HIDDEN}) verborgen Mislukte bij 3 studenten, bij 2 nog steeds" in page
    assert re.search(r"1 : 1 student 1 2 : 1 student .* nog niet : 2 studenten", page)
    assert HIDDEN in assistant.get(page_of(students[1])).text


def test_the_grid_searches_filters_and_sorts(enrol, assistant):
    group = uuid.uuid4().hex
    zoe, an, _ = (enrol(name=name, group=group) for name in ("Zoë Aerts", "Ân <i>Maes", "Bo Nys"))
    zoe.graded(WRONG)
    an.graded(RIGHT)

    def listed(query):
        text = assistant.get(f"/staff/class?group={group}&assignment=week1&{query}").text
        return re.findall(r'/staff/people/\d+/">(\w+)', text)

    assert listed("") == listed("sort=mark:x/y&page=99&show=?") == ["Ân", "Bo", "Zoë"]
    assert listed("q=aerts+ZOE") == listed("show=unfinished") == ["Zoë"]
    assert listed("sort=-mark:week1/som") == ["Ân", "Zoë", "Bo"]
    assert listed(f"q={an.id}") == ["Ân"]


def test_a_deadline_that_moves_in_the_course_file_is_logged(student):
    before = edition.refresh()
    week1 = before.course.assignments["week1"]
    moved = replace(week1, due=week1.due + timedelta(days=1), exercises=week1.exercises | {"som": 15})
    course = replace(before.course, assignments=before.course.assignments | {"week1": moved})
    with transaction.atomic():
        seen = LogEntry.objects.latest("id").id
        edition.publish(replace(before, course=course), [])
        entries = {each.kind: (each.old, each.new) for each in LogEntry.objects.filter(id__gt=seen, member=None)}
        transaction.set_rollback(True)
    edition.refresh()
    assert entries == {
        "teaching.log-due": ({"moment": week1.due.isoformat()}, {"moment": moved.due.isoformat()}),
        "teaching.log-points": (20, 15),
    }
