"""`grader show`: an exercise's statement."""

from pathlib import Path

import click

from grader.cli import exits, options
from grader.cli.files import save
from grader.model.base import Language
from grader.sandbox import Sandbox

_PAGES = (".html", ".htm")


@click.command("show")
@click.argument("exercise")
@click.option(
    "-f", "--format", "form", type=click.Choice(["text", "html"]), help="Default: text, or what -o's ending says."
)
@click.option("-o", "--output", type=Path, metavar="PATH", help="Write it here instead of to standard output.")
@options.language
def command(exercise: str, form: str | None, output: Path | None, language: Language) -> None:
    """Show the statement of EXERCISE or, where it has none, its examples."""
    with exits.explained(language), Sandbox() as sandbox:
        from grader.exercise import catalogue
        from grader.report import console, statement

        path = catalogue.find(exercise)
        suite = catalogue.load(path, sandbox)
        if form == "html" or (not form and output and output.suffix.lower() in _PAGES):
            text: str = console.Document(statement.page(suite, language, path))
        else:
            colour = not output and console.wants_colour()
            text = statement.terminal(suite, language, colour=colour, width=console.width())
        if output:
            save(output, text)
        else:
            console.write(text)
