"""Who may work together, from a table that the instructor keeps."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.lms import limits, sheet
from grader.lms.spelling import words
from grader.lms.types import Student
from grader.model import text
from grader.model.errors import Refusal

_WHO = frozenset({"id", "student", "name", "naam", "full name", "volledige naam"})
_GROUP = frozenset({"group", "groep", "team"})


def spellings(student: Student) -> set[str]:
    """By which the same person can be known in another list. A name counts in any order of its words."""
    return {*map(spelling, (student.name, student.username, student.email))} - {""}


def spelling(who: str) -> str:
    return " ".join(sorted(words(who)))


def read_groups(path: Path, students: Sequence[Student]) -> tuple[dict[str, set[str]], list[str]]:
    """The groups by student id, and those in the table who are not among the students."""
    rows = _rows(path)
    headings = [heading.strip().casefold() for heading in next(iter(rows), [])]
    if _WHO.isdisjoint(headings) or _GROUP.isdisjoint(headings):
        raise Refusal("similar.groups-columns", path=str(path))
    by_id = {student.id: [student] for student in students}
    by_name: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        for each in spellings(student):
            by_name[each].append(student)
    groups: dict[str, set[str]] = defaultdict(set)
    unknown = []
    for row in rows[1:]:
        cells = [(heading, cell.strip()) for heading, cell in zip(headings, row, strict=False) if cell.strip()]
        who = [cell for heading, cell in cells if heading in _WHO]
        own = {cell.casefold() for heading, cell in cells if heading in _GROUP}
        if not who or not own:
            continue
        found = [by_id.get(each) or by_name.get(spelling(each), []) for each in who]
        if only := next((each for each in found if len(each) == 1), None):
            groups[only[0].id] |= own
        elif any(found):
            raise Refusal("similar.groups-namesakes", path=str(path), name=who[-1])
        else:
            unknown.append(who[-1])
    return groups, unknown


def _rows(path: Path) -> list[list[str]]:
    try:
        with path.open("rb") as file:
            content = file.read(limits.TABLE_BYTES + 1)
        if len(content) > limits.TABLE_BYTES:
            raise Refusal("similar.groups-columns", path=str(path))
        table = text.decode(content)[0].lstrip()
        if table.startswith("sep="):
            table = table.partition("\n")[2]
        separator = max(sheet.SEPARATORS, key=table.partition("\n")[0].count)
        return list(csv.reader(io.StringIO(table), delimiter=separator, skipinitialspace=True))
    except OSError as error:
        raise Refusal("lms.cannot-read", path=str(path), reason=error.strerror) from None
    except csv.Error:
        raise Refusal("similar.groups-columns", path=str(path)) from None
