"""Runs the example again, to add to the evidence: under the tracer, in a fresh process, and with small changes."""

import dataclasses
from collections.abc import Iterator

from msgspec.structs import replace

from grader.diagnose.evidence import Effect, Evidence
from grader.diagnose.failures import Run, outcome
from grader.diagnose.mistakes.experiments import EXPERIMENTS
from grader.diagnose.rule import first
from grader.diagnose.tracing import record
from grader.model.observation import Observation
from grader.model.recording import Recording
from grader.sandbox import Sandbox
from grader.sandbox.session import Session
from grader.verdict.judge import judge

BRIEFLY = 0.3
"""CPU seconds for an extra run that may hang. The tracer has seen enough well before that."""


def investigated(evidence: Evidence, sandbox: Sandbox) -> Evidence:
    if evidence.symptom == "call":
        return evidence
    with sandbox.open(evidence.work.program) as session:
        recording = traced(evidence, session)
    if recording and not is_repeat(recording, evidence.example):
        return dataclasses.replace(evidence, alone=_alone(evidence, recording, sandbox))
    return with_experiments(dataclasses.replace(evidence, recording=recording), sandbox)


def traced(evidence: Evidence, session: Session) -> Recording | None:
    """The example under the tracer, if it gets as far as its failing step."""
    run = evidence.example
    if _would_hang_again(evidence):
        return None
    recording = record(session, run.case, BRIEFLY if run.seen.stop else evidence.part.seconds, evidence.code)
    return recording if recording and run.step < len(recording.steps) else None


def is_repeat(recording: Recording, run: Run) -> bool:
    """Whether the recording fails as the run did."""
    step = recording.steps[run.step]
    stopped_alike = run.seen.stop is not None and step.observation.stop == run.seen.stop
    return not step.complete or stopped_alike or outcome(step.observation) == run.outcome


def with_experiments(evidence: Evidence, sandbox: Sandbox) -> Evidence:
    return dataclasses.replace(evidence, experiments=dict(_effects(evidence, sandbox)))


def _effects(evidence: Evidence, sandbox: Sandbox) -> Iterator[tuple[str, Effect]]:
    run = evidence.example
    for name, experiment in EXPERIMENTS.items():
        if source := first([experiment], evidence):
            seconds = evidence.part.seconds if run.seen.stop else min(evidence.part.seconds, BRIEFLY)
            with sandbox.open(replace(evidence.work.program, source=source)) as session:
                steps = next(iter(session.run([run.case.trial], seconds)), ())
            if run.step < len(steps) and steps[run.step].value is not None and outcome(steps[run.step]) != run.outcome:
                yield name, _effect(evidence, steps, sandbox)


def _alone(evidence: Evidence, recording: Recording, sandbox: Sandbox) -> Effect | None:
    run = evidence.example
    # After a stop, the difference may only be that it had less time.
    if not run.source or run.seen.stop or len(recording.steps) < len(run.case.expected):
        return None
    return _effect(evidence, recording.observations, sandbox)


def _effect(evidence: Evidence, steps: tuple[Observation, ...], sandbox: Sandbox) -> Effect:
    work = evidence.work
    (mismatch,) = judge(work.suite, evidence.part, [(evidence.example.case, steps)], work.program.source, sandbox)
    return "differs" if mismatch else "passes"


def _would_hang_again(evidence: Evidence) -> bool:
    """The tracer ends a run after so many lines, but cannot end a wait or one long calculation."""
    if evidence.seen.stop not in ("time-limit", "memory-limit", "crash"):
        return evidence.seen.stop == "blocked"
    code = evidence.code
    function = code.function_at(evidence.line)
    looping = any(code.loops_at(line) for line in (evidence.line, *(n.lineno for n in code.calls_of(function))))
    recursive = function is not None and function.name in code.graph.reach(function.name)
    # The pauses of code that has printed are skipped.
    waits = "sleep" in code.line(evidence.line) and not evidence.seen.output
    return waits or not (looping or recursive)
