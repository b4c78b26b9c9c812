"""Which row of the gradebook is which student. In doubt there is no match."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from grader.lms.spelling import squeezed, tidy, words
from grader.lms.types import Download, Platform, Reason, Student
from grader.model.base import Data

_ANONYMOUS = {"participant", "deelnemer"}

Key = tuple[str, str]


class Person(Data, frozen=True):
    """Who a row is about."""

    line: int
    name: str
    """First name first, or `Last, First`."""
    lms_id: str = ""
    number: str = ""
    username: str = ""
    email: str = ""
    group: str = ""
    """In Moodle, the group that hands in together."""
    section: str = ""

    @property
    def key(self) -> str:
        """The same in each download of this gradebook."""
        return self.lms_id or self.username or self.number or self.email or self.name

    @property
    def label(self) -> str:
        return self.name or self.username or self.email or self.number or self.lms_id


class Matches(Struct):
    rows: dict[int, Student] = field(default_factory=dict)
    """By line. A group has several."""
    members: set[int] = field(default_factory=set)
    """The lines that are matched through their group."""
    student_problems: dict[str, Reason] = field(default_factory=dict)
    row_problems: dict[int, Reason] = field(default_factory=dict)


class _Rival(Data, frozen=True):
    """A student whom a row may be about."""

    student: Student
    by_name: bool


def match(people: Sequence[Person], platform: Platform, download: Download) -> Matches:
    index: dict[Key, dict[int, Person]] = defaultdict(dict)
    for person in people:
        for key in _keys(person, platform):
            if key[1]:
                index[key][person.line] = person
    matches = Matches()
    nameless = not any(person.name for person in people)
    wanted: dict[int, list[_Rival]] = defaultdict(list)
    for student in download.students:
        found, by_name, problem = _candidates(student, index, platform, download.platform)
        if not found:
            matches.student_problems[student.id] = problem or Reason("lms.no-row", {"nameless": nameless})
        elif problem:
            matches.student_problems[student.id] = problem
            matches.row_problems.update((person.line, Reason("lms.row-in-doubt")) for person in found)
        else:
            for person in found:
                wanted[person.line].append(_Rival(student, by_name))
    for line, rivals in wanted.items():
        _award(matches, line, rivals)
    for line, student in matches.rows.items():
        if line in index.get(("group", _group_key(student.name)), ()):
            matches.members.add(line)
    return matches


def _award(matches: Matches, line: int, rivals: list[_Rival]) -> None:
    by_id = [rival.student for rival in rivals if not rival.by_name]
    students = by_id or [rival.student for rival in rivals]
    # A row that may also be a namesake's goes to nobody on the strength of a name.
    if len(students) == 1 and (by_id or line not in matches.row_problems):
        matches.rows[line] = students[0]
        matches.row_problems.pop(line, None)
    else:
        matches.row_problems[line] = Reason("lms.row-in-doubt")
    ids = [rival.student.id for rival in rivals[:10]]
    for rival in rivals:
        if matches.rows.get(line) is not rival.student:
            matches.student_problems[rival.student.id] = Reason("lms.row-shared", {"line": line, "ids": ids})


def _keys(person: Person, platform: Platform) -> Iterator[Key]:
    yield "lms", person.lms_id
    yield "group", _group_key(person.group)
    # Moodle's participant number is valid for one assignment, and means nothing in a file's name.
    for code in (person.number, person.username, person.email, person.lms_id if platform == "canvas" else ""):
        yield "code", code.casefold()
    for name in name_orders(person.name):
        yield from name_keys(name)


def _group_key(name: str) -> str:
    """Without the signs that Moodle leaves out of a folder's name. `Groep 1.1` is not `Groep 11`."""
    return " ".join(re.sub(r"""[&<>"`|':\\/*?]""", "", name).replace("_", " ").casefold().split()).strip(".")


def name_orders(name: str) -> list[str]:
    """The ways in which a list may spell one full name."""
    last, comma, first = name.partition(",")
    return [f"{first} {last}", name] if comma else [name, *_turned(name)]


def _turned(name: str) -> list[str]:
    """With the family name first, wherever it may start."""
    names = name.split()
    return [" ".join([*names[start:], *names[:start]]) for start in range(1, min(len(names), 6))]


def name_keys(name: str) -> list[Key]:
    """The strictest first."""
    return [("name", re.sub(r"[\W_]+", "", tidy(name).casefold())), ("unaccented", squeezed(name))]


def _candidates(
    student: Student, index: dict[Key, dict[int, Person]], platform: Platform, source: Platform
) -> tuple[list[Person], bool, Reason | None]:
    """The rows, whether only a name leads to them, and why they cannot be used."""

    def rows(*keys: Key) -> list[Person]:
        return list({line: person for key in keys for line, person in index.get(key, {}).items()}.values())

    # The group comes first, because its number can be someone's participant number.
    if source == platform == "moodle" and (members := rows(("group", _group_key(student.name)))):
        return members, False, None
    by_name = False
    if source == platform and platform in ("moodle", "canvas") and student.lms_id:
        found = rows(("lms", student.lms_id))
        if platform == "moodle" and found and not any(_agree(student.name, person.name) for person in found):
            return [], False, Reason("lms.other-name", {"line": found[0].line, "name": found[0].label})
        if platform == "moodle" and not found and rows(*name_keys(student.name)):
            return [], False, Reason("lms.other-number")
    else:
        # The site's ids come from a roster, so they are likely to be the student numbers.
        is_number = source == "site" or not student.lms_id
        codes = (student.username, student.email, *((student.id, student.name) if is_number else ()))
        found = rows(*(("code", code.casefold()) for code in codes))
        if not found and not (source == platform == "blackboard" and student.lms_id):
            by_name = True
            found = next(filter(None, map(rows, name_keys(student.name))), [])
            found = [person for person in found if not (student.email and person.email)]
    lines = sorted(person.line for person in found)[:10]
    return found, by_name, Reason("lms.several-rows", {"lines": lines}) if len(found) > 1 else None


def _agree(submitted: str, listed: str) -> bool:
    """Whether both can be one person's name. Moodle drops some signs from file names, and a site may add a username."""
    ours, theirs = set(words(submitted)), set(words(listed))
    if not _ANONYMOUS.isdisjoint(ours | theirs) or ours <= theirs or theirs <= ours:
        return True
    # Accented letters are left out, because a spreadsheet may have garbled them.
    return _skeleton(submitted) == _skeleton(listed) or sorted(squeezed(submitted)) == sorted(squeezed(listed))


def _skeleton(name: str) -> str:
    return re.sub("[^a-z]", "", tidy(name).lower()) or name
