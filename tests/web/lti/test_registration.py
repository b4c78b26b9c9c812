"""Registering a platform, the site's keys, and the limits on its calls."""

import html
import re
import threading
import time
from datetime import timedelta

import jwt
import pytest
import requests
from django.conf import settings
from django.utils import timezone
from lti_platform import INSTRUCTOR, TOOL
from sites import PATIENCE

from grader.web.lti import addresses, claims, connection, registration
from grader.web.lti.models import Invitation, LmsCourse, Platform


def paste(lms, invitation):
    return requests.get(lms.registration_url(invitation), headers={"Accept-Language": "en"})


def test_an_invitation_registers_one_platform(site, new_lms):
    first, second, invitation = new_lms(), new_lms(), registration.invite()
    assert requests.get(invitation).status_code == 200  # A mail scanner does not use it up.
    assert paste(first, invitation).status_code == 200
    platform = Platform.objects.get(issuer=first.url, client_id=first.client_id)
    assert (platform.deployments, platform.token_url) == ([first.deployment], f"{first.url}/token")
    assert "email" not in first.registered[TOOL]["claims"]

    expired = registration.invite()
    Invitation.objects.filter(used=False).update(expires=timezone.now() - timedelta(seconds=1))
    for address in (invitation, expired, f"{site.url}/lti/register", invitation + "0"):
        assert paste(second, address).status_code == 403
    assert second.requests == []


def test_a_teacher_can_withdraw_an_invitation(new_lms, teacher):
    invitation = re.search(
        'id="invitation" readonly value="(.*?)"', teacher.post("/staff/lms/", {"do": "invite"}).text
    )[1]
    teacher.post("/staff/lms/", {"do": "withdraw"})
    assert paste(new_lms(), invitation).status_code == 403


def test_a_registration_that_fails_says_why_and_keeps_the_invitation(new_lms):
    lms, other, invitation = new_lms(), new_lms(), registration.invite()
    for told, status, words in [
        ({"issuer": other.url}, 403, "calls itself"),
        ({"issuer": lms.url[:-1]}, 403, "calls itself"),
        ({"authorization_endpoint": "javascript:alert(1)"}, 400, "not a full address"),
        ({"jwks_uri": None}, 400, "cannot be read"),
    ]:
        lms.told = told
        answer = paste(lms, invitation)
        assert (answer.status_code, words in answer.text) == (status, True), answer.text
    lms.told = {"issuer": f"{lms.url}/tenant"}
    lms.intercept = lambda path, request: lms.answer(request | {"path": "/configuration"})
    for dots in ("..", "%2e%2E"):
        asked = {"openid_configuration": f"{lms.url}/tenant/{dots}/configuration"}
        assert requests.get(invitation, asked).status_code == 403
    lms.told = {}
    for answer in ((302, {"Location": f"{other.url}/configuration"}, b""), (403, {}, b"internal words")):
        lms.intercept = lambda path, request, answer=answer: answer
        refused = paste(lms, invitation)
        assert (refused.status_code, "internal words" in refused.text) == (400, False)
    assert (other.requests, lms.paths("/register"), Platform.objects.count()) == ([], [], 0)
    lms.intercept = lambda path, request: None
    assert paste(lms, invitation).status_code == 200


def test_by_hand_with_a_deployment_that_is_accepted_afterwards(new_lms, teacher):
    lms = new_lms()
    form = {"issuer": f" {lms.url}\u200b", "client_id": lms.client_id, "login_url": f"{lms.url}/auth\t"}
    form |= {"token_url": "lms.invalid/token", "keys_url": ""}
    faulty = teacher.post("/staff/lms/platforms/new", form)
    assert (faulty.status, faulty.text.count('aria-invalid="true"'), lms.client_id in faulty.text) == (400, 2, True)
    form |= {"token_url": f"{lms.url}/token", "keys_url": f"{lms.url}/keys"}
    assert "The platform is saved" in teacher.post("/staff/lms/platforms/new", form).text
    assert "already registered" in teacher.post("/staff/lms/platforms/new", form).text

    user, page = lms.user("Lena", INSTRUCTOR), f"/staff/lms/platforms/{Platform.objects.get().id}"
    assert lms.deployment in lms.open(user, None).answer.text
    assert "Accept the deployment" in teacher.get("/staff/lms/").text
    assert teacher.post(page, {"do": "accept", "deployment": "another"}).status == 404
    teacher.post(page, {"do": "accept", "deployment": lms.deployment})
    lms.open(user, None)
    teacher.post(f"/staff/lms/courses/{LmsCourse.objects.get().id}/", {"do": "tie"})
    tab = lms.open(user, lms.activity("week1"))
    assert tab.signed_in
    lms.settle()
    teacher.post(page, {"do": "remove"})
    assert not tab.signed_in


def pick(site, lms, **form):
    """The signed answer."""
    tab = lms.open(lms.user("Lena", INSTRUCTOR), None, locale="en")
    assert not tab.signed_in
    picking = re.search('name="picking" value="(.*?)"', tab.answer.text)[1]
    page = tab.session.post(f"{site.url}/lti/pick", {"picking": picking, **form}).text
    return html.unescape(re.search('name="JWT" value="(.*?)"', page)[1])


def test_the_picker_gives_each_activity_its_maximum(site, lms):
    answer = jwt.decode(
        pick(site, lms, do="add", assignment=["week1", "exam", "x"]), options={"verify_signature": False}
    )
    items = answer[f"{claims.DEEP_LINKING}content_items"]
    assert [(each["title"], each["lineItem"]["scoreMaximum"]) for each in items] == [("Sequences", 25), ("Examen", 10)]
    assert (answer[f"{claims.DEEP_LINKING}data"], answer["aud"]) == ({"opaque": 1}, [lms.url])


def test_a_rotated_key_stays_published_unless_it_has_leaked(site, lms, teacher):
    def published():
        keys = requests.get(f"{site.url}/lti/jwks").json()["keys"]
        assert all("d" not in key for key in keys)
        return [key["kid"] for key in keys]

    old = published()[0]
    teacher.post("/staff/lms/", {"do": "rotate"})
    answer = pick(site, lms, do="cancel")
    assert published()[:2] == [jwt.get_unverified_header(answer)["kid"], old]
    assert "Added 0" in requests.post(f"{lms.url}/picked", {"JWT": answer}).text
    before = published()
    teacher.post("/staff/lms/", {"do": "rotate", "at_once": "on"})
    assert len(published()) == 1 and published()[0] not in before


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Lms.Example:443/a?b=c", "https://lms.example"),
        ("https://lms.example:8443", "https://lms.example:8443"),
        ("http://[::1]:81/", "http://[::1]:81"),
        ("http://lms.example/", None),
        ("https://lms.example@other.example/", None),
        ("https://lms.example\\@other.example/", None),
        ("https://lms.example:99999/", None),
        ("https://lms.example/\r\nX: y", None),
        ("file:///tmp/x", None),
    ],
)
@pytest.mark.any_database
def test_an_origin_is_https_or_this_machine(site, url, origin):
    assert addresses.origin(url) == origin


@pytest.mark.any_database
def test_a_site_on_https_calls_nothing_over_http(site, monkeypatch):
    monkeypatch.setattr(settings, "SITE_URL", "https://site.example")
    assert addresses.origin("http://localhost:81/") is None


@pytest.mark.any_database
def test_an_answer_that_is_too_slow_or_too_large_is_given_up(new_lms, monkeypatch):
    lms = new_lms()
    monkeypatch.setattr(connection, "ANSWER_BYTES", 1000)

    def drip():
        for _ in range(20):
            time.sleep(0.1)
            yield b" "

    ended = threading.Event()
    for intercept, seconds, reason in [
        (lambda path, request: ended.wait(PATIENCE) and (200, {}, b""), 0.5, "unreachable"),
        (lambda path, request: (200, {"Content-Length": 20}, drip()), 0.5, "unreachable"),
        (lambda path, request: (200, {}, b" " * 2000), PATIENCE, "garbled"),
    ]:
        lms.intercept = intercept
        with (
            connection.GuardedSession([addresses.origin(lms.url)], seconds) as session,
            pytest.raises(connection.CallFailed) as failed,
        ):
            session.get(lms.url)
        assert failed.value.reason == reason
    ended.set()
