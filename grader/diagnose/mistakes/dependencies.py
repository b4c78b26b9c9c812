"""A part fails because it calls another part that fails."""

import ast
from collections.abc import Iterator

from grader.code.nodes import Function, parameters, spans
from grader.diagnose import trees
from grader.diagnose.error_messages import undefined_name
from grader.diagnose.evidence import Evidence
from grader.diagnose.failures import Run
from grader.diagnose.rule import found
from grader.model.result import Finding
from grader.model.suite import Part


def _needed(evidence: Evidence) -> Iterator[tuple[Part, str]]:
    """The other parts that this one uses, and that do not use it in turn; with the student's names for them."""
    work = evidence.work
    own = work.own_name(evidence.part.name)
    reach = work.code.graph.reach(own)
    for part in work.suite.parts:
        for name in {work.own_name(part.name), *work.suite.names.get(part.name, ())} & reach - {own}:
            if own not in work.code.graph.reach(name):
                yield part, name


def _use(evidence: Evidence, name: str) -> int | None:
    definition = evidence.code.definitions.get(evidence.work.own_name(evidence.part.name))
    nodes = ast.walk(definition) if definition else ()
    return min((node.lineno for node in nodes if isinstance(node, ast.Name) and node.id == name), default=None)


def fails_in_other_part(evidence: Evidence) -> Finding | None:
    """The exception or stop is one that the other part's own cases meet too."""
    if evidence.symptom not in ("exception", "stop"):
        return None
    raised = evidence.raised
    for part, name in _needed(evidence):
        if part.name not in evidence.work.loaded.found and undefined_name(raised) == name:
            return found("depends-on", "absent", evidence.line, other=name)
        definition = evidence.code.definitions.get(name)
        for run in evidence.work.visible[part.name] if definition else ():
            if run.mismatch and run.seen.stop == evidence.seen.stop:
                same_error = (
                    raised and run.seen.raised and (run.seen.raised.type, run.seen.line) == (raised.type, evidence.line)
                )
                same_stop = (
                    run.seen.stop
                    and definition
                    and spans(definition, evidence.line)
                    and spans(definition, run.seen.line)
                )
                if same_error or same_stop:
                    return found("depends-on", "default", _use(evidence, name), other=name)
    return None


def uses_failing_part(evidence: Evidence) -> Finding | None:
    """The example went through another part, which gets that call or that answer wrong, or many of its cases."""
    recorded = evidence.recorded
    for part, name in _needed(evidence) if recorded else ():
        definition = evidence.code.definitions.get(name)
        if not recorded or not definition or not any(spans(definition, line) for line in recorded.lines):
            continue
        runs = evidence.work.visible[part.name]
        wrong = [run for run in runs if run.mismatch and run.seen.value and _could_spread(run, evidence)]
        made = {
            tuple(call.variables[parameter].text for parameter in parameters(definition) if parameter in call.variables)
            for call in recorded.calls
            if call.function == name and isinstance(definition, Function)
        }
        that_call = any(run.arguments and tuple(map(trees.show, run.arguments)) in made for run in wrong)
        # A yes-or-no helper has few answers, so the one that it gives wrongly is suspect wherever it turns up.
        mistaken = {str(run.actual) for run in wrong if type(run.actual) is bool}
        that_answer = any(end.function == name and end.value.text in mistaken for end in recorded.returns)
        if that_call or that_answer or len(wrong) * 5 > len(runs):
            return found("depends-on", "result", _use(evidence, name), other=name)
    return None


def _could_spread(run: Run, evidence: Evidence) -> bool:
    assert run.mismatch
    if run.mismatch.channel == "arguments":
        return evidence.symptom == "arguments"
    if run.mismatch.only_types:
        theirs = evidence.example.mismatch
        return bool(theirs and theirs.types == run.mismatch.types) or evidence.symptom == "exception"
    return run.mismatch.channel == "value" or evidence.symptom == "text"
