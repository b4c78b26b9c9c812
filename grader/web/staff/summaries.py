"""Each result cut down to its mistakes and its failing cases. A worker does that, so that no page has to."""

import functools
import hashlib
import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models import Q, QuerySet

from grader.model.base import Data, Text
from grader.model.result import HINTS, PartResult, Result
from grader.report import grammar
from grader.report.message import visible
from grader.report.mistakes import MistakeExample, condense
from grader.web import queue, sql
from grader.web.models import QueuedJob, StoredResult
from grader.web.staff.models import Comment, ResultSummary, SharedComment

JOB = "summaries"
_AT_ONCE, _PAUSE = 100, 1.5


class SeenMistake(Data, frozen=True):
    key: str
    """Equal for all who made it."""
    part: str | None
    words: Text
    """Marked messages that complete "14 students: ..."."""
    line: int | None
    example: MistakeExample | None


class FailedCase(Data, frozen=True):
    part: str
    kind: str
    place: int
    """Among the part's cases of this kind. The generated ones count as one."""
    call: str
    unwarned: bool
    """It is hidden, and every case of the part that the student can see passes."""


class AttemptSummary(Data, frozen=True):
    mistakes: tuple[SeenMistake, ...] = ()
    failed: tuple[FailedCase, ...] = ()


class SummarisedAttempt(NamedTuple):
    id: int
    member_id: int
    assignment: str
    exercise: str
    received: datetime
    status: str
    digest: str
    summary: AttemptSummary


_DECODER = msgspec.json.Decoder(AttemptSummary)


def attempts(results: QuerySet[StoredResult]) -> list[SummarisedAttempt]:
    """Oldest first. One that the worker has not got to yet has an empty summary."""
    columns = [f"submission__{name}" for name in SummarisedAttempt._fields[:5]]
    rows = results.order_by("submission__received", "submission_id").values_list(
        *columns, "status", "digest", "summary__content"
    )
    decode = functools.cache(_DECODER.decode)  # Many have the same.
    return [
        SummarisedAttempt(id, owner, name, exercise, received.replace(tzinfo=UTC), status, digest, decode(text or "{}"))
        for id, owner, name, exercise, received, status, digest, text in sql.many(rows)
    ]


def as_json(summary: AttemptSummary) -> str:
    return msgspec.json.encode(summary).decode()


def ask() -> None:
    """One job serves all that is graded until it starts."""
    if not queue.is_waiting(JOB):
        queue.add(queue.job(JOB, queue.Priority.EXPLANATION, key=JOB, delay=_PAUSE))


def catch_up() -> None:
    """Raises Later while there is, or soon will be, more to do."""
    # Asked first: a hint that ends between the two questions is then among the answers to the second.
    expecting = QueuedJob.objects.filter(kind__in=("explanation", "hint")).exists()
    behind = StoredResult.objects.filter(
        Q(summary=None) | Q(summary__final=False, done=True), in_force=True, explained=True, status="failed"
    )
    ids = list(behind.order_by("-id").values_list("id", flat=True)[:_AT_ONCE])
    chosen = StoredResult.objects.filter(id__in=ids).select_related("submission__member").defer("submission__packed")
    _store([(stored, _of_stored(stored)) for stored in chosen])
    if (len(ids) == _AT_ONCE or expecting) and not queue.is_waiting(JOB):
        raise queue.Later(0 if len(ids) == _AT_ONCE else _PAUSE)


def _of_stored(stored: StoredResult) -> AttemptSummary:
    """One result that cannot be summarised must not hold up those of the whole class."""
    try:
        return summarise(stored.result)
    except Exception:
        logging.getLogger(__name__).exception("Result %s is left out of the class's mistakes.", stored.id)
        return AttemptSummary()


@transaction.atomic
def _store(made: Sequence[tuple[StoredResult, AttemptSummary]]) -> None:
    rows = [ResultSummary(result=one, final=one.done, content=as_json(its)) for one, its in made]
    ResultSummary.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["result"], update_fields=["final", "content"]
    )
    standing = list(SharedComment.objects.select_for_update().filter(reaches_later=True, withdrawn=None))
    for stored, summary in (each for each in made if each[0].done and not each[0].submission.member.is_staff):
        submission, lines = stored.submission, {mistake.key: mistake.line for mistake in summary.mistakes}
        for shared in standing:
            is_about = (shared.assignment, shared.exercise) == (submission.assignment, submission.exercise)
            theirs = Comment.objects.filter(shared=shared, submission__member=submission.member_id)
            if is_about and shared.mistake in lines and not theirs.exists():
                line = lines[shared.mistake]
                Comment.objects.create(
                    submission=submission, line=line, text=shared.text, shared=shared, by_id=shared.by_id
                )


def summarise(result: Result) -> AttemptSummary:
    mistakes = []
    for dutch, english in zip(condense(result, "nl").mistakes, condense(result, "en").mistakes, strict=False):
        key = hashlib.sha256(ascii((dutch.part, dutch.summary)).encode()).hexdigest()[:16]
        words = {"nl": dutch.summary, "en": english.summary}
        mistakes.append(SeenMistake(key, dutch.part, words, _line(result, dutch.part), dutch.example))
    return AttemptSummary(tuple(mistakes), tuple(case for part in result.parts for case in _failed(part)))


def _line(result: Result, part: str | None) -> int | None:
    """Where the report points for this part: the cause, or else the place of a proved repair."""
    own = [finding for each in result.parts if each.name == part for finding in each.findings]
    placed = [each for each in (own if part else result.findings) if each.line and not (each.remark or each.hidden)]
    return min(placed, key=lambda finding: finding.code in HINTS).line if placed else None


def _failed(part: PartResult) -> Iterator[FailedCase]:
    places: Counter[str] = Counter()
    unwarned = {kind for kind, (passed, total) in part.groups.items() if passed < total} == {"hidden"}
    generated = False
    for case in part.cases:
        places[case.kind] += 1
        if case.status == "failed" and case.kind == "generated":
            generated = True
        elif case.status == "failed":
            call = " < ".join(filter(None, (case.call, " ".join((case.stdin or "").split()))))
            shown = visible(grammar.short(call, 160), keep="\n")
            yield FailedCase(part.name, case.kind, places[case.kind], shown, unwarned)
    if generated:
        yield FailedCase(part.name, "generated", 0, "", unwarned=False)
