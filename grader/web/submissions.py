"""Takes a submission in: checks it against the limits, stores it and queues it, all or nothing."""

import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta

import msgspec
from django.db import connection, transaction

from grader.code.decoding import decode
from grader.code.definitions import defined_names
from grader.model.suite import Suite
from grader.web import access, edition, limits, queue, results, sql
from grader.web.models import Member, StoredSubmission
from grader.web.visit import Denied, Visit


def receive(
    request: Visit, assignment: str, exercise: str, files: Mapping[str, bytes], origin: str, main: str = ""
) -> StoredSubmission:
    """From the member themselves, at the time that the request came in."""
    access.exercise(request.member, assignment, exercise)
    files = checked(files)
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # Requests of one member take turns, as all writers do on SQLite, or many at once would all pass the count.
            sql.rows("SELECT 1 FROM web_member WHERE id = %s FOR NO KEY UPDATE", request.member.id)
        _check_rate(request.member, request.received)
        return store(request.member, assignment, exercise, files, request.received, origin, main=main and _bare(main))


@transaction.atomic(savepoint=False)
def store(
    member: Member,
    assignment: str,
    exercise: str,
    files: Mapping[str, bytes],
    received: datetime,
    origin: str,
    priority: queue.Priority = queue.Priority.VERDICT,
    *,
    main: str = "",
) -> StoredSubmission:
    """Without any limit or check of access, as for an import. `main` names the file to grade, where that is known."""
    stored = StoredSubmission.objects.create(
        member=member,
        assignment=assignment,
        exercise=exercise,
        received=received,
        origin=origin,
        name=main or main_file(files, edition.current().exercises[exercise].suite),
        size=sum(map(len, files.values())),
        packed=msgspec.msgpack.encode(files),
    )
    queue.add(results.grading_job(stored, priority))
    return stored


def checked(files: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files under their bare names. Raises Denied past a limit."""
    if not files:
        raise Denied(400, "site.no-files")
    if len(files) > limits.FILES:
        raise Denied(413, "site.too-many-files", most=limits.FILES)
    named = {_bare(name): content for name, content in files.items()}
    for name in named:
        if not name.strip(".") or len(name) > limits.FILE_NAME or re.search("[\0-\x1f\x7f\ud800-\udfff]", name):
            raise Denied(400, "site.wrong-file-name", name=name[:60])
    if len(named) < len(files):
        raise Denied(400, "site.same-file-name")
    if sum(len(content) for name, content in named.items() if not name.lower().endswith(".ipynb")) > limits.CODE_BYTES:
        raise Denied(413, "site.too-large", megabytes=limits.CODE_BYTES // 1_000_000)
    return named


def _bare(name: str) -> str:
    return re.split(r"[/\\]", name)[-1].strip()


def main_file(files: Mapping[str, bytes], suite: Suite) -> str:
    """The one to grade: named after the exercise, else defining most of what it asks, else not imported by another."""
    if len(files) == 1:
        return next(iter(files))
    texts = {name: decode(content).text for name, content in files.items()}
    imported = {name for text in texts.values() for name in re.findall(r"^(?:from|import) +(\w+)", text, re.M)}
    wanted = {name for part, aliases in suite.names.items() for name in (part, *aliases)}

    def fit(name: str) -> tuple[bool, bool, bool, int, bool]:
        stem = name.rpartition(".")[0]
        is_python = name.lower().endswith((".py", ".ipynb"))
        defined = len(wanted.intersection(defined_names(texts[name])))
        return bool(texts[name]), is_python, stem.casefold() == suite.name.casefold(), defined, stem not in imported

    return max(files, key=fit)


def _check_rate(member: Member, now: datetime) -> None:
    counts = ", ".join(["COUNT(*) FILTER (WHERE received > %s)"] * len(limits.SUBMISSIONS))
    own = "web_storedsubmission WHERE member_id = %s AND received > %s"
    statement = f"SELECT COALESCE(SUM(size), 0), {counts} FROM {own}"
    starts = (now - span for _, span in limits.SUBMISSIONS)
    today, *recent = sql.rows(statement, *starts, member.id, now - timedelta(days=1))[0]
    for count, (most, span) in zip(recent, limits.SUBMISSIONS, strict=True):
        if count >= most:
            times = StoredSubmission.objects.filter(member=member).order_by("-received").values_list("received")
            raise Denied(429, "site.too-often", seconds=math.ceil((times[most - 1][0] + span - now).total_seconds()))
    if today > limits.BYTES_A_DAY:
        raise Denied(429, "site.too-much-today", megabytes=limits.BYTES_A_DAY // 1_000_000, seconds=3600)
