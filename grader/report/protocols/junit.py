"""JUnit XML: a suite for each part. The format has no points, so those are properties."""

from typing import NamedTuple

from grader.report import templating
from grader.report.message import visible
from grader.report.protocols import rows
from grader.report.tally import points
from grader.report.view import PartView, View


class JunitCase(NamedTuple):
    name: str
    outcome: str
    """`failure`, `error`, or empty where it passed."""
    message: str = ""
    text: str = ""


def report(view: View) -> str:
    suites = [(part.name, part.result, _tests(part, view)) for part in view.parts if part.status != "not-graded"]
    whole = []
    if view.status == "not-graded" or view.notes or not suites:
        outcome = {"passed": "", "failed": "failure", "not-graded": "error"}[view.status]
        message = view.notes[0].message if view.notes else view.verdict
        whole = [JunitCase(rows.say("grading", view), outcome, message.plain(), rows.heading(view))]
    exercise = visible(view.result.exercise)
    text = templating.template("junit.xml", view.language).render(
        view=view,
        exercise=exercise,
        suites=[(exercise, view.result, whole), *suites],
        # GitLab reads `[[ATTACHMENT|path]]` in a test's output as a file to show.
        heading=rows.heading(view).replace("[[ATTACHMENT", "[ [ATTACHMENT"),
        points=points,
    )
    return text.encode("ascii", "xmlcharrefreplace").decode()


def _tests(part: PartView, view: View) -> list[JunitCase]:
    """The first test that fails carries the part's explanation."""
    tests: dict[str, JunitCase] = {}
    explained = False
    for number, row in enumerate(rows.rows(part, view), 1):
        # Of tests with one name, GitLab counts only the first.
        name = row.name
        while name in tests:
            name += f" ({number})"
        example = None if row.passed else row.example(part, view)
        text = f"{row.tally}\n{rows.pieces(view).example(example, rows.PEN, 0, False) if example else ''}".strip()
        if row.passed:
            tests[name] = JunitCase(name, "")
        elif explained or not part.notes:
            tests[name] = JunitCase(name, "failure", row.tally or part.counts.bare(), text)
        else:
            more = "" if example == part.example else f"\n\n{name}\n{text}"
            first = part.notes[0]
            tests[name] = JunitCase(name, "failure", first.message.plain(), rows.details(part, view) + more)
            explained = True
    return list(tests.values())
