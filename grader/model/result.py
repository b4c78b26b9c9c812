"""The outcome of grading one file. Without prose, so that it can be shown again in any language and format."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec.structs import replace

from grader.model.base import Text
from grader.model.case_run import Channel
from grader.model.observation import Isolation, Stop
from grader.model.suite import CaseKind, PartKind

Status = Literal["passed", "failed", "not-graded"]


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    """Something true of the submission. `report/findings/<code>.toml` has its words, under `cause`."""

    code: str
    line: int | None
    cause: str = "default"
    fields: dict[str, Any] = {}
    """JSON data for the message."""
    remark: bool = False
    """It costs no points."""
    hidden: bool = False
    """It was learnt from a hidden case, so it is for staff."""
    repaired: str | None = None
    """With `line-hint`, for staff: the whole repaired program."""
    example: int | None = None
    """The index in the part's `cases` of the failure that it speaks of, where that is not the part's `example`."""
    proved: bool = False
    """The part's hint repairs what it says."""
    superseded: bool = False
    """A proved finding says it better, so a report leaves it out."""


HINTS = ("line-hint", "first-step")
"""The codes of a proved repair: of all that is wrong with a part, and of its first mistake."""


class Place(NamedTuple):
    """Where a hint's repair changes something."""

    line: int
    kind: str
    also: tuple[int, ...] = ()

    @property
    def lines(self) -> tuple[int, ...]:
        return (self.line, *self.also)


def places(hint: Finding) -> tuple[Place, ...]:
    fields = hint.fields
    listed = fields.get("places") or [{"line": hint.line, "kind": hint.cause, "also": fields.get("also")}]
    if second := fields.get("second_line"):  # As results of the first release have it.
        kind = fields.get("second_cause", hint.cause)
        listed = [*listed, {"line": second, "kind": kind, "also": fields.get("second_also")}]
    return tuple(dict.fromkeys(Place(each["line"], each["kind"], tuple(each.get("also") or ())) for each in listed))


def remarks_last(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.remark))


class CaseResult(msgspec.Struct, frozen=True, omit_defaults=True):
    kind: CaseKind
    status: Literal["passed", "failed", "skipped"]
    call: str | None
    """Python to paste: the steps up to the one that failed, a line each. For a program, its command line."""
    expected: str | None
    actual: str | None
    """A value as Python writes it, `IndexError: ...`, or plain text: see `channel`. None after a stop."""
    channel: Channel = "value"
    raised: bool = False
    """`actual` is an exception."""
    stop: Stop | None = None
    stdin: str | None = None
    printed: str | None = None
    """What the call printed, where that is not what is compared."""
    file: str | None = None
    """With the channel `file`: its name."""
    files: dict[str, str] = {}
    """The start of each file that this case gives to the code."""
    checked: bool = False
    """A checker judged it, so `expected` is only one of the right answers."""
    hint: Text = {}


class TraceRow(msgspec.Struct, frozen=True, omit_defaults=True):
    """One line of the student's file that ran, with the function's variables after it."""

    line: int
    function: str
    variables: dict[str, str]
    returned: str | None = None
    skipped: int = 0
    """The number of steps left out before this one."""
    depth: int = 1
    """1 in the call that the case makes, 2 in a call from there, and so on."""
    outcome: bool | None = None
    """In an excerpt, for an `if` or a loop: whether its body ran next."""


class Trace(msgspec.Struct, frozen=True, omit_defaults=True):
    """What happened, line by line, in the part's example. Never of a hidden case."""

    call: str
    rows: tuple[TraceRow, ...]
    complete: bool = True
    """False where the call went on after the last row."""
    excerpt: tuple[TraceRow, ...] = ()
    """The few steps around the one that the first finding speaks of, each with only the variables that it changed."""


class PartResult(msgspec.Struct, frozen=True):
    name: str
    status: Status
    score: float | None
    max_score: float
    passed: int
    total: int
    findings: tuple[Finding, ...] = ()
    """The root cause first."""
    cases: tuple[CaseResult, ...] = ()
    """Every shown and hidden case, and the smallest failing generated ones."""
    kind: PartKind = "function"
    groups: dict[CaseKind, tuple[int, int]] = {}
    """Passed and total, for each kind of case that the part has."""
    example: int | None = None
    """The index in `cases` of the failure to show, which the first finding speaks of. Never a hidden case."""
    trace: Trace | None = None
    defined_as: str | None = None
    """The alias under which the student defined it."""


class Provenance(msgspec.Struct, frozen=True):
    """What a result was made with, and when. For staff: the digest depends on the hidden cases."""

    digest: str
    """`Suite.digest`."""
    version: str
    """Of the grader."""
    graded_at: datetime
    """In UTC, in whole seconds."""


class Result(msgspec.Struct, frozen=True, kw_only=True):
    format: int = 1
    exercise: str
    submission: str
    status: Status
    score: float | None
    max_score: float
    isolation: Isolation
    findings: tuple[Finding, ...] = ()
    """About the file as a whole, the most urgent first. With `not-graded`: one finding of that code."""
    parts: tuple[PartResult, ...] = ()
    title: Text = {}
    source: str = ""
    cells: tuple[int, ...] = ()
    """For a notebook: the line of `source` on which each code cell starts."""
    provenance: Provenance | None = None
    """None for students, and where grading never began."""


def for_student(result: Result) -> Result:
    """The result without what only staff may see. This is the one place that decides what that is."""
    findings = tuple(finding for finding in result.findings if not finding.hidden)
    return replace(result, findings=findings, parts=tuple(map(_part_for_student, result.parts)), provenance=None)


def _part_for_student(part: PartResult) -> PartResult:
    findings = [replace(finding, repaired=None) for finding in part.findings if not finding.hidden]
    # From the counts alone: whether there is a hidden finding depends on how a hidden case failed.
    failing = {kind for kind, (passed, total) in part.groups.items() if passed < total}
    if failing == {"hidden"} and all(finding.remark for finding in findings):
        findings.insert(0, Finding("wrong-value", None, "hidden"))
    # A skipped hidden case would tell that an earlier one hung.
    cases = tuple(
        CaseResult("hidden", "passed" if case.status == "passed" else "failed", None, None, None)
        if case.kind == "hidden"
        else case
        for case in part.cases
    )
    return replace(part, findings=tuple(findings), cases=cases)
