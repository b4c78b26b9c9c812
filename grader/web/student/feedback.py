"""One attempt's feedback, for a page and for the script that keeps it up to date."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup
from msgspec.structs import replace

from grader.code.decoding import decode
from grader.model import score
from grader.model.result import PartResult, Result, Trace
from grader.model.submission import Submission
from grader.model.text import decode as decode_text
from grader.report.html import Report
from grader.report.message import visible
from grader.web import access, pages, signals, sql
from grader.web.models import StoredSubmission
from grader.web.signals import LineComment
from grader.web.student.progress import AssignmentProgress, AttemptLine, ExerciseProgress, progress
from grader.web.student.trying import CELL_MARK
from grader.web.visit import Visit


@dataclass(frozen=True)
class Feedback:
    stored: StoredSubmission
    assignment: AssignmentProgress
    exercise: ExerciseProgress
    line: AttemptLine
    stage: str
    """`waiting`, `graded`, `explained`, `done` or `withheld`."""
    report: Report | None
    comments: list[LineComment]

    @cached_property
    def source(self) -> str:
        return editable(self.stored.submission.content)

    def below_lines(self) -> dict[int, Markup]:
        """Staff's comments, for the report's listing."""
        below: dict[int, Markup] = {}
        for line, text in self.comments:
            if line:
                comment = Markup('<p class="remark written"><b>{}</b> {}</p>')
                below[line] = below.get(line, Markup()) + comment.format(pages.say("student.teacher-says"), text)
        return below

    def for_script(self) -> dict[str, Any]:
        view = self.report and self.report.view
        notes = [note for note in view.all_notes() if note.line] if view else []
        parts = sorted(view.parts, key=lambda part: part is not view.lead) if view else []
        return {
            "stage": self.stage,
            "poll": pages.url("attempt-progress", self.stored.id),
            "source": self.source,
            "headline": view.headline if view else pages.say("student.received").plain(),
            "notes": [
                *({"line": note.line, "kind": note.kind, "text": note.message.bare()} for note in notes),
                *({"line": each.line, "kind": "remark", "text": each.text} for each in self.comments if each.line),
            ],
            "traces": [
                steps(part.result.trace) | {"fields": _fields(part.result)}
                for part in parts
                if part.example and part.result.trace and part.result.trace.rows
            ],
        }


def editable(content: bytes) -> str:
    """A file as the editor holds it. A notebook's code keeps a cell mark, by which grading still knows it for one."""
    source = decode(content)
    return f"{source.text}\n{CELL_MARK}\n" if source.cells else source.text


def modules(submission: Submission) -> dict[str, str]:
    """The files that the graded one can import, as the editor holds them."""
    return {f"{name}.py": decode_text(code)[0] for name, code in sorted(submission.modules.items())}


def _fields(part: PartResult) -> dict[str, str]:
    """What the form of a tryout needs to run the failing case again."""
    case = part.cases[part.example or 0]
    return {"call": "" if part.kind == "program" else case.call or "", "stdin": (case.stdin or "").rstrip("\n")}


def stage_of(request: Visit, stored: StoredSubmission) -> str:
    if access.withheld(request.member, stored.assignment):
        return "withheld"
    found = sql.rows("SELECT done, explained FROM web_storedresult WHERE submission_id = %s AND in_force", stored.id)
    return "waiting" if not found else "done" if found[0][0] else "explained" if found[0][1] else "graded"


def feedback_for(request: Visit, stored: StoredSubmission) -> Feedback:
    assignment, _ = access.exercise(request.member, stored.assignment, stored.exercise)
    # The stage is read first. If the rest is newer, the script merely asks once more.
    stage = stage_of(request, stored)
    result = None if stage == "waiting" else access.feedback(request.member, stored)[1]
    (standing,) = progress(stored.member, [assignment], request.language, request.member)
    exercise = standing.exercises[stored.exercise]
    line = next(line for line in exercise.attempts if line.id == stored.id)
    report = Report(rescaled(result, exercise.maximum), request.language) if result else None
    answers: list[Any] = [] if stage == "withheld" else signals.line_comments.send(None, submission=stored)
    comments = sorted((each for _, answer in answers for each in answer or ()), key=lambda each: each.line or 0)
    return Feedback(stored, standing, exercise, line, stage, report, comments)


def rescaled(result: Result, maximum: float) -> Result:
    """In the points that the exercise counts for in this assignment, so that a page has one scale."""
    if not result.max_score or not maximum or result.max_score == maximum:
        return result
    factor = maximum / result.max_score
    parts = tuple(
        replace(part, max_score=round(part.max_score * factor, 2), score=part.score and part.score * factor)
        for part in result.parts
    )
    return replace(result, score=score.scaled(result, maximum), max_score=maximum, parts=parts)


def steps(trace: Trace) -> dict[str, Any]:
    """For the script that steps through a call."""
    rows = [
        {
            "line": row.line,
            "function": visible(row.function),
            "depth": row.depth,
            "variables": [(visible(name), visible(value)) for name, value in row.variables.items()],
            "returned": row.returned and visible(row.returned),
            "gap": pages.say("report.steps-skipped", count=row.skipped).plain() if row.skipped else None,
        }
        for row in trace.rows
    ]
    return {"call": visible(trace.call, keep="\n"), "rows": rows, "complete": trace.complete}
