"""The kinds of job that staff's pages ask for. A worker loads the large ones only when it gets one."""

from grader.sandbox import Sandbox
from grader.web import queue
from grader.web.models import QueuedJob
from grader.web.staff import demo, summaries, tasks
from grader.web.staff.models import Task


@queue.handler(summaries.JOB)
def _summaries(job: QueuedJob, sandbox: Sandbox) -> None:
    summaries.catch_up()


@queue.handler(Task.Kind.SIMILARITY.value, give_up=tasks.give_up)
def _similarity(job: QueuedJob, sandbox: Sandbox) -> None:
    from grader.web.staff import comparing

    comparing.make(job)


@queue.handler(Task.Kind.UPLOAD.value, give_up=tasks.give_up)
def _upload(job: QueuedJob, sandbox: Sandbox) -> None:
    from grader.web.staff import batching

    batching.grade(job, sandbox)


@queue.handler(demo.JOB)
def _demo(job: QueuedJob, sandbox: Sandbox) -> None:
    demo.teach(job, sandbox)
