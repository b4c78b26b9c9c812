"""What students are given must leave them something to do: the starter, the modules among the files, and `setup`."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from msgspec.structs import replace

from grader.authoring.validate.findings import Findings, line_of_key
from grader.code.definitions import defined_names
from grader.exercise.draft import ExerciseDraft, PartDraft
from grader.model.errors import GraderError, Problem
from grader.model.suite import Part, Suite
from grader.model.text import decode
from grader.sandbox import Sandbox
from grader.verdict import rules
from grader.verdict.program import program_for
from grader.verdict.trials import run_parts


def given_findings(exercise: ExerciseDraft, suite: Suite, sandbox: Sandbox) -> Findings:
    found = Findings() if suite.starter is None else _starter(exercise, suite, suite.starter, sandbox)
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        for place, source in _shortcuts(suite, draft) if part.points else ():
            if passed_parts(suite, (part,), source, sandbox):
                message = f"{place} already solves `{part.name}`, and students get it; take the solution out of it"
                found.problems.append(Problem(exercise.file, draft.line, message))
    return found


def _starter(exercise: ExerciseDraft, suite: Suite, starter: str, sandbox: Sandbox) -> Findings:
    passed = passed_parts(suite, suite.parts, starter, sandbox)
    if len(passed) == len(suite.parts):
        message = "the starter already passes every case; take the solution out of it, or add cases"
        return Findings(problems=[Problem(exercise.file, line_of_key(exercise, "starter"), message)])
    notes = [
        Problem(exercise.file, draft.line, f"the starter already earns the points of `{draft.part.name}`")
        for draft in exercise.parts
        if draft.part.points and draft.part.name in passed
    ]
    return Findings(notes=notes)


def _shortcuts(suite: Suite, draft: PartDraft) -> Iterator[tuple[str, str]]:
    """Each given piece of code that may solve the part, named for a message, with its text."""
    part = draft.part
    names = set(suite.names_of(part.name))
    if part.kind != "program" and names.intersection(defined_names(suite.setup, top_level=True)):
        yield "`setup`", suite.setup
    for file, content in (suite.files | draft.files).items():
        if PurePosixPath(file).suffix == ".py":
            source = decode(content)[0]
            if part.kind == "program" or names.intersection(defined_names(source, top_level=True)):
                yield f"the given file `{file}`", source


def passed_parts(suite: Suite, parts: tuple[Part, ...], source: str, sandbox: Sandbox) -> list[str]:
    """The names of the parts for which this code would get full marks."""
    program = program_for(suite, source, {})
    try:
        with sandbox.open(program) as session:
            attempts = run_parts(replace(suite, parts=parts), program, session, sandbox)
            return [
                part.name
                for part in parts
                if all(attempt.status == "passed" for attempt in attempts[part.name])
                and not rules.broken(part, program, session.loaded, attempts[part.name], sandbox)
            ]
    except GraderError:
        return []  # A checker that cannot take an unfinished answer is reported with the checkers.
