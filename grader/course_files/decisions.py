"""The spreadsheet in which a teacher keeps changed scores, extensions and chosen files."""

import csv
import difflib
import io
import re
from collections.abc import Iterable, Mapping
from datetime import datetime, time
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.course.types import Decision
from grader.lms.dates import has_half_day, is_day_first, read_date
from grader.lms.folders import name_on_disk
from grader.lms.sheet import Sheet, read_file, read_number, read_sheet, text_at
from grader.lms.spelling import squeezed
from grader.lms.types import Reason
from grader.model.base import Data, Language
from grader.model.errors import Refusal
from grader.report.wording import phrase

_HEADINGS = {
    "student": "student",
    "assignment": "assignment opdracht",
    "exercise": "exercise oefening",
    "score": "score punten cijfer grade mark points",
    "comment": "comment comments opmerking commentaar",
    "file": "file bestand",
    "due": "due uitstel deadline extension",
    "late": "late telaat",
    "submitted": "submitted ingediend",
}
_COLUMN_OF = {heading: column for column, headings in _HEADINGS.items() for heading in headings.split()}
_ACCEPTED = {"accept", "accepted", "aanvaard", "aanvaarden"}
_MOST_TOLD = 30
_NOTHING = {"", "-"}
# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+@-]")


class DecisionLine(Data, frozen=True):
    """One row, as it is written. Which student, exercise and file it means is for `batch` to find."""

    line: int
    student: str
    assignment: str = ""
    exercise: str = ""
    score: float | None = None
    comment: str = ""
    file: str = ""
    due: datetime | None = None
    accept_late: bool = False
    submitted: datetime | None = None
    """When the work came, where the download does not say so or is wrong."""


class DecisionsFile(Data, frozen=True):
    path: str
    lines: list[DecisionLine]
    unused: list[str]
    """The headings of the teacher's own columns."""


class DecisionsError(Refusal):
    """Rows that cannot be followed. Grading without them would give marks that the teacher has overruled."""

    def __init__(self, path: str, problems: Iterable[tuple[int, Reason]]) -> None:
        self.problems = sorted(problems, key=lambda problem: problem[0])
        super().__init__("course.faulty-decisions", path=path)
        self.path = path

    def worded(self, language: Language) -> Refusal:
        """With each row's reason put into words."""
        rows = [(line, phrase(reason.key, language, **reason.fields)) for line, reason in self.problems]
        return Refusal(self.key, path=self.path, rows=rows[:_MOST_TOLD], more=len(rows[_MOST_TOLD:]))


def read_decisions(path: Path, timezone: str) -> DecisionsFile:
    """Raises DecisionsError with every faulty row, or another Refusal for the file as a whole."""
    shown = name_on_disk(str(path))
    sheet = read_sheet(read_file(path), _is_header, shown)
    if sheet is None:
        raise Refusal("course.decisions-header", path=shown)
    columns, unused = _columns(sheet, shown)
    reader = _RowReader(sheet, columns, ZoneInfo(timezone))
    lines = [line for number in sheet.body if (line := reader.read(number))]
    if reader.problems:
        raise DecisionsError(shown, reader.problems)
    return DecisionsFile(shown, lines, unused)


def _is_header(cells: list[str]) -> bool:
    columns = {_COLUMN_OF.get(squeezed(cell)) for cell in cells}
    return "student" in columns and len(columns - {None}) > 1


def _columns(sheet: Sheet, path: str) -> tuple[dict[str, int], list[str]]:
    columns: dict[str, int] = {}
    unused = []
    for index, field in enumerate(sheet.header):
        column = _COLUMN_OF.get(squeezed(field.text))
        if column in columns:
            raise Refusal(
                "course.decisions-twice", path=path, headings=[sheet.header[columns[column]].text, field.text]
            )
        if column:
            columns[column] = index
        elif field.text:
            unused.append(field.text)
    # A column that is passed over because of a typo, or as `score (/20)`, would take all its decisions with it.
    absent = [heading for heading, column in _COLUMN_OF.items() if column not in columns]
    for heading in unused:
        spelled = squeezed(heading)
        close = [known for known in absent if len(known) > 4 and spelled.startswith(known)]
        if close := close or difflib.get_close_matches(spelled, absent, 1, 0.8):
            raise Refusal("course.decisions-heading", path=path, heading=heading, close=_COLUMN_OF[close[0]])
    return columns, unused


class _RowReader:
    def __init__(self, sheet: Sheet, columns: dict[str, int], zone: ZoneInfo) -> None:
        self._sheet, self._columns, self._zone = sheet, columns, zone
        self.problems: list[tuple[int, Reason]] = []
        dates = [self._text(line, column) for line in sheet.body for column in ("due", "submitted")]
        # Whether `02/03/2027` is in March: other dates can prove it, and else the semicolons of a European Excel.
        proofs = {is_day_first(date) for date in dates} - {None}
        european = sheet.separator == ";" and not any(map(has_half_day, dates))
        self._day_first = proofs.pop() if len(proofs) == 1 else True if european and not proofs else None

    def _text(self, line: int, column: str) -> str:
        text = text_at(self._sheet.body[line], self._columns.get(column))
        if text.startswith("'") and (_FORMULA.match(text) or text[1:].isdecimal()):
            return text[1:]
        return "" if text in _NOTHING else re.sub(r'^="(.*)"$', r"\1", text)

    def _wrong(self, line: int, key: str, **fields: object) -> None:
        self.problems.append((line, Reason(f"course.{key}", fields)))

    def read(self, line: int) -> DecisionLine | None:
        fields = self._sheet.body[line]
        if any(field.text for field in fields[len(self._sheet.header) :]):
            self._wrong(line, "row-too-long")
            return None
        if _is_header([field.text for field in fields]):
            return None
        found = DecisionLine(
            line,
            student=" ".join(self._text(line, "student").split()),
            assignment=self._text(line, "assignment"),
            exercise=self._text(line, "exercise"),
            score=self._score(line),
            comment=self._text(line, "comment").replace("\r\n", "\n").replace("\r", "\n"),
            file=self._text(line, "file"),
            due=self._moment(line, "due", time(23, 59, 59)),
            accept_late=self._accepts(line),
            submitted=self._moment(line, "submitted", time.min),
        )
        if found == DecisionLine(line, found.student, found.assignment, found.exercise):
            return None
        if not found.student:
            self._wrong(line, "no-student")
        return found

    def _score(self, line: int) -> float | None:
        if not (text := self._text(line, "score")):
            return None
        if (score := read_number(text)) is None:
            self._wrong(line, "no-number", value=text)
        return score

    def _accepts(self, line: int) -> bool:
        text = self._text(line, "late")
        if text and squeezed(text) not in _ACCEPTED:
            self._wrong(line, "not-accept", value=text)
        return bool(text)

    def _moment(self, line: int, column: str, whole_day: time) -> datetime | None:
        if not (text := self._text(line, column)):
            return None
        if moment := read_date(text, day_first=self._day_first, whole_day=whole_day):
            return moment.replace(tzinfo=moment.tzinfo or self._zone)
        self._wrong(line, "two-dates" if read_date(text) else "no-date", value=text)
        return None


def write_decisions(decisions: Iterable[tuple[str, Decision]], files: Mapping[tuple[str, str, str], str]) -> bytes:
    """The file from which `batch` takes the same decisions. Each comes with its student's id, oldest first.

    `files` is what `lms.export.write_export` gave for the attempts.
    """
    listed = list(decisions)
    # `batch` refuses two scores for one thing, so only those that still hold are written.
    scores = {(who, each.exercise): place for place, (who, each) in enumerate(listed) if each.score is not None}
    paths = [files.get((who, each.exercise or "", each.attempt or ""), "") for who, each in listed]
    choices = {(who, each.exercise): place for place, (who, each) in enumerate(listed) if paths[place]}
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", "exercise", "score", "comment", "file", "due", "late"])
    for place, (student, decision) in enumerate(listed):
        subject = (student, decision.exercise)
        cells = [
            student,
            decision.exercise or "",
            f"{decision.score:.10f}".rstrip("0").rstrip(".") if scores.get(subject) == place else "",
            decision.comment,
            paths[place] if choices.get(subject) == place else "",
            decision.due.isoformat(" ") if decision.due else "",
            "accept" if decision.accept_late else "",
        ]
        writer.writerow([f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells])
    return text.getvalue().encode("utf-8-sig", "replace")
