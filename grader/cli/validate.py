"""`grader validate`: every problem of one or more exercises."""

import sys
from pathlib import Path

import click

from grader.cli import exits, options
from grader.model.errors import Refusal
from grader.sandbox import Sandbox


@click.command("validate")
@click.argument("exercises", nargs=-1, required=True, metavar="EXERCISE...")
@options.python
def command(exercises: tuple[str, ...], python: str | None) -> None:
    """List every problem of each EXERCISE, with file and line.

    Exit code: 0 nothing wrong, 1 problems found, 2 wrong call, 3 the grader failed.
    """
    faulty = False
    with exits.explained("en"), Sandbox(python) as sandbox:
        from grader.authoring.validate.run import validate
        from grader.authoring.wording import counted, harmless, problem_line
        from grader.report import console

        for path in folders(exercises):
            problems, notes, suite = validate(path, sandbox)
            lines = [*map(problem_line, problems), *(problem_line(note, "note: ") for note in notes)]
            if problems or not suite:
                faulty = True
                lines.append(f"{path}: {counted(len(problems), 'problem')}")
            else:
                cases = counted(sum(len(part.cases) for part in suite.parts), "case")
                lines.append(f"{path}: ok ({counted(len(suite.parts), 'part')}, {cases})")
            console.write(harmless("\n".join(lines)) + "\n")
    sys.exit(exits.NOT_OK if faulty else exits.OK)


def folders(exercises: tuple[str, ...]) -> list[Path]:
    """Where their authors' files are. Among several, a loose file is passed over, as `exercises/*` may name one."""
    from grader.exercise import catalogue

    loose = [name for name in exercises if Path(name).is_file() and Path(name).suffix not in (".yaml", ".zip")]
    paths = [catalogue.find(name) for name in [name for name in exercises if name not in loose] or exercises]
    for path in paths:
        if not (path / "exercise.yaml").is_file():
            raise Refusal("authoring.is-pack", path=str(path))
    return list(dict.fromkeys(paths))
