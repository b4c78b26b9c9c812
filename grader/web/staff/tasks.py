"""Long work on an assignment: a view asks for it, a worker does it, and a page shows how far it is."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from grader.course_files.reader import CourseFile, read_course
from grader.model.errors import ExerciseError, Refusal
from grader.report.wording import phrase
from grader.web import queue
from grader.web.models import QueuedJob
from grader.web.staff.models import Task, TaskFile
from grader.web.visit import Denied, not_found

_WAIT_FOR_FILES = timedelta(minutes=5)
"""How long a task waits for a worker that has the course's files, before it fails."""


def find(kind: Task.Kind, assignment: str) -> Task | None:
    return Task.objects.filter(kind=kind, assignment=assignment).first()


@transaction.atomic
def ask(kind: Task.Kind, assignment: str, files: Mapping[str, bytes | None], **options: Any) -> None:
    """Files and options that are not named stay from the last time. None removes a file."""
    task, is_new = Task.objects.select_for_update().get_or_create(kind=kind, assignment=assignment)
    if not is_new and not task.finished:
        raise Denied(409, "teaching.still-busy")
    task.options |= options
    task.asked, task.finished, task.fault, task.done, task.total = timezone.now(), None, "", 0, 0
    task.outcome.setdefault("members", [])
    task.save()
    _put(task, files)
    queue.add(queue.job(kind.value, task=task.id))


def file(task: Task | None, name: str) -> bytes | None:
    content = TaskFile.objects.filter(task=task, name=name).values_list("content", flat=True).first()
    return None if content is None else bytes(content)


def output(task: Task | None, name: str) -> bytes:
    """Of a task that has ended well."""
    if task is None or not task.finished or task.fault or (content := file(task, name)) is None:
        raise not_found()
    return content


@contextlib.contextmanager
def working(job: QueuedJob) -> Iterator[tuple[Task, CourseFile]]:
    """A refusal inside it ends the task, with its words for the page."""
    task = Task.objects.filter(id=job.arguments["task"]).first()
    if task is None:
        QueuedJob.objects.filter(id=job.id).delete()
        raise queue.TakenOver
    if not settings.COURSE_FILE.is_file() and timezone.now() - task.asked < _WAIT_FOR_FILES:
        raise queue.Later(2)  # A worker on a machine that has the course's files will take it.
    try:
        yield task, read_course(settings.COURSE_FILE, only=task.assignment)
    except Refusal as refusal:
        words = phrase(refusal.key, task.options["language"], **refusal.fields).bare()
        with queue.finishing(job):
            # The teacher knows a file by its name, and not by where a worker had put it.
            give_up(job, re.sub(re.escape(str(settings.DATA_FOLDER)) + r"/task-\w+/(\w+/)?", "", words))
    except ExerciseError as error:
        with queue.finishing(job):
            give_up(job, "\n".join(map(str, error.problems)))


def finish(job: QueuedJob, task: Task, files: Mapping[str, bytes | None], **outcome: Any) -> None:
    """`members` in the outcome are those whose data the files hold."""
    with queue.finishing(job):
        if Task.objects.filter(id=task.id).update(finished=timezone.now(), outcome=outcome):
            _put(task, files)


def give_up(job: QueuedJob, reason: str) -> None:
    Task.objects.filter(id=job.arguments["task"]).update(finished=timezone.now(), fault=reason)


def _put(task: Task, files: Mapping[str, bytes | None]) -> None:
    TaskFile.objects.filter(task=task, name__in=files).delete()
    for name, content in files.items():
        if content is not None:
            TaskFile.objects.create(task=task, name=name, content=content)
