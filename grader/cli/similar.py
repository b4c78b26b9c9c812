"""`grader similar`: which programs of a class are more alike than chance explains."""

from pathlib import Path
from typing import Any

import click

from grader.cli import exits, options


@click.command("similar")
@click.argument("source", type=Path)
@options.exercises
@click.option("-a", "--assignment", metavar="ASSIGNMENT", help="Compare the work for this assignment of the course.")
@click.option("--course", type=Path, metavar="FILE", help="Where the assignment is described. Default: course.yaml.")
@click.option(
    "--starter", "starters", type=Path, multiple=True, metavar="FILE", help="Code that everyone got; may be repeated."
)
@click.option("--earlier", type=Path, multiple=True, metavar="SOURCE", help="Another year's work; may be repeated.")
@click.option(
    "--groups", type=Path, metavar="FILE", help="A CSV file with `id` or `name`, and `group`: who may work together."
)
@click.option("-o", "--output", type=Path, metavar="DIR", help="Where to write. Default: a folder in reports/.")
@click.option("--anonymous", is_flag=True, help="Leave the names out of the page. pairs.csv has the key.")
@click.option(
    "--show", type=click.IntRange(0), default=50, show_default=True, metavar="N", help="Pairs to show side by side."
)
@click.option("--behaviour", "--behavior", is_flag=True, help="Also run the programs, and compare their wrong answers.")
@options.python
@click.option("--allow-limited", is_flag=True, help="Run the students' code even where isolation is limited.")
@options.language
def command(**given: Any) -> None:
    """Show which programs in SOURCE are more alike than chance explains. SOURCE is a folder, or the zip from an LMS.

    It writes index.html and pairs.csv, for staff only. It shows evidence, and changes no mark.

    Exit code: 0 the report is written, whatever it says; 2 wrong call or faulty exercise.
    """
    if given["behaviour"] and not (given["exercises"] or given["assignment"]):
        raise click.UsageError("--behaviour needs -e or -a.")
    with exits.explained(given["language"]):
        from grader.batch.similar.request import SimilarRequest
        from grader.batch.similar.run import run
        from grader.report import console

        console.write("".join(f"{line.plain()}\n" for line in run(SimilarRequest(**given))))
