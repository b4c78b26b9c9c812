"""A result as a student gets it, in any format."""

from grader.model.base import Language
from grader.model.result import Result, for_student
from grader.report import json, wording
from grader.report.console import Document

FORMATS = ("text", "html", "markdown", "json", "junit", "gradescope", "vpl", "coderunner", "dodona")


def render(
    result: Result, format: str, language: Language = "nl", *, colour: bool = False, maximum: float | None = None
) -> str:
    """The whole report, with its last line end. `colour` is for `text`, and `maximum` is VPL's highest grade."""
    result = for_student(result)
    if format == "json":
        return Document(json.report(result, language))
    lines = [f"{result.exercise}: {result.status} {result.score}/{result.max_score}"]
    lines += [wording.message(finding, None, language).plain() for finding in result.findings]
    for part in result.parts:
        lines.append(f"{part.name}: {part.passed}/{part.total}")
        lines += ["  " + wording.message(finding, part.name, language).plain() for finding in part.findings]
    return "\n".join(lines) + "\n"
