"""Known wrong solutions: each has to fail a visible case, in a way of its own."""

from collections.abc import Iterator

from grader.authoring.validate.findings import Findings
from grader.exercise.draft import ExerciseDraft, MistakeDraft
from grader.exercise.mistakes import run_mistake
from grader.model.errors import GraderError, Problem
from grader.model.suite import Answers, Part, Suite, WrongAnswer
from grader.model.values import NONE
from grader.sandbox import Sandbox
from grader.verdict.judge import CheckerError
from grader.verdict.mistakes import ENDLESS, SKIPPED, alike, wrong_answers


def mistake_findings(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Findings:
    found = Findings()
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        earlier: list[tuple[MistakeDraft, Answers]] = []
        for mistake in draft.mistakes:
            try:
                answers = wrong_answers(part, run_mistake(exercise, suite, part, mistake, sandbox))
            except GraderError as error:
                reason = error.problem.message if isinstance(error, CheckerError) else error
                problems, notes = [f"this wrong solution cannot be graded: {reason}"], []
            else:
                problems, notes = list(_problems(part, answers, earlier)), list(_notes(answers))
                earlier.append((mistake, answers))
            found.problems += [Problem(exercise.file, mistake.line, message) for message in problems]
            found.notes += [Problem(exercise.file, mistake.line, message) for message in notes]
    return found


def _problems(part: Part, answers: Answers, earlier: list[tuple[MistakeDraft, Answers]]) -> Iterator[str]:
    if not any(answers):
        yield (
            f"this wrong solution passes every case of `{part.name}` that is not hidden, so nobody would get its "
            "message; check the name that it defines, or add a case that it fails"
        )
    elif all(answer == SKIPPED for answer in answers):
        yield f"this wrong solution does not define `{part.name}`"
    for other, theirs in earlier:
        if alike(part, theirs, answers):
            yield (
                f"no visible case tells this wrong solution from the one on line {other.line}, so nobody would get "
                "either message; add a case on which they differ, or merge the two"
            )
            break


def _notes(answers: Answers) -> Iterator[str]:
    """Code that never gives an answer leaves nothing by which to know it."""
    ways = {answer and _no_answer(answer) for answer in answers if answer != SKIPPED}
    if len(ways) == 1 and (way := ways.pop()):
        yield f"this wrong solution {way} in every case; all code that does so gets its message, whatever the cause"


def _no_answer(answer: WrongAnswer) -> str | None:
    if answer.way == "raises":
        return f"raises {answer.text}"
    if answer.way == ENDLESS:
        return "runs into a limit"
    if answer.way == "output" and not answer.text:
        return "prints nothing"
    return "returns None" if answer.way == "value" and answer.value == NONE else None
