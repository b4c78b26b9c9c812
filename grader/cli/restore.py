"""`grader restore`: a site from a backup."""

from pathlib import Path

import click

from grader.cli import exits, site_options


@click.command("restore")
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@site_options.course
@site_options.data
def command(file: Path, course: Path, data: Path | None) -> None:
    """Fill an empty data folder, or the empty database of DATABASE_URL, from a FILE that `grader backup` wrote.

    Where there is no course file yet, the course's files come back too. Nothing is overwritten. Links and tokens work
    as before. Start the site afterwards.
    """
    with exits.explained("en"):
        site_options.check_installed()
        from grader.web import start

        start.open_site(course, data)
        from grader.web.staff import backup

        had_course = course.exists()
        click.echo(f"Restored {backup.restore(file).described()}.")
        if course.exists():
            click.echo(f"{course} was there, and stays as it is." if had_course else f"The course is in {course}.")
