"""The verdict on cases that have run: by comparison, or by the teacher's checker in a sandbox of its own."""

import json
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.model.base import Text
from grader.model.case_run import Mismatch
from grader.model.errors import CannotJudge, Problem
from grader.model.observation import Observation
from grader.model.suite import Case, Check, Part, Suite
from grader.model.trial import Limits, Program, Step, Trial
from grader.model.values import NONE, Tree, parse
from grader.sandbox import Sandbox
from grader.sandbox.guests import source_of
from grader.verdict.compare.steps import content_mismatch, first_mismatch, main_channel, printed

CHECKER_LIMITS = Limits(seconds=10, memory_mb=1024)
MAX_MESSAGE = 2000

Run = tuple[Case, tuple[Observation, ...]]


class CheckerError(CannotJudge):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem


def judge(suite: Suite, part: Part, runs: Sequence[Run], source: str, sandbox: Sandbox) -> list[Mismatch | None]:
    mismatches = [first_mismatch(part, case, observations) for case, observations in runs]
    if not suite.checkers:
        return mismatches
    questions: dict[str, list[tuple[int, int, Check]]] = {}
    for index, ((case, _), mismatch) in enumerate(zip(runs, mismatches, strict=True)):
        for step, expected in enumerate(case.expected[: mismatch.step if mismatch else None]):
            if expected.check:
                questions.setdefault(expected.check.file, []).append((index, step, expected.check))
    for file, asked in questions.items():
        trials = [_question(part, runs[index], step, check, source) for index, step, check in asked]
        for (index, step, check), answer in zip(asked, _answers(suite, file, trials, sandbox), strict=True):
            earlier = mismatches[index]
            if not earlier or step < earlier.step:
                mismatches[index] = _verdict(part, runs[index], step, check, answer) or earlier
    return mismatches


def _question(part: Part, run: Run, step: int, check: Check, source: str) -> Trial:
    case, observations = run
    expected, seen = case.expected[step], observations[step]
    request = {
        "actual": parse(seen.value or NONE),
        "expected": parse(expected.value or NONE),
        "output": printed(seen, case.comparison or part.comparison),
        "expected_output": expected.output if expected.session is None else expected.session,
        "errors": seen.errors,
        "expected_errors": expected.errors,
        "files": seen.files,
        "expected_files": expected.files,
        "binary": {name: data.hex() for name, data in seen.binary.items() if name in expected.binary or b"\0" in data},
        "expected_binary": {name: data.hex() for name, data in expected.binary.items()},
        "call": case.trial.steps[step].source,
        "args": case.trial.steps[step].argv,
        "stdin": case.trial.stdin,
        "source": source,
        "data": check.data,
    }
    call = f"__import__('_checking').check({check.function}, {json.dumps(request)!r})"
    return Trial((Step(call),), files=case.trial.files)


def _answers(suite: Suite, file: str, trials: list[Trial], sandbox: Sandbox) -> Iterator[Observation]:
    modules = {PurePosixPath(name).stem: source for name, source in suite.checkers.items()}
    modules["_checking"] = source_of("checking")
    program = Program(suite.checkers[file], modules, files=suite.files, limits=CHECKER_LIMITS)
    with sandbox.open(program) as session:
        if session.loaded.outline.faults or session.loaded.incidents:
            incident = next(iter(session.loaded.incidents), None)
            reason = _failure(incident.observation) if incident else "a syntax error"
            raise CheckerError(
                Problem(file, incident.first if incident else None, f"the checker does not load: {reason}")
            )
        done = 0
        while done < len(trials):
            for (answer,) in session.run(trials[done:], CHECKER_LIMITS.seconds):
                done += 1
                yield answer


def _failure(answer: Observation) -> str:
    return answer.raised.type if answer.raised else str(answer.stop)


def _verdict(part: Part, run: Run, step: int, check: Check, answer: Observation) -> Mismatch | None:
    case, observations = run
    expected, seen = case.expected[step], observations[step]
    said = parse(answer.value) if answer.value else None
    if said is True:
        wrong_exit = expected.exit_code is not None and (seen.exit_code or 0) != expected.exit_code
        return Mismatch(step, "exit-code") if wrong_exit else None
    plain = content_mismatch(step, expected, seen, case.comparison or part.comparison)
    if answer.value is None:
        # A checker need not be ready for a result of another type, or for a file that is not there.
        if plain and (plain.types or None in seen.files.values()):
            return plain
        detail = answer.raised.message if answer.raised else ""
        raise CheckerError(Problem(check.file, answer.line, f"`{check.function}` fails: {_failure(answer)}", detail))
    if said is not False and not _message(said):
        raise CheckerError(Problem(check.file, None, f"`{check.function}` must return True, False or a message"))
    file = next(iter(case.trial.collect), None)
    return replace(
        plain or Mismatch(step, main_channel(expected), file=file), only_types=False, cell=None, message=_message(said)
    )


def _message(said: Tree) -> Text:
    if type(said) is str:
        said = ["dict", "nl", said]
    if type(said) is not list or said[0] != "dict" or not all(type(text) is str for text in said):
        return {}
    pairs = zip(said[1::2], said[2::2], strict=True)
    return {
        key: text[:MAX_MESSAGE].encode(errors="replace").decode() for key, text in pairs if key in ("nl", "en") and text
    }
