"""The report in Markdown."""

from grader.model.base import Language
from grader.model.result import Result
from grader.report import templating
from grader.report.message import Message, escape_markdown, fenced, markdown_code
from grader.report.pen import Pen
from grader.report.view import view


def page(result: Result, language: Language) -> str:
    return templating.template("report.md", language).render(
        view=view(result, language, 80),
        pen=Pen(False, 100),
        prose=Message.markdown,
        escape=escape_markdown,
        code=markdown_code,
        fenced=fenced,
    )
