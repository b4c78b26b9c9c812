"""What the terminal says when a run is over. The overview has all that does not fit here."""

import os
from collections.abc import Iterator, Sequence

from grader.batch import outputs
from grader.batch.history import GRADEBOOK, GRADES_ONLY
from grader.batch.run import Finished
from grader.lms.folders import name_on_disk
from grader.model.base import Language
from grader.report.grammar import number
from grader.report.message import Message, visible
from grader.report.overview import groups
from grader.report.overview_data import Overview
from grader.report.pen import Pen
from grader.report.wording import phrase

_MOST_LINES = 15
_MOST_MISTAKES = 5
_BAR = 16


class SummaryWriter:
    def __init__(self, finished: Finished, language: Language, pen: Pen) -> None:
        self._finished, self._folder, self._language, self._pen = finished, finished.folder, language, pen
        self._overview: Overview = finished.overview

    def text(self, seconds: float) -> str:
        blocks = [self._figures(seconds), self._mistakes(), *self._lists(), self._remarks(), self._paths()]
        return "\n\n".join(filter(None, ("\n".join(block) for block in blocks))) + "\n"

    def _words(self, message: Message) -> str:
        return message.styled(str, lambda code: self._pen.paint(code, "code")) if self._pen.colour else message.plain()

    def _say(self, key: str, **fields: object) -> str:
        return self._words(phrase(f"batch.{key}", self._language, **fields))

    def _section(self, heading: str, lines: Sequence[str], style: str = "bold") -> list[str]:
        more = [self._say("more", count=len(lines) - _MOST_LINES)] if len(lines) > _MOST_LINES else []
        indented = [f"  {line}" for line in (*lines[:_MOST_LINES], *more)]
        return [self._pen.paint(self._say(heading) + ":", style), *indented] if lines else []

    def _figures(self, seconds: float) -> Iterator[str]:
        overview, paint = self._overview, self._pen.paint
        count = sum(len(overview.scores(name)) for name in overview.suites)
        students = sum(any(cell.report for cell in row.cells.values()) for row in overview.rows)
        reused = self._finished.reused
        yield paint(
            self._say("graded", count=count, students=students, seconds=round(seconds, 1), reused=reused), "bold"
        )
        width = max(map(len, overview.suites))
        for name, suite in overview.suites.items():
            if scores := overview.scores(name):
                passed = sum(grade.status == "passed" for _, grade in scores)
                # The bar is full only if everyone passed, and empty only if nobody did.
                full = max(_BAR * passed // len(scores), passed > 0)
                bar = paint("•" * full, "passed") + paint("·" * (_BAR - full), "dim")
                mean = overview.mean(name)
                figures = self._say("figures", passed=passed, count=len(scores), mean=mean, max=suite.max_score)
                yield f"  {visible(name):{width}}  {bar}  {figures}"

    def _mistakes(self) -> list[str]:
        common = groups(self._overview)[:_MOST_MISTAKES]
        counts = [self._say("students", count=len(group.members)) + ":" for group in common]
        lines = []
        for count, group in zip(counts, common, strict=True):
            part = self._say("part", part=group.part) + " " if group.part else ""
            where = f" ({visible(group.exercise)})" if len(self._overview.suites) > 1 else ""
            words = self._words(group.summary).replace("\n", " ")
            lines.append(f"{count:{len(counts[0])}} {part}{words}{self._pen.paint(where, 'dim')}")
        return self._section("common-heading", lines)

    def _lists(self) -> Iterator[list[str]]:
        overview = self._overview

        def points(score: float | None) -> str:
            return self._say("no-grade") if score is None else number(self._language, score)

        open_work = [
            f"{visible(row.label)} ({visible(', '.join(exercises))}): {cell.reason and self._words(cell.reason)}"
            for row, exercises, cell in overview.not_graded()
        ]
        open_work += [f"{visible(note.path)}: {self._words(note.text)}" for note in overview.notes if note.refused]
        yield self._section("not-graded-heading", open_work, "not-graded")
        absent = [visible(row.label) for row in overview.rows if row.mark.state == "missing"]
        yield self._section("absent-heading", absent)
        for heading, listed in overview.attention():
            lines = [f"{visible(row.label)}: {self._words(line)}" for row, line in listed]
            yield self._section(heading.removeprefix("batch."), lines)
        moves = [
            f"{visible(f'{m.name} ({m.exercise})' if m.exercise else m.name)}: {points(m.before)} → {points(m.after)}"
            for m in overview.moves
        ]
        yield self._section("moves-heading", moves)
        yield self._section("kept-heading", [visible(self._path(name)) for name in self._finished.kept])
        if overview.upload:
            unmatched = [f"{visible(name)}: {self._words(reason)}" for name, reason in overview.upload.students]
            yield self._section("unmatched-heading", unmatched, "not-graded")
            kept = [f"{visible(name)}: {self._words(reason)}" for name, reason in overview.upload.kept]
            yield self._section("grades-kept-heading", kept, "not-graded")

    def _remarks(self) -> Iterator[str]:
        overview = self._overview
        notes = [*overview.notes, *(note for row in overview.rows for note in row.notes)]
        if count := sum(bool(note.path) for note in notes):
            yield self._say("notes-count", count=count)
        for key, path in (("recalled", self._finished.recalled), ("earlier-copy", self._finished.copy)):
            if path:
                yield self._say(key, path=name_on_disk(str(path)))
        yield from map(self._words, overview.alerts)
        if overview.limited:
            yield self._say("limited-remark")
        if upload := overview.upload:
            for column in upload.columns:
                exercises = list(column.exercises)
                yield self._say(
                    "filled", written=column.written, column=column.heading, left=column.left, exercises=exercises
                )
            if upload.without_column:
                yield self._say("without-column", exercises=upload.without_column)
            yield from map(self._words, upload.advice)

    def _path(self, name: str) -> str:
        return os.path.join(name_on_disk(str(self._folder)), name)

    def _paths(self) -> Iterator[str]:
        if self._overview.upload:
            yield self._say("upload", path=self._path(GRADEBOOK))
            if self._overview.upload.apart:
                yield self._say("upload", path=self._path(GRADES_ONLY))
        if self._overview.feedback:
            yield self._say("feedback", path=self._path(outputs.FEEDBACK))
        yield self._pen.paint(self._say("open", path=self._path("index.html")), "bold")
