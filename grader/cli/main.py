"""The `grader` command. A command's module is imported only when it is used, because a student waits for it."""

import importlib
import sys
from typing import Any

import click

from grader.cli import exits
from grader.model.errors import Refusal
from grader.version import VERSION

# A command is one line here: its name, its module in this package (which defines `command`), and its line in --help.
# A wrong call of a student's command is explained in Dutch.
FOR_STUDENTS = {
    "check": ("check", "Grade one file and explain the result."),
    "list": ("listing", "List the exercises."),
    "show": ("show", "Show an exercise's statement."),
    "start": ("start", "Write a starter file for an exercise."),
    "submit": ("submit", "Hand files in to your course's site."),
}
FOR_STAFF = {
    "batch": ("batch", "Grade a whole class from a folder or an LMS download."),
    "similar": ("similar", "Show which programs of a class are more alike than chance explains."),
    "serve": ("serve", "Run the site where students work and submit."),
    "people": ("people", "Add people to the site, and print their links."),
    "worker": ("worker", "Grade for a site from another process or machine."),
    "backup": ("backup", "Write all of a site's data to one file, while it runs."),
    "restore": ("restore", "Make a site from a backup."),
    "new": ("new", "Write a short, working exercise to start from."),
    "validate": ("validate", "List every problem of exercises, or of a course."),
    "audit": ("audit", "Find out whether an exercise's cases catch mistakes."),
    "pack": ("pack", "Pack an exercise for students or for a platform."),
    "import": ("importing", "Convert Dodona exercises."),
    "schema": ("schema", "Print the JSON Schema of an exercise, a course or a result."),
    "doctor": ("doctor", "Try the sandbox's guards and say which hold."),
}
COMMANDS = FOR_STUDENTS | FOR_STAFF


class _LazyGroup(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        english = "--lang=en" in ctx.args or ("--lang", "en") in zip(ctx.args, ctx.args[1:], strict=False)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            sys.exit(exits.INTERRUPTED)  # Click's own 1 would say "graded, not passed".
        except click.UsageError as error:
            if english or ctx.invoked_subcommand not in FOR_STUDENTS:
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
        for heading, commands in (("Commands for students", FOR_STUDENTS), ("Commands for staff", FOR_STAFF)):
            with formatter.section(heading):
                formatter.write_dl([(name, summary) for name, (_, summary) in commands.items()])


def _in_dutch(error: click.UsageError, command: str) -> Exception:
    if isinstance(error, click.MissingParameter):
        if isinstance(error.param, click.Option):
            return Refusal("check.needs-option", command=command, option=error.param.opts[0])
        is_exercise = error.param and error.param.name == "exercise"
        return Refusal("check.needs-exercise" if is_exercise else "check.needs-file", command=command)
    if isinstance(error, click.BadParameter) and error.param:
        choices = getattr(error.param.type, "choices", ())
        return Refusal("check.wrong-value", command=command, option=error.param.opts[0], choices=choices)
    if isinstance(error, click.NoSuchOption | click.BadOptionUsage):
        return Refusal("check.wrong-option", command=command, option=error.option_name)
    return Refusal("check.extra-words", command=command)


@click.group("grader", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="grader")
def run() -> None:
    """Grade Python exercises in a sandbox, and explain the result to a beginner."""
