"""The example takes another branch than it needs."""

import ast

from grader.code.nodes import each
from grader.diagnose.evidence import Evidence
from grader.diagnose.origin import result_variable, updates
from grader.diagnose.rule import found, short
from grader.diagnose.sentences import describe
from grader.model.result import Finding


def never_updated(evidence: Evidence) -> Finding | None:
    """The result keeps its first value, because one test in a loop keeps the example from every change to it."""
    name, function = result_variable(evidence), evidence.function
    if evidence.symptom != "value" or not name or not function:
        return None
    if not all(run.actual in (evidence.example.actual, *run.arguments) for run in evidence.alike):
        return None  # Other cases do get past the test, and fail all the same.
    done = evidence.executed
    if sum(name in step.changes for step in done) != 1:
        return None
    changes = [node for node in updates(function.body, name) if evidence.code.loops_at(node.lineno)]
    if not changes or any(map(evidence.times, changes)):
        return None
    if any(run.seen.raised and run.seen.line in [node.lineno for node in changes] for run in evidence.runs):
        return None
    tests = [
        index
        for index, step in enumerate(done)
        if isinstance(choice := step.statement, ast.If)
        and step.outcome is not None
        and set(changes) & set(updates(choice.orelse if step.outcome else choice.body, name))
    ]
    if len({done[index].line for index in tests}) != 1:
        return None
    test = describe(evidence.code, done, tests[0])
    fields = {key: test[key] for key in ("written", "outcome", "values")}
    value = short(done[-1].before[name], 60)
    return found(
        "never-updated", "default", test["line"], variable=name, value=value, update=changes[0].lineno, **fields
    )


def prints_other_answer(evidence: Evidence) -> Finding | None:
    """What it prints is an answer of the exercise, but not the one for this input. So the layout is not the trouble."""
    run = evidence.example
    actual, wanted = run.seen.output.strip(), (run.expected.output or "").strip()
    if not any(letter.isalpha() for letter in actual) or not wanted or actual.casefold() == wanted.casefold():
        return None
    unused = {
        node.value.strip()
        for choice in evidence.reached(ast.If)
        for node in each(ast.Constant, choice)
        if isinstance(node.value, str) and not evidence.times(node)
    }
    used = {node.value.strip() for node in evidence.reached(ast.Constant) if isinstance(node.value, str)}
    answers = {(other.expected.output or "").strip() for other in evidence.runs}
    if actual in used and (actual in answers or wanted in unused):
        return found("wrong-branch", actual=short(actual, 60), wanted=short(wanted, 60))
    return None
