"""The first call: run the cases, and score them."""

from collections.abc import Sequence
from datetime import UTC, datetime

from msgspec.structs import replace

from grader.code.decoding import decode
from grader.grading.stage import Execution, Stage
from grader.model.case_run import CaseRun
from grader.model.errors import GraderError, HiddenFault
from grader.model.observation import Isolation
from grader.model.result import Finding, PartResult, Provenance, Result, remarks_last
from grader.model.score import rounded, unrounded
from grader.model.submission import Submission
from grader.model.suite import Part, Suite
from grader.model.trial import Program
from grader.sandbox import Sandbox
from grader.verdict import rules
from grader.verdict.boundary import goes_better, mends_a_part
from grader.verdict.libraries import missing_libraries
from grader.verdict.program import program_for
from grader.verdict.results import part_result
from grader.verdict.timing import Clock
from grader.verdict.trials import run_parts
from grader.version import ENGINE, fingerprint


def verdict(suite: Suite, submission: Submission, sandbox: Sandbox, *, deadline: float | None = None) -> Stage:
    """`deadline` is on `time.monotonic`'s clock; cases that it cuts off are skipped."""
    source = decode(submission.content)
    isolation: Isolation = "limited"
    findings = list(source.findings)
    execution = None
    try:
        isolation = sandbox.isolation
        if source.usable:
            if missing := missing_libraries(suite, sandbox, suite.name):
                raise GraderError(missing[0].message)
            execution, clock = _best_execution(suite, _program(suite, source.text, submission), sandbox, deadline)
            ran = [bool(attempt.observations) for attempts in execution.attempts.values() for attempt in attempts]
            clock.check_fairness(sum(ran), len(ran))
            parts = [_scored(part, execution, sandbox) for part in suite.parts]
            findings += _replaced_modules(suite, submission)
            if clock.ran_out:
                fields = {"seconds": round(clock.available)}
                findings.insert(0, Finding("time-limit", None, "total", fields, hidden=not clock.ran_out_before_hidden))
        else:
            parts = [part_result(part, [CaseRun(case) for case in part.cases]) for part in suite.parts]
    except GraderError as error:
        result = not_graded(suite, submission, isolation, str(error))
        if isinstance(error, HiddenFault):
            [detail] = not_graded(suite, submission, isolation, str(error.__cause__)).findings
            result = replace(result, findings=(replace(detail, hidden=True), *result.findings))
        return Stage(replace(result, source=source.text, provenance=_provenance(suite)))
    result = _result(suite, submission, isolation, source.text, findings, parts)
    return Stage(replace(result, cells=source.cells), execution)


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


def _program(suite: Suite, source: str, submission: Submission) -> Program:
    helpers = {name: decode(content).text for name, content in submission.modules.items()}
    return program_for(suite, source, helpers, submission.name, notebook=_is_notebook(submission))


def _best_execution(
    suite: Suite, program: Program, sandbox: Sandbox, deadline: float | None
) -> tuple[Execution, Clock]:
    """Where the file leaves open what its own tests are, that with which the visible cases go best."""
    best, clock = _execute(suite, program, sandbox, deadline)
    for boundary in best.loaded.outline.boundaries:
        other = replace(program, boundary=boundary)
        if mends_a_part(suite, best.attempts, other, sandbox, deadline):
            execution, its_clock = _execute(suite, other, sandbox, deadline)
            if goes_better(execution.attempts, best.attempts):
                best, clock = execution, its_clock
    return best, clock


def _execute(suite: Suite, program: Program, sandbox: Sandbox, deadline: float | None) -> tuple[Execution, Clock]:
    clock = Clock(suite, deadline)
    with sandbox.open(program) as session:
        loaded = session.loaded
        attempts = run_parts(suite, program, session, sandbox, clock)
    if any(part.kind == "program" for part in suite.parts):
        loaded = replace(loaded, incidents=())  # A program's top level is meant to read input.
    return Execution(suite, program, loaded, attempts), clock


def _is_notebook(submission: Submission) -> bool:
    """Also one that was saved as a script, with its cells marked."""
    marks = (b'"cell_type"', b"# In[", b"# %%", b"Colab")
    return any(mark in submission.content for mark in marks)


def _scored(part: Part, execution: Execution, sandbox: Sandbox) -> PartResult:
    attempts = execution.attempts[part.name]
    broken = rules.broken(part, execution.program, execution.loaded, attempts, sandbox)
    first_failure = next((attempt for attempt in attempts if attempt.mismatch), None)
    result = part_result(part, attempts, remarks_last(broken), first_failure, breaks_rule=bool(broken))
    result = _unless_guessed(part, result, execution, sandbox)
    alias = execution.loaded.found.get(part.name)
    return replace(result, defined_as=alias) if alias in execution.suite.names.get(part.name, ()) else result


def _unless_guessed(part: Part, result: PartResult, execution: Execution, sandbox: Sandbox) -> PartResult:
    if result.status == "passed" or not result.score:
        return result
    # Loaded only now, because a file that passes should not wait for it.
    from grader.verdict.guessing import is_guess

    if not is_guess(part, execution.attempts[part.name], execution.program, sandbox):
        return result
    return replace(result, score=0.0, findings=(Finding("one-answer", None), *result.findings))


def _replaced_modules(suite: Suite, submission: Submission) -> list[Finding]:
    """A module that the exercise gives goes before the student's own of that name."""
    given = [suite.files, *(case.trial.files for part in suite.parts for case in part.cases if case.kind != "hidden")]
    return [
        Finding("given-module", None, fields={"file": file}, remark=True)
        for name, own in submission.modules.items()
        if (file := f"{name}.py")
        and any(file in files and decode(files[file]).text.split() != decode(own).text.split() for files in given)
    ]


def _result(
    suite: Suite,
    submission: Submission,
    isolation: Isolation,
    source: str,
    findings: Sequence[Finding],
    parts: Sequence[PartResult],
) -> Result:
    passed = all(part.status == "passed" for part in parts)
    return Result(
        exercise=suite.name,
        submission=submission.name,
        status="passed" if passed else "failed",
        score=rounded(sum(map(unrounded, parts)), suite.max_score, passed=passed),
        max_score=suite.max_score,
        isolation=isolation,
        findings=remarks_last(findings),
        parts=tuple(parts),
        title=suite.title,
        source=source,
        provenance=_provenance(suite),
    )


def _provenance(suite: Suite) -> Provenance:
    return Provenance(suite.digest, fingerprint(*ENGINE), datetime.now(UTC).replace(microsecond=0))
