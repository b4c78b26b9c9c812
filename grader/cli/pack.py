"""`grader pack`: an exercise as one zip, for students or for a platform."""

import os
from pathlib import Path

import click

from grader import spec
from grader.authoring import students
from grader.cli import exits
from grader.grading import catalog
from grader.model.errors import Refusal
from grader.sandbox import Sandbox


@click.command("pack")
@click.argument("exercise")
@click.option("--for", "target", type=click.Choice(["students"]), required=True, help="Who or what gets the pack.")
@click.option("-o", "--output", type=Path, metavar="PATH", help="The zip to write. Default: NAME.zip")
def command(exercise: str, target: str, output: Path | None) -> None:
    """Pack EXERCISE with its cases already built, and without its reference."""
    with exits.explained("en"), Sandbox() as sandbox:
        path = catalog.find(exercise)
        suite = catalog.load(path, sandbox)
        reference = spec.load(path).reference if os.path.isfile(path / "exercise.yaml") else None
        content = students.pack(suite, reference)
        output = output or Path(f"{suite.name}.zip")
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            output.write_bytes(content)
        except OSError as error:
            raise Refusal("check.unwritable", path=str(output), reason=error.strerror) from None
        click.echo(f"Wrote {output}")
