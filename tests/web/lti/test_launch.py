"""Who gets in, as whom, and who does not."""

import base64
import hashlib
import hmac
import html
import json
import re
import time
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import jwt
import pytest
import requests
from lti_platform import CLAIM, INSTRUCTOR, LEARNER, ROLES, Click, key_pair

from grader.web.lti import claims, handshake
from grader.web.lti.models import Enrolment, Identity, LmsCourse
from grader.web.models import Member

ASSISTANT = f"{ROLES}membership/Instructor#TeachingAssistant"


def changed(token, changes, key="first"):
    """Signed again. A claim that is changed to None is left out."""
    body = jwt.decode(token, options={"verify_signature": False}) | changes
    body = json.dumps({name: value for name, value in body.items() if value is not None}).encode()
    return jwt.PyJWS().encode(body, key_pair(key)[0], "RS256", jwt.get_unverified_header(token))


def with_algorithm(token, algorithm, sign):
    def encoded(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=").decode()

    header = json.dumps(jwt.get_unverified_header(token) | {"alg": algorithm}).encode()
    start = f"{encoded(header)}.{token.split('.')[1]}"
    return f"{start}.{encoded(sign(start.encode()))}"


def assert_refused(tab, status, words):
    assert (tab.answer.status_code, words in html.unescape(tab.answer.text)) == (status, True), tab.answer.text
    assert not tab.signed_in


def test_a_token_that_is_not_right_signs_no_one_in(lms):
    user, now = lms.user(), int(time.time())
    tab = lms.begin(user, lms.activity("week1"))
    token, public = tab.form["id_token"], key_pair("first")[1].encode()
    other_login = lms.begin(user, lms.activities[0]).form["id_token"]
    signatures = [
        with_algorithm(token, "none", lambda _: b""),
        with_algorithm(token, "HS256", lambda data: hmac.digest(public, data, hashlib.sha256)),
        with_algorithm(token, "RS256", lambda _: b""),
        changed(token, {}, key="another"),
        "a.b.c",
        "\0",
    ]
    faults = [
        ({"exp": now - 120, "iat": now - 400}, 401, "expired"),
        ({"iat": now + 600, "exp": now + 900}, 401, "clock"),
        ({"exp": None}, 400, "exp"),
        ({"iss": lms.url[:-1]}, 403, "another LMS"),
        ({"aud": "another", "azp": None}, 403, "another tool"),
        ({"azp": "another"}, 403, "another tool"),
        ({"aud": [lms.client_id, "another"], "azp": None}, 403, "another tool"),
        ({f"{CLAIM}deployment_id": "another"}, 403, "deployment"),
        ({"nonce": None}, 401, "did not begin"),
        ({"sub": None}, 400, "sub"),
        ({"sub": "a\0b"}, 400, "sub"),
        ({f"{CLAIM}version": "1.1"}, 400, "version"),
        ({f"{CLAIM}message_type": "LtiSubmissionReviewRequest"}, 400, "message type"),
        ({f"{CLAIM}roles": INSTRUCTOR}, 400, "roles"),
        ({f"{CLAIM}resource_link": None}, 400, "Resource Link"),
        ({f"{CLAIM}context": None}, 403, "cursus"),
    ]
    cases = [
        *(({"id_token": each}, 401, "no valid signature") for each in signatures),
        *(({"id_token": changed(token, changes)}, status, words) for changes, status, words in faults),
        ({"id_token": other_login}, 401, "did not begin"),
        ({"state": tab.form["state"] + "x"}, 400, "did not begin"),
        ({"id_token": ""}, 400, "only works from the LMS"),
        ({"error": "login_required"}, 401, "login_required"),
    ]
    for form, status, words in cases:
        tab.finish(**form)
        assert_refused(tab, status, words)
    assert lms.identity(user) is None


def test_a_token_for_several_clients_counts_if_it_was_given_to_this_one(lms):
    tab = lms.begin(lms.user(), lms.activity("week1"))
    tab.finish(id_token=changed(tab.form["id_token"], {"aud": ["another", lms.client_id]}))
    assert tab.signed_in


def test_a_launch_that_tells_little_or_writes_null_counts(lms):
    user, activity = lms.user(), lms.activity("week1")
    lms.users.remove(user)
    tab = lms.begin(user, activity, locale="nl_NL")
    sparse = {
        "aud": [lms.client_id],
        "azp": None,
        "name": None,
        "given_name": "",
        f"{CLAIM}roles": ["urn:lti:role:ims/lis/Learner"],
        f"{CLAIM}context": {"id": "course-1", "title": None},
        f"{CLAIM}resource_link": {"id": activity.id, "title": None},
        f"{CLAIM}lis": {"person_sourcedid": "$Person.sourcedId"},
    }
    assert "Reeksen" in tab.finish(id_token=changed(tab.form["id_token"], sparse)).text
    identity = lms.identity(user)
    assert (identity.member.name, identity.number) == (identity.member.identifier, "")


def test_only_what_a_teacher_set_gives_a_column_to_another_assignment(lms):
    activity = lms.activity("exam", 10)
    lms.open(lms.user(), activity)

    def after_a_launch(role, changes):
        tab = lms.begin(lms.user(role=role), activity)
        tab.finish(id_token=changed(tab.form["id_token"], changes))
        assert tab.signed_in
        return lms.course.columns.get().assignment

    by_address = {f"{CLAIM}custom": None, f"{CLAIM}target_link_uri": f"{lms.tool['launch']}?assignment=week1"}
    assert after_a_launch(LEARNER, by_address) == "exam"
    assert after_a_launch(INSTRUCTOR, by_address) == "week1"
    assert after_a_launch(LEARNER, {f"{CLAIM}custom": {"assignment": "best"}}) == "best"


def test_a_launch_works_once(lms):
    tab = lms.begin(lms.user(), lms.activity("week1"))
    cookies = tab.session.cookies.copy()
    ticket_url = tab.finish().history[1].url
    assert tab.signed_in
    tab.session.cookies = cookies
    tab.finish()
    assert_refused(tab, 401, "already been used")
    tab.answer = tab.session.get(ticket_url)
    assert_refused(tab, 401, "already been used")


def test_a_login_request_runs_out(site, lms):
    begun = time.time() - handshake.LOGIN_TIME.total_seconds() - 1
    tab = lms.begin(lms.user(), lms.activity("week1"))
    state = handshake.signing.loads(tab.form["state"], salt="lti.state")
    with mock.patch("time.time", return_value=begun):
        old = handshake.signing.dumps(state, salt="lti.state")
    tab.finish(state=old)
    assert_refused(tab, 401, "expired")


def test_no_one_is_signed_in_by_a_launch_that_another_browser_began(site, lms):
    tab = lms.begin(lms.user(), lms.activity("week1"))
    tab.session.cookies.clear()
    tab.finish()
    assert_refused(tab, 403, "another browser")


def test_a_frames_ticket_needs_its_secret_and_the_sites_own_form(site, lms):
    with requests.Session() as session:
        onward = session.get(
            lms.login_url(Click(lms.user(), lms.activity("week1"))), headers={"Sec-Fetch-Dest": "iframe"}
        )
        secret, to = (html.unescape(re.search(f'data-{name}="(.*?)"', onward.text)[1]) for name in ("secret", "to"))
        opening = session.post(f"{site.url}/lti/launch", lms.launch_form(dict(parse_qsl(urlsplit(to).query))))
        assert "X-Frame-Options" not in opening.headers
        assert secret not in opening.text
        ticket = re.search('name="ticket" value="(.*?)"', opening.text)[1]

        def enter(secret, origin):
            return session.post(
                f"{site.url}/lti/enter", {"ticket": ticket, "secret": secret}, headers={"Origin": origin}
            )

        assert enter("", site.url).status_code == enter(secret, f"http://localhost:{lms.port}").status_code == 403
        assert enter(secret, site.url).url == f"{site.url}/assignments/week1/"


def test_a_login_request_from_a_stranger_goes_nowhere(site, lms):
    asked = {"iss": lms.url, "client_id": lms.client_id, "login_hint": "1"}
    faults = [{"iss": "https://lms.invalid"}, {"iss": "\0"}, {"client_id": "x"}, {"login_hint": ""}]
    answers = [requests.post(f"{site.url}/lti/login", asked | each, allow_redirects=False) for each in faults]
    assert [answer.status_code for answer in answers] == [403, 403, 403, 400]


def test_an_identity_is_the_issuer_with_the_subject(lms, new_lms, enrol):
    own = enrol("teacher", "Noor Peeters").member
    other = new_lms()
    other.register()
    first, namesake = lms.user(id=own.identifier, number=own.identifier), lms.user()
    for platform, user in ((lms, first), (lms, namesake), (other, other.user(id=first.id))):
        assert platform.open(user, platform.activity("week1")).signed_in
    members = {own.id, lms.member(first).id, lms.member(namesake).id, other.member(first).id}
    assert len(members) == 4
    lms.settle()
    first.name = "Noor Maes"
    lms.open(first, lms.activities[0])
    assert (lms.member(first).id in members, lms.member(first).name) == (True, "Noor Maes")


def test_a_teacher_of_another_course_is_no_one_here(site, lms):
    user, activity = lms.user("Otto", INSTRUCTOR), lms.activity("week1")
    lms.users.remove(user)
    for opened in (activity, None):
        tab = lms.open(user, opened, course="another")
        assert_refused(tab, 403, "nog niet aan deze site gekoppeld")
        assert "Reeksen" not in tab.answer.text
    assert lms.identity(user) is None
    picking = re.search('name="picking" value="(.*?)"', tab.answer.text)[1]
    forced = tab.session.post(f"{site.url}/lti/pick", {"picking": picking, "do": "add", "assignment": "week1"})
    assert (forced.status_code, "JWT" in forced.text) == (403, False)

    # As a student of the tied course they are a student, whatever they are elsewhere.
    user.roles = [LEARNER, f"{ROLES}institution/person#Instructor", f"{ROLES}system/person#Administrator"]
    tab = lms.open(user, activity)
    user.roles = [INSTRUCTOR]
    lms.open(user, activity, course="another")
    assert tab.session.get(f"{site.url}/staff/lms/").status_code == 403
    assert lms.member(user).role == "student"


def test_a_student_cannot_ask_for_a_tie_or_pick(lms):
    assert_refused(lms.open(lms.user(), lms.activity("week1"), course="another"), 403, "nog niet aan de site")
    assert_refused(lms.open(lms.user(), None), 403, "Alleen docenten")
    assert LmsCourse.objects.filter(platform=lms.platform).count() == 1


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([INSTRUCTOR], "teacher"),
        (["Instructor"], "teacher"),
        ([LEARNER, INSTRUCTOR], "teacher"),
        ([INSTRUCTOR, ASSISTANT], "assistant"),
        ([f"{ROLES}membership/Learner#NonCreditLearner"], "student"),
        ([f"{ROLES}membership/Learner#Instructor"], "student"),
        ([f"{ROLES}institution/person#Instructor", f"{ROLES}system/person#Administrator"], ""),
        ([f"{ROLES}membership#Mentor"], ""),
        (["https://lms.invalid/roles#Instructor"], ""),
        ([], ""),
        (["urn:lti:role:ims/lis/Instructor/Lecturer"], "teacher"),
        (["urn:lti:role:ims/lis/Instructor", "urn:lti:role:ims/lis/TeachingAssistant/Grader"], "assistant"),
        (["urn:lti:role:ims/lis/Learner/Instructor"], "student"),
        (["urn:lti:instrole:ims/lis/Instructor", "urn:lti:sysrole:ims/lis/Administrator"], ""),
    ],
)
@pytest.mark.any_database
def test_only_roles_in_the_course_count(roles, role):
    assert claims.role(roles) == role


def test_a_role_follows_the_lms_when_it_changes_there(lms):
    user, activity = lms.user("Tom", INSTRUCTOR), lms.activity("week1")
    lms.open(user, activity)
    lms.settle()
    assert lms.member(user).role == "teacher"
    Member.objects.filter(id=lms.member(user).id).update(role="assistant")
    lms.open(user, activity)
    assert lms.member(user).role == "assistant"
    user.roles = [LEARNER]
    tab = lms.open(user, activity)
    assert lms.member(user).role == "student"
    user.roles = [f"{ROLES}membership#Mentor"]
    assert_refused(lms.open(user, activity), 403, "geen student, assistent of docent")
    assert not tab.signed_in


def test_untying_ends_sessions_and_keeps_the_people(lms, teacher):
    user = lms.user()
    tab = lms.open(user, lms.activity("week1"))
    lms.settle()
    teacher.post(lms.course_page, {"do": "untie"})
    assert not tab.signed_in
    assert Identity.objects.filter(subject=user.id).exists()
    assert not Enrolment.objects.filter(identity__subject=user.id).exists()


def test_someone_whom_the_teacher_sent_away_stays_away(lms):
    user, activity = lms.user(), lms.activity("week1")
    lms.open(user, activity)
    Member.objects.filter(id=lms.member(user).id).update(active=False)
    assert_refused(lms.open(user, activity), 403, "geen toegang meer")


@pytest.mark.parametrize(("name", "words"), [("future", "nog niet open"), ("../x", "bestaat niet meer")])
def test_an_assignment_that_is_not_there_leads_home(site, lms, name, words):
    answer = lms.open(lms.user(), lms.activity(name)).answer
    assert (answer.url, words in answer.text, "Verrassing" in answer.text) == (f"{site.url}/", True, False)


def test_the_language_is_the_lmss_until_someone_chooses(lms):
    user, activity = lms.user(), lms.activity("week1")
    for locale, title in (("nl-BE", "Reeksen"), ("fr", "Sequences")):
        assert title in lms.open(user, activity, locale=locale).answer.text
    Member.objects.filter(id=lms.member(user).id).update(language="nl")
    assert "Reeksen" in lms.open(user, activity, locale="en").answer.text


def test_a_platforms_new_key_is_fetched_and_its_old_one_dropped(lms):
    user, activity = lms.user(), lms.activity("week1")
    old = lms.begin(user, activity)
    assert lms.open(user, activity).signed_in and lms.open(user, activity).signed_in
    assert len(lms.paths("/keys")) == 1
    lms.key = "another"
    assert lms.open(user, activity).signed_in
    for _ in range(15):
        old.finish()
    assert_refused(old, 401, "no valid signature")
    assert len(lms.paths("/keys")) <= 12


def test_without_the_platforms_keys_no_one_gets_in(lms):
    tab = lms.begin(lms.user(), lms.activity("week1"))
    lms.stop()
    tab.finish()
    assert_refused(tab, 503, "cannot reach the LMS")
