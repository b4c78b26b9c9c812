"""Every problem of an exercise. Nothing comes from the suite cache: all of it is run again."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.validate.cases import contradictions, guessed_output, idle_parts, name_findings
from grader.authoring.validate.checkers import checker_problems
from grader.authoring.validate.reference import reference_problems
from grader.authoring.validate.statement import statement_findings
from grader.exercise import loader
from grader.exercise.build import build
from grader.exercise.draft import ExerciseDraft, PartDraft
from grader.model.errors import ExerciseError, Problem
from grader.model.suite import Suite
from grader.sandbox import Sandbox
from grader.verdict import rules
from grader.verdict.program import program_for
from grader.verdict.trials import run_parts

FEW_INPUTS = 10
MAX_REBUILDS = 3


class Validation(NamedTuple):
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...] = ()
    """Worth a look, but perhaps meant."""
    suite: Suite | None = None


def validate(path: Path, sandbox: Sandbox) -> Validation:
    sandbox.hide(path.absolute())
    exercise, problems = loader.read(path)
    if exercise is None:
        return Validation(ExerciseError(problems).problems)
    more, notes = name_findings(exercise)
    suite = None
    if unset := _setup_problems(exercise, sandbox):
        problems += unset
    else:
        exercise, suite = _sound_rest(exercise, problems, sandbox)
    if suite and not problems:
        problems += idle_parts(exercise, suite)
    problems += more
    if suite:
        notes += guessed_output(exercise, suite)
        problems += checker_problems(exercise, suite, sandbox)
        notes += _few_inputs(exercise, suite)
        problems += contradictions(exercise, suite)
        for more, remarks in (_rules(exercise, suite, sandbox), statement_findings(exercise, suite, sandbox)):
            problems += more
            notes += remarks
        if exercise.reference is not None:
            problems += reference_problems(exercise, suite, sandbox)
        if suite.starter is not None and not problems:
            more, remarks = _starter(exercise, suite, suite.starter, sandbox)
            problems += more
            notes += remarks
    return Validation(ExerciseError(problems).problems, ExerciseError(notes).problems, suite)


def _setup_problems(exercise: ExerciseDraft, sandbox: Sandbox) -> list[Problem]:
    """`setup` and the common files on their own: nothing else can run where these fail."""
    try:
        with sandbox.open(program_for(exercise.suite, "", {})) as session:
            _ = session.loaded
    except ExerciseError as error:
        line = _line_of_key(exercise, b"setup" if "`setup`" in str(error) else b"files")
        return [replace(problem, file=exercise.file, line=line) for problem in error.problems]
    return []


def _sound_rest(
    exercise: ExerciseDraft, problems: list[Problem], sandbox: Sandbox
) -> tuple[ExerciseDraft, Suite | None]:
    """Builds what is left without the faulty cases, so that one problem does not hide the next. Adds to `problems`."""
    for _ in range(MAX_REBUILDS):
        try:
            return exercise, build(exercise, sandbox)
        except ExerciseError as error:
            problems += error.problems
            lines = {problem.line for problem in error.problems if problem.file == exercise.file}
            in_checker = any(problem.file not in (exercise.file, exercise.reference_file) for problem in error.problems)
        parts = tuple(
            _without(draft, lines)
            for draft in exercise.parts
            if draft.line not in lines and not (in_checker and _has_checker(draft))
        )
        if not parts or parts == exercise.parts:
            break
        exercise = replace(exercise, parts=parts)
    return exercise, None


def _without(draft: PartDraft, lines: set[int | None]) -> PartDraft:
    generator = draft.generator
    if generator and lines & {generator.line, *generator.lines.values()}:
        generator = None
    # A case that is left out may be the one that allowed an exception.
    raises = [step.expected.raises.type for case in draft.cases for step in case.stated if step.expected.raises]
    cases = tuple(case for case in draft.cases if not lines & {case.case.line, *(step.line for step in case.stated)})
    if cases == draft.cases and generator is draft.generator:
        return draft
    return replace(draft, cases=cases, generator=generator, raises=(*draft.raises, *raises))


def _has_checker(draft: PartDraft) -> bool:
    return bool(draft.check) or any(
        case.check or any(step.expected.check for step in case.stated) for case in draft.cases
    )


def _few_inputs(exercise: ExerciseDraft, suite: Suite) -> Iterator[Problem]:
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        count = sum(case.kind == "generated" for case in part.cases)
        if draft.generator and count < min(draft.generator.count / 2, FEW_INPUTS):
            inputs = {0: "no input", 1: "only 1 input"}.get(count, f"only {count} inputs")
            message = f"`generate` yields {inputs} for `{part.name}` besides the written cases; widen the strategies"
            yield Problem(exercise.file, draft.generator.line, message + (" or lower `count`" if count else ""))


def _rules(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> tuple[list[Problem], list[Problem]]:
    problems: list[Problem] = []
    notes: list[Problem] = []
    if exercise.reference is not None and any(part.forbid or part.require for part in suite.parts):
        by_name = rules.broken_parts(suite, program_for(suite, exercise.reference, {}), sandbox)
        broken = [(part, finding) for part in suite.parts for finding in by_name.get(part.name, ())]
        file = exercise.reference_file or exercise.file
        for part, finding in broken:
            rule = finding.fields["rule"]
            if finding.code == "required":
                message = f"`{part.name}` requires `{rule}`, but the reference does without; mend one of them"
                problems.append(Problem(file, finding.line or 1, message))
            else:
                message = f"the reference uses `{rule}`, which is forbidden for `{part.name}`; it may, but students not"
                notes.append(Problem(file, finding.line, message))
    return problems, notes


def _starter(
    exercise: ExerciseDraft, suite: Suite, starter: str, sandbox: Sandbox
) -> tuple[list[Problem], list[Problem]]:
    program = program_for(suite, starter, {})
    with sandbox.open(program) as session:
        attempts = run_parts(suite, program, session, sandbox)
        passed = [
            draft
            for draft, part in zip(exercise.parts, suite.parts, strict=True)
            if all(attempt.status == "passed" for attempt in attempts[part.name])
            and not rules.broken(part, program, session.loaded, attempts[part.name], sandbox)
        ]
    if len(passed) == len(suite.parts):
        message = "the starter already passes every case; take the solution out of it, or add cases"
        return [Problem(exercise.file, _line_of_key(exercise, b"starter"), message)], []
    return [], [
        Problem(exercise.file, draft.line, f"the starter already earns the points of `{draft.part.name}`")
        for draft in passed
        if draft.part.points
    ]


def _line_of_key(exercise: ExerciseDraft, key: bytes) -> int:
    lines = exercise.read["exercise.yaml"].splitlines()
    return next((number for number, line in enumerate(lines, 1) if line.startswith(key)), 1)
