"""Who put what into the cells of the gradebook, so that a run replaces only what the grader itself wrote."""

import contextlib
import html
import re
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from grader.batch.folder import STATE, OutputFolder, is_as_written
from grader.batch.journal import earlier_scores
from grader.batch.last_run import Subject
from grader.lms.gradebook import Gradebook, read_gradebook
from grader.lms.headings import Column
from grader.lms.sheet import read_number, text_at
from grader.lms.spelling import squeezed
from grader.model.errors import Refusal

GRADEBOOK = "gradebook.csv"
GRADES_ONLY = "gradebook-2.csv"
FEEDBACK_COLUMN = "(feedback)"
_FILE = "gradebook.json"


def plain(text: str) -> str:
    """Equal for cells that say the same after a trip through a spreadsheet or through Moodle's editor."""
    if (number := read_number(text)) is not None:
        return str(number)
    return " ".join(html.unescape(re.sub(r"</?(p|br)\b[^<>]*>", " ", text)).split())


class CellHistory(Struct, omit_defaults=True):
    written: list[str] = []
    """All that the grader ever put there, as `plain` has it. Any of it may be what was uploaded."""
    shown: str = ""
    """What the output's gradebook.csv had when it was written."""
    typed: str = ""
    """What the teacher has typed there since."""
    given: str | None = None
    """What the teacher's own sheet had in the last run; None if `typed` is newer than that."""
    released: str = ""
    """What the gradebook.csv of release 1.0 had, until it is known whether the grader wrote that."""

    def typed_over(self, given: str, *, by_teacher: bool) -> str:
        """What was typed into the output, unless the teacher has since put something else into their own sheet."""
        if by_teacher and self.given is not None and plain(given) not in (self.given, plain(self.typed)):
            self.typed = ""
        self.given = plain(given)
        return self.typed

    def record(self, text: str) -> None:
        if plain(text) not in self.written:
            self.written.append(plain(text))

    def disown(self, text: str) -> None:
        self.written = [each for each in self.written if each != plain(text)]


class History(Struct):
    cells: dict[str, dict[str, CellHistory]] = field(default_factory=dict)
    """By column, then by person."""
    names: dict[str, str] = field(default_factory=dict)
    """Brightspace's import takes no names and no maxima, so the output lacks them when it is given as the gradebook."""
    maxima: dict[str, float] = field(default_factory=dict)
    subjects: dict[str, Subject] = field(default_factory=dict)
    """By column."""

    def use_for(self, column: str, subject: Subject) -> None:
        """Each week's sheet may have a column `Grade`, and what was typed for one week is no grade for the next."""
        if self.subjects.get(column, subject).differs_from(subject):
            self.cells.pop(column, None)
        self.subjects[column] = subject

    def cell(self, column: str, person: str) -> CellHistory:
        return self.cells.setdefault(column, {}).setdefault(person, CellHistory())

    def remember_names(self, gradebook: Gradebook) -> None:
        if gradebook.headings.platform == "brightspace":
            self.names |= {row.person.key: row.person.name for row in gradebook.rows if row.person.name}

    def with_names(self, gradebook: Gradebook) -> Gradebook:
        people = [
            replace(row.person, name=row.person.name or self.names.get(row.person.key, "")) for row in gradebook.rows
        ]
        rows = (replace(row, person=person) for row, person in zip(gradebook.rows, people, strict=True))
        return replace(gradebook, rows=tuple(rows))

    def save(self, folder: OutputFolder) -> None:
        if self.cells:
            with folder.replacing(_FILE) as file:
                file.write(msgspec.json.encode(self))


def column_key(gradebook: Gradebook, column: Column) -> str:
    """A Moodle worksheet has one column for grades, whatever its language calls it."""
    return "(grade)" if gradebook.headings.platform == "moodle" else squeezed(column.title)


def read_history(folder: Path) -> History:
    """With what the teacher has typed into the folder's gradebook.csv since it was written."""
    history = None
    with contextlib.suppress(OSError, ValueError, msgspec.DecodeError):
        history = msgspec.json.decode((folder / STATE / _FILE).read_bytes(), type=History)
    edited = not is_as_written(folder, GRADEBOOK)
    # What can no longer be read as a gradebook is still moved to `edited/`.
    with contextlib.suppress(Refusal):
        if history is None:
            return _of_first_release(folder, edited=edited) if earlier_scores(folder) else History()
        for column, person, text in _cells(read_gradebook(folder / GRADEBOOK), history) if edited else ():
            cell = history.cell(column, person)
            if plain(text) != plain(cell.shown):
                cell.typed, cell.given = text, None
    return history or History()


def _cells(gradebook: Gradebook, history: History | None) -> list[tuple[str, str, str]]:
    """The column, person and text of each cell that the grader may fill in."""
    columns = {column_key(gradebook, column): column.index for column in gradebook.headings.grades}
    if history:
        # `--gradebook-column` can name one that does not look like a grade's.
        columns = {squeezed(each.text): index for index, each in enumerate(gradebook.sheet.header)} | columns
        if "feedback" in gradebook.headings.roles:
            columns[FEEDBACK_COLUMN] = gradebook.headings.roles["feedback"]
        columns = {key: index for key, index in columns.items() if key in history.cells}
    return [
        (key, row.person.key, text_at(row.fields, index)) for key, index in columns.items() for row in gradebook.rows
    ]


def _of_first_release(folder: Path, *, edited: bool) -> History:
    """Release 1.0 kept no history. Its gradebook.csv holds the grader's own grades, unless someone has edited it."""
    history = History()
    for column, person, text in _cells(read_gradebook(folder / GRADEBOOK), None):
        cell = history.cell(column, person)
        if edited:
            cell.typed = text
        elif text:
            cell.released = plain(text)
    return history
