"""Every route, for each role and for no one.

The rule is stated twice, in a `urls.py` and here, so that a page cannot be opened up by accident. A section states its
own in `tests/web/<section>/rules.toml`.
"""

import re
import tomllib
from pathlib import Path

import pytest
from django.urls import path
from sites import RIGHT, Client

from grader.web import routes, urls

HERE = Path(__file__).parent
STATED = {
    name: rule
    for file in (HERE / "rules.toml", *HERE.glob("*/rules.toml"))
    for name, rule in tomllib.loads(file.read_text("utf-8")).items()
}
ROLES = ("student", "assistant", "teacher")
ADMITTED = {"ANYONE": (None, *ROLES), "MEMBER": ROLES, "TOKEN": ROLES, "STAFF": ROLES[1:], "TEACHER": ROLES[2:]}


def address(pattern, **known):
    """Parts that are not known select nothing, so that a POST changes nothing."""
    filled = {"assignment": "week1", "exercise": "som", **known}
    return "/" + re.sub(r"<(?:\w+:)?(\w+)>", lambda part: str(filled.get(part[1], 0)), str(pattern.pattern))


def test_each_route_has_the_rule_that_is_stated_for_it():
    table = [(pattern.name, route.rule.name) for pattern, route in routes.table()]
    assert sorted(table) == sorted(STATED.items())


def test_a_route_without_a_rule_is_refused(monkeypatch):
    monkeypatch.setattr(routes.get_resolver(), "url_patterns", [*urls.urlpatterns, path("open", lambda request: None)])
    with pytest.raises(TypeError, match="has no rule"):
        list(routes.table())


@pytest.mark.parametrize("role", [None, *ROLES])
def test_each_route_admits_only_whom_it_should(site, enrol, role):
    client = enrol(role) if role else Client(site)
    number = client.submit(RIGHT) if role else 1
    # These two end the session and the token, so they go last.
    for pattern, route in sorted(routes.table(), key=lambda each: {"own-editor": 1, "leave": 2}.get(each[0].name, 0)):
        rule = STATED[pattern.name]
        for method in set(route.methods) - {"HEAD"}:
            # Staff's forms act on the whole course, which other tests share. The check comes before the method's.
            if method != "GET" and rule in ("STAFF", "TEACHER") and role in ADMITTED[rule]:
                assert client.request("OPTIONS", address(pattern)).status == 405
                continue
            where = address(pattern, number=number)
            if rule == "TOKEN":
                answer = client.api(where.removeprefix("/api/"), None if method == "GET" else {})
                assert client.request(method, where).status == 401, f"a session opens {where}"
            else:
                answer = client.get(where) if method == "GET" else client.post(where)
            if role not in ADMITTED[rule]:
                assert answer.status == (403 if role else 401), (method, where)
            elif rule != "ANYONE":
                assert answer.status not in (401, 403), (method, where)
            assert answer.status < 500, (method, where)


def test_a_token_opens_no_page_and_a_form_needs_its_csrf_token(site, student):
    for pattern, route in routes.table():
        if route.rule.name == "MEMBER":
            with_token = Client(site).get(address(pattern), Authorization=f"Bearer {student.token}")
            assert with_token.status == 401, pattern
        if "POST" in route.methods and not route.csrf_exempt:
            assert student.request("POST", address(pattern), b"").status == 403, pattern


def test_no_route_gives_a_student_the_work_of_another(enrol):
    owner, other = enrol(), enrol()
    number = owner.graded(RIGHT + "# van mij alleen\n")["id"]
    asked = [(pattern, route) for pattern, route in routes.table() if "<int:number>" in str(pattern.pattern)]
    assert len(asked) >= 5
    for pattern, route in asked:
        where = address(pattern, number=number)
        if route.rule.name == "TOKEN":
            answer = other.api(where.removeprefix("/api/"))
        else:
            answer = other.get(where) if "GET" in route.methods else other.post(where)
        assert answer.status == (403 if route.rule.name in ("STAFF", "TEACHER") else 404), where
    own = other.submit(RIGHT)
    assert other.get(f"/assignments/week1/som/?from={number}").status == 404
    assert "van mij alleen" not in other.get(f"/attempts/{own}/?against={number}").text


def test_an_assignment_that_has_not_opened_exists_only_for_staff(enrol):
    student, assistant = enrol(), enrol("assistant")
    for pattern, route in routes.table():
        if "<str:assignment>" in str(pattern.pattern) and route.rule.name == "MEMBER":
            where = address(pattern, assignment="future")
            assert (
                student.get(where) if "GET" in route.methods else student.post(where, {"code": RIGHT})
            ).status == 404
    assert "Verrassing" not in student.get("/").text + student.api("assignments").text
    assert "De som" in assistant.get("/assignments/future/som/").text


@pytest.mark.parametrize("name", ["..", "%2e%2e%2fsom", "ducci", "SOM", "som%00", "exercises%2fsom"])
def test_a_name_only_selects_among_the_assignments_exercises(student, name):
    assert student.get(f"/assignments/week1/{name}/").status == 404


def test_every_answer_has_the_safe_headers(site, student):
    for answer in (student.get("/"), student.get("/nothing"), Client(site).get("/"), student.api("assignments")):
        policy = answer.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert answer.headers["X-Content-Type-Options"] == "nosniff"
        assert answer.headers["Referrer-Policy"] == "strict-origin"
        assert answer.headers["Cache-Control"] == "no-store"


def test_another_host_name_learns_nothing(site):
    answer = Client(site).get("/left", Host="rebound.invalid")
    assert answer.status == 400
    assert "Programmeren" not in answer.text
