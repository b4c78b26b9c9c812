"""A result as a student gets it, in any format. A format's code is loaded only when it is asked for."""

import importlib

from grader.model.base import Language
from grader.model.result import Result, for_student
from grader.report import console
from grader.report.console import Document
from grader.report.formats import FORMATS


def render(
    result: Result, format: str, language: Language = "nl", *, colour: bool = False, maximum: float | None = None
) -> str:
    """The whole report, with its last line end. `colour` is for `text`, and `maximum` is VPL's highest grade."""
    if format not in FORMATS:
        raise ValueError(f"unknown format {format!r}; choose from {', '.join(FORMATS)}")
    result = for_student(result)
    if format == "json":
        from grader.report import json

        return Document(json.report(result, language))
    if format == "html":
        from grader.report import html

        return Document(html.page(result, language))
    if format == "markdown":
        from grader.report import markdown

        return Document(markdown.page(result, language))
    if format == "text":
        from grader.report import terminal

        return terminal.report(result, language, colour, console.width())

    from grader.report.protocols import rows, vpl
    from grader.report.view import view

    shown = view(result, language, rows.WIDTH)
    if format == "vpl":
        return Document(vpl.report(shown, maximum))
    return Document(importlib.import_module(f"grader.report.protocols.{format}").report(shown))
