"""Moodle CodeRunner, as a combinator template grader: one JSON object, in which an unknown key is an error."""

import html

from grader.report import json, templating
from grader.report.protocols import rows
from grader.report.tally import points
from grader.report.view import PartView, View
from grader.report.wording import phrase

# Moodle shows a mark with two decimals, and a question is often worth 1.
_NEARLY = 0.994
_MAX_ROWS = 200


def report(view: View) -> str:
    if view.status == "not-graded":
        # Without a fraction, CodeRunner takes the run as ungradable: it says "Error in question" instead of giving
        # marks, and shows this object as it stands. So the text has no markup.
        words = [str(view.verdict), *(note.message.bare() for note in view.notes), rows.say("no-zero", view)]
        return json.encode({"prologuehtml": html.escape(" ".join(words), quote=False)}) + "\n"
    share = points(view.result) / view.result.max_score if view.result.max_score else 0.0
    outcome: dict[str, object] = {
        "fraction": 1.0 if view.status == "passed" else min(share, _NEARLY),
        "prologuehtml": templating.template("coderunner.html", view.language).render(view=view, pen=rows.PEN),
    }
    table = [_cells(row, part, view) for part in view.parts for row in rows.rows(part, view)]
    if table:
        labels = [phrase(f"case.{name}", view.language).bare() for name in ("expected", "actual")]
        outcome["testresults"] = [["iscorrect", rows.say("test", view), *labels, "ishidden"], *table[:_MAX_ROWS]]
        # CodeRunner escapes a column of this format itself.
        outcome["columnformats"] = ["%s"] * 3
    return json.encode(outcome) + "\n"


def _cells(row: rows.CaseRow, part: PartView, view: View) -> list[object]:
    example = row.example(part, view)
    texts = {
        block.role: str(block.words or "\n".join(line.text for line in block.lines))
        for block in (example.blocks if example else ())
    }
    name = row.name
    if row.tally:
        name = "\n".join(filter(None, [f"{part.name}: {row.name} ({row.tally})", texts.get("call")]))
    return [int(row.passed), name, texts.get("expected", ""), texts.get("actual", ""), int(row.hidden)]
