"""Cases that run without a fault, yet do not test what their author meant. Students would get the blame."""

import ast
import builtins
import difflib
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from grader.authoring.observations import as_observed, brief, call_of, sides
from grader.authoring.validate.findings import Findings
from grader.code.nodes import Definition
from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.code.scopes import bound_names
from grader.exercise.draft import ExerciseDraft, PartDraft
from grader.model.case_run import CaseRun
from grader.model.errors import Problem
from grader.model.suite import Case, Expected, Part, Suite
from grader.model.values import NONE
from grader.verdict.compare import first_mismatch


def name_findings(exercise: ExerciseDraft) -> Findings:
    """Problems and notes about names that a case uses, and that a right solution need not have."""
    problems: list[Problem] = []
    notes: list[Problem] = []
    declared = {each for name, aliases in exercise.suite.names.items() for each in (name, *aliases)}
    given = _bound(_nodes([exercise.suite.setup])) | declared | set(vars(builtins))
    for draft in exercise.parts:
        for case in (written.case for written in draft.cases if draft.part.kind != "program"):
            nodes = _nodes(step.source or "" for step in case.trial.steps)
            read = {node.id for node in nodes if isinstance(node, ast.Name)}
            unknown = read - given - _bound(nodes)
            owners = {ast.unparse(node.value) for node in nodes if isinstance(node, ast.Attribute)}
            if modules := sorted(unknown & owners & sys.stdlib_module_names):
                message = (
                    f"this case uses `{modules[0]}`, which a student need not import; import it here or in `setup`"
                )
                problems.append(Problem(exercise.file, case.line, message))
            # A reference would have shown a misspelling by raising.
            elif exercise.reference is None and not read & declared:
                message = f"this case of `{draft.part.name}` never uses it"
                if close := difflib.get_close_matches(draft.part.name, unknown, 1):
                    problems.append(Problem(exercise.file, case.line, f"{message}; is `{close[0]}` misspelled?"))
                else:
                    notes.append(Problem(exercise.file, case.line, message))
    return Findings(problems, notes)


def _nodes(sources: Iterable[str]) -> list[ast.AST]:
    try:
        return [node for source in sources for node in ast.walk(parse_or_raise(source))]
    except UNREADABLE:
        return []


def _bound(nodes: list[ast.AST]) -> set[str]:
    return set().union(*(bound_names(node) for node in nodes if isinstance(node, ast.Module | Definition)))


def idle_parts(exercise: ExerciseDraft, suite: Suite) -> Iterator[Problem]:
    """Functions for which `pass` would be a right solution."""
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        steps = [step for case in part.cases for step in case.expected]
        if part.kind == "function" and steps and not any(_asks_something(part, step) for step in steps):
            if any(step.changes for step in steps):
                mend = "the reference changes its argument, so write `arguments: compare`"
            else:
                mend = "does the reference lack a `return`, or do the cases only assign the result?"
            yield Problem(exercise.file, draft.line, f"no case of `{part.name}` expects anything but None; {mend}")


def _asks_something(part: Part, step: Expected) -> bool:
    compared = step.output or step.errors or step.session or step.raises or step.exit_code or step.files or step.check
    return bool(compared or step.value not in (None, NONE) or (step.changes and part.arguments == "compare"))


def contradictions(exercise: ExerciseDraft, suite: Suite) -> Iterator[Problem]:
    """Cases with one input and two results, which nobody can pass. A reference would have contradicted one of them."""
    for part in suite.parts if exercise.reference is None else ():
        first: dict[str, Case] = {}
        for case in part.cases:
            if case.alternatives or any(step.check for step in case.expected):
                continue
            asked = [
                [each is None for each in (step.value, step.output, step.errors, step.session, step.exit_code)]
                for step in case.expected
            ]
            earlier = first.setdefault(repr((case.trial, asked)), case)
            seen = tuple(map(as_observed, case.expected))
            mismatch = first_mismatch(part, earlier, seen) if earlier is not case else None
            if mismatch and first_mismatch(part, case, tuple(map(as_observed, earlier.expected))):
                there, here = sides(part, CaseRun(earlier, seen, mismatch))
                message = (
                    f"for {call_of(case, mismatch.step)} this case states {here}, "
                    f"but the one on line {earlier.line} states {there}; mend one of them"
                )
                yield Problem(exercise.file, case.line, message)


def guessed_output(exercise: ExerciseDraft, suite: Suite) -> Iterator[Problem]:
    """Without a reference, nothing tells a misspelled value, or a remark between two cases, from printed text."""
    for draft, part in zip(exercise.parts, suite.parts, strict=True):
        if exercise.reference is None and not draft.prints:
            yield from list(_guesses(exercise, draft, part))[:1]


def _guesses(exercise: ExerciseDraft, draft: PartDraft, part: Part) -> Iterator[Problem]:
    for written, case in zip(draft.cases, part.cases, strict=False):
        for step, (stated, expected) in enumerate(zip(written.stated, case.expected, strict=False)):
            if stated.text and not stated.prints and expected.output:
                message = (
                    f"{brief(repr(stated.text.rstrip()))} is no Python value, so {call_of(case, step)} must print it; "
                    "mend the text, or confirm this with `prints: true`"
                )
                yield Problem(exercise.file, stated.line, message)


def binary_files(exercise: ExerciseDraft, suite: Suite) -> Iterator[Problem]:
    """The first of each part that is compared without a checker."""
    for part in suite.parts:
        compared = ((case, n) for case in part.cases for step in case.expected if not step.check for n in step.binary)
        for case, name in islice(compared, 1):
            message = (
                f"`{name}` is no text, so it must match byte for byte. A picture or a document seldom does, even from "
                "a right solution; ask for the data behind it, or judge it with a `check`"
            )
            yield Problem(exercise.file, case.line, message)
