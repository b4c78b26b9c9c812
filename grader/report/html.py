"""The report as one page that needs no script and no network."""

import base64
import hashlib
from functools import cache, lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

from grader.model.base import Language
from grader.model.result import Result, Trace, TraceRow
from grader.report import grammar, layout
from grader.report.highlight import highlight
from grader.report.message import visible
from grader.report.templating import TEMPLATES
from grader.report.view import Note, points, view

_MAX_LINES, _MAX_LINE, _MAX_ROWS, _MAX_VARIABLES = 2000, 1000, 60, 8


class Style(NamedTuple):
    css: Markup
    policy: str
    """The Content-Security-Policy that allows this style sheet and nothing else."""


class Step(NamedTuple):
    row: TraceRow
    code: Markup
    changes: list[tuple[Markup, Markup]]
    """The variables that this line gave a new value."""
    returned: str | None
    function: str | None
    """Where the row is in another function than the one before."""


class Steps(NamedTuple):
    call: str
    rows: list[Step]
    complete: bool


@cache
def style(*names: str) -> Style:
    css = "".join((TEMPLATES / name).read_text(encoding="utf-8") for name in ("theme.css", *names))
    digest = base64.b64encode(hashlib.sha256(css.encode()).digest()).decode()
    return Style(Markup(css), f"default-src 'none'; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'")


def page(result: Result, language: Language) -> str:
    shown = view(result, language, 160)
    rows = result.source.rstrip().split("\n") if result.source.strip() else []
    code = highlight("\n".join(grammar.short(row, _MAX_LINE) for row in rows[:_MAX_LINES])) if rows else []
    notes: dict[int, list[Note]] = {}
    for note in shown.all_notes():
        if note.line and note.line <= len(code):
            notes.setdefault(note.line, []).append(note)
    share = points(result) / result.max_score if result.max_score else 0
    return layout.template("report.html", language).render(
        view=shown,
        style=style("page.css", "report.css"),
        score=grammar.number(language, points(result)),
        maximum=grammar.number(language, result.max_score),
        # A ring that is nearly closed would look full.
        ring=100 if result.status == "passed" else round(min(share, 0.96) * 100),
        code=code,
        cut=len(rows) > _MAX_LINES,
        notes=notes,
        steps=lambda trace: _steps(trace, code),
    )


def _steps(trace: Trace, code: list[str]) -> Steps:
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
        steps.append(Step(row, line, changes[:_MAX_VARIABLES], returned, _short(row.function) if moved else None))
    return Steps(grammar.short(trace.call, 200), steps, trace.complete and rows == trace.rows)


@lru_cache(maxsize=512)
def _short(text: str) -> Markup:
    """The same names and values come back row after row."""
    return escape(grammar.short(visible(text[:81]), 80))
