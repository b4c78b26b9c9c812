"""Code that is valid Python, but says something else than it seems to. Only where the example ran through it."""

import ast
import re
from itertools import pairwise

from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found, short
from grader.model.result import Finding


def swapped_operator(evidence: Evidence) -> Finding | None:
    """`total =+ x`. Outside a loop it may be a first value, and so may `place =-1` anywhere."""
    for node in evidence.reached(ast.Assign) if evidence.symptom not in ("none", "arguments") else ():
        target = evidence.code.text(node.targets[0])
        match = re.match(r"\s*=(\+|-(?= ))", evidence.code.text(node).removeprefix(target))
        if match and evidence.code.loops_at(node.lineno):
            return found("swapped-operator", "default", node.lineno, sign=match[1], variable=target)
    return None


def missing_f(evidence: Evidence) -> Finding | None:
    """A `{name}` from the code is in the result as it stands."""
    run = evidence.example
    if evidence.symptom not in ("text", "value") or "{" in (run.expected.output or run.expected.session or ""):
        return None
    if "{" in trees.key(run.wanted):
        return None
    result = run.seen.output + (run.actual if type(run.actual) is str else "")
    names = {node.id for node in evidence.code.nodes if isinstance(node, ast.Name)}
    names |= {node.arg for node in evidence.code.nodes if isinstance(node, ast.arg)}
    for node in evidence.reached(ast.Constant):
        if isinstance(node.value, str) and not isinstance(next(evidence.code.around(node)), ast.JoinedStr):
            for match in re.finditer(r"\{(\w+)[^{}]*\}", node.value[:400]):
                if match[1] in names and match[0] in result:
                    return found("missing-f", "default", node.lineno, written=short(match[0], 60))
    return None


def differs_from_either(evidence: Evidence) -> Finding | None:
    """`x != 1 or x != 2` holds for every `x`."""
    for node in evidence.reached(ast.BoolOp):
        match node.op, node.values:
            case ast.Or(), [
                ast.Compare(ast.Name(one), [ast.NotEq()], [ast.Constant(first)]),
                ast.Compare(ast.Name(other), [ast.NotEq()], [ast.Constant(second)]),
                *_,
            ] if one == other and first != second:
                return found("half-condition", "either", node.lineno, written=evidence.code.text(node), variable=one)
    return None


def after_return(evidence: Evidence) -> Finding | None:
    """The rest of a tuple, or a change to the object, comes right after the `return` that ended the example."""
    end = evidence.recorded.returned if evidence.recorded else None
    for node in evidence.code.at(ast.Return, end.line) if end else ():
        blocks = [block for _, block in ast.iter_fields(next(evidence.code.around(node))) if isinstance(block, list)]
        match next((after for block in blocks for before, after in pairwise(block) if before is node), None):
            case ast.Return(lineno=line) if (
                evidence.symptom == "type" and trees.kind(evidence.example.wanted) == "tuple"
            ):
                return found("no-effect", "after-return", line, end=node.lineno, several=True)
            case ast.Assign(targets=[ast.Attribute(lineno=line)]) | ast.AugAssign(target=ast.Attribute(lineno=line)):
                return found("no-effect", "after-return", line, end=node.lineno)
    return None


RULES: tuple[Rule, ...] = (swapped_operator, missing_f, differs_from_either, after_return)
