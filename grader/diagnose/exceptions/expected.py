"""The exception that the exercise asks for did not come."""

import ast

from grader.code.nodes import each
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.exceptions import general
from grader.diagnose.rule import first, found, short
from grader.model.result import Finding


def not_raised(evidence: Evidence) -> Finding | None:
    wanted = evidence.example.expected.raises
    if not wanted or evidence.raised:
        return None
    returned = evidence.recorded.returned if evidence.recorded else None
    if returned and returned.value.type == wanted.type:
        return found("missing-exception", "returned", returned.line, wanted=wanted.type)
    for handler in (node for node in evidence.code.nodes if isinstance(node, ast.Try)):
        raises = [node for node in each(ast.Raise, handler.body) if evidence.times(node)]
        if raises and any(evidence.times(clause.body[0]) for clause in handler.handlers):
            return found("missing-exception", "caught", raises[0].lineno, wanted=wanted.type)
    printed = bool(wanted.message) and str(wanted.message) in evidence.seen.output
    return found("missing-exception", "printed" if printed else "default", wanted=wanted.type)


def raised_by_accident(evidence: Evidence) -> Finding | None:
    """The type fits, as a `TypeError` does where `Exception` is asked, but a slip caused it and not a `raise`."""
    wanted, raised = evidence.example.expected.raises, evidence.raised
    if not wanted or not raised or raised.deliberate or wanted.type not in (raised.type, *raised.bases):
        return None
    is_slip = wanted.accidents is not None and raised.type not in wanted.accidents
    return first(general.RULES, evidence) if is_slip else None


def other_exception(evidence: Evidence) -> Finding | None:
    wanted, raised = evidence.example.expected.raises, evidence.raised
    if not wanted or not raised:
        return None
    if wanted.type not in (raised.type, *raised.bases):
        return found("wrong-exception", "default", evidence.line, wanted=wanted.type, type=short(raised.type, 60))
    if wanted.message is None:
        return None
    texts = {"wanted": short(repr(wanted.message)), "actual": short(repr(raised.message))}
    return found("wrong-exception", "message", evidence.line, **texts)


RULES: tuple[Rule, ...] = (
    not_raised,
    raised_by_accident,
    other_exception,
    general.any_exception,
)
