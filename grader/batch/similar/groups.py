"""Who may work together, from a table that the instructor keeps."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from grader.lms.sheet import read_file, read_sheet
from grader.lms.spelling import squeezed, words
from grader.lms.types import Student
from grader.model.errors import Refusal

_WHO = frozenset({"id", "student", "name", "naam", "fullname", "volledigenaam"})
_GROUP = frozenset({"group", "groep", "team"})


def spellings(student: Student) -> set[str]:
    """By which the same person can be known in another list. A name counts in any order of its words."""
    return {*map(spelling, (student.name, student.username, student.email))} - {""}


def spelling(who: str) -> str:
    return " ".join(sorted(words(who)))


def read_groups(path: Path, students: Sequence[Student]) -> tuple[dict[str, set[str]], list[str]]:
    """The groups by student id, and those in the table who are not among the students."""
    sheet = read_sheet(read_file(path), _is_header, str(path))
    if sheet is None:
        raise Refusal("similar.groups-columns", path=str(path))
    headings = [squeezed(field.text) for field in sheet.header]
    by_id = {student.id: [student] for student in students}
    by_name: dict[str, list[Student]] = defaultdict(list)
    for student in students:
        for each in spellings(student):
            by_name[each].append(student)
    groups: dict[str, set[str]] = defaultdict(set)
    unknown = []
    for row in sheet.body.values():
        cells = [(heading, field.text) for heading, field in zip(headings, row, strict=False) if field.text]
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


def _is_header(cells: list[str]) -> bool:
    headings = set(map(squeezed, cells))
    return bool(headings & _WHO and headings & _GROUP)
