"""`grader backup`: all of a site's data in one file."""

from pathlib import Path

import click

from grader.cli import exits, site_options
from grader.model.errors import Refusal


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False))
@site_options.course
@site_options.data
def command(file: Path, course: Path, data: Path | None) -> None:
    """Write the site's database, as it is at one moment, and the course's files to the zip FILE.

    The site can go on running. FILE holds all work and marks, so only you can read it.
    """
    with exits.explained("en"):
        site_options.check_installed()
        site_options.check_course(course, data)
        from grader.web import data as data_folder
        from grader.web import start

        folder = data or course.parent / data_folder.DEFAULT
        if not data_folder.read(folder, data_folder.SECRET):
            raise Refusal("teaching.no-site", path=str(folder))
        start.open_site(course, data)
        from grader.web.staff import backup

        click.echo(f"Wrote {file}: {backup.write(file).described()}.")
