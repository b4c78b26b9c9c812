"""`grader check`: one file in, one report out."""

from __future__ import annotations

import os
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grader.cli import exits, options
from grader.model.errors import ExerciseError, Refusal, reason_of
from grader.report.formats import FORMATS
from grader.sandbox import Sandbox

if TYPE_CHECKING:
    from grader.model.base import Language
    from grader.model.result import Result
    from grader.model.submission import Submission

_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".xml": "junit"}
_FAULTY_PACK = ("check.not-a-pack", "check.newer-pack")


@click.command("check")
@click.argument("file")
@options.exercise
@click.option("-f", "--format", "form", type=click.Choice(FORMATS), help="Default: text, or what -o's ending says.")
@click.option("-o", "--output", metavar="PATH", help="Write the report here instead of to standard output.")
@options.language
@options.python
@options.no_hints
@click.option("--with", "helpers", multiple=True, metavar="FILE", help="A module of your own that FILE imports.")
@click.option(
    "--time-limit",
    type=click.FloatRange(min=1),
    metavar="SECONDS",
    help="Stop running cases in time to report within about this long; the rest count as skipped.",
)
def command(
    file: str,
    exercise: str | None,
    form: str | None,
    output: str | None,
    language: Language,
    python: str | None,
    no_hints: bool,
    helpers: tuple[str, ...],
    time_limit: float | None,
) -> None:
    """Grade FILE (- for standard input) and explain the result.

    Exit code: 0 passed, 1 not passed, 2 wrong call or faulty exercise, 3 the grader failed.
    """
    started = time.monotonic()
    form = form or _BY_SUFFIX.get(os.path.splitext(output or "")[1].lower(), "text")
    name = "stdin" if file == "-" else os.fsencode(os.path.basename(os.path.abspath(file))).decode(errors="replace")
    with exits.explained(language):
        try:
            # The sandbox gets ready in its own process while the rest is imported.
            with Sandbox(python) as sandbox:
                from grader.cli.files import read
                from grader.exercise import catalogue
                from grader.exercise.reference import references
                from grader.grading.grade import deadline_within, grade
                from grader.model.submission import Submission

                submission = Submission(name, read(file), {Path(helper).stem: read(helper) for helper in helpers})
                path = _exercise(exercise, file, submission)
                suite = catalogue.load(path, sandbox)
                deadline = deadline_within(time_limit, started)
                result = grade(
                    suite, submission, sandbox, hints=not no_hints, deadline=deadline, right=references(path)
                )
        except Exception as error:
            # Whatever reads the report needs one also now, and must not find that of an earlier run.
            if (output or form != "text") and (reason := _why_not_graded(error)):
                _deliver(_not_graded(exercise, name, reason), form, output, language)
            raise
        _deliver(result, form, output, language)
    sys.exit({"passed": exits.OK, "failed": exits.NOT_OK, "not-graded": exits.GRADER_FAILED}[result.status])


def _exercise(exercise: str | None, file: str, submission: Submission) -> Path:
    from grader.exercise import catalogue

    if exercise:
        return catalogue.find(exercise)
    path = Path(os.path.abspath(file))
    names = [] if file == "-" else [path.stem, path.parent.name]
    return catalogue.choose(names, submission.content)


def _why_not_graded(error: Exception) -> str | None:
    """None for a wrong call, which gets no report."""
    from grader.report.wording import phrase

    if isinstance(error, ExerciseError):
        return "the exercise is faulty: " + "; ".join(map(str, error.problems))
    if isinstance(error, Refusal):
        return phrase(error.key, "en", **error.fields).bare() if error.key in _FAULTY_PACK else None
    return reason_of(error)


def _not_graded(exercise: str | None, name: str, reason: str) -> Result:
    from grader.grading.verdict import not_graded
    from grader.model.submission import Submission
    from grader.model.suite import Suite

    return not_graded(Suite(Path(exercise or "").stem, {}, ()), Submission(name, b""), "limited", reason)


def _deliver(result: Result, form: str, output: str | None, language: Language) -> None:
    from grader.cli.files import save
    from grader.report import console
    from grader.report.render import render

    colour = form == "text" and not output and console.wants_colour()
    report = render(result, form, language, colour=colour, maximum=_vpl_maximum() if form == "vpl" else None)
    if output:
        save(Path(output), report)
    else:
        console.write(report)


def _vpl_maximum() -> float | None:
    try:
        maximum = float(os.environ.get("VPL_GRADEMAX", "").replace(",", "."))
    except ValueError:
        return None
    return maximum if 0 < maximum < float("inf") else None
