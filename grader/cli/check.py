"""`grader check`: one file in, one report out."""

import os
import sys
import time
from pathlib import Path

import click

from grader.cli import exits, options
from grader.model.base import Language
from grader.report.formats import FORMATS
from grader.sandbox import Sandbox

_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".xml": "junit"}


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
    deadline = time_limit and time.monotonic() + time_limit * 0.8
    form = form or _BY_SUFFIX.get(os.path.splitext(output or "")[1].lower(), "text")
    # The sandbox starts first, and gets ready while the rest is imported.
    with exits.explained(language), Sandbox(python) as sandbox:
        from grader.cli.files import read, save
        from grader.exercise import catalogue
        from grader.grading.grade import grade
        from grader.model.submission import Submission
        from grader.report import console
        from grader.report.render import render

        path = Path(os.path.abspath(file))
        name = "stdin" if file == "-" else os.fsencode(path.name).decode(errors="replace")
        submission = Submission(name, read(file), {Path(helper).stem: read(helper) for helper in helpers})
        hints = [] if file == "-" else [path.stem, path.parent.name]
        suite = catalogue.load(
            catalogue.find(exercise) if exercise else catalogue.choose(hints, submission.content), sandbox
        )
        result = grade(suite, submission, sandbox, hints=not no_hints, deadline=deadline)
        colour = form == "text" and not output and console.wants_colour()
        report = render(result, form, language, colour=colour, maximum=_vpl_maximum() if form == "vpl" else None)
        if output:
            save(Path(output), report, keep=tuple(os.path.basename(given).lower() for given in (file, *helpers)))
        else:
            console.write(report)
    sys.exit({"passed": exits.OK, "failed": exits.NOT_OK, "not-graded": exits.GRADER_FAILED}[result.status])


def _vpl_maximum() -> float | None:
    try:
        maximum = float(os.environ.get("VPL_GRADEMAX", "").replace(",", "."))
    except ValueError:
        return None
    return maximum if 0 < maximum < float("inf") else None
