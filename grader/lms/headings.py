"""What the columns of each platform's gradebook mean."""

import re

from msgspec import field

from grader.lms.spelling import squeezed
from grader.lms.types import Platform
from grader.model.base import Data

_ROLES = {
    "participant": "identifier identificatie",
    "id": "id",
    "number": "idnumber idnummer sisuserid orgdefinedid doororganisatiegedefinieerdeid studentid studentnummer",
    "username": "username gebruikersnaam sisloginid",
    "email": "email emailaddress emailadres",
    "name": "fullname volledigenaam student",
    "first": "firstname voornaam",
    "last": "lastname achternaam familienaam surname",
    "group": "group groep",
    "section": "section",
    "grade": "grade cijfer beoordeling",
    "maximum": "maximumgrade maximaalcijfer maximumcijfer maximumbeoordeling",
    "scale": "scale schaal",
    "changeable": "gradecanbechanged hetcijferkangewijzigdworden cijferkangewijzigdworden",
    "status": "status",
    "submitted": "lastmodifiedsubmission laatstgewijzigdinzending",
    "feedback": "feedbackcomments feedbacktekstvak feedback",
    "end": "endoflineindicator regeleindeindicator eindevanregelindicator",
}
_ROLE_OF = {heading: role for role, headings in _ROLES.items() for heading in headings.split()}
IDENTITY = ("participant", "id", "number", "username", "email", "name", "first", "last")

_CANVAS = re.compile(r"(?P<title>.*) \(\d+\)", re.S)
_CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (Score|Grade|Points|Status)")
_BRIGHTSPACE = re.compile(r"(?P<title>.*?) (?P<kind>Points Grade|Puntencijfer|Grade Symbol|Text Grade)( ?<.*>)?", re.I)
_BRIGHTSPACE_TAG = re.compile(r"(?P<title>.*?) ?<.*?\bmax[\w. ]*: ?(?P<maximum>[\d.,]*\d).*>", re.I)
_BLACKBOARD = re.compile(
    r"(?P<title>.*?) ?\[[^\[\]:]*: ?(?P<bound>[^\d\[\]]*)(?P<maximum>[\d.,]*\d) ?(?P<kind>[^\[\]]*)\]( ?\|\w+)?"
)
_BLACKBOARD_BARE = re.compile(r"(?P<title>.*?) ?\|\d+")
_BLACKBOARD_TOTALS = {"total", "weightedtotal", "overallgrade", "totaal", "gewogentotaal", "totaalcijfer", "eindcijfer"}
_NOT_POINTS = re.compile(r"percent|letter|te(x|ks)t|complete|voltooid|symbol", re.I)


class Column(Data, frozen=True):
    index: int
    heading: str
    title: str
    maximum: str = ""
    """As the heading spells it."""
    takes_points: bool = True


class Headings(Data, frozen=True):
    platform: Platform
    roles: dict[str, int]
    grades: list[Column] = field(default_factory=list)


def read_headings(cells: list[str]) -> Headings | None:
    """None if this row is not the header of a gradebook."""
    cells = [" ".join(cell.split())[:500] for cell in cells]
    roles: dict[str, int] = {}
    for index, cell in enumerate(cells):
        if role := _ROLE_OF.get(squeezed(cell)):
            roles.setdefault(role, index)
    free = [(index, cell) for index, cell in enumerate(cells) if cell and index not in roles.values()]
    if "participant" in roles and roles.keys() & {"grade", "maximum", "name"}:
        grades = [(index, cell) for index, cell in enumerate(cells) if _ROLE_OF.get(squeezed(cell)) == "grade"]
        return Headings(
            "moodle", roles, [Column(i, cell, cell, takes_points="scale" not in roles) for i, cell in grades]
        )
    # Elsewhere, these can be the names of assignments.
    free = sorted([*free, *((roles[role], cells[roles.pop(role)]) for role in ("status", "feedback") if role in roles)])
    if "id" in roles and ("name" in roles or {"last", "section"} <= roles.keys()):
        return Headings("canvas", roles, _canvas(free, roles))
    if not roles.keys() & {"username", "number"}:
        return None
    brightspace = [column for index, cell in free if (column := _brightspace(index, cell))]
    if brightspace or "end" in roles:
        return Headings("brightspace", roles, brightspace)
    blackboard = [column for index, cell in free if (column := _blackboard(index, cell))]
    return Headings("blackboard", roles, blackboard) if blackboard or ("username" in roles and free) else None


def _canvas(cells: list[tuple[int, str]], roles: dict[str, int]) -> list[Column]:
    cells = [(i, cell) for i, cell in cells if not _CANVAS_TOTAL.search(cell)]
    existing = [Column(index, cell, found["title"]) for index, cell in cells if (found := _CANVAS.fullmatch(cell))]
    return existing or [Column(index, cell, cell) for index, cell in cells if index > roles.get("section", roles["id"])]


def _brightspace(index: int, cell: str) -> Column | None:
    named, tagged = _BRIGHTSPACE.fullmatch(cell), _BRIGHTSPACE_TAG.fullmatch(cell)
    if not (found := named or tagged):
        return None
    takes_points = not (named and _NOT_POINTS.search(named["kind"]))
    return Column(index, cell, found["title"], tagged["maximum"] if tagged else "", takes_points)


def _blackboard(index: int, cell: str) -> Column | None:
    if found := _BLACKBOARD.fullmatch(cell):
        # A calculated column says "up to 100".
        calculated = found["bound"].strip() or squeezed(found["title"]) in _BLACKBOARD_TOTALS
        return Column(
            index, cell, found["title"], found["maximum"], not (calculated or _NOT_POINTS.search(found["kind"]))
        )
    found = _BLACKBOARD_BARE.fullmatch(cell)
    return Column(index, cell, found["title"]) if found else None
