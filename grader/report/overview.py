"""The class overview, `index.html`: one page that needs no network, and no script to be read."""

from collections.abc import Iterator
from functools import partial
from urllib.parse import quote

from msgspec import Struct, field

from grader.model.base import Data, Language
from grader.model.score import rounded
from grader.report import templating, wording
from grader.report.message import Message
from grader.report.mistakes import MistakeExample
from grader.report.overview_data import Cell, Overview, Row

_BARS = 10


class Group(Struct):
    """All who made one mistake."""

    exercise: str
    part: str | None
    """None where the summary names it, or is about the file as a whole."""
    summary: Message
    members: list[tuple[Row, Cell]] = field(default_factory=list)
    example: tuple[MistakeExample, Row, Cell] | None = None


class Bar(Data, frozen=True):
    low: float
    high: float
    count: int


class Figures(Data, frozen=True):
    """Of one exercise."""

    graded: int
    passed: int
    mean: float | None
    median: float | None
    bars: list[Bar]
    """Tenths of the maximum, and then one for full marks."""
    parts: list[tuple[str, int]]
    """How many passed each."""


def render(overview: Overview, language: Language) -> Iterator[str]:
    """In pieces, so that the page is never in memory as a whole."""
    environment = templating.environment(language)
    environment.filters.update(link=quote, percent=_percent)
    stream = environment.get_template("overview.html").stream(
        overview=overview,
        language=language,
        say=partial(_say, language),
        figures={name: _figures(overview, name) for name in overview.suites},
        groups=groups(overview),
    )
    stream.enable_buffering(500)
    return stream


def _say(language: Language, key: str, /, **fields: object) -> Message:
    return wording.phrase(f"batch.{key}", language, **fields)


def _percent(count: int, total: int) -> int:
    """Only everyone is 100, and only nobody is 0."""
    return max(int(rounded(100 * count / total, 100, passed=count == total, decimals=0)), count > 0) if total else 0


def groups(overview: Overview) -> list[Group]:
    """The most common first, each with its shortest example."""
    found: dict[tuple[str, str | None, str], Group] = {}
    for row in overview.rows:
        for exercise, cell in row.cells.items():
            for mistake in cell.grade.mistakes:
                key = (exercise, mistake.part, mistake.summary)
                if key not in found:
                    summary = Message(mistake.summary)
                    named = any(code and text.partition("(")[0] == mistake.part for text, code in summary.spans)
                    found[key] = Group(exercise, None if named else mistake.part, summary)
                group = found[key]
                group.members.append((row, cell))
                if mistake.example and (not group.example or len(mistake.example.call) < len(group.example[0].call)):
                    group.example = (mistake.example, row, cell)
    return [found[key] for key in sorted(found, key=lambda key: (-len(found[key].members), key[0], key[2]))]


def _figures(overview: Overview, exercise: str) -> Figures:
    suite, scores = overview.suites[exercise], overview.scores(exercise)
    top = suite.max_score
    counts = [0] * (_BARS + 1)
    for score, grade in scores:
        tenth = min(int(score / top * _BARS + 1e-9), _BARS - 1) if top else 0
        counts[_BARS if grade.status == "passed" else tenth] += 1
    bars = [Bar(top * i / _BARS, top * min(i + 1, _BARS) / _BARS, count) for i, count in enumerate(counts)]
    ordered = sorted(score for score, _ in scores)
    middle = (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2 if ordered else None
    median = None if middle is None else rounded(middle, top, passed=middle == top, decimals=1)
    parts = [(part.name, sum(grade.parts[i][1] for _, grade in scores)) for i, part in enumerate(suite.parts)]
    return Figures(len(scores), counts[_BARS], overview.mean(exercise), median, bars, parts)
