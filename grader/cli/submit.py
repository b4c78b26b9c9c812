"""`grader submit`: hands files in to a course's site, and shows the feedback."""

import os
import sys
from pathlib import Path

import click
import msgspec

from grader.cli import exits, files, options
from grader.cli.site_client import ListedAssignment, SiteClient
from grader.code.decoding import decode
from grader.exercise import catalogue
from grader.model import text
from grader.model.base import Language
from grader.model.errors import Refusal
from grader.model.result import Result
from grader.report import console, wording
from grader.report.render import render


@click.command("submit")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True)
@click.option("--to", "url", required=True, metavar="URL", envvar="GRADER_SITE", help="The site's address.")
@click.option("-a", "--assignment", help="Needed where several open assignments have the exercise.")
@click.option("-e", "--exercise", help="Default: follows from the file.")
@click.option("-f", "--format", "form", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--no-wait", is_flag=True, help="End as soon as the site has the work.")
@options.language
def command(
    paths: tuple[str, ...],
    url: str,
    assignment: str | None,
    exercise: str | None,
    form: str,
    no_wait: bool,
    language: Language,
) -> None:
    """Hand in FILE, with any modules of your own that it imports. Your token is read from GRADER_TOKEN.

    Exit code: 0 passed, or received without feedback; 1 not passed; 2 not handed in; 3 handed in but not graded.
    """
    with exits.explained(language):
        site = SiteClient(url, os.environ.get("GRADER_TOKEN", ""), language)
        contents = _read(paths, language)
        assignment, exercise = _choose(site.assignments(), assignment, exercise, paths, contents)
        receipt = site.submit(assignment, exercise, {name: text.decode(each)[0] for name, each in contents.items()})

        def tell(key: str, /, **fields: object) -> None:
            click.echo(wording.phrase(f"serve.{key}", language, **fields).bare(), err=form == "json")

        tell("handed-in", exercise=exercise, assignment=assignment, url=receipt.url)
        if receipt.too_late:
            tell("too-late")
        if no_wait:
            return
        outcome = site.wait(receipt.id)
        if outcome is None:
            tell("no-answer-yet")
            sys.exit(exits.GRADER_FAILED)
        if outcome.result is None:
            tell("withheld")
            return
        result = msgspec.convert(outcome.result, Result)
        console.write(render(result, form, language, colour=form == "text" and console.wants_colour()))
        if outcome.mark:
            tell("your-mark", **msgspec.structs.asdict(outcome.mark))
    sys.exit({"passed": exits.OK, "failed": exits.NOT_OK, "not-graded": exits.GRADER_FAILED}[result.status])


def _read(paths: tuple[str, ...], language: Language) -> dict[str, bytes]:
    contents = {}
    for path in dict.fromkeys(paths):
        name = "stdin.py" if path == "-" else os.fsencode(Path(path).name).decode(errors="replace")
        if name in contents:
            raise Refusal("site.same-file-name")
        contents[name] = files.read(path)
        for finding in decode(contents[name]).findings:
            if finding.code == "not-python":
                raise Refusal("serve.not-code", path=path, reason=wording.message(finding, None, language))
    return contents


def _choose(
    listed: list[ListedAssignment],
    assignment: str | None,
    exercise: str | None,
    paths: tuple[str, ...],
    contents: dict[str, bytes],
) -> tuple[str, str]:
    """Never a guess between two."""
    candidates = [each for each in listed if assignment in (None, each.name)]
    if not candidates:
        raise Refusal("serve.which-assignment", name=assignment, known=[each.name for each in listed])
    summaries = {summary.name: summary for each in candidates for summary in each.exercises}
    if exercise is None:
        hints = [*(Path(path).stem for path in paths), Path(paths[0]).absolute().parent.name]
        fitting = catalogue.identify(hints, next(iter(contents.values())), summaries)
        fitting = fitting or (list(summaries) if assignment else [])
        exercise = fitting[0] if len(fitting) == 1 else None
    if exercise is None or exercise not in summaries:
        raise Refusal("serve.which-exercise", name=exercise, known=list(summaries))
    names = [each.name for each in candidates if any(summary.name == exercise for summary in each.exercises)]
    if len(names) > 1:
        raise Refusal("serve.which-assignment", name=None, known=names)
    return names[0], exercise
