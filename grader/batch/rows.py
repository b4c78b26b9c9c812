"""A row of the overview for each participant, once everything is graded."""

from collections import Counter
from collections.abc import Iterator

import msgspec

from grader.batch.journal import Journal, Scores
from grader.batch.marking import AttemptInRun, Marker
from grader.batch.plan import Solution
from grader.batch.remarks import worded
from grader.course.types import Mark, Points
from grader.lms.types import Skipped
from grader.model.base import Language
from grader.report import json
from grader.report.marks import comments, explain_exercise, explain_mark, moment
from grader.report.message import Message
from grader.report.overview_data import Cell, FileNote, Move, Row
from grader.report.wording import phrase


def rows(markers: list[Marker], language: Language) -> list[Row]:
    names = Counter(marker.participant.name for marker in markers)
    return [_row(marker, language, has_namesake=names[marker.participant.name] > 1) for marker in markers]


def _row(marker: Marker, language: Language, *, has_namesake: bool) -> Row:
    participant, mark = marker.participant, marker.mark
    # A member of a group has no plan of their own: their work is shown in the group's row.
    shown = marker.shown(mark) if marker.plan else {}
    return Row(
        participant.id,
        participant.name,
        cells={exercise: _cell(work, language) for exercise, work in shown.items()},
        mark=mark,
        explanation=explain_mark(mark, marker.assignment, language),
        comments=tuple(comments(mark)),
        notes=tuple(_notes(marker, mark, language)),
        groups=participant.groups,
        draft=participant.in_download and any(row.draft for row in participant.rows),
        has_namesake=has_namesake,
    )


def _cell(work: AttemptInRun, language: Language) -> Cell:
    assert work.record and work.record.grade
    grade, reason = work.record.grade, None
    tie: tuple[str, ...] = ()
    if isinstance(work.solution, Skipped):
        reason = worded(work.solution.reason, language)
        tie = msgspec.convert(work.solution.reason.fields.get("files", ()), tuple[str, ...])
    elif grade.score is None:
        reason = phrase("batch.grader-failed", language, reason=grade.reason)
    return Cell(grade, work.path, work.report, reason, work.staff_report, tie, work.time)


def _notes(marker: Marker, mark: Mark, language: Language) -> Iterator[FileNote]:
    if marker.plan is None:
        if group := marker.participant.student:
            yield FileNote("", phrase("batch.member", language, group=group.name))
        return
    shown, too_late = marker.shown(mark).values(), marker.too_late(mark)
    solutions = [work.solution for work in shown if isinstance(work.solution, Solution)]
    counting = {file.path for solution in solutions for file in (solution.file, *solution.helpers)}
    for note in marker.plan.notes:
        if note.reason.key != "lms.earlier-attempt" or note.path not in counting:
            yield FileNote(note.path, worded(note.reason, language), note.refused)
    for work in too_late:
        when = work.time and moment(work.time, marker.assignment.timezone, language)
        score = work.record.grade.score if work.record and work.record.grade else None
        yield FileNote(
            work.path, phrase("batch.came-too-late", language, moment=when, score=score), False, work.staff_report
        )
    for work in shown:
        if work.report_fault:
            yield FileNote(work.path, phrase("batch.report-failed", language, reason=work.report_fault), refused=True)


def result_lines(markers: list[Marker], journal: Journal, language: Language) -> Iterator[bytes]:
    """For results.jsonl: the result of each attempt that counts, with the marks added to it."""

    def told(points: Points, explanation: Message) -> dict[str, object]:
        return {"points": points.out_of(), "maximum": points.maximum, "explanation": explanation.bare()}

    for marker in (marker for marker in markers if marker.plan):
        assignment, mark = marker.assignment, marker.mark
        total = told(mark, explain_mark(mark, assignment, language))
        for exercise, work in marker.shown(mark).items():
            assert work.record
            own = mark.exercises[exercise]
            more = json.encode({"mark": told(own, explain_exercise(own, assignment, language)), "total": total})
            yield journal.line(work.record.key).removesuffix(b"}") + b"," + more.encode().removeprefix(b"{")


def scores(listed: list[Row]) -> Scores:
    """With the total under the exercise "", where it is a teacher's own."""
    found = {(row.id, ""): (row.label, row.mark.out_of()) for row in listed if row.mark.by_hand}
    for row in listed:
        for exercise, own in row.mark.exercises.items():
            if own.state != "missing":
                found[row.id, exercise] = (row.label, own.out_of())
    return found


def moves(before: Scores, after: Scores) -> list[Move]:
    """What differs from the last finished run. Work that is new since then has not moved."""
    found = []
    for (student, exercise), (name, was) in before.items():
        name, now = after.get((student, exercise), (name, None))
        if was != now and (exercise or now is not None):
            found.append(Move(name, exercise, was, now))
    return found
