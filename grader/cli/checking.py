"""What `grader check` does, apart from its options, so that a plain call need not wait for Click."""

import os
import time
from typing import TYPE_CHECKING

from grader.cli import exits
from grader.sandbox import Sandbox

if TYPE_CHECKING:
    from grader.model.base import Language

_BY_SUFFIX = {".html": "html", ".htm": "html", ".md": "markdown", ".json": "json", ".xml": "junit"}


def check(
    file: str,
    exercise: str | None = None,
    form: str | None = None,
    output: str | None = None,
    language: "Language" = "nl",
    python: str | None = None,
    no_hints: bool = False,
    helpers: tuple[str, ...] = (),
    time_limit: float | None = None,
) -> int:
    """Returns the exit code."""
    deadline = time_limit and time.monotonic() + time_limit * 0.8
    form = form or _BY_SUFFIX.get(os.path.splitext(output or "")[1].lower(), "text")
    # The sandbox starts first, and gets ready while the rest is imported.
    with exits.explained(language), Sandbox(python) as sandbox:
        from pathlib import Path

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
    return {"passed": exits.OK, "failed": exits.NOT_OK, "not-graded": exits.GRADER_FAILED}[result.status]


def _vpl_maximum() -> float | None:
    try:
        maximum = float(os.environ.get("VPL_GRADEMAX", "").replace(",", "."))
    except ValueError:
        return None
    return maximum if 0 < maximum < float("inf") else None
