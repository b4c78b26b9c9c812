"""`grader start`: a file to begin from."""

import os
import re
from pathlib import Path

import click

from grader.cli import exits, options
from grader.model.base import Language
from grader.model.errors import Refusal
from grader.sandbox import Sandbox


@click.command("start")
@click.argument("exercise")
@click.option("-o", "--output", metavar="PATH", help="A file, a folder, or - for standard output. Default: NAME.py.")
@options.language
def command(exercise: str, output: str | None, language: Language) -> None:
    """Write a starter file for EXERCISE, with its examples as doctests. Never overwrites a file."""
    with exits.explained(language), Sandbox() as sandbox:
        from grader.grading import catalog
        from grader.report import console
        from grader.report.starter import starter
        from grader.report.wording import phrase

        suite = catalog.load(catalog.find(exercise), sandbox)
        text = starter(suite, language)
        if output == "-":
            console.write(console.Document(text))
            return
        path = Path(output or ".")
        if os.path.isdir(path) or (output or "").endswith(("/", os.sep)):
            # A pack chooses its own name.
            path /= re.sub(r"[^\w-]+", "_", suite.name).lstrip("-") + ".py"
        _create(path, text)
        check = f"grader check {_quoted(str(path))} -e {_quoted(exercise)}"
        console.write(phrase("exercise.started", language, path=str(path), command=check).plain() + "\n")


def _create(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        if os.path.lexists(path):
            raise Refusal("exercise.exists", path=str(path)) from None
        raise Refusal("exercise.unwritable", path=str(path), reason=error.strerror) from None


def _quoted(argument: str) -> str:
    """Double quotes work in every shell that students use."""
    return argument if re.fullmatch(r"[\w./\\:-]+", argument) else f'"{argument}"'
