"""What the site's commands share."""

import importlib.util
import signal
import sys
from pathlib import Path

import click

from grader.model.errors import Refusal

course = click.option(
    "--course",
    type=click.Path(path_type=Path),
    default="course.yaml",
    show_default=True,
    metavar="FILE",
    help="The course.",
)
data = click.option(
    "--data",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Holds the database and the keys, and is made when it is missing. Default: site-data beside the course.",
)


def check_installed() -> None:
    if sys.platform == "win32":
        raise Refusal("serve.windows")
    needed = ("django", "django_ace", "dj_database_url", "pylti1p3", "waitress", "whitenoise")
    if not all(map(importlib.util.find_spec, needed)):
        raise Refusal("serve.not-installed")


def check_course(course: Path, data: Path | None) -> None:
    """A command that is typed in the wrong folder must not start an empty site there."""
    if data is None and not course.is_file():
        raise Refusal("serve.no-course", path=str(course))


def stop_calmly() -> None:
    """A service manager's signal then unwinds the command, which stops the workers."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
