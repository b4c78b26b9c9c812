"""What a report says about the mark, above what it says about the code."""

from grader.batch.marking import AttemptInRun, Marker
from grader.lms.types import Reason
from grader.model.base import Language, in_language
from grader.report.marks import explain_exercise, explain_mark, moment
from grader.report.message import Message
from grader.report.wording import phrase


def worded(reason: Reason, language: Language) -> Message:
    return phrase(reason.key, language, **reason.fields)


def for_reports(
    marker: Marker, work: AttemptInRun, language: Language, *, too_late: bool
) -> tuple[list[Message], list[Message]]:
    """The lines for the student's report, and those for staff's. `too_late`: another attempt counts instead."""
    assignment, mark = marker.assignment, marker.mark
    own = mark.exercises[work.exercise]
    lines = [phrase("batch.report-too-late", language)] if too_late else []
    # Without an assignment, the total is only the sum of whatever exercises were graded together.
    if assignment.name or mark.by_hand:
        title, line = in_language(assignment.title, language), explain_mark(mark, assignment, language)
        lines.append(phrase("batch.report-mark", language, title=title, maximum=mark.maximum, line=line))
        if len(assignment.exercises) > 1:
            lines.append(phrase("batch.report-weight", language, exercise=work.exercise, points=own.maximum))
    elif own.by_hand or own.choice == "chosen":
        line = explain_exercise(own, assignment, language)
        lines.append(phrase("batch.report-mark", language, title="", maximum=own.maximum, line=line))
    for comment in (*mark.comments, *own.comments):
        lines.append(Message.joined([phrase("batch.report-comment", language), Message.written(comment)]))
    staff = list(lines)
    if work.time:
        staff.append(phrase("batch.handed-in", language, moment=moment(work.time, assignment.timezone, language)))
    if any(row.draft for row in marker.participant.rows):
        staff.append(phrase("batch.draft", language))
    picks = [line for line in marker.participant.decisions if line.file and line.exercise in ("", work.exercise)]
    staff += [phrase("batch.picked", language, file=line.file, line=line.line) for line in picks]
    return lines, staff
