"""A backup is a zip with each table's rows, the migrations that shaped them, and the course's files.

It does not depend on the kind of database. A later release restores it by taking its empty database back to those
migrations, filling that, and migrating forward again: so every migration must be reversible.
"""

import contextlib
import io
import itertools
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from grader.model.base import Data
from grader.model.errors import Refusal
from grader.version import VERSION
from grader.web import data
from grader.web.models import Member

_INDEX, _COURSE = "grader-backup.json", "course"
_LEFT_OUT = "sessions"
"""An app. Sessions are signed with the data folder's secret, which stays where it is."""


class BackupIndex(Data, frozen=True):
    format: int
    version: str
    made: datetime
    url: str
    migrations: list[tuple[str, str]]
    rows: dict[str, int]
    """By the model's label."""

    def described(self) -> str:
        people, work = self.rows["web.member"], self.rows["web.storedsubmission"]
        return f"{people} {'person' if people == 1 else 'people'} and {work} submission{'s' * (work != 1)}"


def write(path: Path) -> BackupIndex:
    """Whole or not at all. It replaces an earlier backup, and no other file."""
    if path.exists():
        try:
            with _opened(path):
                pass
        except Refusal:
            raise Refusal("teaching.backup-in-the-way", path=str(path)) from None
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
            draft = Path(scratch, "draft")
            draft.touch(0o600)
            with draft.open("wb") as file:
                with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                    index = _fill(archive)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise Refusal("teaching.backup-unwritable", path=str(path), reason=error.strerror) from None
    return index


def _fill(archive: zipfile.ZipFile) -> BackupIndex:
    rows = {}
    with _snapshot():
        migrations = MigrationExecutor(connection).loader.graph.leaf_nodes()
        for model in apps.get_models(include_auto_created=True):
            if model._meta.app_label != _LEFT_OUT:
                label = model._meta.label_lower
                rows[label] = 0
                with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as table:
                    for row in model.objects.order_by("pk").values().iterator(50):
                        table.write(msgspec.json.encode(row) + b"\n")
                        rows[label] += 1
    course: Path = settings.COURSE_FILE
    for path in filter(Path.is_file, map(Path, data.course_files(course))):
        archive.write(path, f"{_COURSE}/{'course.yaml' if path == course else path.relative_to(course.parent)}")
    index = BackupIndex(1, VERSION, timezone.now(), data.read(settings.DATA_FOLDER, data.ADDRESS), migrations, rows)
    archive.writestr(_INDEX, msgspec.json.format(msgspec.json.encode(index)))
    return index


@contextlib.contextmanager
def _snapshot() -> Iterator[None]:
    """Every table as it is at one moment. Django's own transaction would keep SQLite's writers waiting."""
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def restore(path: Path) -> BackupIndex:
    with _opened(path) as (archive, index):
        executor = MigrationExecutor(connection)
        if index.format != 1 or not set(index.migrations) <= executor.loader.graph.nodes.keys():
            raise Refusal("teaching.backup-newer", version=index.version)
        if Member.objects.exists():
            raise Refusal("teaching.site-not-empty")
        if archive.testzip():
            raise zipfile.BadZipFile
        try:
            _load(archive, index, executor)
        finally:
            call_command("migrate", verbosity=0, skip_checks=True)
        if index.url and not data.read(settings.DATA_FOLDER, data.ADDRESS):
            data.write(settings.DATA_FOLDER, data.ADDRESS, index.url)
        if not settings.COURSE_FILE.exists():
            _restore_course(archive, settings.COURSE_FILE)
    return index


def _load(archive: zipfile.ZipFile, index: BackupIndex, executor: MigrationExecutor) -> None:
    known = {app for app, _ in index.migrations}
    later = [(app, None) for app in sorted(executor.loader.migrated_apps - known)]
    executor.migrate([*later, *index.migrations])
    as_then = executor.loader.project_state(index.migrations).apps
    tables = [as_then.get_model(label) for label in index.rows]
    # References are checked at the commit, so the order of the tables does not matter.
    with transaction.atomic(), connection.cursor() as cursor:
        for model in tables:
            model.objects.all().delete()  # A site without people has already stored its course.
        for model in tables:
            with archive.open(f"tables/{model._meta.label_lower}.jsonl") as table:
                rows = (_row(model, line) for line in io.BufferedReader(table))  # type: ignore[type-var]
                while some := list(itertools.islice(rows, 50)):
                    model.objects.bulk_create(some)
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _row(model: Any, line: bytes) -> models.Model:
    """A field's `to_python` reads JSON's text for a moment or for bytes."""
    values = msgspec.json.decode(line)
    return model(**{each.attname: each.to_python(values[each.attname]) for each in model._meta.concrete_fields})  # type: ignore[no-any-return]


def _restore_course(archive: zipfile.ZipFile, course: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        archive.extractall(scratch, [name for name in archive.namelist() if name.startswith(f"{_COURSE}/")])
        root = Path(scratch, _COURSE)
        for path in filter(Path.is_file, root.rglob("*")):
            target = course if path == root / "course.yaml" else course.parent / path.relative_to(root)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(path.read_bytes())


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, BackupIndex]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if _INDEX not in archive.namelist():
                raise zipfile.BadZipFile
            yield archive, msgspec.json.decode(archive.read(_INDEX), type=BackupIndex)
    except (zipfile.BadZipFile, zlib.error, msgspec.DecodeError, EOFError):
        raise Refusal("teaching.no-backup", path=str(path)) from None
    except OSError as error:
        raise Refusal("lms.cannot-read", path=error.filename or str(path), reason=error.strerror) from None
