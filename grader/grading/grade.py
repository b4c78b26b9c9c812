"""One submission against one suite. No globals and no files, so a mutant or a cluster's job is just a submission."""

import os
import time

from msgspec.structs import replace

from grader.grading import rules
from grader.grading.results import part_result
from grader.grading.source import decode
from grader.grading.timing import Clock
from grader.grading.trials import program_for, run_parts
from grader.model.attempt import Attempt
from grader.model.errors import GraderError
from grader.model.observation import Isolation, Loaded
from grader.model.result import Finding, PartResult, Result
from grader.model.score import rounded
from grader.model.submission import Submission
from grader.model.suite import Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox

# Before a deadline, hints are searched only with this many seconds to spare.
HINT_RESERVE = 8


def grade(
    suite: Suite, submission: Submission, sandbox: Sandbox, *, hints: bool = True, deadline: float | None = None
) -> Result:
    """The result for staff. `deadline` is on `time.monotonic`'s clock; cases that it cuts off are skipped."""
    source = decode(submission.content)
    isolation: Isolation = "limited"
    try:
        isolation = sandbox.isolation
        if source.usable:
            helpers = {name: decode(content).text for name, content in submission.modules.items()}
            program = program_for(suite, source.text, helpers)
            findings, parts = _run(suite, program, sandbox, Clock(suite, deadline), hints=hints and suite.hints)
        else:
            findings, parts = [], [part_result(part, [Attempt(case) for case in part.cases]) for part in suite.parts]
    except GraderError as error:
        return replace(not_graded(suite, submission, isolation, str(error)), source=source.text)
    passed = all(part.status == "passed" for part in parts)
    return Result(
        exercise=suite.name,
        submission=submission.name,
        status="passed" if passed else "failed",
        score=rounded(sum(part.score or 0 for part in parts), suite.max_score, passed=passed),
        max_score=suite.max_score,
        isolation=isolation,
        findings=tuple(sorted([*findings, *source.findings], key=lambda finding: finding.remark)),
        parts=tuple(parts),
        title=suite.title,
        source=source.text,
    )


def not_graded(suite: Suite, submission: Submission, isolation: Isolation, reason: str) -> Result:
    return Result(
        exercise=suite.name,
        submission=submission.name,
        status="not-graded",
        score=None,
        max_score=suite.max_score,
        isolation=isolation,
        findings=(Finding("not-graded", None, fields={"reason": reason.replace("`", "'")}),),
        parts=tuple(
            PartResult(p.name, "not-graded", None, p.points, 0, len(p.cases), kind=p.kind) for p in suite.parts
        ),
        title=suite.title,
    )


def _run(
    suite: Suite, program: Program, sandbox: Sandbox, clock: Clock, *, hints: bool
) -> tuple[list[Finding], list[PartResult]]:
    with sandbox.open(program) as session:
        loaded = session.loaded
        attempts = run_parts(suite, program, session, sandbox, clock)
    if any(part.kind == "program" for part in suite.parts):
        loaded = replace(loaded, incidents=())  # A program's top level is meant to read input.
    hints = hints and clock.deadline - time.monotonic() > HINT_RESERVE
    parts = _parts(suite, program, loaded, attempts, sandbox, hints=hints)
    findings = []
    if loaded.outline.faults or loaded.incidents:
        from grader.diagnose import file_findings

        findings += file_findings(program.source, loaded, [finding for part in parts for finding in part.findings])
    if clock.ran_out:
        findings.append(Finding("time-limit", None, "total", {"seconds": round(clock.available)}))
    return findings, parts


def _parts(
    suite: Suite, program: Program, loaded: Loaded, attempts: dict[str, list[Attempt]], sandbox: Sandbox, *, hints: bool
) -> list[PartResult]:
    everything = [attempt for each in attempts.values() for attempt in each]
    fails = any(attempt.mismatch or not attempt.observations for attempt in everything)
    explained, hinted = {}, {}
    # Loaded only now, because a file that passes should not wait for them.
    if fails or any(seen.changes for attempt in everything for seen in attempt.observations):
        from grader.grading.explain import explain

        try:
            explained = explain(suite, program, loaded, attempts, sandbox)
        except Exception:
            # The verdict stands without its explanation.
            if os.environ.get("GRADER_DEBUG"):
                raise
    if fails and hints:
        from grader.grading.hints import line_hints

        hinted = line_hints(suite, program, loaded, attempts, sandbox)
    parts = []
    for part in suite.parts:
        broken = rules.broken(part, loaded)
        why = explained.get(part.name)
        findings = [*broken, *(why.findings if why else ()), *([hinted[part.name]] if part.name in hinted else ())]
        findings.sort(key=lambda finding: finding.remark)
        failed = (attempt for attempt in attempts[part.name] if attempt.mismatch)
        example, trace = (why.example, why.trace) if why else (next(failed, None), None)
        result = part_result(part, attempts[part.name], findings, example, trace, breaks_rule=bool(broken))
        alias = loaded.found.get(part.name)
        parts.append(replace(result, defined_as=alias) if alias in suite.names.get(part.name, ()) else result)
    return parts
