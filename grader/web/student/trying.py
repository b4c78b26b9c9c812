"""Runs a student's own call or input on their own code, in a worker. Nothing is compared, and no case is run."""

import ast
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from grader.code.parsing import parse
from grader.code.source import Source
from grader.diagnose.tracing import record
from grader.model import values
from grader.model.base import Data
from grader.model.observation import Observation, Stop
from grader.model.result import Trace
from grader.model.suite import Case, Suite
from grader.model.trial import Step, Trial
from grader.sandbox import Sandbox
from grader.verdict.program import program_for

CELL_MARK = "# %%"
MAX_STEPS, _MAX_SHOWN = 20, 10_000


class Question(Data, frozen=True):
    name: str
    code: str
    modules: dict[str, str]
    call: str
    """Empty to run the file as a program."""
    stdin: str
    arguments: tuple[str, ...]


class Exchange(Data, frozen=True):
    """One input of the session with what it did, or a fault in the file itself."""

    source: str | None = None
    output: str = ""
    value: str | None = None
    error: str | None = None
    stop: Stop | None = None
    line: int | None = None
    files: dict[str, str] = {}


class Transcript(Data, frozen=True):
    exchanges: tuple[Exchange, ...] = ()
    trace: Trace | None = None
    failed: bool = False
    """The grader's own fault."""


class StartingForm(NamedTuple):
    """What the form starts with, and so which fields it has."""

    call: str | None
    stdin: str | None
    arguments: str | None


def example(suite: Suite) -> StartingForm:
    trials = _shown(suite)
    calls = [trial for trial in trials if trial.steps[0].source is not None]
    first = (calls or trials or [Trial((Step(""),))])[0]
    has_calls = any(part.kind != "program" for part in suite.parts)
    reads = not has_calls or any(trial.stdin is not None for trial in trials)
    return StartingForm(
        "\n".join((step.source or "").strip() for step in first.steps[:MAX_STEPS]) if has_calls else None,
        (first.stdin or "") if reads else None,
        shlex.join(first.steps[0].argv) if any(trial.steps[0].argv for trial in trials) else None,
    )


def _shown(suite: Suite) -> list[Trial]:
    return [case.trial for part in suite.parts for case in part.cases if case.kind == "shown"]


def run(suite: Suite, question: Question, sandbox: Sandbox) -> Transcript:
    calls = _statements(question.call)
    notebook = CELL_MARK in question.code
    program = program_for(suite, question.code, question.modules, question.name, notebook=notebook)
    program = replace(program, load=bool(calls), needs=None)
    shown = _shown(suite)
    trial = Trial(
        tuple(map(Step, calls)) or (Step(argv=question.arguments),),
        stdin=question.stdin.removesuffix("\n") + "\n" if question.stdin else None,
        files={name: content for each in reversed(shown) for name, content in each.files.items()},
        collect=tuple(dict.fromkeys(name for each in shown for name in each.collect)),
        keep_output=True,
    )
    seconds = max([suite.limits.seconds, *(part.seconds for part in suite.parts)])
    with sandbox.open(program) as session:
        loaded = session.loaded
        observations = next(iter(session.run([trial], seconds)), ())
        if faults := loaded.outline.faults:
            return Transcript((Exchange(error=f"{faults[0].kind}: {faults[0].message}", line=faults[0].line),))
        session.restart()
        recording = record(session, Case("shown", trial, ()), seconds, Source.read(question.code))
    exchanges = [Exchange(output=loaded.output)] if loaded.output else []
    exchanges += (replace(_exchange(None, each.observation, iter(())), output="") for each in loaded.incidents[:3])
    typed = iter(_answers(trial.stdin or "", observations))
    exchanges += (_exchange(step.source, seen, typed) for step, seen in zip(trial.steps, observations, strict=False))
    return Transcript(tuple(exchanges), recording.table() if recording else None)


def _statements(call: str) -> list[str]:
    """As a Python session takes them, also when they are copied from the statement with their prompts."""
    lines = call.strip().splitlines()
    if lines and lines[0].startswith(">>>"):
        lines = [line[4:] for line in lines if line.startswith((">>> ", "... "))]
    text = "\n".join(lines)
    tree = parse(text)
    if tree is None or len(tree.body) > MAX_STEPS:
        return [text]
    return [ast.get_source_segment(text, statement) or "" for statement in tree.body]


def _answers(stdin: str, observations: Sequence[Observation]) -> list[str]:
    """What was typed at each prompt. An `input()` without one is not recorded, so only where the counts agree."""
    lines, prompts = stdin.split("\n")[:-1], sum(len(seen.prompts) for seen in observations)
    return lines if prompts == len(lines) and not any(seen.stop or seen.raised for seen in observations) else []


def _exchange(source: str | None, seen: Observation, typed: Iterator[str]) -> Exchange:
    output = seen.output[: _MAX_SHOWN + 1]
    asked = [(position, prompt[:200] + next(typed, "")) for position, prompt in seen.prompts]
    for position, line in reversed(asked[:200]):
        output = f"{output[:position]}{line}\n{output[position:]}"
    return Exchange(
        source,
        _cut(output + seen.errors),
        values.show(seen.value) if seen.value not in (None, values.NONE) and seen.value else None,
        f"{seen.raised.type}: {seen.raised.message}".removesuffix(": ") if seen.raised and not seen.stop else None,
        seen.stop,
        seen.line,
        {name: _cut(content) for name, content in seen.files.items() if content is not None},
    )


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_SHOWN else text[:_MAX_SHOWN] + "…"
