"""The report for a terminal, and the same in Markdown."""

from grader.model.base import Language
from grader.model.result import Result
from grader.report import layout
from grader.report.message import Message, escape_markdown, fenced, markdown_code
from grader.report.pen import VALUE_MARGIN, Pen
from grader.report.view import view


def terminal(result: Result, language: Language, colour: bool, width: int) -> str:
    shown = view(result, language, max(width - VALUE_MARGIN, 40))
    return layout.template("report.txt", language).render(view=shown, pen=Pen(colour, width))


def markdown(result: Result, language: Language) -> str:
    return layout.template("report.md", language).render(
        view=view(result, language, 80),
        pen=Pen(False, 100),
        prose=Message.markdown,
        escape=escape_markdown,
        code=markdown_code,
        fenced=fenced,
    )
