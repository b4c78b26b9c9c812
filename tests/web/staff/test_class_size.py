"""No page's number of queries grows with the class."""

import re

from classroom import crowd, exercise_path
from django.conf import settings
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from sites import RIGHT, WRONG

from grader.web import edition, routes
from grader.web.models import StoredResult
from grader.web.staff import summaries

LEFT_OUT = ("staff-similarity", "staff-upload-file", "staff-first")
"""They need a finished task or a secret, and read one row."""


def test_no_page_asks_more_of_a_larger_class(site, enrol, student):
    teacher = enrol("teacher")
    failing, right = (StoredResult.objects.get(submission=student.graded(code)["id"]) for code in (WRONG, RIGHT))
    client = Client(headers={"Host": "127.0.0.1"})
    client.cookies.load({cookie.name: cookie.value for cookie in teacher.cookies})
    assert settings.SESSION_COOKIE_NAME in client.cookies
    edition.refresh()

    def queries(address):
        with CaptureQueriesContext(connection) as asked:
            answer = client.get(address)
        assert answer.status_code < 400, address
        return len(asked)

    with transaction.atomic():
        first = crowd(6, {("week1", "som"): (failing, right)}, teacher.member)[0]

        # Results of an older version, each with a new one beside it, as halfway through a regrade.
        def outdate(members):
            old = StoredResult.objects.filter(submission__member__in=members, status="failed")
            new = [StoredResult(**row | {"id": None, "in_force": False, "share": 0.5}) for row in old.values()]
            old.update(digest="earlier")
            StoredResult.objects.bulk_create(new)

        outdate([first])
        parts = {"assignment": "week1", "exercise": "som", "person": first.id, "form": "xlsx"}
        parts["key"] = summaries.summarise(failing.result).mistakes[0].key
        pages = [
            "/" + re.sub(r"<\w+:(\w+)>", lambda part: str(parts[part[1]]), str(pattern.pattern))
            for pattern, route in routes.table()
            if pattern.name.startswith("staff") and "GET" in route.methods and pattern.name not in LEFT_OUT
        ]
        pages += ["/", "/staff/class?sort=-mark:week1&show=by-hand", f"{exercise_path()}mark/{first.id}?show=late"]
        queries("/")
        small = {page: queries(page) for page in pages}
        outdate(crowd(220, {("week1", "som"): (failing, right)}, teacher.member)[::2])
        large = {page: queries(page) for page in pages}
        transaction.set_rollback(True)
    assert len(pages) > 20
    assert large == small
