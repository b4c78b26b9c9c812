"""The report in HTML: as one page that needs no script and no network, or in pieces for a site."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from grader.model.base import Language
from grader.model.result import Result, Trace, TraceRow, for_student
from grader.report import grammar, templating
from grader.report.highlight import highlight
from grader.report.message import Message, visible
from grader.report.staff import staff_view
from grader.report.tally import points
from grader.report.view import Note, view

_MAX_LINES, _MAX_LINE, _MAX_ROWS, _MAX_VARIABLES = 2000, 1000, 60, 8
_WIDTH = 160


class Style(NamedTuple):
    css: Markup
    script: Markup
    policy: str
    """The Content-Security-Policy that allows these two and nothing else."""


class StepRow(NamedTuple):
    row: TraceRow
    code: Markup
    changes: list[tuple[Markup, Markup]]
    """The variables that this line gave a new value."""
    returned: str | None
    function: str | None
    """Where the row is in another function than the one before."""


class StepTable(NamedTuple):
    call: str
    rows: list[StepRow]
    complete: bool


@cache
def style(*names: str, script: str | None = None) -> Style:
    """The theme and these files of `templating.STATIC`, to put inside a page."""
    css, code = _static("theme.css", *names), _static(script) if script else Markup()
    allowed = f"style-src {_hash(css)}" + (f"; script-src {_hash(code)}" if script else "")
    return Style(css, code, f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'")


def _static(*names: str) -> Markup:
    return Markup("".join((templating.STATIC / name).read_text(encoding="utf-8") for name in names))


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


class Report:
    """What the student may see of a result. Each method gives a piece of HTML without inline style or script.

    The pieces go inside an element of the class `report`. With several reports on a page, give each its own `anchor`,
    which goes before every id.
    """

    def __init__(self, result: Result, language: Language, anchor: str = "") -> None:
        self._result = result
        self._macros: Any = templating.template("report-macros.html", language).module
        self._feedback = self._listing = Markup()
        self.anchor = anchor
        self.view = view(for_student(result), language, _WIDTH)
        rows = result.source.rstrip().split("\n") if result.source.strip() else []
        self.code = highlight("\n".join(grammar.short(row, _MAX_LINE) for row in rows[:_MAX_LINES])) if rows else []
        self.cut = len(rows) > _MAX_LINES
        self.notes: dict[int, list[Note]] = {}
        for note in self.view.all_notes():
            if note.line and note.line <= len(self.code):
                self.notes.setdefault(note.line, []).append(note)
        self.score = grammar.number(language, points(result))
        self.maximum = grammar.number(language, result.max_score)
        share = points(result) / result.max_score if result.max_score else 0
        # A ring that is nearly closed would look full.
        self.ring = 100 if result.status == "passed" else round(min(share, 0.96) * 100)

    @property
    def findings(self) -> Any:
        """The macros that say what is wrong."""
        return templating.template("report-findings.html", self.view.language).module

    def header(self, student: str | None = None, remarks: Sequence[Message] = ()) -> Markup:
        """The score and the title, as the page's `h1`."""
        return Markup(self._macros.header(self, student, remarks))

    def feedback(self) -> Markup:
        self._feedback = self._feedback or Markup(self._macros.feedback(self))
        return self._feedback

    def listing(self, below: Mapping[int, Markup] | None = None) -> Markup:
        """The student's code with the findings at their lines. `below` has more to put under a line."""
        if below:
            return self._lines(below)
        self._listing = self._listing or self._lines({})
        return self._listing

    def _lines(self, below: Mapping[int, Markup]) -> Markup:
        lines = [(n, line, self.notes.get(n, ()), below.get(n)) for n, line in enumerate(self.code, 1)]
        return Markup(self._macros.listing(self, lines))

    def for_staff(self) -> Markup:
        """The hidden cases that fail and the repairs. This is the only piece that a student must not get."""
        language = self.view.language
        staff = staff_view(self._result, language, _WIDTH)
        return Markup(templating.template("report-staff.html", language).render(staff=staff))

    def page(self, student: str | None = None, remarks: Sequence[Message] = (), *, staff: bool = False) -> str:
        """A whole page. Those for the student and for staff share most of their work."""
        return templating.template("report.html", self.view.language).render(
            report=self, style=style("page.css", "report.css"), student=student, remarks=remarks, staff=staff
        )

    def steps(self, trace: Trace) -> StepTable:
        return _steps(trace, self.code)


def page(
    result: Result,
    language: Language,
    *,
    student: str | None = None,
    remarks: Sequence[Message] = (),
    staff: bool = False,
) -> str:
    """`student` says whose it is, and `remarks` stand under the score. `staff` adds what a student must not see."""
    return Report(result, language).page(student, remarks, staff=staff)


def _steps(trace: Trace, code: list[Markup]) -> StepTable:
    rows = trace.rows[:_MAX_ROWS]
    before: dict[str, dict[str, str]] = {}
    steps = []
    for index, row in enumerate(rows):
        if row.skipped:
            before.clear()
        known = before.pop(row.function, {})
        changes = [(_short(name), _short(value)) for name, value in row.variables.items() if value != known.get(name)]
        if row.returned is None:
            before[row.function] = row.variables
        line = Markup(code[row.line - 1].strip() if 0 < row.line <= len(code) else "")
        moved = index > 0 and row.function != rows[index - 1].function
        returned = None if row.returned is None else _short(row.returned)
        steps.append(StepRow(row, line, changes[:_MAX_VARIABLES], returned, _short(row.function) if moved else None))
    return StepTable(grammar.short(trace.call, 200), steps, trace.complete and rows == trace.rows)


@lru_cache(maxsize=512)
def _short(text: str) -> Markup:
    """The same names and values come back row after row."""
    return escape(grammar.short(visible(text[:81]), 80))
