"""The `grader` command. A command's module is imported only when it is used, because a student waits for it."""

import importlib

import click

from grader.version import VERSION

# Name: its module in this package, whose `command` it is, and its line in `grader --help`.
COMMANDS = {
    "check": ("check", "Grade one file and explain the result."),
    "batch": ("batch", "Grade a whole class from a folder or an LMS download."),
    "list": ("listing", "List the exercises."),
    "show": ("show", "Show an exercise's statement."),
    "start": ("start", "Write a starter file for an exercise."),
    "doctor": ("doctor", "Try the sandbox's guards and say which hold."),
    "new": ("new", "Write a short, working exercise to start from."),
    "validate": ("validate", "List every problem of one or more exercises."),
    "audit": ("audit", "Find out whether an exercise's cases catch mistakes."),
    "pack": ("pack", "Pack an exercise for students or for a platform."),
    "import": ("importing", "Convert Dodona exercises."),
    "schema": ("schema", "Print the JSON Schema of an exercise or a result."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"grader.cli.{COMMANDS[cmd_name][0]}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])


@click.group("grader", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="grader")
def main() -> None:
    """Grade Python exercises in a sandbox, and explain the result to a beginner."""
