"""Gradescope's results.json: a test for each part.

Hidden cases are only counted. A test that is marked as hidden can hide the student's total too, and there is nothing
in a student's result left to hide.
"""

from grader.report import json
from grader.report.protocols import rows
from grader.report.tally import points
from grader.report.view import View


def report(view: View) -> str:
    results: dict[str, object] = {
        "output": rows.heading(view),
        # The default for the top level renders HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": view.status, "isolation": view.result.isolation},
    }
    if view.status == "not-graded":
        # Gradescope has no "no grade". Without a score and tests the file is no result to it, and the run counts as an
        # error of the autograder instead of the student's 0.
        return json.encode(results | {"output": f"{results['output']}\n\n{rows.say('no-zero', view)}"}) + "\n"
    tests = [
        {
            "name": part.name,
            "number": str(number),
            "status": part.status,
            "score": points(part.result),
            "max_score": part.result.max_score,
            "output": rows.details(part, view),
            "visibility": "visible",
        }
        for number, part in enumerate(view.parts, 1)
    ]
    return json.encode({"score": points(view.result), **results, "tests": tests}) + "\n"
