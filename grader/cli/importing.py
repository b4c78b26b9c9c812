"""`grader import`: convert one Dodona exercise, or a tree of them."""

import sys
from collections import Counter
from pathlib import Path

import click

from grader.cli import exits, options
from grader.dodona import convert, naming, source
from grader.model.errors import reason_of
from grader.report import console
from grader.sandbox import Sandbox


@click.command("import")
@click.argument("folder", metavar="SOURCE", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The new exercise's folder; for a tree, the folder that gets one for each.",
)
@options.python
def command(folder: Path, output: Path, python: str | None) -> None:
    """Convert the Dodona exercise in SOURCE, or all exercises under it.

    Reads the suites of TESTed and of the older Python judge, and tries the teacher's solution on the result.
    Exits with 1 where something could not be carried over, or a solution does not pass.
    """
    with exits.explained("en"):
        root = folder.resolve()
        activities = list(source.activities(root))
        if not activities:
            raise click.UsageError(f"There is no Dodona exercise (a folder with a config.json) in {folder}.")
        if activities[0].folder == root:
            if convert.is_taken(output):
                raise click.UsageError(f"{output} is not empty. Nothing is overwritten, so choose another folder.")
            targets = [output]
        else:
            targets = [output / name for name in naming.folder_names([activity.label for activity in activities])]
        if not (existing := next(path for path in (output, *output.absolute().parents) if path.exists())).is_dir():
            raise click.UsageError(f"{existing} is not a folder.")
        outcomes, failed = [], False
        with Sandbox(python) as sandbox:
            for activity, target in zip(activities, targets, strict=True):
                try:
                    outcome = convert.convert(activity, target, sandbox)
                except Exception as error:
                    # One exercise must not cost a teacher the rest of the course.
                    outcome, failed = (
                        convert.ImportOutcome("not imported", f"the grader failed: {reason_of(error)}"),
                        True,
                    )
                outcomes.append(outcome)
                _say(_lines(activity.label, target, outcome))
        _say(["", _summary(outcomes)])
    if failed:
        sys.exit(exits.GRADER_FAILED)
    nothing = all(outcome.status == "skipped" for outcome in outcomes)
    sys.exit(exits.NOT_OK if nothing or any(outcome.has_problems for outcome in outcomes) else exits.OK)


def _lines(label: str, target: Path, outcome: convert.ImportOutcome) -> list[str]:
    if outcome.status != "imported":
        return [f"{label}: {outcome.status}: {outcome.reason}."]
    details = [f"Not carried over: {loss}" for loss in outcome.losses] + [f"Note: {note}" for note in outcome.remarks]
    return [f"{label}: imported into {target}", *(f"  {line}" for line in details + outcome.verdicts())]


def _summary(outcomes: list[convert.ImportOutcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    sentence = ", ".join(f"{counts[status]} {status}" for status in ("imported", "skipped", "not imported"))
    lines = [f"{sentence}."]
    if incomplete := sum(bool(outcome.losses) for outcome in outcomes):
        lines.append(f"Not all was carried over in {incomplete}; see {convert.NOTE} there.")
    if tried := [outcome for outcome in outcomes if outcome.solutions]:
        passed = sum(not any(outcome.solutions.values()) for outcome in tried)
        lines.append(f"The solution passes in {passed} of the {len(tried)} with one.")
    return " ".join(lines)


def _say(lines: list[str]) -> None:
    """The lines quote a stranger's files, which must not steer the terminal."""
    console.write("".join("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) + "\n" for line in lines))
