"""`grader check`: one file in, one report out."""

import sys
from typing import Any

import click

from grader.cli import options
from grader.cli.checking import check
from grader.report.formats import FORMATS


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
def command(**given: Any) -> None:
    """Grade FILE (- for standard input) and explain the result.

    Exit code: 0 passed, 1 not passed, 2 wrong call or faulty exercise, 3 the grader failed.
    """
    sys.exit(check(**given))
