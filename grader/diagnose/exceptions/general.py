"""An exception ended the call. The rules for the rarer ones, and the order in which all are asked."""

import ast
import re

from grader.code.nodes import called, within
from grader.diagnose.error_messages import error_text, says, unbound_name, undefined_name
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.exceptions import items, names, types
from grader.diagnose.rule import found, short
from grader.model.result import Finding


def without_place(evidence: Evidence) -> Finding | None:
    """The other rules speak of a line."""
    return None if evidence.line else any_exception(evidence)


def in_helper_file(evidence: Evidence) -> Finding | None:
    """The exception arose in another of the student's files. `line` stays the one in the main file that led there."""
    raised = evidence.raised
    if not raised or not raised.helper or evidence.symptom != "exception":
        return None
    module, line = raised.helper
    lines = evidence.work.program.modules.get(module, "").split("\n")
    if module not in evidence.work.program.modules or not 0 < line <= len(lines):
        return None
    place = {"file": f"{module}.py", "file_line": line, "written": short(lines[line - 1].strip(), 60)}
    if name := undefined_name(raised) or unbound_name(evidence):
        in_main = name in evidence.code.graph.defined
        return found("exception", "helper-name", evidence.line, unknown=name, in_main=in_main, **place)
    return found("exception", "helper", evidence.line, error=error_text(raised), **place)


def own_raise(evidence: Evidence) -> Finding | None:
    raised = evidence.raised
    if not raised:
        return None
    if raised.type == "AssertionError" and (checks := evidence.code.at(ast.Assert, evidence.line)):
        return found("exception", "assert", evidence.line, condition=evidence.quote(checks[0].test))
    for node in evidence.code.at(ast.Raise, evidence.line):
        if node.exc and raised.type in (called(node.exc), ast.unparse(node.exc)):
            return found("exception", "raise", evidence.line, type=short(raised.type, 60))
    return None


def divides_by_zero(evidence: Evidence) -> Finding | None:
    if not says(evidence.raised, "ZeroDivisionError", "division|modulo"):
        return None
    division, update = evidence.culprit(ast.BinOp), evidence.culprit(ast.AugAssign)
    divisor = division.right if division else update.value if update else None
    written = evidence.quote(divisor) if divisor and not isinstance(divisor, ast.Constant) else None
    return found("exception", "zero", evidence.line, written=written)


def not_a_number(evidence: Evidence) -> Finding | None:
    pattern = r"^invalid literal for (int)\(\) with base 10: (.*)|^could not convert string to (float): (.*)"
    if not (match := says(evidence.raised, "ValueError", pattern)):
        return None
    text = match[2] or match[4] or "''"
    inner = text[1:-1].strip().removeprefix("-")
    cause = "number"
    if match[1] and inner.replace(".", "", 1).isdecimal():
        cause = "number-float"
    elif re.fullmatch(r"\d+,\d+", inner):
        cause = "number-comma"
    elif len(inner.split()) > 1 and inner.replace(" ", "").replace("-", "").replace(".", "").isdecimal():
        cause = "number-several"
    return found("exception", cause, evidence.line, function=match[1] or match[3], text=short(text, 60))


def wrong_count_to_unpack(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "ValueError", r"^(too many|not enough) values to unpack \(expected (\d{1,4})\b")
    if not match:
        return None
    return found("exception", "unpack", evidence.line, wanted=int(match[2]), more=match[1] == "too many")


def nothing_to_choose_from(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "ValueError", r"^(min|max)\(\) (?:arg is an empty|iterable argument is empty)")
    return found("exception", "empty", evidence.line, function=match[1]) if match else None


def outside_domain(evidence: Evidence) -> Finding | None:
    return found("exception", "domain", evidence.line) if says(evidence.raised, "ValueError", "^math domain") else None


def float_overflow(evidence: Evidence) -> Finding | None:
    too_large = says(evidence.raised, "OverflowError", "float|math range|out of range|too large")
    return found("exception", "overflow", evidence.line) if too_large else None


def input_ran_out(evidence: Evidence) -> Finding | None:
    stdin = evidence.example.case.trial.stdin
    if stdin is None or not says(evidence.raised, "EOFError"):
        return None
    return found("exception", "end-of-input", evidence.line, lines=len(stdin.splitlines()))


def closed_file(evidence: Evidence) -> Finding | None:
    if says(evidence.raised, "ValueError", "^I/O operation on closed file"):
        return found("exception", "file-closed", evidence.line)
    match = says(evidence.raised, "UnsupportedOperation", "^not (writ|read)able")
    return found("exception", "file-mode", evidence.line, writing=match[1] == "writ") if match else None


def changed_size(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "RuntimeError", "^(dictionary|Set) (?:keys )?changed")
    return (
        found("exception", "changed-size", evidence.line, type="set" if match[1] == "Set" else "dict")
        if match
        else None
    )


def endless_recursion(evidence: Evidence) -> Finding | None:
    if not evidence.raised or not says(evidence.raised, "RecursionError"):
        return None
    frames = evidence.raised.frames
    deepest = max(frames, key=frames.count, default=None)
    function = evidence.code.function_at(deepest.line) if deepest else None
    if not deepest or not function or frames.count(deepest) < 3:
        return None
    if not any(called(node) == function.name for node in evidence.code.at(ast.Call, deepest.line)):
        return found("exception", "recursion-indirect", deepest.line, function=function.name)
    choices = ast.If | ast.IfExp | ast.While | ast.For | ast.BoolOp | ast.Try | ast.Match | ast.comprehension
    if not any(isinstance(node, choices) for node in within(function)):
        return found("exception", "recursion-no-base", deepest.line, function=function.name)
    calls = (
        [call.variables for call in evidence.recorded.calls if call.function == function.name]
        if evidence.recorded
        else []
    )
    if len(calls) > 2 and calls[-1] == calls[-2] and all(variable.value for variable in calls[-1].values()):
        return found("exception", "recursion-same", deepest.line, function=function.name)
    return found("exception", "recursion", deepest.line, function=function.name)


def any_exception(evidence: Evidence) -> Finding | None:
    if not (raised := evidence.raised):
        return None
    return found("exception", "default", evidence.line, error=error_text(raised))


RULES: tuple[Rule, ...] = (
    without_place,
    own_raise,
    *items.RULES,
    *names.RULES,
    *types.RULES,
    divides_by_zero,
    not_a_number,
    wrong_count_to_unpack,
    nothing_to_choose_from,
    outside_domain,
    float_overflow,
    input_ran_out,
    closed_file,
    changed_size,
    endless_recursion,
    any_exception,
)
