"""What each of the site's commands does first: make the data folder, set Django up and migrate."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import django
from django.core.management import call_command
from django.db import DatabaseError, connection

from grader.model.errors import Refusal
from grader.web import data

_MIGRATION_LOCK = 0x6E616B696A6B


def open_site(course: Path, folder: Path | None, url: str | None = None) -> None:
    """Once in a process. Without `url`, the address is the one that `serve` last had."""
    folder = (folder or course.parent / data.DEFAULT).absolute()
    os.environ.update(GRADER_COURSE=str(course.absolute()), GRADER_DATA=str(folder), GRADER_URL=url or "")
    scheme = os.environ.get("DATABASE_URL", "").partition(":")[0]
    if scheme not in ("", "postgres", "postgresql"):
        raise Refusal("serve.database-kind")
    with data.prepared(folder):
        set_up_django()
        try:
            _migrate()
        except DatabaseError as error:
            raise Refusal("serve.database-unreachable", reason=str(error).strip()) from None


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "grader.web.settings"
    django.setup()


def public_url(text: str) -> str:
    """As a browser writes it in an Origin header."""
    try:
        url = urlsplit(text.strip())
        port = url.port
    except ValueError:
        raise Refusal("serve.wrong-url", url=text) from None
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/") or url.query or url.username:
        raise Refusal("serve.wrong-url", url=text)
    host = f"[{url.hostname}]" if ":" in url.hostname else url.hostname
    return f"{url.scheme}://{host}" + ("" if port in (None, {"http": 80, "https": 443}[url.scheme]) else f":{port}")


def _migrate() -> None:
    from django.db.migrations.executor import MigrationExecutor

    with _alone():
        executor = MigrationExecutor(connection)
        if set(executor.loader.applied_migrations) - set(executor.loader.disk_migrations):
            raise Refusal("serve.database-newer")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextlib.contextmanager
def _alone() -> Iterator[None]:
    """The data folder's lock does not reach a worker that starts on another machine."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
    try:
        yield
    finally:
        connection.close()
