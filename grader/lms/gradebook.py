"""Fill in the gradebook that the instructor downloaded. Only the grade cells change."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.lms import limits
from grader.lms.folders import name_on_disk
from grader.lms.headings import IDENTITY, Column, Headings, read_headings
from grader.lms.matching import Person, match
from grader.lms.sheet import SEPARATORS, Cell, Encoding, decode, read_rows
from grader.lms.spelling import squeezed, tidy
from grader.lms.types import Download, Filled, Mark, Platform, Reason, Unmatched
from grader.model.base import Data
from grader.model.errors import Refusal
from grader.model.score import rounded

_ROWS_ABOVE_HEADER = 20
_CANVAS_MAXIMA = {"pointspossible", "mogelijkepunten", "puntenmogelijk"}
_LOCKED = {"no", "nee", "neen"}
_EXEMPT = {"ex", "na", "excused", "exempt", "vrijgesteld"}


class _Sheet(NamedTuple):
    text: str
    encoding: Encoding
    separator: str
    start: int
    """How many rows lie above the header."""
    headings: Headings
    header: list[Cell]
    body: list[list[Cell]]


class _Row(Data, frozen=True):
    person: Person
    cells: list[Cell]
    problem: Reason | None


class Gradebook(Data, frozen=True):
    platform: Platform
    column: str
    """The heading of the column that gets the grades."""
    maximum: float
    decimal_mark: str
    text: str
    encoding: Encoding
    separator: str
    index: int
    rows: tuple[_Row, ...]


def read_gradebook(
    path: Path, *, column: str | None = None, maximum: float | None = None, titles: Iterable[str] = ()
) -> Gradebook:
    """Raises Refusal for all that would stop `fill`.

    Among several grade columns, `column` chooses; without it, the only one that is called exactly like one of
    `titles` (the exercise's name and title, `Download.assignment`). `maximum` is for a sheet that states none.
    """
    sheet = _open(path)
    return _gradebook(sheet, _choose(sheet.headings, sheet.header, column, titles), maximum)


def read_by_exercise(
    path: Path,
    exercises: Mapping[str, Iterable[str]],
    *,
    column: str | None = None,
    maximum: float | None = None,
    assignment: str = "",
) -> dict[str, Gradebook]:
    """The columns that are called like one of these exercises, given with their titles. Empty if the total is wanted.

    A `column`, or one that is called like the whole `assignment`, is the only one to be considered.
    """
    sheet = _open(path)
    usable = [candidate for candidate in sheet.headings.grades if candidate.takes_points]
    if column is not None or _titled(usable, [assignment]):
        usable = [_choose(sheet.headings, sheet.header, column, [assignment])]
    found = {name: own for name, titles in exercises.items() if (own := _titled(usable, [name, *titles]))}
    chosen = [candidate for own in found.values() for candidate in own]
    if len(chosen) > len(found) or len(set(chosen)) < len(chosen):
        raise Refusal("lms.gradebook-several-columns", columns=[tidy(each.heading) for each in dict.fromkeys(chosen)])
    return {name: _gradebook(sheet, own[0], maximum) for name, own in found.items()}


def _gradebook(sheet: _Sheet, chosen: Column, maximum: float | None) -> Gradebook:
    text, encoding, separator, start, headings, header, body = sheet
    rows, stated = [], {chosen.maximum}
    for line, cells in enumerate(body, start + 2):
        values = {role: _text(cells, index) for role, index in headings.roles.items()}
        person = _person(line, values)
        if not person.lms_id and any(squeezed(text) in _CANVAS_MAXIMA for text in (cells[0].text, *values.values())):
            stated.add(_text(cells, chosen.index))
        elif person.label:
            problem = None
            if any(cell.text for cell in cells[len(header) :]):
                problem = Reason("lms.row-too-long")
            elif squeezed(values.get("changeable", "")) in _LOCKED:
                problem = Reason("lms.row-locked")
            elif squeezed(_text(cells, chosen.index)) in _EXEMPT:
                problem = Reason("lms.row-exempt", {"value": _text(cells, chosen.index)})
            if headings.platform == "moodle" and person.lms_id and not problem:
                stated.add(values.get("maximum", ""))
            rows.append(_Row(person, cells, problem))
    if not rows:
        raise Refusal("lms.gradebook-empty")
    if all(row.problem for row in rows) and headings.platform == "moodle":
        stated.add(_text(rows[0].cells, headings.roles.get("maximum", len(header))))
    stated.discard("")
    in_cells = set() if chosen.maximum else stated
    dutch = squeezed(chosen.heading) in ("cijfer", "beoordeling")
    mark = _decimal_mark(
        [*sorted(in_cells), *(_text(cells, chosen.index) for cells in body), *sorted(stated)],
        (cell.text for cells in body for index, cell in enumerate(cells) if index not in headings.roles.values()),
        "," if dutch or separator == ";" else ".",
    )
    top = _maximum(stated, maximum, chosen.heading)
    return Gradebook(headings.platform, chosen.heading, top, mark, text, encoding, separator, chosen.index, tuple(rows))


def fill(gradebook: Gradebook, download: Download, marks: Mapping[str, Mark], onto: bytes | None = None) -> Filled:
    """`marks` go by `Student.id`. Leave out who has no grade: their cell stays as it was.

    `onto` is the same sheet with other columns filled in.
    """
    if onto is not None:
        text = decode(onto)[0]
        lines = list(read_rows(text, gradebook.separator))
        moved = tuple(replace(row, cells=lines[row.person.line - 1]) for row in gradebook.rows)
        gradebook = replace(gradebook, text=text, rows=moved)
    matches = match([row.person for row in gradebook.rows], gradebook.platform, download)
    students = [
        Unmatched(student.name, matches.student_problems[student.id], student.id)
        for student in download.students
        if student.id in marks and student.id in matches.student_problems
    ]
    rows, pieces, position, written = [], [], 0, 0
    for row in gradebook.rows:
        line = row.person.line
        student = matches.rows.get(line)
        if student is None:
            reason = matches.row_problems.get(line, Reason("lms.row-without-submission"))
            rows.append(Unmatched(row.person.label, reason, None, line))
        elif student.id not in marks:
            reason = Reason("lms.row-not-graded" if student.attempts else "lms.row-without-submission")
            rows.append(Unmatched(row.person.label, reason, student.id, line))
        elif row.problem:
            students.append(Unmatched(student.name, row.problem, student.id, line))
        else:
            start, end, cell = _replacement(gradebook, row.cells, marks[student.id])
            pieces += [gradebook.text[position:start], cell]
            position, written = end, written + 1
    content = gradebook.encoding.encode("".join([*pieces, gradebook.text[position:]]))
    return Filled(content, written, tuple(students), tuple(rows))


def _replacement(gradebook: Gradebook, cells: list[Cell], mark: Mark) -> tuple[int, int, str]:
    points = rounded(mark.share * gradebook.maximum, gradebook.maximum, passed=mark.passed)
    number = re.sub("0{1,3}$", "", f"{points:.5f}").replace(".", gradebook.decimal_mark)
    filled = [cell for cell in cells if cell.text]
    # A row may stop short of the grade column.
    missing = max(gradebook.index + 1 - len(cells), 0)
    old = Cell("", cells[-1].end, cells[-1].end, False) if missing else cells[gradebook.index]
    if old.quoted or gradebook.separator in number or (not old.text and all(cell.quoted for cell in filled)):
        number = f'"{number}"'
    return old.start, old.end, gradebook.separator * missing + number


def _open(path: Path) -> _Sheet:
    text, encoding = decode(_read(path))
    separator, start, headings = _find_header(text, path)
    header, *body = islice(read_rows(text, separator), start, None)
    return _Sheet(text, encoding, separator, start, headings, header, body)


def _read(path: Path) -> bytes:
    shown = name_on_disk(str(path))
    try:
        if path.is_dir():
            raise Refusal("lms.gradebook-unknown", path=shown)
        with path.open("rb") as file:
            content = file.read(limits.TABLE_BYTES + 1)
    except FileNotFoundError as error:
        raise Refusal("lms.gradebook-missing", path=shown) from error
    except OSError as error:
        raise Refusal("lms.cannot-read", path=shown, reason=error.strerror) from error
    if len(content) > limits.TABLE_BYTES:
        raise Refusal("lms.gradebook-too-large", path=shown, limit=limits.TABLE_BYTES // limits.MB)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Refusal("lms.gradebook-spreadsheet", path=shown)
    return content


def _find_header(text: str, path: Path) -> tuple[str, int, Headings]:
    for separator in SEPARATORS:
        try:
            for start, cells in enumerate(islice(read_rows(text[: limits.MB], separator), _ROWS_ABOVE_HEADER + 1)):
                if headings := read_headings([cell.text for cell in cells]):
                    return separator, start, headings
        except Refusal:
            continue  # With the wrong separator, quotes do not pair up.
    raise Refusal("lms.gradebook-unknown", path=name_on_disk(str(path)))


def _choose(headings: Headings, header: list[Cell], wanted: str | None, titles: Iterable[str]) -> Column:
    usable = [column for column in headings.grades if column.takes_points]
    names = [tidy(column.heading) for column in usable]
    if wanted is not None:
        reserved = {headings.roles.get(role) for role in (*IDENTITY, "maximum", "end")}
        others = [Column(i, cell.text, cell.text) for i, cell in enumerate(header) if cell.text and i not in reserved]
        found = _called(usable, wanted) or _called(headings.grades, wanted) or _called(others, wanted)
        if not found:
            raise Refusal("lms.gradebook-no-such-column", column=wanted, columns=names)
    elif len(usable) > 1:
        found = _titled(usable, titles) or usable
    elif not (found := usable or headings.grades[:1]):
        raise Refusal("lms.gradebook-no-column")
    if len(found) > 1:
        raise Refusal("lms.gradebook-several-columns", columns=[tidy(column.heading) for column in found])
    if not found[0].takes_points:
        raise Refusal("lms.gradebook-not-points", column=tidy(found[0].heading))
    return found[0]


def _titled(columns: list[Column], titles: Iterable[str]) -> list[Column]:
    known = {squeezed(title) for title in titles} - {""}
    return [column for column in columns if squeezed(column.title) in known]


def _called(columns: list[Column], wanted: str) -> list[Column]:
    def plain(text: str) -> str:
        return tidy(" ".join(text.split())).casefold()

    return [c for c in columns if plain(c.heading) == plain(wanted)] or [
        c for c in columns if plain(wanted) in (plain(c.title), plain(re.sub(r" ?<.*>$", "", c.heading)))
    ]


def _text(cells: list[Cell], index: int) -> str:
    return cells[index].text if index < len(cells) else ""


def _person(line: int, values: dict[str, str]) -> Person:
    def value(role: str) -> str:
        # Brightspace puts # before an id, and Canvas and Excel write ="..." or '... to keep a text a text.
        return tidy(re.sub(r'^[#\']|^="(.*)"$', r"\1", " ".join(values.get(role, "").split()))).strip()

    number = re.fullmatch(r"\D*(\d+)(?:[.,]0+)?", value("participant") or value("id"))
    name = value("name") or f"{value('first')} {value('last')}".strip()
    lms_id = number[1] if number else ""
    return Person(line, name, lms_id, value("number"), value("username"), value("email"), value("group"))


def _decimal_mark(grades: Iterable[str], others: Iterable[str], default: str) -> str:
    for cells in (grades, others):
        for cell in cells:
            if found := re.fullmatch(r"[\d., ]{0,12}\d([.,])(\d{1,2}|\d{4,})", cell):
                return found[1]
    return default


def _maximum(stated: set[str], given: float | None, column: str) -> float:
    if given is not None and not (math.isfinite(given) and given > 0):
        raise Refusal("lms.gradebook-bad-maximum", value=str(given))
    numbers = {_number(text) for text in stated}
    known = sorted(number for number in numbers if number)
    if len(known) > 1:
        raise Refusal("lms.gradebook-several-maxima", maxima=sorted(map(tidy, stated))[:10])
    if known and given is not None and given != known[0]:
        raise Refusal("lms.gradebook-other-maximum", stated=f"{known[0]:g}", given=f"{given:g}")
    if given is None and not known:
        raise Refusal("lms.gradebook-no-maximum", column=tidy(column), value=tidy(min(stated, default="")))
    return given or known[0]


def _number(text: str) -> float | None:
    """None also for `1,000` and `10.000`, which can be read in two ways."""
    text = "".join(text.split())
    found = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[.,']\d{3}){1,2})(?:[.,](\d{1,9}))?", text)
    if not found or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))
