"""`grader batch`: a class in, a folder of reports out."""

import errno
import math
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from grader.batch import cores
from grader.cli import exits, options
from grader.model.errors import GraderError, Refusal, reason_of
from grader.sandbox import Sandbox

if TYPE_CHECKING:
    from grader.batch.request import Request


_CLEARING_SECONDS = 5


class _Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@click.command("batch")
@click.argument("source", type=Path)
@click.option("-a", "--assignment", metavar="ASSIGNMENT", help="Mark this assignment of the course.")
@options.exercises
@click.option("--course", type=Path, metavar="FILE", help="Where -a finds the assignment. Default: ./course.yaml.")
@click.option("--decisions", type=Path, metavar="FILE", help="A CSV file of changed scores, extensions, chosen files.")
@click.option("--no-decisions", is_flag=True, help="Do not go on using the decisions of the last run.")
@click.option("-o", "--output", type=Path, metavar="DIR", help="Where to write. Default: a folder in reports/.")
@click.option(
    "-j", "--jobs", type=click.IntRange(1, cores.MOST), metavar="N", help="Workers on this machine. Default: all cores."
)
@click.option("--gradebook", type=Path, metavar="FILE", help="The LMS's grade sheet, to fill in as gradebook.csv.")
@click.option("--gradebook-column", metavar="HEADING", help="The column to fill in, where there are several.")
@click.option("--gradebook-max", type=float, metavar="POINTS", help="Its highest grade, where the sheet states none.")
@click.option("--replace-grades", is_flag=True, help="Also replace the grades that a person put in the gradebook.")
@click.option("--cluster", metavar="ADDRESS", help="Grade on the workers of this Dask scheduler.")
@options.language
@options.python
@options.no_hints
@click.option("--regrade", is_flag=True, help="Also grade what has not changed since the last run.")
@click.option("--allow-limited", is_flag=True, help="Run the students' code even where isolation is limited.")
def command(no_hints: bool, **given: Any) -> None:
    """Grade every submission in SOURCE: a folder, or the zip from an LMS.

    The same command again goes on where it stopped, and grades only what has changed.

    Exit code: 0 every submission has a grade, 2 wrong call or faulty exercise, 3 some are not graded.
    """
    started = time.monotonic()
    maximum = given["gradebook_max"]
    if not given["gradebook"] and (
        given["gradebook_column"] is not None or maximum is not None or given["replace_grades"]
    ):
        raise click.UsageError("--gradebook-column, --gradebook-max and --replace-grades need --gradebook.")
    if given["decisions"] and given["no_decisions"]:
        raise click.UsageError("Give --decisions or --no-decisions, not both.")
    if maximum is not None and not 0 < maximum < math.inf:
        raise click.BadParameter("must be more than 0.", param_hint="--gradebook-max")
    # With a cluster, --python is a path on the workers. This sandbox then runs only the instructor's own code.
    python = given["python"] if given["cluster"] is None else None
    cores.favour_throughput()
    # The sandbox starts first, and gets ready while the rest is imported.
    with exits.explained(given["language"]), Sandbox(python) as sandbox:
        from grader.batch import progress
        from grader.batch.request import Request
        from grader.batch.run import run
        from grader.batch.summary import SummaryWriter
        from grader.report import console
        from grader.report.pen import Pen

        request = Request(hints=not no_hints, **given)
        _stop_on_signals()
        try:
            with progress.bar(request.language) as show:
                finished = run(request, sandbox, progress=show)
        except _Stopped as stop:
            _give_up(request, 128 + stop.number, "batch.interrupted")
        except (GraderError, OSError) as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                _give_up(request, exits.GRADER_FAILED, "batch.disk-full")
            if isinstance(error, PermissionError) and error.filename:
                _give_up(request, exits.GRADER_FAILED, "batch.cannot-write", file=error.filename2 or error.filename)
            _give_up(request, exits.GRADER_FAILED, "batch.run-failed", reason=reason_of(error))
        pen = Pen(console.wants_colour(), console.width())
        console.write(SummaryWriter(finished, request.language, pen).text(time.monotonic() - started))
    sys.exit(exits.OK if finished.complete else exits.GRADER_FAILED)


def _stop_on_signals() -> None:
    """Each of them unwinds the run as Ctrl-C does. A second one soon after does not disturb the clearing up."""
    numbers = [signal.SIGINT, signal.SIGTERM]
    # Under `nohup`, a closed terminal is meant to change nothing.
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)

    last = -math.inf

    def stop(number: int, _: object) -> None:
        nonlocal last
        if time.monotonic() - last > _CLEARING_SECONDS:
            last = time.monotonic()
            raise _Stopped(number)

    for number in numbers:
        signal.signal(number, stop)


def _give_up(request: "Request", code: int, key: str, **fields: object) -> NoReturn:
    from grader.report import console

    console.complain(Refusal(key, path=str(request.output or "reports"), **fields), request.language)
    sys.exit(code)
