"""All that the site holds of one student, to hand over or to erase. Both follow the tables' own references."""

import tempfile
import zipfile
from collections.abc import Iterator
from typing import Any

import msgspec
from django.apps import apps
from django.db import connection, models, transaction
from django.db.models import QuerySet
from django.http import FileResponse, HttpResponse, HttpResponseRedirect

from grader.lms.spelling import safe_name
from grader.model.result import for_student
from grader.web import pages, sql
from grader.web.models import Credential, Member, QueuedJob, StoredResult, StoredSubmission
from grader.web.models.submissions import as_json
from grader.web.staff import log, lookup
from grader.web.staff.models import ResultSummary, Task
from grader.web.visit import Denied, Visit

_DERIVED = (QueuedJob, ResultSummary)
_LEFT_OUT = {(Credential, "digest"), (StoredResult, "json")}


def export(request: Visit, person: int) -> FileResponse:
    """Results are as the student gets them, so that the file holds no hidden case."""
    member = lookup.student(person)
    tables: dict[str, list[Any]] = {"group": [member.group.name] if member.group else []}
    for rows in _belonging(Member.objects.filter(id=member.id)):
        kept = (field for field in rows.model._meta.fields if not isinstance(field, models.BinaryField))
        columns = [field.attname for field in kept if (rows.model, field.name) not in _LEFT_OUT]
        listed = tables.setdefault(rows.model._meta.db_table, [])
        listed += [row for row in rows.values(*columns) if row not in listed]
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.json", msgspec.json.format(msgspec.json.encode(tables)))
        for stored in StoredSubmission.objects.filter(member=member).iterator(20):
            for name, content in stored.files.items():
                archive.writestr(f"attempts/{stored.id}/{safe_name(name)}", content)
        for graded in StoredResult.objects.filter(submission__member=member).iterator(20):
            archive.writestr(f"results/{graded.id}.json", as_json(for_student(graded.result)))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{safe_name(member.identifier)}.zip")


def erase(request: Visit, person: int) -> HttpResponse:
    member = lookup.student(person)
    if request.POST.get("identifier", "").strip() != member.identifier:
        raise Denied(400, "teaching.type-the-id", id=member.identifier)
    with transaction.atomic():
        # An upload or a similarity report holds a whole class. Who is in it is known only once it ends well.
        ended_well = Task.objects.filter(finished__isnull=False, fault="")
        without = [task.id for task in ended_well if member.id not in task.outcome["members"]]
        Task.objects.exclude(id__in=without).delete()
        member.delete()
        log.record(log.entry("teaching.log-erased", request.member))
    if connection.vendor == "sqlite":
        sql.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    pages.notify(request, "teaching.erased")
    return HttpResponseRedirect(pages.url("staff-people"))


def _belonging(rows: QuerySet[Any]) -> Iterator[QuerySet[Any]]:
    """These rows, and all that would be deleted with them."""
    yield rows
    for model in apps.get_models():
        for field in model._meta.fields if model not in _DERIVED else ():
            if field.related_model is rows.model and field.remote_field.on_delete is models.CASCADE:
                yield from _belonging(model._default_manager.filter(**{f"{field.name}__in": rows}))
