"""Slips that show in the code. Each counts only where the example is seen to run through it."""

import ast
import builtins

from grader.diagnose.code import (
    RESIZING,
    Function,
    Loop,
    called,
    each,
    mutations,
    names_read,
    parameters,
    spans,
    stores,
)
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.lookups import unbound_name
from grader.diagnose.messages import says
from grader.diagnose.nones import none_from_helper, none_from_method
from grader.diagnose.rule import found
from grader.model.result import Finding

_GIVE_NEW = ("upper", "lower", "strip", "lstrip", "rstrip", "replace", "capitalize", "title", "split", "join")
_PURE = ("sorted", "reversed", "round", "abs", "list", "tuple", "str")


def _loops(evidence: Evidence) -> list[Loop]:
    return [*evidence.reached(ast.For), *evidence.reached(ast.While)]


def _returned(evidence: Evidence) -> bool:
    return evidence.symptom not in ("exception", "stop", "call")


def _always_returns(block: list[ast.stmt]) -> bool:
    for statement in block:
        if isinstance(statement, ast.Return):
            return True
        if isinstance(statement, ast.If) and _always_returns(statement.body) and _always_returns(statement.orelse):
            return True
        if each(ast.Continue, [statement]) or each(ast.Break, [statement]):
            return False
    return False


def return_in_loop(evidence: Evidence) -> Finding | None:
    ends = evidence.recorded.returns if evidence.recorded and _returned(evidence) else ()
    for end in reversed(ends):
        loops = evidence.code.loops_at(end.line) if evidence.code.at(ast.Return, end.line) else []
        for loop in loops:
            in_body = any(spans(statement, end.line) for statement in loop.body)
            if in_body and _always_returns(loop.body):
                direct = any(isinstance(node, ast.Return) and node.lineno == end.line for node in loop.body)
                return found("return-in-loop", "default" if direct else "branches", end.line, loop=loop.lineno)
    return None


def _went_on(evidence: Evidence, loop: Loop, change: ast.expr) -> bool:
    """After the change, the same loop asked for its next item."""
    path = evidence.recorded.path if evidence.recorded else ()
    changed_at = None
    for line, depth in path:
        if line == change.lineno:
            changed_at = depth
        elif depth == changed_at and line == loop.lineno:
            return True
        elif depth == changed_at and not spans(loop, line):
            changed_at = None
    return False


def changed_while_looping(evidence: Evidence) -> Finding | None:
    out_of_range = says(evidence.raised, "IndexError")
    if evidence.symptom not in ("value", "checker", "text", "arguments") and not out_of_range:
        return None
    for loop in evidence.reached(ast.For):
        match loop.iter:
            case ast.Name(id=name) | ast.Call(func=ast.Name(id="enumerate"), args=[ast.Name(id=name)]) if (
                not out_of_range
            ):
                cause = "default"
            case ast.Call(func=ast.Name(id="range"), args=bounds) if out_of_range and spans(loop, evidence.line):
                node = evidence.culprit(ast.Subscript)
                name, cause = ast.unparse(node.value) if node else "", "range"
                if not any(f"len({name})" in ast.unparse(bound) for bound in bounds):
                    continue
            case _:
                continue
        for change in mutations(loop.body, name):
            shrinks = called(change) in ("pop", "remove") or isinstance(getattr(change, "ctx", None), ast.Del)
            counts = shrinks or (cause == "default" and called(change) == "insert")
            rebound = any(evidence.times(node) for node in stores(loop.body, name))
            if counts and not rebound and _went_on(evidence, loop, change) and _outlasts(evidence, loop):
                return found("changed-while-looping", cause, change.lineno, variable=name, loop=loop.lineno)
    return None


def _outlasts(evidence: Evidence, loop: ast.For) -> bool:
    """What the loop skips is not made up for by a `while` around it that goes on until the list is empty."""
    outer = [node for node in evidence.code.around(loop) if isinstance(node, ast.While)]
    return evidence.raised is not None or not any(names_read(node.test) & names_read(loop.iter) for node in outer)


def shadowed_builtin(evidence: Evidence) -> Finding | None:
    if evidence.symptom != "exception":
        return None
    code = evidence.code
    culprit = evidence.culprit(ast.Call)
    calls = [culprit] if culprit else code.at(ast.Call, evidence.line)
    names = [call.func.id for call in calls if isinstance(call.func, ast.Name)]
    if unbound := unbound_name(evidence):
        names = [name for name in map(called, code.at(ast.Call, evidence.line)) if name == unbound]
    elif not says(evidence.raised, "TypeError", "is not callable|positional argument|keyword argument"):
        return None
    function = code.function_at(evidence.line)
    for name in names:
        if not hasattr(builtins, name) or name in evidence.work.loaded.found.values():
            continue
        lines = [node.lineno for scope in (function, code.tree) if scope for node in stores(scope, name)]
        if function and name in parameters(function):
            lines.insert(0, function.lineno)
        if lines:
            return found("shadowed-builtin", "default", lines[0], builtin=name, used=evidence.line)
        if isinstance(definition := code.definitions.get(name), Function):
            return found("shadowed-builtin", "function", definition.lineno, builtin=name, used=evidence.line)
    return None


def no_effect(evidence: Evidence) -> Finding | None:
    """A statement that works something out and then forgets it."""
    own = {function.name for function in evidence.code.functions}
    for statement in evidence.reached(ast.Expr) if evidence.symptom not in ("exception", "call", "none") else ():
        holder = next(evidence.code.around(statement))
        if isinstance(holder, ast.Try) or getattr(holder, "lineno", 0) == statement.lineno:
            continue  # It may be there to see whether it raises; and on a shared line, it may not have run.
        cause = None
        match statement.value:
            case ast.Compare(ops=[ast.Eq()], left=ast.Name() | ast.Subscript() | ast.Attribute()):
                cause = "comparison"
            case ast.Attribute(attr=name) if name in (*RESIZING, "sort", "reverse", "close", *_GIVE_NEW, *own):
                cause = "not-called"
            case ast.BinOp() if not each(ast.Call, statement):
                cause = "default"
            case ast.Call(func=ast.Attribute(attr=name)) if name in _GIVE_NEW and name not in own:
                cause = "new-value"
            case ast.Call(func=ast.Name(id=name)) if name in _PURE and name not in own:
                cause = "new-value"
        if cause:
            return found("no-effect", cause, statement.lineno, written=evidence.code.text(statement))
    return None


def half_condition(evidence: Evidence) -> Finding | None:
    """`x == 1 or 2`, where the second half stands alone."""
    for node in evidence.reached(ast.BoolOp):
        match node:
            case ast.BoolOp(op=ast.Or(), values=[ast.Compare(left=left, ops=[ast.Eq()]), alone, *_]):
                literal = isinstance(alone, ast.Constant) and not isinstance(alone.value, bool)
                empty = isinstance(alone, ast.List | ast.Tuple) and not alone.elts
                tested = getattr(next(evidence.code.around(node)), "test", None) is node
                if (literal or empty) and tested and _matters(evidence, alone):
                    texts = {"written": node, "left": left, "alone": alone}
                    fields = {name: evidence.code.text(part) for name, part in texts.items()}
                    return found("half-condition", "default", node.lineno, true=bool(ast.literal_eval(alone)), **fields)
    return None


def _matters(evidence: Evidence, alone: ast.expr) -> bool:
    """A half that is always true derails any input. One that is always false, only the input that it was meant for."""
    value = ast.literal_eval(alone)
    arguments = evidence.example.call.args if evidence.example.call else []
    return bool(value) or ast.unparse(alone) in map(ast.unparse, arguments)


def reset_in_loop(evidence: Evidence) -> Finding | None:
    """A total or a list that starts afresh in every round, and is only looked at after the loop."""
    for loop in _loops(evidence) if _returned(evidence) else ():
        for statement in loop.body:
            match statement:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=0 | 1 | "") | ast.List(elts=[])):
                    added = [node.target for node in each(ast.AugAssign, loop.body) if ast.unparse(node.target) == name]
                    holders = [
                        getattr(node.func, "value", None)
                        for node in each(ast.Call, loop.body)
                        if called(node) == "append"
                    ]
                    grown = [node for node in (*added, *holders) if isinstance(node, ast.Name) and node.id == name]
                    scope = evidence.code.scope_at(loop.lineno)
                    reads = [
                        n
                        for n in each(ast.Name, scope)
                        if n.id == name and isinstance(n.ctx, ast.Load) and n not in grown
                    ]
                    after = reads and all(node.lineno > (loop.end_lineno or 0) for node in reads)
                    if grown and after and evidence.times(statement) > 1:
                        return found("reset-in-loop", "default", statement.lineno, variable=name, loop=loop.lineno)
    return None


def defined_twice(evidence: Evidence) -> Finding | None:
    lines = [
        node.lineno for node in evidence.code.tree.body if isinstance(node, Function) and node.name == evidence.name
    ]
    return found("defined-twice", "default", lines[-1], earlier=lines[-2]) if len(lines) > 1 else None


RULES: tuple[Rule, ...] = (
    shadowed_builtin,
    none_from_method,
    none_from_helper,
    changed_while_looping,
    return_in_loop,
    reset_in_loop,
    half_condition,
    no_effect,
    defined_twice,
)
