"""Which scores go into which column of the instructor's gradebook."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from grader.batch.outputs import worded
from grader.batch.request import Request
from grader.lms.gradebook import Gradebook, fill, read_by_exercise, read_gradebook
from grader.lms.types import Download, Mark, Unmatched
from grader.model.base import Language
from grader.model.suite import Suite
from grader.report.message import Message
from grader.report.overview_data import FilledColumn, Overview, Upload

Columns = dict[tuple[str, ...], Gradebook]
"""Each under the exercises whose total it gets."""


def read_columns(request: Request, download: Download, suites: Mapping[str, Suite]) -> Columns:
    assert request.gradebook
    path, column, maximum = request.gradebook, request.gradebook_column, request.gradebook_max
    titles = {name: list(suite.title.values()) for name, suite in suites.items()}
    wanted = [download.assignment]
    if len(suites) == 1:
        wanted += [title for name, own in titles.items() for title in (name, *own)]
    elif apart := read_by_exercise(path, titles, column=column, maximum=maximum, assignment=download.assignment):
        return {(name,): gradebook for name, gradebook in apart.items()}
    return {tuple(suites): read_gradebook(path, column=column, maximum=maximum, titles=wanted)}


def fill_columns(columns: Columns, download: Download, overview: Overview, language: Language) -> tuple[bytes, Upload]:
    content, results = None, {}
    for exercises, gradebook in columns.items():
        results[exercises] = fill(gradebook, download, _marks(overview.only(exercises)), content)
        content = results[exercises].content

    labels = {row.id: row.label for row in overview.rows}

    def listed(lists: Iterable[Iterable[Unmatched]]) -> list[tuple[str, Message]]:
        """What holds for every column is said once."""
        found: dict[tuple[str, str | None, int | None, Message], list[str]] = defaultdict(list)
        for exercises, items in zip(columns, lists, strict=True):
            for item in items:
                name = item.name if item.line else labels[item.student or ""]
                found[name, item.student, item.line, worded(item.reason, language)].append(exercises[0])
        return [
            (name if len(where) == len(columns) else f"{name} ({', '.join(where)})", reason)
            for (name, _, _, reason), where in found.items()
        ]

    upload = Upload(
        [FilledColumn(columns[key].column, key, filled.written, len(filled.rows)) for key, filled in results.items()],
        [name for name in overview.suites if not any(name in exercises for exercises in columns)],
        listed(filled.students for filled in results.values()),
        listed(filled.rows for filled in results.values()),
    )
    return content or b"", upload


def _marks(overview: Overview) -> dict[str, Mark]:
    return {
        row.id: Mark(total / overview.max_score if overview.max_score else 0.0, overview.passed(row))
        for row in overview.rows
        if (total := overview.total(row)) is not None
    }
