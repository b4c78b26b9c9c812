"""Slips that show in the code. Each counts only where the example is seen to run through it."""

import ast
import builtins

from grader.diagnose import trees
from grader.diagnose.code import (
    RESIZING,
    Function,
    Loop,
    called,
    each,
    names_read,
    parameters,
    spans,
    stores,
    within,
)
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.lookups import unbound_name
from grader.diagnose.messages import says
from grader.diagnose.nones import none_from_helper, none_from_method
from grader.diagnose.rule import found
from grader.diagnose.shifting import changed_while_looping, shortened_while_counting
from grader.model.result import Finding
from grader.model.values import NONE

_GIVE_NEW = ("upper", "lower", "strip", "lstrip", "rstrip", "replace", "capitalize", "title", "split", "join")
_OPPOSITES = ({ast.Lt, ast.GtE}, {ast.Gt, ast.LtE}, {ast.Eq, ast.NotEq}, {ast.In, ast.NotIn})
_EVERYDAY = ("list", "tuple", "dict", "set", "str", "int", "len", "sum", "min", "max", "range", "sorted", "input")
_PURE = ("sorted", "reversed", "round", "abs", "list", "tuple", "str")


def _loops(evidence: Evidence) -> list[Loop]:
    return [*evidence.reached(ast.For), *evidence.reached(ast.While)]


def _returned(evidence: Evidence) -> bool:
    return evidence.symptom not in ("exception", "stop", "call", "arguments")


def _always_returns(block: list[ast.stmt]) -> bool:
    for statement in block:
        if isinstance(statement, ast.Return):
            return True
        if isinstance(statement, ast.If) and _always_returns(statement.body) and _otherwise_returns(statement):
            return True
        if any(isinstance(node, ast.Continue | ast.Break) for node in within([statement])):
            return False
    return False


def _otherwise_returns(choice: ast.If) -> bool:
    match choice.test, choice.orelse:
        case ast.Compare(ops=[one]) as test, [ast.If(test=ast.Compare(ops=[other]) as second, body=body)]:
            sides = [[ast.unparse(node) for node in (each.left, *each.comparators)] for each in (test, second)]
            if sides[0] == sides[1] and {type(one), type(other)} in _OPPOSITES:
                return _always_returns(body)
    return _always_returns(choice.orelse)


def return_in_loop(evidence: Evidence) -> Finding | None:
    if evidence.symptom == "text" and not evidence.seen.output and evidence.seen.value != NONE:
        return None  # That `return` should be a `print`, and is then where it belongs.
    ends = evidence.recorded.returns if evidence.recorded and _returned(evidence) else ()
    for end in reversed(ends):
        loops = evidence.code.loops_at(end.line) if evidence.code.at(ast.Return, end.line) else []
        for loop in loops:
            in_body = any(spans(statement, end.line) for statement in loop.body)
            recurses = any(called(node) == end.function for node in within(loop.body))  # Then it serves as an `if`.
            if in_body and not recurses and _always_returns(loop.body):
                direct = any(isinstance(node, ast.Return) and node.lineno == end.line for node in loop.body)
                return found("return-in-loop", "default" if direct else "branches", end.line, loop=loop.lineno)
    return None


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


def reuses_builtin(function: Function) -> Finding | None:
    """A remark: a variable hides a built-in that beginners need."""
    for node in each(ast.Name, function):
        if node.id in _EVERYDAY and isinstance(node.ctx, ast.Store):
            return Finding("shadowed-builtin", node.lineno, "remark", {"builtin": node.id}, remark=True)
    return None


def uncalled_test(evidence: Evidence) -> Finding | None:
    """`if is_prime:` asks whether the function exists."""
    for node in evidence.reached(ast.Name):
        holder = next(evidence.code.around(node))
        tested = getattr(holder, "test", None) is node or isinstance(holder, ast.BoolOp | ast.UnaryOp)
        if tested and isinstance(evidence.code.definitions.get(node.id), Function):
            function = evidence.code.function_at(node.lineno)
            if function and not stores(function, node.id) and node.id not in parameters(function):
                return found("half-condition", "not-called", node.lineno, function=node.id)
    return None


def lost_assignment(evidence: Evidence) -> Finding | None:
    """`item = best` as the last thing in a round, where the next round gives `item` a new value."""
    for loop in evidence.reached(ast.For) if _returned(evidence) else ():
        last = loop.body[-1]
        while isinstance(last, ast.If) and not last.orelse:
            last = last.body[-1]
        match last, loop.target:
            case ast.Assign(targets=[ast.Name(id=name)], value=value), ast.Name(id=target) if name == target:
                outside = set(each(ast.Name, evidence.code.scope_at(loop.lineno))) - set(within(loop.body))
                # `i = i + 1` is idle there too, but does no harm.
                unused = name not in names_read(value) and all(node.id != name for node in outside - {loop.target})
                if unused and evidence.times(last):
                    return found("no-effect", "loop-variable", last.lineno, variable=name, loop=loop.lineno)
    return None


def no_effect(evidence: Evidence) -> Finding | None:
    """A statement that works something out and then forgets it."""
    own = {function.name for function in evidence.code.functions}
    for statement in evidence.reached(ast.Expr) if evidence.symptom not in ("call", "none") else ():
        if evidence.symptom == "exception" and not (
            statement.lineno == evidence.line and isinstance(statement.value, ast.Compare)
        ):
            continue  # Only `x == 1` for `x = 1` explains an exception: there is no `x` yet.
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
            case ast.Call(func=ast.Attribute(attr=name, value=text)) if (
                name in _GIVE_NEW and name not in own and ast.unparse(text) != "os"
            ):
                cause = "new-value"
            case ast.Call(func=ast.Name(id=name)) if (
                name in _PURE and name not in own and len(each(ast.Call, statement)) == 1
            ):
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
                    return found(
                        "half-condition", "default", node.lineno, always=bool(ast.literal_eval(alone)), **fields
                    )
    return None


def _matters(evidence: Evidence, alone: ast.expr) -> bool:
    """A half that is always true derails any input. One that is always false, only the input that it was meant for."""
    value = ast.literal_eval(alone)
    arguments = evidence.example.call.args if evidence.example.call else []
    return bool(value) or ast.unparse(alone) in map(ast.unparse, arguments)


def chained_test(evidence: Evidence) -> Finding | None:
    """`x in items == True` is a chain: it also asks whether `items == True`."""
    for node in evidence.reached(ast.Compare):
        match node:
            case ast.Compare(ops=[ast.In() | ast.NotIn(), ast.Eq()], comparators=[items, ast.Constant(bool(truth))]):
                written, holder = evidence.code.text(node), evidence.code.text(items)
                return found("half-condition", "chain", node.lineno, written=written, holder=holder, truth=str(truth))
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


def list_is_no_tuple(evidence: Evidence) -> Finding | None:
    """`items == ()` as the only test for being empty, while the example passes `[]`; or the other way round."""
    function = evidence.function
    for index, argument in enumerate(evidence.example.arguments if function else ()):
        name = evidence.parameter(index)
        if not function or not name or trees.sequence(argument) != [] or argument == "" or stores(function, name):
            continue
        tests = [node for node in each(ast.Compare, function) if ast.unparse(node.left) == name]
        against = {ast.unparse(node.comparators[0]): node for node in tests if isinstance(node.ops[0], ast.Eq)}
        given, other = ("[]", "()") if trees.kind(argument) == "list" else ("()", "[]")
        node = against.get(other)
        if (
            node
            and given not in against
            and evidence.times(node)
            and isinstance(next(evidence.code.around(node)), ast.If)
        ):
            return found(
                "list-is-no-tuple",
                "default",
                node.lineno,
                written=evidence.code.text(node),
                parameter=name,
                given=given,
            )
    return None


def _growth(loop: Loop, name: str) -> list[ast.Name]:
    """Where the loop names the variable in order to add to it."""
    places: list[ast.expr] = []
    for node in within(loop.body):
        match node:
            case ast.AugAssign(target=place) | ast.Call(func=ast.Attribute(value=place, attr="append")):
                places.append(place)
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.BinOp() as value) if target == name:
                places += each(ast.Name, value)
            case ast.Subscript(value=place, ctx=ast.Store()):
                places.append(place)
    return [place for place in places if isinstance(place, ast.Name) and place.id == name]


def reset_in_loop(evidence: Evidence) -> Finding | None:
    """A total or a collection that starts afresh in every round, and is only used after the loop."""
    for loop in _loops(evidence) if _returned(evidence) else ():
        for statement in loop.body:
            match statement:
                case ast.Assign(
                    targets=[ast.Name(id=name)],
                    value=ast.Constant(value=0 | 1 | "") | ast.List(elts=[]) | ast.Dict(keys=[]) as start,
                ) if evidence.times(statement) > 1 and (grown := _growth(loop, name)):
                    names = each(ast.Name, evidence.code.scope_at(loop.lineno))
                    reads = [n for n in names if n.id == name and isinstance(n.ctx, ast.Load) and n not in grown]
                    if isinstance(start, ast.Dict):  # Filling one takes a look at what it has so far.
                        looks = ast.Subscript | ast.Compare | ast.Attribute
                        reads = [
                            n
                            for n in reads
                            if not (spans(loop, n.lineno) and isinstance(next(evidence.code.around(n)), looks))
                        ]
                    if reads and all(node.lineno > (loop.end_lineno or 0) for node in reads):
                        # An inner loop may be meant to make a total for each round. Then its use is what is misplaced.
                        inner = evidence.code.loops_at(grown[0].lineno)[0] is not loop
                        used = reads[0].lineno if inner and not evidence.code.at(ast.Return, reads[0].lineno) else None
                        return found(
                            "reset-in-loop", "default", statement.lineno, variable=name, loop=loop.lineno, used=used
                        )
    return None


def shared_rows(evidence: Evidence) -> Finding | None:
    """`[[0] * n] * n` holds one row many times, and the example changes a row."""
    for node in evidence.reached(ast.Assign) if _returned(evidence) else ():
        match node.value:
            case ast.BinOp(left=ast.List(elts=[ast.List() | ast.BinOp(left=ast.List())]), op=ast.Mult()):
                changes: list[ast.Subscript | ast.Attribute] = [
                    *(place for place in evidence.reached(ast.Subscript) if isinstance(place.ctx, ast.Store)),
                    *(method for method in evidence.reached(ast.Attribute) if method.attr in RESIZING),
                ]
                holders = [ast.unparse(each.value.value) for each in changes if isinstance(each.value, ast.Subscript)]
                if ast.unparse(node.targets[0]) in holders:
                    return found("shared-rows", "default", node.lineno, written=evidence.code.text(node.value))
    return None


def ignores_parameter(evidence: Evidence) -> Finding | None:
    """A parameter whose value is never looked at, although the cases vary it."""
    function = evidence.function
    if not function or evidence.symptom not in ("value", "text", "checker", "none") or "locals" in names_read(function):
        return None
    for index in range(len(evidence.example.arguments)):
        name = evidence.parameter(index)
        if not name or len({trees.key(run.arguments[index : index + 1]) for run in evidence.runs}) < 2:
            continue
        for statement in function.body:
            match statement:
                case ast.Assign(targets=[target], value=value) | ast.For(target=target, iter=value):
                    if stores([target], name) and name not in names_read(value) and evidence.times(value):
                        return found("unused-parameter", "overwritten", statement.lineno, parameter=name)
            if any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement)):
                break
        else:
            unfinished = evidence.symptom == "none"
            return None if unfinished else found("unused-parameter", "default", function.lineno, parameter=name)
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
    shortened_while_counting,
    return_in_loop,
    reset_in_loop,
    shared_rows,
    half_condition,
    chained_test,
    uncalled_test,
    caret_for_power,
    list_is_no_tuple,
    no_effect,
    lost_assignment,
    ignores_parameter,
    defined_twice,
)
