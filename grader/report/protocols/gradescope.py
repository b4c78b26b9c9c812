"""Gradescope's results.json: a test for each part.

Hidden cases are only counted. A test that is marked as hidden can hide the student's total too, and there is nothing
in a student's result left to hide.
"""

from grader.report import json
from grader.report.protocols import rows
from grader.report.view import View, points


def report(view: View) -> str:
    output = rows.heading(view)
    if view.status == "not-graded":
        # A result without any score is refused as malformed.
        output += f"\n\n{rows.say('no-zero', view)}"
    tests = [
        {
            "name": part.name,
            "number": str(number),
            "status": "passed" if part.status == "passed" else "failed",
            **(
                {}
                if part.status == "not-graded"
                else {"score": points(part.result), "max_score": part.result.max_score}
            ),
            "output": rows.details(part, view),
            "visibility": "visible",
        }
        for number, part in enumerate(view.parts, 1)
    ]
    results = {
        "score": points(view.result),
        "output": output,
        # The default for the top level renders HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": view.status, "isolation": view.result.isolation},
        "tests": tests,
    }
    return json.encode(results) + "\n"
