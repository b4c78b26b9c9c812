"""The files that cover the whole class. They appear together, once all are written."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from grader.batch import tables
from grader.batch.folder import OutputFolder
from grader.batch.history import GRADEBOOK, GRADES_ONLY
from grader.lms.spelling import safe_name
from grader.lms.types import Download, Student
from grader.model.base import Language
from grader.report import overview as page
from grader.report.overview_data import Overview

FEEDBACK = "feedback.zip"


def names(*, gradebook: bool, feedback: bool) -> list[str]:
    return (
        ["index.html", "grades.csv", "grades.xlsx", "results.jsonl"]
        + [GRADEBOOK, GRADES_ONLY] * gradebook
        + [FEEDBACK] * feedback
    )


def prepare(language: Language) -> None:
    """Load what `write` needs, for a process that would otherwise wait."""
    import xlsxwriter  # noqa: F401

    page.compile_templates(language)


def write(
    folder: OutputFolder,
    download: Download,
    overview: Overview,
    results: Iterable[bytes],
    gradebooks: dict[str, bytes],
    language: Language,
) -> list[str]:
    """Gives the names of the files."""
    drafts: dict[str, Path] = {}
    with folder.draft(drafts, "results.jsonl") as file:
        file.writelines(line + b"\n" for line in results)
    lines = list(tables.table(overview, language))
    with folder.draft(drafts, "grades.csv") as file:
        tables.write_csv(file, lines, language)
    with folder.draft(drafts, "grades.xlsx") as file:
        tables.write_xlsx(file, lines, language)
    for name, content in gradebooks.items():
        with folder.draft(drafts, name) as file:
            file.write(content)
    if overview.feedback:
        from grader.lms.feedback import write_feedback

        with folder.draft(drafts, FEEDBACK) as file:
            write_feedback(file, _reports(folder, download, overview))
    with folder.draft(drafts, "index.html") as file:
        file.writelines(piece.encode(errors="backslashreplace") for piece in page.render(overview, language))
    folder.publish(drafts)
    return list(drafts)


def _reports(folder: OutputFolder, download: Download, overview: Overview) -> Iterator[tuple[Student, str, bytes]]:
    for student, row in zip(download.students, overview.rows, strict=False):
        for exercise, cell in row.cells.items():
            if cell.report:
                yield student, f"feedback-{safe_name(exercise)}.html", folder.file(cell.report).read_bytes()
