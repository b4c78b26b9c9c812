"""`grader list`: the exercises that can be named."""

import click

from grader.cli import exits, options
from grader.model.base import Language, in_language
from grader.model.errors import ExerciseError, Refusal


@click.command("list")
@options.language
def command(language: Language) -> None:
    """List the exercises in ./exercises and the bundled ones, each with its title and its parts."""
    with exits.explained(language):
        from grader.exercise import catalogue
        from grader.report import console
        from grader.report.message import visible
        from grader.report.pen import Pen
        from grader.report.wording import phrase

        pen = Pen(console.wants_colour(), console.width())
        exercises = dict(sorted(catalogue.available().items()))
        width = max((len(visible(name)) for name in exercises), default=0)
        lines, sound = [], []
        for name, path in exercises.items():
            try:
                summary = catalogue.summary(path)
            except (ExerciseError, Refusal, OSError):
                about = pen.paint(phrase("exercise.faulty", language, name=name), "failed")
            else:
                parts = pen.paint(visible(f"({', '.join(summary.parts)})"), "dim")
                about = f"{visible(in_language(summary.title, language) or name)} {parts}"
                sound.append(name)
            lines.append(f"{pen.paint(visible(name).ljust(width), 'bold')}  {about}")
        if sound:
            lines += ["", pen.wrap(phrase("exercise.next", language, name=sound[0]))]
        console.write("\n".join(lines or [phrase("exercise.none", language).plain()]) + "\n")
