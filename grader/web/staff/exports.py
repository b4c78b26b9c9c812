"""Marks as a spreadsheet, and an assignment's work and decisions in the form that `batch` reads."""

import io
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from django.http import FileResponse
from msgspec.structs import replace

from grader.batch.tables import Value, write_csv, write_xlsx
from grader.course.types import Assignment, Decision
from grader.course_files.decisions import write_decisions
from grader.lms.export import ExportedAttempt, ExportedStudent, write_export
from grader.lms.spelling import safe_name
from grader.model.base import Language
from grader.report import grammar
from grader.report import marks as words
from grader.report.wording import phrase
from grader.web import access, marks
from grader.web.marks import Standing
from grader.web.models import Member, Role, StoredSubmission
from grader.web.staff import lookup
from grader.web.staff.models import Comment
from grader.web.visit import Visit, not_found


def table(request: Visit, form: str, assignment: str = "") -> FileResponse:
    """For one assignment, with the reasons for each mark, or else for the whole course."""
    if form not in ("csv", "xlsx"):
        raise not_found()
    chosen = [access.assignment(request.member, assignment)] if assignment else access.assignments(request.member)
    lines = list(_lines(chosen, request.language, with_reasons=bool(assignment)))
    content = io.BytesIO(as_csv(lines, request.language) if form == "csv" else b"")
    if form == "xlsx":
        write_xlsx(content, lines, request.language)
    name = "-".join(filter(None, (assignment, phrase("teaching.marks-file", request.language).bare())))
    return download(content, f"{name}.{form}")


def work(request: Visit, assignment: str) -> FileResponse:
    found = access.assignment(request.member, assignment)
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    _write_work(file, found, _students(), with_files=True)
    return download(file, f"{assignment}.zip")


def decisions(request: Visit, assignment: str) -> FileResponse:
    found, students = access.assignment(request.member, assignment), _students()
    decided = decisions_for(students, found, request.language)
    paths = _write_work(io.BytesIO(), found, students, with_files=False)
    pairs = ((student.identifier, decision) for student in students for decision in decided[student.id])
    return download(io.BytesIO(write_decisions(pairs, paths)), f"{assignment}-decisions.csv")


def decisions_for(students: Sequence[Member], assignment: Assignment, language: Language) -> dict[int, list[Decision]]:
    """As `batch` takes them. The comments on an attempt that counts go along, since its reports have no other place."""
    written = Comment.objects.filter(submission__assignment=assignment.name, withdrawn=None).order_by("line", "id")
    comments = defaultdict(list)
    for attempt, line, text in written.values_list("submission_id", "line", "text"):
        comments[str(attempt)].append(f"{phrase('teaching.at-line', language, line=line)}: {text}" if line else text)
    found = {}
    for (student, _), standing in marks.standings(students, [assignment]).items():
        counting = standing.mark.exercises.items()
        remarks = [Decision(name, comment=text) for name, own in counting for text in comments[own.attempt or ""]]
        found[student] = [*_still_valid(standing), *remarks]
    return found


def _still_valid(standing: Standing) -> Iterator[Decision]:
    """The course may have lost an exercise or some points since a decision was taken, which `batch` would refuse."""
    maxima = {"": standing.assignment.maximum, **standing.assignment.exercises}
    # With one exercise, `batch` reads a score for the whole as one for that exercise. It is the whole that holds.
    only_whole = len(maxima) == 2 and standing.mark.by_hand
    for decision in standing.decisions:
        if (maximum := maxima.get(decision.exercise or "")) is not None:
            score = None if only_whole and decision.exercise else decision.score
            yield replace(decision, score=score and min(score, maximum))


def as_csv(lines: list[list[Value]], language: Language) -> bytes:
    with tempfile.TemporaryFile() as file:
        # The writer closes the stream that it is given.
        write_csv(open(file.fileno(), "wb", closefd=False), lines, language)  # noqa: SIM115
        file.seek(0)
        return file.read()


def download(content: IO[bytes], name: str) -> FileResponse:
    content.seek(0)
    return FileResponse(content, as_attachment=True, filename=safe_name(name))


def _students() -> list[Member]:
    """With those who have left. In the order of joining, so that a newcomer changes no one's path in the zip."""
    return list(Member.objects.filter(role=Role.STUDENT).select_related("group").order_by("id"))


def _lines(assignments: Sequence[Assignment], language: Language, *, with_reasons: bool) -> Iterable[list[Value]]:
    def word(key: str) -> str:
        return phrase(key, language).bare()

    headings: list[Value] = [word("batch.student"), word("batch.name"), word("teaching.group")]
    for each in assignments:
        headings.append(f"{each.name} (/{grammar.number(language, each.maximum)})")
        parts = each.exercises.items() if len(each.exercises) > 1 else ()
        headings += [f"{each.name}: {name} (/{grammar.number(language, points)})" for name, points in parts]
    yield [*headings, word("batch.remark")]
    students = sorted(_students(), key=lookup.name_order)
    known = marks.standings(students, assignments)
    for student in students:
        line: list[Value] = [student.identifier, student.name, student.group.name if student.group else ""]
        remarks = [] if student.active else [word("teaching.has-left")]
        for each in assignments:
            mark = known[student.id, each.name].mark
            line += [mark.out_of(), *(own.out_of() for own in mark.exercises.values() if len(each.exercises) > 1)]
            if mark.state == "not-graded" and not with_reasons:
                remarks.append(f"{each.name}: {word('course.not-graded')}")
            plain = mark.state == "marked" and not (
                mark.by_hand or any(map(marks.needs_reasons, mark.exercises.values()))
            )
            if with_reasons and not plain:
                remarks += [words.explain_mark(mark, each, language).bare(), *words.comments(mark)]
        yield [*line, "; ".join(remarks)]


def _write_work(
    stream: IO[bytes], assignment: Assignment, students: Sequence[Member], *, with_files: bool
) -> dict[tuple[str, str, str], str]:
    ids = {student.id: student.identifier for student in students}
    stored = StoredSubmission.objects.filter(assignment=assignment.name, exercise__in=assignment.exercises)

    def attempts() -> Iterator[ExportedAttempt]:
        for each in (stored if with_files else stored.defer("packed")).order_by("id").iterator(100):
            if each.member_id in ids:
                files = {each.name: b""} | (each.files if with_files else {})
                yield ExportedAttempt(ids[each.member_id], each.exercise, str(each.id), each.received, each.id, files)

    listed = [ExportedStudent(each.identifier, each.name, each.group.name if each.group else "") for each in students]
    return write_export(stream, assignment.name, listed, attempts())
