"""Times staff's pages for a class of 50 and of 1,000, in one run: `python tests/bench/staff_pages.py [SIZE]`.

Each student has 3 attempts at each of 8 exercises. The time is the server's CPU time for a page, the best of 3.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from classroom import crowd, exercise_path
from sites import COURSE, RIGHT, WRONG, Site

ASSIGNMENTS = [f"week{number}" for number in range(1, 9)]
COURSE_FILE = "format: 1\ntitle: Bench\nassignments:\n" + "".join(
    f"  {name}: {{exercises: [som], due: 2099-02-15 22:00}}\n" for name in ASSIGNMENTS
)


def measure(site, teacher, graded, size):
    from grader.web import start

    start.open_site(site.folder / "course.yaml", None)
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from grader.web.models import Member, StoredResult
    from grader.web.staff import summaries

    failing, right = (StoredResult.objects.get(submission=number) for number in graded)
    models = {(name, "som"): (failing, right) for name in ASSIGNMENTS}
    client = Client(headers={"Host": "127.0.0.1"})
    client.cookies.load({cookie.name: cookie.value for cookie in teacher.cookies})
    by = Member.objects.get(identifier=teacher.id)
    first = crowd(50, models, by)[0]
    mistake = f"{exercise_path()}mistakes/{summaries.summarise(failing.result).mistakes[0].key}/"
    pages = ["/staff/", "/staff/class", "/staff/class?sort=mark:week1", "/staff/class?show=unfinished"]
    pages += ["/staff/live?assignment=week1", "/staff/log", "/staff/people/", f"/staff/people/{first.id}/"]
    pages += ["/staff/assignments/week1/", exercise_path(), mistake, f"{exercise_path()}mark/{first.id}"]
    pages += [f"{exercise_path()}regrade", "/staff/marks.xlsx"]

    def cost(page):
        times = []
        for _ in range(3):
            with CaptureQueriesContext(connection) as asked:
                began = time.process_time()
                assert client.get(page).status_code == 200, page
                times.append(time.process_time() - began)
        return 1000 * min(times), len(asked)

    small = [cost(page) for page in pages]
    crowd(size - 50, models, by)
    for page, (before, few), (after, many) in zip(pages, small, map(cost, pages), strict=True):
        print(
            f"{page[:58]:58} {before:5.0f} ms {after:6.0f} ms {after / before:5.1f}x  queries {few} {many}", flush=True
        )


def main(size):
    os.environ.pop("DATABASE_URL", None)
    with tempfile.TemporaryDirectory() as scratch:
        with Site(Path(scratch), "", COURSE | {"course.yaml": COURSE_FILE}) as site:
            teacher = site.start().add("teacher")[0].sign_in()
            graded = [teacher.graded(code)["id"] for code in (WRONG, RIGHT)]
        measure(site, teacher, graded, size)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
