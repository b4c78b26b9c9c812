"""The call leaves its arguments in another state than the exercise asks."""

import ast

from grader.code.nodes import each, mutations
from grader.diagnose.evidence import Evidence
from grader.diagnose.results.returns import return_line
from grader.diagnose.rule import found
from grader.model import values
from grader.model.result import Finding


def changes_argument(evidence: Evidence) -> Finding | None:
    run = evidence.example
    wanted = {change.argument: change for change in run.expected.changes}
    if evidence.part.arguments == "compare":
        made = {change.argument: change for change in run.seen.changes}
        for argument, change in wanted.items():
            after = made[argument].after if argument in made else None
            if after != change.after:
                parameter = evidence.parameter(argument)
                return found(
                    "changes-argument",
                    "otherwise" if after else "not-changed",
                    parameter=parameter,
                    tries=bool(evidence.function and parameter and mutations(evidence.function.body, parameter)),
                    wanted=values.show(change.after, 60),
                    after=after and values.show(after, 60),
                )
    for change in run.seen.changes:
        if change.argument not in wanted or evidence.part.arguments == "unchanged":
            parameter = evidence.parameter(change.argument)
            return found(
                "changes-argument",
                "default" if evidence.part.arguments else "remark",
                _changing_line(evidence, parameter),
                parameter=parameter,
                before=values.show(change.before, 60),
                after=values.show(change.after, 60),
                has_object='["object"' in change.before,
            )
    if run.seen.returned_argument is not None and evidence.part.arguments == "unchanged":
        parameter = evidence.parameter(run.seen.returned_argument)
        return found("changes-argument", "returned", return_line(evidence), parameter=parameter)
    return None


def _changing_line(evidence: Evidence, parameter: str | None) -> int | None:
    """Where the list is changed, if only one line can be meant."""
    if not evidence.function or not parameter:
        return None
    names = {parameter}
    for node in each(ast.Assign, evidence.function):
        sources = [node.value.body, node.value.orelse] if isinstance(node.value, ast.IfExp) else [node.value]
        if names & set(map(ast.unparse, sources)):
            names |= set(map(ast.unparse, node.targets))
    changes = [node for name in names for node in mutations(evidence.function.body, name)]
    lines = sorted({node.lineno for node in changes if evidence.times(node) or not evidence.recorded})
    return lines[0] if len(lines) == 1 or (lines and evidence.recorded) else None
