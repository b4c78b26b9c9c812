"""Which column of a gradebook gets the grades, what its maximum is, and how it writes a number."""

import math
import re
from collections.abc import Iterable, Mapping

from grader.lms.gradebook import Gradebook
from grader.lms.headings import IDENTITY, Column
from grader.lms.sheet import read_number, text_at
from grader.lms.spelling import squeezed, tidy
from grader.model.base import Data
from grader.model.errors import Refusal


class Scale(Data, frozen=True):
    """How a column holds a grade."""

    maximum: float
    decimal_mark: str

    def spell(self, points: float) -> str:
        return re.sub("0{1,3}$", "", f"{points:.5f}").replace(".", self.decimal_mark)


def choose_column(gradebook: Gradebook, wanted: str | None = None, titles: Iterable[str] = ()) -> Column:
    """Among several, the one with the `wanted` heading; else the only one that is called like one of `titles`."""
    headings = gradebook.headings
    usable = _usable(gradebook)
    if wanted is not None:
        reserved = {headings.roles.get(role) for role in (*IDENTITY, "maximum", "end")}
        header = enumerate(gradebook.sheet.header)
        others = [
            Column(index, field.text, field.text) for index, field in header if field.text and index not in reserved
        ]
        found = _called(usable, wanted) or _called(headings.grades, wanted) or _called(others, wanted)
        if not found:
            raise Refusal("lms.gradebook-no-such-column", column=wanted, columns=[tidy(c.heading) for c in usable])
    elif len(usable) > 1:
        found = _titled(usable, titles) or usable
    elif not (found := usable or headings.grades[:1]):
        raise Refusal("lms.gradebook-no-column")
    if len(found) > 1:
        raise Refusal("lms.gradebook-several-columns", columns=[tidy(column.heading) for column in found])
    if not found[0].takes_points:
        raise Refusal("lms.gradebook-not-points", column=tidy(found[0].heading))
    return found[0]


def columns_by_exercise(
    gradebook: Gradebook, exercises: Mapping[str, Iterable[str]], wanted: str | None = None, titles: Iterable[str] = ()
) -> dict[str, Column]:
    """The columns that are called like one of these exercises, given with their titles. Empty if the total is wanted.

    A column that is called like the whole assignment, by one of its `titles`, is for the total.
    """
    usable = _usable(gradebook) if wanted is None else [choose_column(gradebook, wanted)]
    if _titled(usable, titles):
        return {}
    found = {name: own for name, others in exercises.items() if (own := _titled(usable, [name, *others]))}
    chosen = [column for own in found.values() for column in own]
    if len(chosen) > len(found) or len(set(chosen)) < len(chosen):
        raise Refusal("lms.gradebook-several-columns", columns=[tidy(each.heading) for each in dict.fromkeys(chosen)])
    return {name: own[0] for name, own in found.items()}


def scale_of(gradebook: Gradebook, column: Column, maximum: float | None = None) -> Scale:
    """`maximum` is for a sheet that states none."""
    roles, body = gradebook.headings.roles, gradebook.sheet.body.values()
    stated = {column.maximum, text_at(gradebook.maxima, column.index)}
    if gradebook.headings.platform == "moodle":
        open_rows = [row for row in gradebook.rows if row.person.lms_id and not row.problem] or gradebook.rows[:1]
        stated |= {text_at(row.fields, roles.get("maximum")) for row in open_rows}
    stated.discard("")
    in_cells = set() if column.maximum else stated
    dutch = squeezed(column.heading) in ("cijfer", "beoordeling")
    decimal_mark = _decimal_mark(
        [*sorted(in_cells), *(text_at(fields, column.index) for fields in body), *sorted(stated)],
        (field.text for fields in body for index, field in enumerate(fields) if index not in roles.values()),
        "," if dutch or gradebook.sheet.separator == ";" else ".",
    )
    return Scale(_maximum(stated, maximum, column.heading), decimal_mark)


def _usable(gradebook: Gradebook) -> list[Column]:
    return [column for column in gradebook.headings.grades if column.takes_points]


def _titled(columns: list[Column], titles: Iterable[str]) -> list[Column]:
    known = {squeezed(title) for title in titles} - {""}
    return [column for column in columns if squeezed(column.title) in known]


def _called(columns: list[Column], wanted: str) -> list[Column]:
    def plain(text: str) -> str:
        return tidy(" ".join(text.split())).casefold()

    return [c for c in columns if plain(c.heading) == plain(wanted)] or [
        c for c in columns if plain(wanted) in (plain(c.title), plain(re.sub(r" ?<.*>$", "", c.heading)))
    ]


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
    if "e" in text.lower():
        return read_number(text)
    found = re.fullmatch(r"(\d{1,9}|\d{1,3}(?:[.,']\d{3}){1,2})(?:[.,](\d{1,9}))?", text)
    if not found or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        return None
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "0"))
