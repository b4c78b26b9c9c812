"""`grader check`: one file in, one report out."""

import os
import sys
import time
from pathlib import Path

import click

from grader.cli import exits, options
from grader.cli.saving import save
from grader.model.base import Language
from grader.model.errors import Refusal
from grader.sandbox import Sandbox

FORMATS = ("text", "html", "markdown", "json", "junit", "gradescope", "vpl", "coderunner", "dodona")
_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".xml": "junit"}


@click.command("check")
@click.argument("file")
@options.exercise
@click.option("-f", "--format", "form", type=click.Choice(FORMATS), help="Default: text, or what -o's ending says.")
@click.option("-o", "--output", type=Path, metavar="PATH", help="Write the report here instead of to standard output.")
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
    output: Path | None,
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
    form = form or _BY_SUFFIX.get(output.suffix.lower() if output else "", "text")
    # The sandbox starts first, and gets ready while the rest is imported.
    with exits.explained(language), Sandbox(python) as sandbox:
        from grader.grading import catalog
        from grader.grading.grade import grade
        from grader.model.submission import Submission
        from grader.report import console
        from grader.report.render import render

        path = Path(os.path.abspath(file))
        name = "stdin" if file == "-" else os.fsencode(path.name).decode(errors="replace")
        submission = Submission(name, _read(file), {Path(helper).stem: _read(helper) for helper in helpers})
        hints = [] if file == "-" else [path.stem, path.parent.name]
        suite = catalog.load(catalog.find(exercise) if exercise else catalog.choose(hints, submission.content), sandbox)
        result = grade(suite, submission, sandbox, hints=not no_hints, deadline=deadline)
        colour = form == "text" and not output and console.wants_colour()
        report = render(result, form, language, colour=colour, maximum=_vpl_maximum() if form == "vpl" else None)
        if output:
            save(output, report, keep=tuple(os.path.basename(given).lower() for given in (file, *helpers)))
        else:
            console.write(report)
    sys.exit({"passed": exits.OK, "failed": exits.NOT_OK, "not-graded": exits.GRADER_FAILED}[result.status])


def _read(file: str) -> bytes:
    from grader.grading.source import MAX_NOTEBOOK_BYTES

    if file == "-":
        return sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1) if sys.stdin else b""
    if os.path.isdir(file):
        raise Refusal("check.is-folder", path=file)
    try:
        with open(file, "rb") as stream:
            return stream.read(MAX_NOTEBOOK_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        # Windows hides the ending that Notepad adds.
        close = next((file + ending for ending in (".py", ".txt", ".py.txt") if os.path.isfile(file + ending)), None)
        raise Refusal("check.no-file", path=file, close=close) from None
    except OSError as error:
        raise Refusal("check.unreadable", path=file, reason=error.strerror) from None


def _vpl_maximum() -> float | None:
    try:
        maximum = float(os.environ.get("VPL_GRADEMAX", "").replace(",", "."))
    except ValueError:
        return None
    return maximum if 0 < maximum < float("inf") else None
