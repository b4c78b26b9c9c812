"""JUnit XML: a suite for each part. The format has no points, so those are properties."""

from typing import NamedTuple

from grader.report import templating
from grader.report.message import visible
from grader.report.protocols import rows
from grader.report.view import PartView, View, points


class Test(NamedTuple):
    name: str
    outcome: str
    """`failure`, `error`, or empty where it passed."""
    message: str = ""
    text: str = ""
    line: int | None = None


def report(view: View) -> str:
    suites = [(part.name, part.result, _tests(part, view)) for part in view.parts if part.status != "not-graded"]
    whole = []
    if view.status == "not-graded" or view.notes or not suites:
        outcome = {"passed": "", "failed": "failure", "not-graded": "error"}[view.status]
        message = view.notes[0].message if view.notes else view.verdict
        whole = [Test(rows.say("grading", view), outcome, message.plain(), rows.heading(view))]
    exercise = visible(view.result.exercise)
    text = templating.template("junit.xml", view.language).render(
        view=view,
        exercise=exercise,
        suites=[(exercise, view.result, whole), *suites],
        tests=[*whole, *(test for *_, tests in suites for test in tests)],
        # GitLab reads `[[ATTACHMENT|path]]` in a test's output as a file to show.
        heading=rows.heading(view).replace("[[ATTACHMENT", "[ [ATTACHMENT"),
        points=points,
    )
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _tests(part: PartView, view: View) -> list[Test]:
    """The first test that fails carries the part's explanation."""
    tests: dict[str, Test] = {}
    explained = False
    for number, row in enumerate(rows.rows(part, view), 1):
        # Of tests with one name, GitLab counts only the first.
        name = row.name
        while name in tests:
            name += f" ({number})"
        example = None if row.passed else row.example(part, view)
        text = f"{row.tally}\n{rows.pieces(view).example(example, rows.PEN, 0, False) if example else ''}".strip()
        if row.passed:
            tests[name] = Test(name, "")
        elif explained or not part.notes:
            tests[name] = Test(name, "failure", row.tally or part.counts.bare(), text)
        else:
            more = "" if example == part.example else f"\n\n{name}\n{text}"
            first = part.notes[0]
            tests[name] = Test(name, "failure", first.message.plain(), rows.details(part, view) + more, first.line)
            explained = True
    return list(tests.values())
