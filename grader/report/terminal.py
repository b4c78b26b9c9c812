"""The report for a terminal. The pieces that it shares with the platforms are in pieces.txt."""

from collections.abc import Iterator
from typing import Any

from grader.model.base import Language
from grader.model.result import Result
from grader.report.pen import VALUE_MARGIN, Pen
from grader.report.view import View, view
from grader.report.wording import phrase


def report(result: Result, language: Language, colour: bool, width: int) -> str:
    return "".join(_frame(view(result, language, max(width - VALUE_MARGIN, 40)), Pen(colour, width)))


def _pieces(shown: View) -> Any:
    from grader.report import templating  # Jinja, which only an explanation needs.

    return templating.template("pieces.txt", shown.language).module


def _frame(shown: View, pen: Pen) -> Iterator[str]:
    failed = shown.status == "failed"
    yield f"{pen.paint(shown.title, 'bold')} {pen.paint('· ' + shown.submission, 'dim')}\n"
    yield f"{pen.sign(shown.status)} {pen.paint(shown.headline, shown.status)}\n"
    if shown.notes:
        yield f"\n{pen.paint(phrase('report.start', shown.language), 'bold')}\n" if failed else "\n"
        yield _pieces(shown).notes(shown.notes, pen, 2)
    elif shown.lead:
        heading = f"{phrase('report.start', shown.language)}: {shown.lead.name}"
        yield f"\n{pen.paint(heading, 'bold')}\n"
        yield _pieces(shown).details(shown.lead, pen, 2, paste=True)
    if shown.parts:
        yield "\n"
        if failed and len(shown.parts) > 1:
            yield pen.paint(phrase("report.parts", shown.language), "bold") + "\n"
        yield from _parts(shown, pen)
    if shown.remarks or shown.limited:
        yield _pieces(shown).closing(shown, pen)


def _parts(shown: View, pen: Pen) -> Iterator[str]:
    names = max(len(part.name) for part in shown.parts)
    points = max(len(str(part.points)) for part in shown.parts)
    for part in shown.parts:
        counts = pen.paint(part.counts, "dim")
        yield f"  {pen.sign(part.status)} {part.name:{names}}  {part.points!s:>{points}}  {counts}\n"
        if part.groups:
            yield f"    {pen.paint(', '.join(map(str, part.groups)), 'dim')}\n"
        if part is not shown.lead and (part.notes or part.example):
            yield "\n" + _pieces(shown).details(part, pen, 4) + ("" if part is shown.parts[-1] else "\n")
