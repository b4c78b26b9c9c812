"""The job that runs a tryout."""

import msgspec

from grader.report.json import encode
from grader.sandbox import Sandbox
from grader.web import edition, queue
from grader.web.models import QueuedJob
from grader.web.student import trying
from grader.web.student.models import Tryout


def _store(job: QueuedJob, transcript: trying.Transcript) -> None:
    Tryout.objects.filter(id=job.arguments["tryout"]).update(transcript=encode(msgspec.to_builtins(transcript)))


@queue.handler("tryout", give_up=lambda job, _: _store(job, trying.Transcript(failed=True)))
def _run(job: QueuedJob, sandbox: Sandbox) -> None:
    suite = edition.current().exercises[job.arguments["exercise"]].suite
    transcript = trying.run(suite, msgspec.msgpack.decode(job.attachment, type=trying.Question), sandbox)
    with queue.finishing(job):
        _store(job, transcript)
