"""Which marks go into which cells of the instructor's gradebook. What a person put there stays."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import get_args

from grader.batch.history import FEEDBACK_COLUMN, GRADEBOOK, GRADES_ONLY, CellHistory, History, column_key, plain
from grader.batch.journal import Scores
from grader.batch.remarks import worded
from grader.batch.request import Request
from grader.batch.roster import Roster
from grader.course.types import Points
from grader.lms import formatting
from grader.lms.columns import Scale, choose_column, columns_by_exercise, scale_of
from grader.lms.filling import filled
from grader.lms.gradebook import Gradebook, GradebookRow
from grader.lms.headings import Column
from grader.lms.sheet import text_at
from grader.lms.spelling import squeezed
from grader.lms.types import Reason
from grader.model.base import Data, Language
from grader.model.errors import Refusal
from grader.model.suite import Suite
from grader.report.message import Message
from grader.report.overview_data import FilledColumn, Overview, Row, Upload
from grader.report.wording import phrase

_EXEMPT = {"ex", "na", "excused", "exempt", "vrijgesteld"}
_WITHOUT_MARK = {
    "missing": "lms.row-without-submission",
    "not-graded": "lms.row-not-graded",
    "too-late": "lms.row-too-late",
}


class Target(Data, frozen=True):
    """A column that gets marks."""

    column: Column
    scale: Scale
    exercise: str | None
    """None where it gets the mark for the whole assignment."""


def choose_targets(
    request: Request, gradebook: Gradebook, suites: Mapping[str, Suite], titles: list[str], history: History
) -> list[Target]:
    """Raises Refusal for all that would stop the filling in. `titles` are what the assignment may be called."""
    exercises = {name: list(suite.title.values()) for name, suite in suites.items()}
    columns: dict[str | None, Column] = {}
    if len(suites) > 1:
        columns.update(columns_by_exercise(gradebook, exercises, request.gradebook_column, titles).items())
    else:
        own = [title for name, others in exercises.items() for title in (name, *others)]
        titles = [*titles, *own]
    columns = columns or {None: choose_column(gradebook, request.gradebook_column, titles)}
    targets = []
    for exercise, column in columns.items():
        key = column_key(gradebook, column)
        try:
            scale = scale_of(gradebook, column, request.gradebook_max)
        except Refusal:
            if request.gradebook_max or gradebook.headings.platform != "brightspace" or key not in history.maxima:
                raise
            scale = scale_of(gradebook, column, history.maxima[key])
        history.maxima[key] = scale.maximum
        targets.append(Target(column, scale, exercise))
    return targets


class Filler:
    """Fills in the gradebook once, and keeps a list of every cell that did not get its mark."""

    def __init__(
        self,
        request: Request,
        gradebook: Gradebook,
        roster: Roster,
        history: History,
        overview: Overview,
        earlier: Scores,
    ) -> None:
        self._gradebook, self._roster, self._history = gradebook, roster, history
        self._language, self._replaces = request.language, request.replace_grades
        self._overview, self._earlier = overview, earlier
        self._rows = {row.id: row for row in overview.rows}
        self._changes: dict[int, dict[int, str]] = defaultdict(dict)
        self._lists: dict[str, dict[tuple[str, int, Message], list[str]]] = defaultdict(lambda: defaultdict(list))
        """For each list of the Upload: the exercises for which a name has a reason."""
        self._apart: list[GradebookRow] = []
        """The rows whose grade has to reach Moodle without their feedback."""

    def fill(self, targets: list[Target]) -> tuple[dict[str, bytes], Upload]:
        """The files to upload are given by name."""
        assignment, columns = self._overview.assignment, []
        for target in targets:
            written = sum(self._fill_row(target, row) for row in self._gradebook.rows)
            exercises = (target.exercise,) if target.exercise else tuple(assignment.exercises)
            columns.append(FilledColumn(target.column.heading, exercises, written, len(self._gradebook.rows) - written))
            self._list_unmatched(target)

        def listed(kind: str) -> list[tuple[str, Message]]:
            """What holds for every column is said once."""
            return [
                (name if len(where) >= len(targets) else f"{name} ({', '.join(where)})", reason)
                for (name, _, reason), where in self._lists[kind].items()
            ]

        nowhere = [name for name in assignment.exercises if not any(name in each.exercises for each in columns)]
        apart = [row.person.label for row in self._apart]
        upload = Upload(columns, nowhere, listed("students"), listed("rows"), listed("kept"), apart=apart)
        files = {GRADEBOOK: filled(self._gradebook, self._changes)}
        if self._apart:
            files[GRADES_ONLY] = formatting.without_feedback(self._gradebook, self._apart, self._changes)
        return files, upload

    def _list(self, kind: str, target: Target, name: str, line: int, reason: Reason) -> None:
        self._lists[kind][name, line, worded(reason, self._language)].append(target.exercise or "")

    def _list_unmatched(self, target: Target) -> None:
        for id, problem in self._roster.matches.student_problems.items():
            if _points(self._rows[id], target).points is not None:
                self._list("students", target, self._rows[id].label, 0, problem)
        for row in self._rows.values():
            if target.exercise and row.mark.by_hand:
                self._list("students", target, row.label, 0, Reason("batch.no-column-for-total"))

    def _fill_row(self, target: Target, row: GradebookRow) -> bool:
        """Whether its cell holds the mark afterwards."""
        person, index = row.person, target.column.index
        owner = self._roster.owner(person.line)
        marked = self._rows[owner.id] if owner else None
        points = _points(marked, target).out_of(target.scale.maximum) if marked else None
        label = person.label if not marked or marked.name != person.label else marked.label
        given = text_at(row.fields, index)
        cell = self._history.cell(column_key(self._gradebook, target.column), person.key)
        if cell.released and marked and self._was_graded_as(cell.released, marked, target):
            cell.record(cell.released)
        cell.released = ""
        is_ours = not given or self._is_ours(row, cell, given)
        theirs = cell.typed_over(given, by_teacher=not is_ours) or ("" if is_ours else given)
        problem = row.problem or (Reason("lms.row-exempt", {"value": theirs}) if squeezed(theirs) in _EXEMPT else None)
        if owner and marked and owner.is_called_late and marked.mark.undated and (self._replaces or not theirs):
            # The LMS says that the work is late but not by how much, so the mark lacks its penalty.
            problem = problem or Reason("batch.how-late")
        if theirs != given and re.fullmatch(r"\d+[.,]\d+", theirs):
            # It was typed into a spreadsheet, whose decimal mark need not be the platform's.
            theirs = re.sub("[.,]", target.scale.decimal_mark, theirs)
        text, feedback = theirs or given, None
        if marked is None or points is None:
            self._list("rows", target, label, person.line, self._why_no_mark(row, marked, target))
            if given and not theirs:
                self._list("kept", target, label, person.line, Reason("batch.stale-grade", {"value": given}))
        elif problem:
            self._list("students", target, label, person.line, problem)
        elif not theirs or self._replaces:
            text, cell.typed = target.scale.spell(points), ""
            cell.record(text)
            feedback = _feedback(marked, points, target.scale.maximum, self._language)
        else:
            cell.disown(theirs)
            if plain(theirs) != plain(target.scale.spell(points)):
                self._list(
                    "kept", target, label, person.line, Reason("batch.kept", {"value": theirs, "points": points})
                )
                feedback = ""
        self._put(row, index, cell, text)
        if self._has_formatted_feedback(row, replaced=bool(feedback) and target.exercise is None):
            self._pass_over(row, has_grade=bool(text), is_new=plain(text) != plain(given))
        elif target.exercise is None:
            self._fill_feedback(row, feedback)
        return points is not None and not problem and plain(text) == plain(target.scale.spell(points))

    def _is_ours(self, row: GradebookRow, cell: CellHistory, given: str) -> bool:
        """The grader's feedback names the grade that it came with, and that holds in any output folder."""
        signed = _signed_grade(text_at(row.fields, self._gradebook.headings.roles.get("feedback")))
        return plain(given) in ([plain(signed)] if signed else cell.written)

    def _was_graded_as(self, grade: str, row: Row, target: Target) -> bool:
        """Whether the last run's scores come to this grade. Release 1.0 copied other cells from the teacher's sheet."""
        exercises = [target.exercise] if target.exercise else list(self._overview.suites)
        scores = [self._earlier[row.id, name][1] for name in exercises if (row.id, name) in self._earlier]
        maximum = sum(self._overview.suites[name].max_score for name in exercises)
        if not scores or None in scores or not re.fullmatch(r"\d+\.\d+", grade):
            return False
        return abs(sum(filter(None, scores)) / maximum * target.scale.maximum - float(grade)) < 0.011

    def _why_no_mark(self, row: GradebookRow, marked: Row | None, target: Target) -> Reason:
        if marked:
            return Reason(_WITHOUT_MARK[_points(marked, target).state])
        return self._roster.matches.row_problems.get(row.person.line, Reason("lms.row-without-submission"))

    def _put(self, row: GradebookRow, index: int, cell: CellHistory, text: str) -> None:
        cell.shown = text
        if text != text_at(row.fields, index):
            self._changes[row.person.line][index] = text

    def _has_formatted_feedback(self, row: GradebookRow, *, replaced: bool) -> bool:
        """Moodle's editor also makes a paragraph of the grader's own text, when a teacher only saves the page."""
        count = formatting.paragraphs(self._gradebook, row)
        if count != 1 or not replaced or formatting.is_passed_over(self._gradebook, row):
            return count > 0
        given = text_at(row.fields, self._gradebook.headings.roles["feedback"])
        return plain(given) not in self._history.cell(FEEDBACK_COLUMN, row.person.key).written

    def _pass_over(self, row: GradebookRow, *, has_grade: bool, is_new: bool) -> None:
        roles, changes = self._gradebook.headings.roles, self._changes[row.person.line]
        changes[roles["participant"]] = formatting.identifier(self._gradebook, row, passed_over=True)
        self._history.cell(FEEDBACK_COLUMN, row.person.key).shown = text_at(row.fields, roles["feedback"])
        # A row that was passed over before comes from an earlier output, and its grade may never have been uploaded.
        if has_grade and (is_new or formatting.is_passed_over(self._gradebook, row)):
            self._apart.append(row)

    def _fill_feedback(self, row: GradebookRow, ours: str | None) -> None:
        """`ours` is empty where a teacher's grade overrules the mark, and None where there is nothing to say."""
        if (index := self._gradebook.headings.roles.get("feedback")) is None:
            return
        given = text_at(row.fields, index)
        cell = self._history.cell(FEEDBACK_COLUMN, row.person.key)
        text = cell.typed_over(given, by_teacher=bool(given) and plain(given) not in cell.written) or given
        is_untouched = plain(text) in cell.written
        if text == given and _signed_grade(text):
            # The worksheet has undone the escaping, and its import would take what a comment quotes for HTML.
            text = re.sub("<(?!br>)", "&lt;", text)
        if ours == "" and is_untouched:
            ours = _as_html(phrase("batch.feedback-by-hand", self._language))
        if ours and (not text or is_untouched):
            cell.record(text := ours)
        elif ours and _signed_grade(text) and not plain(text).startswith(plain(ours)):
            # Someone may have added to the grader's earlier text, so that stays, under the one that is true now.
            text = f"{ours}<br> {_as_html(phrase('batch.feedback-earlier', self._language))} {text}"
        self._put(row, index, cell, text)


def _points(row: Row, target: Target) -> Points:
    return row.mark.exercises[target.exercise] if target.exercise else row.mark


def _feedback(row: Row, points: float, maximum: float, language: Language) -> str:
    """Short, and as HTML, which is how Moodle takes it."""
    sentences = [phrase("batch.feedback-start", language), phrase("batch.out-of", language, points=points, max=maximum)]
    if row.has_reasons or len(row.mark.exercises) > 1:
        scale = None if maximum == row.mark.maximum else row.mark.maximum
        sentences.append(phrase("batch.feedback-why", language, line=row.explanation, scale=scale))
    sentences += [Message.written(comment) for comment in row.comments]
    return " ".join(map(_as_html, sentences))


def _as_html(message: Message) -> str:
    # The worksheet drops a <br> without leaving a space, and has three spaces only where an editor was used.
    lines = html.escape(message.bare(), quote=False).split("\n")
    return "<br> ".join(" ".join(line.split()) for line in lines)


def _starts() -> Iterator[str]:
    return (re.escape(phrase("batch.feedback-start", language).bare()) for language in get_args(Language))


def _signed_grade(feedback: str) -> str:
    found = re.search(rf"(?:{'|'.join(_starts())}) (\d+(?:[.,]\d+)?) ", plain(feedback))
    return found[1] if found else ""
