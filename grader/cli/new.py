"""`grader new`: a short, working exercise to start from."""

import click

from grader.cli import exits


@click.command("new")
@click.argument("name")
@click.option(
    "--kind",
    type=click.Choice(["function", "program", "class"]),
    default="function",
    show_default=True,
    help="What students have to write.",
)
def command(name: str, kind: str) -> None:
    """Write a short, working exercise in exercises/NAME. Nothing is ever overwritten."""
    with exits.explained("en"):
        from grader.authoring.new import create
        from grader.report import console

        files = create(name, kind)
        folder = files[0].parent.as_posix()
        typed = f'"{folder}"' if " " in folder else folder
        listed = "".join(f"  {file.as_posix()}\n" for file in files)
        console.write(
            f"Wrote\n{listed}Make them your own, then run\n  grader validate {typed}\n  grader audit {typed}\n"
        )
