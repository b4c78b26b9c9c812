"""Runs an exercise's known wrong solutions. The suite keeps what they answer, and never their code."""

from collections.abc import Iterator

from msgspec.structs import replace

from grader.exercise.draft import ExerciseDraft, MistakeDraft, PartDraft
from grader.model.case_run import CaseRun
from grader.model.errors import GraderError
from grader.model.suite import KnownMistake, Part, Suite
from grader.sandbox import Sandbox
from grader.verdict.mistakes import wrong_answers
from grader.verdict.program import program_for
from grader.verdict.trials import run_parts


def with_mistakes(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Suite:
    """Takes the built suite. A wrong solution of no use is left out, so that it keeps nobody from a grade."""
    parts = [
        replace(part, mistakes=tuple(_known(exercise, suite, draft, part, sandbox)))
        for draft, part in zip(exercise.parts, suite.parts, strict=True)
    ]
    return replace(suite, parts=tuple(parts))


def _known(
    exercise: ExerciseDraft, suite: Suite, draft: PartDraft, part: Part, sandbox: Sandbox
) -> Iterator[KnownMistake]:
    for mistake in draft.mistakes:
        try:
            answers = wrong_answers(part, run_mistake(exercise, suite, part, mistake, sandbox))
        except GraderError:
            continue
        if any(answers):
            yield KnownMistake(mistake.message, mistake.summary, answers)


def run_mistake(
    exercise: ExerciseDraft, suite: Suite, part: Part, mistake: MistakeDraft, sandbox: Sandbox
) -> list[CaseRun]:
    """On the part's visible cases. Its code goes after the reference, so it need only define what is wrong."""
    before = exercise.reference if part.kind != "program" else None
    program = program_for(suite, f"{before}\n\n{mistake.code}" if before else mistake.code, {})
    visible = replace(part, cases=tuple(case for case in part.cases if case.kind != "hidden"))
    with sandbox.open(program) as session:
        return run_parts(replace(suite, parts=(visible,)), program, session, sandbox)[part.name]
