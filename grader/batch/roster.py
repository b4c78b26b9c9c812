"""Everyone who can get a mark: the students of the download, and the people in the gradebook's rows."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct, field

from grader.course_files.decisions import DecisionLine
from grader.lms.gradebook import Gradebook, GradebookRow
from grader.lms.matching import Matches, match, name_keys, name_orders
from grader.lms.spelling import squeezed
from grader.lms.types import Download, Student


class Participant(Struct, eq=False):
    id: str
    name: str
    student: Student | None
    """Whose files count: their own, or their group's. None for someone who is only in the gradebook."""
    rows: list[GradebookRow] = field(default_factory=list)
    """A group has several."""
    decisions: list[DecisionLine] = field(default_factory=list)
    in_download: bool = True

    @property
    def is_called_late(self) -> bool:
        """By the platform, which does not say how late."""
        return bool(self.student and any(remark.key == "lms.late" for remark in self.student.remarks))

    @property
    def groups(self) -> tuple[str, ...]:
        listed = (name for row in self.rows for name in (row.person.group, row.person.section))
        return tuple(dict.fromkeys(filter(None, (self.student.group if self.student else "", *listed))))


class Roster:
    def __init__(self, download: Download, gradebook: Gradebook | None) -> None:
        self.students = {student.id: Participant(student.id, student.name, student) for student in download.students}
        self.matches = Matches()
        self._others: dict[int, Participant] = {}
        """By line: the members of a group, and who has no submission."""
        self._absent: set[int] = set()
        self._index: dict[tuple[str, str], dict[Participant, None]] = defaultdict(dict)
        for each in self.students.values():
            assert each.student
            self._list(each, [each.id, each.student.username, each.student.email], each.name)
        if gradebook:
            self.matches = match([row.person for row in gradebook.rows], gradebook.headings.platform, download)
            for row in gradebook.rows:
                self._add(row)
            # Where names are all there is to go by, a row without work may be that of work without a row.
            if download.platform == gradebook.headings.platform or not self.matches.student_problems:
                self._absent = self._others.keys() - self.matches.rows.keys() - self.matches.row_problems.keys()

    def _add(self, row: GradebookRow) -> None:
        person = row.person
        student = self.matches.rows.get(person.line)
        owner = self.students[student.id] if student else None
        if owner:
            owner.rows.append(row)
        if not owner or person.line in self.matches.members:
            taken = person.key in self.students
            id = f"{person.key} ({person.line})" if taken else person.key
            owner = self._others[person.line] = Participant(id, person.label, student, [row], in_download=False)
        self._list(owner, [person.lms_id, person.number, person.username, person.email], person.name)

    def _list(self, participant: Participant, codes: Iterable[str], name: str) -> None:
        keys = [key for code in codes for key in _code_keys(code)]
        for key in (*keys, *(key for order in name_orders(name) for key in name_keys(order))):
            if key[1]:
                self._index[key][participant] = None

    def find(self, written: str) -> list[Participant]:
        """Who a teacher may mean by this id or full name."""
        if written in self.students:
            return [self.students[written]]
        # Moodle's worksheet has `Participant 47`, and the overview `Jan Peeters [47]`.
        number = re.fullmatch(r"(?:participant|deelnemer) ?(\d+)|.+ [\[(](.+)[\])]", written, re.I)
        keys = [*_code_keys(written), *(key for order in name_orders(written)[:2] for key in name_keys(order))]
        keys += _code_keys(number[1] or number[2]) if number else []
        found = (self._index[key] for key in keys if key in self._index)
        return list(self._with_lost_letters(written) or next(found, {}))

    def _with_lost_letters(self, written: str) -> dict[Participant, None]:
        """Excel's plain CSV has `?` for a letter that is not Western European. Most of the name must be left."""
        if not 0 < written.count("?") < len(squeezed(written)):
            return {}
        orders = ([name_keys(piece)[0][1] for piece in order.split("?")] for order in name_orders(written)[:2])
        pattern = re.compile("|".join(r"[^\x00-\xff]".join(pieces) for pieces in orders))
        found = (own for (kind, key), own in self._index.items() if kind == "name" and pattern.fullmatch(key))
        return {participant: None for own in found for participant in own}

    def nearest(self, written: str) -> str | None:
        """The name or id that this may be a typo for, or a part of."""
        spelled = squeezed(written)
        names = {
            key: next(iter(own)).name for (kind, key), own in self._index.items() if kind in ("unaccented", "code")
        }
        close = difflib.get_close_matches(spelled, names, 1, 0.8)
        close += [key for key in names if len(spelled) > 2 and spelled in key]
        return names[close[0]] if close else None

    def with_own_mark(self) -> list[Participant]:
        """The download's students, then those who handed in nothing and the members with a decision of their own."""
        others = [each for line, each in self._others.items() if each.decisions or line in self._absent]
        return [*self.students.values(), *others]

    def owner(self, line: int) -> Participant | None:
        """Whose mark goes into this row of the gradebook."""
        if (other := self._others.get(line)) and other.decisions:
            return other
        student = self.matches.rows.get(line)
        return self.students[student.id] if student else None


def _code_keys(code: str) -> list[tuple[str, str]]:
    """A spreadsheet drops the zeros of `007`."""
    digits = re.fullmatch(r"0*(\d+)(?:[.,]0+)?", code)
    return [("code", code.casefold()), ("digits", digits[1] if digits else "")]
