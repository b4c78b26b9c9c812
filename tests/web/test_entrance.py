"""Links, sessions and languages."""

import logging
from urllib.parse import urlsplit

import pytest
from sites import RIGHT, Client

from grader.web import credentials
from grader.web.logs import WithoutSecrets
from grader.web.models import Credential, Member


def test_fetching_a_link_signs_no_one_in_and_does_not_use_it_up(site, student):
    scanner = Client(site)
    for method in ("GET", "HEAD", "GET"):
        assert scanner.request(method, urlsplit(student.link).path).status == 200
    assert scanner.get("/").status == 401
    assert "Noor Peeters" in Client(site, link=student.link).sign_in().get("/").text


def test_links_and_tokens_are_neither_stored_nor_logged(site, student):
    student.graded(RIGHT)
    student.request("POST", urlsplit(student.link).path, b"")
    student.get(urlsplit(student.link).path, Host="wrong.invalid")
    stored = repr(list(Credential.objects.values())).encode()
    stored += site.stored_bytes()
    for secret in (student.link.rpartition("/")[2], student.token):
        assert secret.encode() not in stored
        assert secret not in site.log


def test_a_link_in_a_message_of_the_log_is_cut_off():
    record = logging.makeLogRecord({"msg": "Internal Server Error: %s", "args": ("/enter/l1234",)})
    assert WithoutSecrets().format(record) == "Internal Server Error: /enter/..."


@pytest.mark.parametrize("how", ["withdrawn", "left the course"])
def test_access_ends_at_once(site, student, how):
    if how == "withdrawn":
        done = site.command("people", "withdraw", student.id)
        assert (done.returncode, done.stdout) == (0, "Links and tokens withdrawn: 2.\n")
    else:
        Member.objects.filter(id=student.member.id).update(active=False)
    assert student.get("/").status == 401
    assert student.api("assignments").status == 401
    answer = student.get(urlsplit(student.link).path)
    assert answer.status == 404
    assert "vraag je docent om een nieuwe" in answer.text


def test_signing_in_starts_a_new_session_and_signing_out_ends_it(site, enrol):
    first, second = enrol(), enrol(name="Daan")
    (old,) = (f"{each.name}={each.value}" for each in first.cookies if "session" in each.name)
    first.link = second.link
    assert "Daan" in first.sign_in().get("/").text
    assert Client(site).get("/", Cookie=old).status == 401
    assert "Je bent uitgelogd" in first.post("/leave").text
    assert first.get("/").status == 401


def test_a_new_token_replaces_the_old_one(student):
    page = student.post("/own-editor").text
    assert student.api("assignments").status == 401
    student.token = page.split("GRADER_TOKEN=")[1].split("<")[0]
    assert student.api("assignments").status == 200
    assert credentials.find(student.link.rpartition("/")[2], credentials.LINK)


def test_the_language_goes_with_the_person(site, student):
    assert '<html lang="nl">' in student.get("/", **{"Accept-Language": "en"}).text
    answer = student.post("/language", {"language": "en", "back": "/assignments/week1/"})
    assert "Due Sunday 15 February 2099 at 22:00" in answer.text
    assert "Assignments" in Client(site, link=student.link).sign_in().get("/").text


def test_choosing_a_language_leads_only_to_this_site(site, student):
    # The other site is this server under another name, so a failing guard does no harm.
    elsewhere = site.url.replace("127.0.0.1", "localhost") + "/left"
    assert student.post("/language", {"language": "nl", "back": elsewhere}).url == site.url + "/"


def test_a_teacher_can_look_as_a_student_and_change_nothing(enrol):
    from django.contrib.sessions.backends.db import SessionStore

    student = enrol(name="Fien")
    number = student.graded(RIGHT, "exam")["id"]
    for role, looks in (("teacher", True), ("assistant", False)):
        staff = enrol(role)
        session = SessionStore(next(each.value for each in staff.cookies if "session" in each.name))
        session["viewing_as"] = student.member.id
        session.save()
        page = staff.get(f"/attempts/{number}/").text
        assert ("zoals Fien" in page, "is-withheld" in page) == (looks, looks)
        assert staff.post("/assignments/week1/som/submit", {"code": RIGHT}).status == (403 if looks else 200)
