"""`grader start`: a file to begin from."""

import contextlib
import os
import re
from pathlib import Path, PurePosixPath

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
    """Write a starter file for EXERCISE, with its examples as doctests and the files that they read.

    Never overwrites a file.
    """
    with exits.explained(language), Sandbox() as sandbox:
        from grader.exercise import catalogue
        from grader.report import console
        from grader.report.starter import given_files, starter
        from grader.report.wording import phrase

        suite = catalogue.load(catalogue.find(exercise), sandbox)
        text = starter(suite, language)
        if output == "-":
            console.write(console.Document(text))
            return
        path = Path(output or ".")
        if os.path.isdir(path) or (output or "").endswith(("/", os.sep)):
            # The name may come from a pack, which could put a path in it.
            path /= re.sub(r"[^\w-]+", "_", suite.name).lstrip("-") + ".py"
        _create(path, text)
        check = f"grader check {_quoted(str(path))} -e {_quoted(exercise)}"
        console.write(phrase("exercise.started", language, path=str(path), command=check).plain() + "\n")
        if names := [name for name, content in given_files(suite).items() if _put(path.parent, name, content)]:
            console.write(phrase("students.given-files", language, names=names).plain() + "\n")


def _put(folder: Path, name: str, content: bytes) -> bool:
    """Whether it was written. A pack chooses the names, so they must stay in the folder, and in plain sight."""
    parts = PurePosixPath(name).parts
    if not parts or any(re.search(r"^[./]|[\\:\0]", part) for part in parts):
        return False
    path = folder.joinpath(*parts)
    with contextlib.suppress(OSError, UnicodeError):
        if path.resolve().is_relative_to(folder.resolve()):
            path.parent.mkdir(parents=True, exist_ok=True)
            with open(path, "xb") as file:
                file.write(content)
            return True
    return False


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
