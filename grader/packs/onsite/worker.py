"""Grades the job on standard input, and writes the platform's report to standard output."""

import contextlib
import json
import os
import sys
import traceback
import warnings
from pathlib import Path

from msgspec.structs import replace

from grader.exercise import pack
from grader.grading.grade import grade
from grader.grading.verdict import not_graded
from grader.model.base import Language
from grader.model.errors import Refusal
from grader.model.result import Finding, Result
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.packs.onsite import guards
from grader.packs.onsite.hand_in import find
from grader.packs.onsite.jobs import PlatformJob
from grader.report.render import render
from grader.report.wording import phrase
from grader.sandbox import Sandbox


def main() -> None:
    guards.close_to_inspection()
    # A pack has Beautiful Soup only to read text, for which it does not need that.
    warnings.filterwarnings("ignore", "The soupsieve package")
    fields, deadline = json.load(sys.stdin)
    job = PlatformJob(*fields)
    language: Language = "en" if job.language == "en" else "nl"
    suite = Suite("", {}, ())
    try:
        with Sandbox(hide=[job.suite, *job.private]) as sandbox:
            suite = pack.read(Path(job.suite))
            result = _graded(job, suite, sandbox, language, deadline)
    except Exception as error:
        traceback.print_exc()
        # The text of just any exception could quote a hidden case.
        reason = phrase(error.key, "en", **error.fields).bare() if isinstance(error, Refusal) else type(error).__name__
        result = not_graded(suite, Submission("", b""), "limited", reason)
    sys.stdout.buffer.write(render(result, job.format, language, maximum=job.maximum).encode(errors="replace"))


def _graded(job: PlatformJob, suite: Suite, sandbox: Sandbox, language: Language, deadline: float) -> Result:
    found = find(suite, Path(job.work), language, only=job.only, name=job.name)
    if isinstance(found, Finding):
        return replace(not_graded(suite, Submission("", b""), sandbox.isolation, ""), findings=(found,))
    submission, remarks = found
    print(f"Python {sys.version.split()[0]}; guards: {', '.join(sorted(sandbox.guards))}", file=sys.stderr)
    if not sandbox.guards & {"landlock", "user"}:
        # The student's code runs as the owner of this file. The supervisor puts it back.
        with contextlib.suppress(OSError):
            os.unlink(job.suite)
    result = grade(suite, submission, sandbox, deadline=deadline)
    return replace(result, findings=(*result.findings, *remarks))
