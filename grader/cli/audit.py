"""`grader audit`: do an exercise's cases catch mistakes?"""

import contextlib
import sys
from collections.abc import Callable, Iterator

import click

from grader.cli import exits, options
from grader.cli.validate import folders
from grader.model.errors import ExerciseError
from grader.sandbox import Sandbox


@click.command("audit")
@click.argument("exercise")
@click.option("--all", "everything", is_flag=True, help="List every edit that passes, not only the likeliest.")
@options.python
def command(exercise: str, everything: bool, python: str | None) -> None:
    """Grade small edits of the reference and lazy answers, and report those that wrongly pass.

    Exit code: 0 nothing wrong, 1 a proven hole, a lazy answer with full marks, too few inputs to tell or a faulty
    exercise, 2 wrong call, 3 the grader failed.
    """
    with exits.explained("en"), Sandbox(python) as sandbox:
        from grader.authoring.audit.run import audit
        from grader.authoring.audit.text import describe
        from grader.authoring.wording import harmless, problem_line
        from grader.report import console

        [path] = folders((exercise,))
        try:
            with _progress() as progress:
                found = audit(path, sandbox, progress)
            text, passed = describe(found, everything=everything), found.passed
        except ExerciseError as error:
            lines = [*map(problem_line, error.problems), f"{path}: not audited; mend the above first"]
            text, passed = "\n".join(lines) + "\n", False
        console.write(harmless(text))
    sys.exit(exits.OK if passed else exits.NOT_OK)


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str, int, int | None], None]]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
