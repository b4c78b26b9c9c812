"""Every problem of an exercise. Nothing comes from the suite cache: all of it is run again."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from grader.authoring.validate.cases import binary_files, contradictions, guessed_output, idle_parts, name_findings
from grader.authoring.validate.checkers import checker_problems
from grader.authoring.validate.findings import Findings, line_of_key
from grader.authoring.validate.given import given_findings
from grader.authoring.validate.mistakes import mistake_findings
from grader.authoring.validate.reference import reference_problems
from grader.authoring.validate.sharing import unnoticed_sharing
from grader.authoring.validate.statement import statement_findings
from grader.exercise import loader
from grader.exercise.build import build
from grader.exercise.draft import ExerciseDraft, PartDraft
from grader.model.errors import ExerciseError, Problem
from grader.model.suite import Suite
from grader.sandbox import Sandbox
from grader.verdict import rules
from grader.verdict.program import program_for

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
    found = name_findings(exercise)
    suite = None
    if unset := _setup_problems(exercise, sandbox):
        problems += unset
    else:
        exercise, suite = _sound_rest(exercise, problems, sandbox)
    found.problems += problems
    if suite:
        # Where faulty cases were left out, what remains may ask for nothing, or be passed by a wrong solution.
        if not problems:
            found.problems += idle_parts(exercise, suite)
            found += mistake_findings(exercise, suite, sandbox)
        found += _of_cases(exercise, suite, sandbox)
        found += statement_findings(exercise, suite, sandbox)
        if exercise.reference is not None:
            found += _rules(exercise, suite, exercise.reference, sandbox)
            found.problems += reference_problems(exercise, suite, sandbox)
        if not found.problems:
            found += given_findings(exercise, suite, sandbox)
            found.notes += unnoticed_sharing(exercise, suite, sandbox)
    return Validation(ExerciseError(found.problems).problems, ExerciseError(found.notes).problems, suite)


def _of_cases(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Findings:
    return Findings(
        problems=[*checker_problems(exercise, suite, sandbox), *contradictions(exercise, suite)],
        notes=[*guessed_output(exercise, suite), *_few_inputs(exercise, suite), *binary_files(exercise, suite)],
    )


def _setup_problems(exercise: ExerciseDraft, sandbox: Sandbox) -> list[Problem]:
    """`setup` and the common files on their own: nothing else can run where these fail."""
    try:
        with sandbox.open(program_for(exercise.suite, "", {})) as session:
            _ = session.loaded
    except ExerciseError as error:
        line = line_of_key(exercise, "setup" if "`setup`" in str(error) else "files")
        return [problem._replace(file=exercise.file, line=line) for problem in error.problems]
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


def _rules(exercise: ExerciseDraft, suite: Suite, reference: str, sandbox: Sandbox) -> Findings:
    found = Findings()
    if not any(part.forbid or part.require for part in suite.parts):
        return found
    file = exercise.reference_file or exercise.file
    for name, broken in rules.broken_parts(suite, program_for(suite, reference, {}), sandbox).items():
        for finding in broken:
            rule = finding.fields["rule"]
            if finding.code == "required":
                message = f"`{name}` requires `{rule}`, but the reference does without; mend one of them"
                found.problems.append(Problem(file, finding.line or 1, message))
            else:
                message = f"the reference uses `{rule}`, which is forbidden for `{name}`; it may, but students not"
                found.notes.append(Problem(file, finding.line, message))
    return found
