"""`grader worker`: grades for a site that `grader serve` runs elsewhere."""

import signal
from pathlib import Path

import click

from grader.cli import exits, site_options


@click.command("worker")
@site_options.course
@site_options.data
@click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 256),
    metavar="N",
    help="Workers; one more is kept free for verdicts. Default: one per core.",
)
def command(course: Path, data: Path | None, jobs: int | None) -> None:
    """Grade what is submitted to the site.

    On another machine than the site's, set DATABASE_URL to the same PostgreSQL database.
    """
    with exits.explained("en"):
        site_options.check_installed()
        site_options.check_course(course, data)
        site_options.stop_calmly()
        from grader.batch import cores
        from grader.web import isolation, start
        from grader.web.supervisor import Supervisor

        start.open_site(course, data)
        isolation.sandbox(allow_limited=False).close()
        from grader.web import edition

        waits = "" if edition.refresh() else " They wait until `grader serve`, of this version, has loaded the course."
        with Supervisor(jobs or cores.usable()):
            click.echo(f"The workers are running.{waits} Ctrl-C stops them.")
            signal.pause()
