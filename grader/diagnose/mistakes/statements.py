"""Statements that do nothing, or something else than they seem to. Only where the example ran through them."""

import ast
import re
from itertools import pairwise

from grader.code.nodes import RESIZING, each
from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found, short
from grader.model.result import Finding

_GIVE_NEW = ("upper", "lower", "strip", "lstrip", "rstrip", "replace", "capitalize", "title", "split", "join")


_PURE = ("sorted", "reversed", "round", "abs", "list", "tuple", "str")


def no_effect(evidence: Evidence) -> Finding | None:
    """A statement that works something out and then forgets it."""
    own = {function.name for function in evidence.code.functions}
    for statement in evidence.reached(ast.Expr) if evidence.symptom not in ("call", "none") else ():
        if evidence.symptom == "exception" and not (
            statement.lineno == evidence.line and isinstance(statement.value, ast.Compare)
        ):
            continue  # Only `x == 1` for `x = 1` explains an exception: there is no `x` yet.
        holder = evidence.code.parents[statement]
        if isinstance(holder, ast.Try) or getattr(holder, "lineno", 0) == statement.lineno:
            continue  # It may be there to see whether it raises; and on a shared line, it may not have run.
        if cause := _why_idle(statement, own):
            return found("no-effect", cause, statement.lineno, written=evidence.quote(statement))
    return None


def _why_idle(statement: ast.Expr, own: set[str]) -> str | None:
    """`own` has the names of the student's functions, which may do anything."""
    calls = len(each(ast.Call, statement))
    match statement.value:
        case ast.Compare(ops=[ast.Eq()], left=ast.Name() | ast.Subscript() | ast.Attribute()):
            return "comparison"
        case ast.Attribute(attr=name) if name in (*RESIZING, "sort", "reverse", "close", *_GIVE_NEW, *own):
            return "not-called"
        case ast.BinOp() if not calls:
            return "default"
        case ast.Call(func=ast.Attribute(attr=name, value=text)) if name in _GIVE_NEW and name not in own:
            return None if ast.unparse(text) == "os" else "new-value"
        case ast.Call(func=ast.Name(id=name)) if name in _PURE and name not in own and calls == 1:
            return "new-value"
    return None


def caret_for_power(evidence: Evidence) -> Finding | None:
    """`2 ^ n` or `x ^ 2`, in a file that does not work with bits otherwise."""
    if any(isinstance(node, ast.BitAnd | ast.BitOr | ast.LShift | ast.RShift) for node in evidence.code.nodes):
        return None
    for node in evidence.reached(ast.BinOp) if evidence.symptom not in ("none", "stop", "arguments") else ():
        numbers = [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]
        if isinstance(node.op, ast.BitXor) and any(number in (2, 3, 10, 0.5) for number in numbers):
            return found("caret-for-power", "default", node.lineno)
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
        if isinstance(node.value, str) and not isinstance(evidence.code.parents[node], ast.JoinedStr):
            for match in re.finditer(r"\{(\w+)[^{}]*\}", node.value[:400]):
                if match[1] in names and match[0] in result:
                    return found("missing-f", "default", node.lineno, written=short(match[0], 60))
    return None


def shows_function(evidence: Evidence) -> Finding | None:
    """Python's own `<bound method ...>` or `<function ...>` is in the text."""
    run = evidence.example
    text = run.seen.output + (run.actual if type(run.actual) is str else "")
    match = re.search(r"<(?:bound method|built-in method|function) (?:\w+\.)*(\w+) (?:of|at) ", text[:10_000])
    uses: list[ast.Name | ast.Attribute] = [*evidence.reached(ast.Attribute), *evidence.reached(ast.Name)]
    for node in uses if match else ():
        is_called = getattr(evidence.code.parents[node], "func", None) is node
        if match and not is_called and ast.unparse(node).rpartition(".")[2] == match[1]:
            return found("no-effect", "shown", node.lineno, written=evidence.quote(node))
    return None


def after_return(evidence: Evidence) -> Finding | None:
    """The rest of a tuple, or a change to the object, comes right after the `return` that ended the example."""
    end = evidence.recorded.returned if evidence.recorded else None
    for node in evidence.code.at(ast.Return, end.line) if end else ():
        blocks = [block for _, block in ast.iter_fields(evidence.code.parents[node]) if isinstance(block, list)]
        match next((after for block in blocks for before, after in pairwise(block) if before is node), None):
            case ast.Return(lineno=line) if (
                evidence.symptom == "type" and trees.kind(evidence.example.wanted) == "tuple"
            ):
                return found("no-effect", "after-return", line, end=node.lineno, several=True)
            case ast.Assign(targets=[ast.Attribute(lineno=line)]) | ast.AugAssign(target=ast.Attribute(lineno=line)):
                return found("no-effect", "after-return", line, end=node.lineno)
    return None


RULES: tuple[Rule, ...] = (
    caret_for_power,
    no_effect,
    missing_f,
    shows_function,
    after_return,
)
