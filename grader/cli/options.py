"""The options that several commands share."""

import click

exercise = click.option(
    "-e",
    "--exercise",
    metavar="EXERCISE",
    help="A folder, a student pack, or a name from `grader list`. Default: follows from the file.",
)
exercises = click.option(
    "-e",
    "--exercise",
    "exercises",
    multiple=True,
    metavar="EXERCISE",
    help="Instead of -a: a folder, a pack or a name from `grader list`. Can be repeated. Default: each file's own.",
)
language = click.option(
    "--lang", "language", type=click.Choice(["nl", "en"]), default="nl", show_default=True, help="Language to write in."
)
python = click.option(
    "--python", metavar="PATH", help="The Python (3.10 or later) that runs the code. Default: the grader's own."
)
no_hints = click.option("--no-hints", is_flag=True, help="Do not search for line hints.")
