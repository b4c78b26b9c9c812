"""The `grader` command. A command's module is imported only when it is used, because a student waits for it."""

import importlib
import sys
from typing import Any

import click

from grader.cli import exits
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

_FOR_STUDENTS = ("check", "list", "show", "start")


class _LazyGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        english = "--lang=en" in ctx.args or ("--lang", "en") in zip(ctx.args, ctx.args[1:], strict=False)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(exits.INTERRUPTED)  # Click's own 1 would say "graded, not passed".
        except click.UsageError as error:
            if english or ctx.invoked_subcommand not in _FOR_STUDENTS:
                raise
            with exits.explained("nl"):
                raise _in_dutch(error, ctx.invoked_subcommand) from None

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


def _in_dutch(error: click.UsageError, command: str) -> Exception:
    from grader.model.errors import Refusal

    if isinstance(error, click.MissingParameter):
        return Refusal("check.needs-file" if command == "check" else "check.needs-exercise", command=command)
    if isinstance(error, click.BadParameter) and error.param:
        choices = getattr(error.param.type, "choices", ())
        return Refusal("check.wrong-value", command=command, option=error.param.opts[0], choices=choices)
    if isinstance(error, click.NoSuchOption | click.BadOptionUsage):
        return Refusal("check.wrong-option", command=command, option=error.option_name)
    return Refusal("check.extra-words", command=command)


@click.group("grader", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="grader")
def main() -> None:
    """Grade Python exercises in a sandbox, and explain the result to a beginner."""
