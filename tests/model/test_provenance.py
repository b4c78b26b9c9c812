"""Staff can tell what a result was made with; students cannot."""

from datetime import UTC, datetime, timedelta

import pytest

from grader.model.result import for_student
from grader.report.json import read, staff_line
from grader.version import VERSION

EXERCISE = """
title: Dubbel
functions:
  dubbel:
    cases: |
      >>> dubbel(1)
      2
    hidden: |
      >>> dubbel(7)
      14
"""
RIGHT = "def dubbel(n):\n    return 2 * n"


def test_only_staff_see_the_digest_the_version_and_the_time(suite_of, graded):
    suite = suite_of(EXERCISE)
    result = graded(suite, RIGHT)
    assert result.provenance.digest == suite.digest
    assert result.provenance.version.startswith(VERSION)
    assert timedelta(0) <= datetime.now(UTC) - result.provenance.graded_at < timedelta(minutes=5)
    assert read(staff_line(result, "nl")).provenance == result.provenance
    other = suite_of(EXERCISE.replace("7", "8").replace("14", "16"))
    assert for_student(graded(other, RIGHT)) == for_student(result)


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("title: Dubbel", "# Een opmerking\n\ntitle: Twee keer", False),
        ("dubbel(7)", "dubbel(+7)", True),
        ("    cases:", "    points: 2\n    cases:", True),
        ("    cases:", "    forbid: [sum]\n    cases:", True),
        ("functions:", "limits: {seconds: 2}\nfunctions:", True),
        ("functions:", "files: {a.txt: a}\nfunctions:", True),
    ],
)
def test_the_digest_changes_when_a_result_could(suite_of, old, new, changes):
    assert (suite_of(EXERCISE).digest != suite_of(EXERCISE.replace(old, new)).digest) == changes
