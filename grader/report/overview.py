"""The class overview, `index.html`: one page that needs no network, and no script to be read."""

import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

from msgspec import Struct, field

from grader.model.base import Language
from grader.model.score import rounded
from grader.report import html, templating, wording
from grader.report.message import Message
from grader.report.mistakes import MistakeExample
from grader.report.overview_data import Cell, Overview, Row

_BARS = 10
_FILTERS = ("passed", "failed", "absent", "not-graded", "late", "undated", "draft", "by-hand")


class MistakeGroup(Struct):
    """All who made one mistake."""

    id: str
    """In the page's address. It follows from the mistake, so that it means the same after grading again."""
    exercise: str
    part: str | None
    """None where the summary names it, or is about the file as a whole."""
    summary: Message
    members: list[tuple[Row, Cell]] = field(default_factory=list)
    example: tuple[MistakeExample, Row, Cell] | None = None


class ScoreBar(NamedTuple):
    low: float
    high: float
    students: int


class ClassFigures(NamedTuple):
    """Of the students who have a mark."""

    marked: int
    passed: int
    mean: float | None
    median: float | None
    bars: list[ScoreBar]
    """Tenths of the maximum, and then one for full marks."""


class ExerciseFigures(NamedTuple):
    graded: int
    mean: float | None
    """In the points that the exercise counts for, before lateness and decisions."""
    parts: list[tuple[str, int]]
    """How many passed each."""


class TableLine(NamedTuple):
    """A student, with what the filters select by."""

    row: Row
    filters: list[str]
    mistakes: list[str]


def render(overview: Overview, language: Language) -> Iterator[str]:
    """In pieces, so that the page is never in memory as a whole."""
    mistakes = groups(overview)
    lines = _lines(overview, mistakes)
    counts = Counter(name for line in lines for name in line.filters)
    due = overview.assignment.due
    stream = templating.template("overview.html", language).stream(
        overview=overview,
        language=language,
        say=partial(_say, language),
        link=quote,
        percent=_percent,
        style=html.style("overview.css", script="overview.js"),
        due=due and f"{due.astimezone(ZoneInfo(overview.assignment.timezone)):%Y-%m-%d %H:%M}",
        figures=_class_figures(overview),
        exercises={name: _exercise_figures(overview, name) for name in overview.suites},
        mistakes=mistakes,
        lines=lines,
        filters={name: counts[name] for name in _FILTERS if counts[name]},
        class_groups=Counter(group for row in overview.rows for group in row.groups),
    )
    stream.enable_buffering(500)
    return stream


def compile_templates(language: Language) -> None:
    """Those that `render` needs for any class."""
    for name in ("overview.html", "overview-scores.html", "overview-table.html"):
        templating.template(name, language)


def _say(language: Language, key: str, /, **fields: object) -> Message:
    return wording.phrase(key if "." in key else f"overview.{key}", language, **fields)


def _percent(count: int, total: int) -> int:
    """Only everyone is 100, and only nobody is 0."""
    return max(int(rounded(100 * count / total, 100, passed=count == total, decimals=0)), min(count, 1)) if total else 0


def groups(overview: Overview) -> list[MistakeGroup]:
    """The most common first, each with its shortest example."""
    found: dict[tuple[str, str | None, str], MistakeGroup] = {}
    for row in overview.rows:
        for exercise, cell in row.cells.items():
            for mistake in cell.grade.mistakes:
                key = (exercise, mistake.part, mistake.summary)
                if key not in found:
                    summary = Message(mistake.summary)
                    named = any(code and text.partition("(")[0] == mistake.part for text, code in summary.spans)
                    identity = f"{zlib.crc32(ascii(key).encode()):08x}"
                    found[key] = MistakeGroup(identity, exercise, None if named else mistake.part, summary)
                group = found[key]
                group.members.append((row, cell))
                if mistake.example and (not group.example or len(mistake.example.call) < len(group.example[0].call)):
                    group.example = (mistake.example, row, cell)
    return [found[key] for key in sorted(found, key=lambda key: (-len(found[key].members), key[0], key[2]))]


def _lines(overview: Overview, mistakes: list[MistakeGroup]) -> list[TableLine]:
    made = defaultdict(list)
    for group in mistakes:
        for row, _ in group.members:
            made[row.id].append(group.id)
    return [TableLine(row, _filters(overview, row), made[row.id]) for row in overview.rows]


def _filters(overview: Overview, row: Row) -> list[str]:
    """A student can be under several: one exercise may be wrong while another is missing."""
    status, marks = overview.status(row), row.mark.exercises.values()
    applies = {
        "passed": status == "passed",
        "failed": status == "failed",
        "absent": status == "absent" or (not row.mark.by_hand and any(mark.state == "missing" for mark in marks)),
        "not-graded": status == "not-graded",
        "late": row.mark.late,
        "undated": row.mark.undated,
        "draft": row.draft,
        "by-hand": row.mark.by_hand or any(mark.by_hand for mark in marks),
    }
    return [name for name in _FILTERS if applies[name]]


def _class_figures(overview: Overview) -> ClassFigures:
    top = overview.max_score
    marks = [row.mark for row in overview.rows if row.mark.points is not None]
    points = [mark.points or 0 for mark in marks]
    counts = Counter(
        _BARS if mark.is_full else min(int((mark.points or 0) / top * _BARS + 1e-9), _BARS - 1) for mark in marks
    )
    bars = [
        ScoreBar(top * tenth / _BARS, top * min(tenth + 1, _BARS) / _BARS, counts[tenth]) for tenth in range(_BARS + 1)
    ]
    passed = sum(overview.status(row) == "passed" for row in overview.rows)
    if not points:
        return ClassFigures(0, passed, None, None, bars)
    middles = statistics.fmean(points), statistics.median(points)
    mean, median = (rounded(value, top, passed=value >= top - 1e-9, decimals=1) for value in middles)
    return ClassFigures(len(marks), passed, mean, median, bars)


def _exercise_figures(overview: Overview, exercise: str) -> ExerciseFigures:
    grades = [grade for _, grade in overview.scores(exercise)]
    parts = overview.suites[exercise].parts
    passed = [(part.name, sum(grade.parts[index][1] for grade in grades)) for index, part in enumerate(parts)]
    maximum, weight = overview.suites[exercise].max_score, overview.assignment.exercises[exercise]
    if not grades or not maximum:
        return ExerciseFigures(len(grades), None, passed)
    mean = statistics.fmean(grade.score or 0 for grade in grades) / maximum * weight
    all_passed = all(grade.status == "passed" for grade in grades)
    return ExerciseFigures(len(grades), rounded(mean, weight, passed=all_passed, decimals=1), passed)
