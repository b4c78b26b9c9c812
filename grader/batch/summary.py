"""What the terminal says when a run is over. The overview has all that does not fit here."""

from collections.abc import Sequence
from pathlib import Path

from grader.batch import outputs
from grader.batch.run import Finished
from grader.model.base import Language
from grader.report.grammar import number
from grader.report.message import visible
from grader.report.wording import phrase

_MOST_LINES = 15


def summary(finished: Finished, folder: Path, seconds: float, language: Language) -> str:
    overview = finished.overview

    def say(key: str, **fields: object) -> str:
        return phrase(f"batch.{key}", language, **fields).plain()

    def section(heading: str, lines: Sequence[str]) -> list[str]:
        more = [say("more", count=len(lines) - _MOST_LINES)] if len(lines) > _MOST_LINES else []
        return ["", say(heading) + ":", *(f"  {line}" for line in (*lines[:_MOST_LINES], *more))] if lines else []

    def points(score: float | None) -> str:
        return say("no-grade") if score is None else number(language, score)

    graded = sum(len(overview.scores(name)) for name in overview.suites)
    students = sum(any(cell.report for cell in row.cells.values()) for row in overview.rows)
    lines = [say("graded", count=graded, students=students, seconds=round(seconds, 1), reused=finished.reused)]
    width = max(map(len, overview.suites))
    for name, suite in overview.suites.items():
        if scores := overview.scores(name):
            passed = sum(grade.status == "passed" for _, grade in scores)
            figures = say("figures", passed=passed, count=len(scores), mean=overview.mean(name), max=suite.max_score)
            lines.append(f"  {visible(name):{width}}  {figures}")

    open_work = [
        f"{visible(row.label)} ({visible(', '.join(exercises))}): {cell.reason}"
        for row, exercises, cell in overview.not_graded()
    ]
    open_work += [f"{visible(note.path)}: {note.text}" for note in overview.notes if note.refused]
    lines += section("not-graded-heading", open_work)
    lines += section("absent-heading", [visible(row.label) for row in overview.rows if not row.cells])
    moves = [f"{visible(f'{m.name} ({m.exercise})')}: {points(m.before)} → {points(m.after)}" for m in overview.moves]
    lines += section("moves-heading", moves)
    lines += section("kept-heading", [visible(str(folder / name)) for name in finished.kept])
    if upload := overview.upload:
        lines += section("unmatched-heading", [f"{visible(name)}: {reason}" for name, reason in upload.students])

    lines.append("")
    notes = [*overview.notes, *(note for row in overview.rows for note in row.notes)]
    if count := sum(bool(note.path) for note in notes):
        lines.append(say("notes-count", count=count))
    if rare := overview.rare():
        lines.append(say("rare", exercises=rare))
    if overview.limited:
        lines.append(say("limited-remark"))
    if upload:
        filled = say("filled", written=upload.written, column=upload.column, left=len(upload.rows))
        total = " " + say("filled-total", exercises=list(overview.suites)) if len(overview.suites) > 1 else ""
        lines += [filled + total, say("upload", path=str(folder / outputs.GRADEBOOK))]
    if overview.feedback:
        lines.append(say("feedback", path=str(folder / outputs.FEEDBACK)))
    lines.append(say("open", path=str(folder / "index.html")))
    return "\n".join(lines) + "\n"
