"""The LMS's roster, and joining its people to those of the site's own."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from lti_platform import INSTRUCTOR, LEARNER, ROLES
from sites import RIGHT, until

from grader.web import marks
from grader.web.lti import connection
from grader.web.models import Member, StoredDecision, StoredSubmission
from grader.web.staff.models import LogEntry


@pytest.fixture
def lena(lms):
    """Her launch tells the site where the roster is."""
    user = lms.user("Lena", INSTRUCTOR)
    lms.open(user, lms.activity("week1"))
    lms.settle()
    return user


def test_everyone_on_every_page_is_listed_and_whoever_leaves_loses_access(lms, lena):
    students = [lms.user(f"Student\0 {number}") for number in range(5)]
    parent, dropped = lms.user("Ouder", f"{ROLES}membership#Mentor"), lms.user("Weg", status="Inactive")
    lms.refresh()
    assert [lms.member(each).name for each in students] == [f"Student {number}" for number in range(5)]
    assert lms.identity(parent) is lms.identity(dropped) is None
    lms.users.remove(students[0])
    students[1].status, students[2].roles = "Deleted", [INSTRUCTOR]
    lms.refresh()
    seen = [(lms.member(each).active, lms.member(each).role) for each in students[:4]]
    assert seen == [(False, "student"), (False, "student"), (True, "teacher"), (True, "student")]
    lms.users.append(students[0])
    lms.refresh()
    assert lms.member(students[0]).active


def test_a_teacher_who_is_made_a_student_loses_the_role_without_coming_again(lms, lena):
    listed = lms.user("Tom", LEARNER)
    lms.refresh()
    newcomer, tabs = lms.user("Bo", LEARNER), []
    for user in (listed, newcomer):
        tabs.append(lms.open(replace(user, roles=[INSTRUCTOR]), lms.activities[0]))
        assert lms.member(user).role == "teacher"
    lms.refresh()
    assert [tab.session.get(f"{lms.site.url}/staff/").status_code for tab in tabs] == [403, 403]


def test_a_roster_without_sub_roles_makes_no_assistant_a_teacher(lms, lena):
    tom = lms.user("Tom", INSTRUCTOR)
    lms.open(replace(tom, roles=[INSTRUCTOR, f"{ROLES}membership/Instructor#Grader"]), lms.activities[0])
    lms.refresh()
    assert lms.member(tom).role == "assistant"


def test_moodles_non_editing_teacher_is_an_assistant_whether_the_roster_or_the_launch_comes_first(lms):
    lms.roster_path = "/mod/lti/services.php/members"
    listed, activity = lms.user("Tom", LEARNER), lms.activity("week1")
    lms.open(lms.user("Lena", INSTRUCTOR), activity)
    lms.settle()
    for user in (listed, lms.user("Bo", LEARNER)):
        lms.open(replace(user, roles=[INSTRUCTOR]), activity)
        lms.settle()
        assert lms.member(user).role == "assistant"
    lms.refresh()
    assert [lms.member(user).role for user in lms.users] == ["assistant", "teacher", "assistant"]


def test_someone_who_is_listed_twice_has_the_higher_role(lms, lena):
    lms.users.append(replace(lena, roles=[LEARNER]))
    lms.refresh()
    assert lms.member(lena).role == "teacher"


@pytest.mark.any_database
@pytest.mark.parametrize(
    ("header", "following"),
    [
        ("<a>; rel=next", "a"),
        ('<a>; rel="current",<b?x=1,2;y>; rel="next", <c>; rel="last"', "b?x=1,2;y"),
        ('<a> ; title="x, y" ; REL = "Next"', "a"),
        ('<a>; rel="last next"', "a"),
        ('<a>; rel="differences", <b?rel=next>; rel="next-archive"', None),
        ("", None),
    ],
)
def test_the_next_page_is_found_in_each_form_of_the_link_header(header, following):
    assert connection.next_link(header) == following


def test_a_class_that_comes_while_the_roster_is_read_gets_one_member_each_and_one_column(lms):
    activity = lms.activity("week1")
    tabs = [lms.begin(lms.user(), activity) for _ in range(12)]
    with ThreadPoolExecutor(4) as pool:
        assert [answer.status_code for answer in pool.map(lambda tab: tab.finish(), tabs)] == [200] * 12
    lms.settle()
    assert (lms.course.enrolments.count(), lms.course.columns.count()) == (12, 1)


def test_a_roster_that_is_not_whole_changes_nothing(lms, lena, teacher):
    last = [lms.user() for _ in range(3)][-1]
    lms.refresh()
    one = {"members": [{"user_id": 1, "roles": [LEARNER]}]}
    for problem, (status, headers, body) in {
        "refused": (403, {}, {}),
        "garbled": (200, {}, {"members": "none"}),
        "endless": (200, {"Link": f'<{lms.url}/members?limit=2>; rel="next"'}, one),
        "other-course": (200, {}, one | {"context": {"id": "another"}}),
    }.items():
        answer = status, headers, json.dumps(body).encode()
        lms.intercept = lambda path, request, answer=answer: answer if "page" in request["get_data"] else None
        lms.refresh()
        assert (lms.course.problem, lms.member(last).active) == (problem, True)
    assert "the roster of another course" in teacher.get(lms.course_page).text


def test_joining_brings_the_work_of_both_together(site, lms, lena, enrol, teacher):
    own = enrol(name="Peeters, Noor")
    noor, activity = lms.user("Noor P.", number=own.id.upper()), lms.activities[0]
    lms.open(noor, activity)
    lms.refresh()
    made = lms.member(noor)
    number = lms.client(noor).graded(RIGHT)["id"]
    marks.decide(StoredDecision(member=own.member, assignment="week1", exercise="gemiddelde", score=3))
    until(lambda: lms.marks(activity, noor) == [20])

    page = teacher.get(lms.course_page + "people").text
    assert (
        "1 person joined"
        in teacher.post(lms.course_page + "people", {"pair": re.search(r'"(\S+)" checked', page)[1]}).text
    )
    until(lambda: lms.marks(activity, noor) == [20, 23])
    assert StoredSubmission.objects.get(id=number).member == own.member
    assert not Member.objects.filter(id=made.id).exists()
    assert LogEntry.objects.get(kind="lti.log-joined", member=own.member).by == teacher.member

    # The LMS no longer decides her name or role.
    noor.roles, noor.name = [INSTRUCTOR], "Anders"
    tab = lms.open(noor, activity)
    assert (lms.member(noor), lms.member(noor).name, lms.member(noor).role) == (own.member, "Peeters, Noor", "student")

    teacher.post(f"{lms.course_page}people/{lms.identity(noor).id}", {"do": "separate"})
    assert not tab.signed_in
    assert own.get("/").status == 200
    assert lms.member(noor) != own.member == StoredSubmission.objects.get(id=number).member


def test_a_name_is_only_a_hint_and_a_student_is_never_joined_to_staff(lms, lena, enrol, teacher):
    own = enrol(name="Uniek Ysebaert")
    namesake, impostor = lms.user("ysebaert, uniek"), lms.user("Lena Maes", number=teacher.id)
    lms.refresh()
    pairs = re.findall(r'name="pair" value="(\S+)"( checked)?', teacher.get(lms.course_page + "people").text)
    assert pairs == [(f"{lms.identity(namesake).id}:{own.member.id}", "")]
    person = f"{lms.course_page}people/{lms.identity(impostor).id}"
    assert teacher.post(person, {"member": teacher.member.id}).status == 404
    assert "Uniek Ysebaert" in teacher.get(person).text
    teacher.post(person, {"member": own.member.id})
    assert lms.member(impostor) == own.member
    assert teacher.post(f"{lms.course_page}people/{lms.identity(namesake).id}", {"member": own.member.id}).status == 404
