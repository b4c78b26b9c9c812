"""TypeError: a value is used in a way that its type does not allow."""

import ast

from grader.code.nodes import called, each, parameters, within
from grader.diagnose import trees
from grader.diagnose.error_messages import says
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.mistakes.none_values import last_assigned
from grader.diagnose.rule import found, short
from grader.model.observation import Raised
from grader.model.result import Finding

_FUNCTIONS = ("builtin_function_or_method", "function", "method", "type", "method_descriptor")


_NUMBERS = ("int", "float")


def _about(evidence: Evidence, cause: str, node: ast.expr | None, kind: str, **fields: object) -> Finding:
    """A finding about one expression, with its value where that is known."""
    if kind in _FUNCTIONS and kind != "type" and cause in ("needs-sequence", "not-iterable", "convert"):
        cause = "not-called"
    source = last_assigned(evidence, node) if cause == "not-called" and isinstance(node, ast.Name) else None
    if isinstance(source, ast.Attribute):  # The brackets are missing where the variable got its value.
        return found("exception", cause, source.lineno, written=evidence.quote(source))
    written = evidence.quote(node) if node else None
    value = evidence.shown(node) if node and kind != "NoneType" else None
    return found("exception", cause, evidence.line, written=written, value=value, type=kind, **fields)


def _only_argument(evidence: Evidence) -> tuple[str | None, ast.expr | None]:
    call = evidence.culprit(ast.Call)
    return called(call), call.args[0] if call and len(call.args) == 1 else None


def square_brackets(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "TypeError", r"^(?:type )?'(\w+)' (?:object )?is not subscriptable")):
        return None
    node = evidence.culprit(ast.Subscript)
    holder = node.value if node else None
    if match[1] in _FUNCTIONS or " object " not in match[0]:
        # After `x = lst.reverse`, it is `x` that needs mending, not these brackets.
        assigned = isinstance(holder, ast.Name) and any(
            isinstance(statement, ast.Assign) and holder.id in map(ast.unparse, statement.targets)
            for statement in within(evidence.code.scope_at(evidence.line))
        )
        return _about(evidence, "not-called" if assigned else "square-brackets", holder, "function")
    return _about(evidence, "no-index", holder, match[1])


def round_brackets(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "TypeError", r"^'(\w+)' object is not callable")):
        return None
    call = evidence.culprit(ast.Call)
    kinds = [evidence.type_of(argument) for argument in call.args] if call else []
    return _about(evidence, "not-callable", call.func if call else None, match[1], indexes=kinds in (["int"], ["str"]))


def not_iterable(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "TypeError", r"^(argument of type )?'(\w+)' (?:object )?is not iterable")):
        return None
    kind = match[2]
    if match[1]:
        test = evidence.culprit(ast.Compare)
        return _about(evidence, "not-iterable", test.comparators[-1] if test else None, kind)
    if (addition := evidence.culprit(ast.AugAssign)) and isinstance(addition.op, ast.Add):
        return _about(evidence, "add-item", addition.value, kind, variable=evidence.quote(addition.target))
    function, argument = _only_argument(evidence)
    if function == "extend":
        return _about(evidence, "extend-item", argument, kind)
    if function in ("list", "tuple", "set", "sum", "min", "max", "sorted", "enumerate") and argument:
        return _about(evidence, "needs-sequence", argument, kind, function=function)
    loops = evidence.code.at(ast.For, evidence.line)
    if loops and not function and kind == "type":
        return _about(evidence, "type-name", loops[0].iter, kind)
    if loops and not function:
        digits = f"int({ast.unparse(loops[0].target)})" in map(ast.unparse, each(ast.Call, loops[0].body))
        return _about(evidence, "not-called" if kind in _FUNCTIONS else "loop-over", loops[0].iter, kind, digits=digits)
    if loops and evidence.culprit(ast.Call) is loops[0].iter and function == "len":
        return _about(evidence, "loop-over", loops[0].iter, kind)
    return _about(evidence, "not-iterable", None, kind)


def no_length(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"^object of type '(\w+)' has no len")
    return _about(evidence, "needs-sequence", _only_argument(evidence)[1], match[1], function="len") if match else None


def _was_typed(evidence: Evidence, node: ast.expr) -> bool:
    """It is text from the example's input."""
    if isinstance(node, ast.BinOp):
        return _was_typed(evidence, node.left) and _was_typed(evidence, node.right)
    text, stdin = evidence.value(node), evidence.example.case.trial.stdin or ""
    given = type(text) is str and text in (*stdin.split(), *stdin.splitlines())
    return called(node) == "input" or (given and not isinstance(node, ast.Constant))


def _gets(evidence: Evidence, node: ast.expr) -> bool:
    """It is a dictionary's `.get` without a default."""
    own = any(function.name == "get" for function in evidence.code.functions)
    return isinstance(node, ast.Call) and called(node) == "get" and len(node.args) == 1 and not own


def _operands(raised: Raised | None) -> tuple[str, str, str] | None:
    """The operator and the two types that it refused."""
    if match := says(raised, "TypeError", r'^can only concatenate (\w+) \(not "(\w+)"\)'):
        return "+", match[1], match[2]
    unsupported = r"^unsupported operand type\(s\) for (\S+?)(?: or pow\(\))?: '(\w+)' and '(\w+)'"
    unordered = r"^'([<>]=?)' not supported between instances of '(\w+)' and '(\w+)'"
    match = says(raised, "TypeError", unsupported) or says(raised, "TypeError", unordered)
    return (match[1], match[2], match[3]) if match else None


def arithmetic_on_text(evidence: Evidence) -> Finding | None:
    if says(evidence.raised, "TypeError", "^not all arguments converted during string formatting"):
        return found("exception", "text-remainder", evidence.line)
    match = says(evidence.raised, "TypeError", r"^can't multiply sequence by non-int of type '(\w+)'")
    return found("exception", "multiply", evidence.line, type=match[1]) if match else None


def _why_refused(operator: str, left: str, right: str) -> str:
    if "str" in (left, right) and (left in _NUMBERS or right in _NUMBERS):
        return "text-and-number"
    if operator[0] == "+" and left in ("list", "tuple") and right != "NoneType":
        return "concatenate"
    return "compare" if operator[0] in "<>" else "operands"


def wrong_operands(evidence: Evidence) -> Finding | None:
    if not (refused := _operands(evidence.raised)):
        return None
    operator, left, right = refused
    node = evidence.culprit(ast.BinOp) or evidence.culprit(ast.Compare) or evidence.culprit(ast.AugAssign)
    sides: list[ast.expr] = []
    match node:
        case ast.BinOp(left=one, right=other) | ast.Compare(left=one, comparators=[other]):
            sides = [one, other]
        case ast.AugAssign(target=target, value=other):
            sides = [target, other]
    values = [f"{evidence.quote(side)} = {text}" for side in sides if (text := evidence.shown(side))]
    if left in _FUNCTIONS or right in _FUNCTIONS:
        return _about(evidence, "not-called", sides[right in _FUNCTIONS] if sides else None, "function")
    return found(
        "exception",
        _why_refused(operator, left, right),
        evidence.line,
        operator=operator,
        left=left,
        right=right,
        written=evidence.quote(node) if node else None,
        values=values,
        reads=any(_was_typed(evidence, side) for side in sides),
        gets=any(_gets(evidence, side) for side, kind in zip(sides, (left, right), strict=False) if kind == "NoneType"),
    )


def wrong_index_type(evidence: Evidence) -> Finding | None:
    pattern = r"^(?:list|tuple|string|range) indices must be integers(?: or slices)?, not '?(\w+)"
    if not (match := says(evidence.raised, "TypeError", pattern)):
        return None
    node = evidence.culprit(ast.Subscript)
    nested = None
    if node and isinstance(node.slice, ast.Tuple):
        rows = trees.sequence(evidence.value(node.value))
        if rows and trees.kind(rows[0]) in ("list", "tuple"):
            nested = evidence.quote(node.value) + "".join(f"[{evidence.quote(i)}]" for i in node.slice.elts)
    return _about(
        evidence, "index-type", node.slice if node else None, match[1], divides=evidence.divides, nested=nested
    )


def wrong_slice_type(evidence: Evidence) -> Finding | None:
    if not says(evidence.raised, "TypeError", "^slice indices must be integers"):
        return None
    divides = any(isinstance(node.op, ast.Div) for node in evidence.code.at(ast.BinOp, evidence.line))
    return found("exception", "slice-type", evidence.line, divides=divides)


def needs_integer(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "TypeError", r"^'(\w+)' object cannot be interpreted as an integer")):
        return None
    function, argument = _only_argument(evidence)
    return _about(evidence, "needs-integer", argument, match[1], function=function, divides=evidence.divides)


def immutable(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"^'(str|tuple)' object does(?: not|n't) support item")
    node = evidence.culprit(ast.Subscript)
    return _about(evidence, "immutable", node.value if node else None, match[1]) if match else None


def unhashable(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"unhashable type: '(list|set|dict)'")
    return found("exception", "unhashable", evidence.line, type=match[1]) if match else None


def cannot_unpack(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"^cannot unpack non-iterable (\w+) object")
    loop = any(called(node.iter) is None for node in evidence.code.at(ast.For, evidence.line))
    return found("exception", "unpack-type", evidence.line, type=match[1], in_loop=loop) if match else None


def not_text(evidence: Evidence) -> Finding | None:
    pattern = r"^sequence item \d+: expected str instance, (\w+) found|^(write)\(\) argument must be str, not (\w+)"
    if not (match := says(evidence.raised, "TypeError", pattern)):
        return None
    return found("exception", "needs-text", evidence.line, function=match[2] or "join", type=match[1] or match[3])


def cannot_convert(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "TypeError", r"^(int|float)\(\) argument must be .*, not '(\w+)'")):
        return None
    return _about(evidence, "convert", _only_argument(evidence)[1], match[2], function=match[1])


def wrong_arguments(evidence: Evidence) -> Finding | None:
    match = says(evidence.raised, "TypeError", r"^(?:[\w.<>]+\.)?(\w+)(?:\(\))? (?:takes|missing|expected) .*argument")
    if not match or not evidence.raised:
        return None
    own = [function for function in evidence.code.functions if function.name == match[1]]
    call = evidence.culprit(ast.Call)
    if len(own) == 1 and call and isinstance(call.func, ast.Name) and call.func.id == match[1]:
        has, given = len(parameters(own[0])), len(call.args) + len(call.keywords)
        if has != given and not any(isinstance(argument, ast.Starred) for argument in call.args):
            return found("exception", "arguments-own", evidence.line, function=match[1], has=has, given=given)
    return found(
        "exception", "arguments", evidence.line, function=match[1], message=short(evidence.raised.message, 120)
    )


RULES: tuple[Rule, ...] = (
    square_brackets,
    round_brackets,
    not_iterable,
    no_length,
    arithmetic_on_text,
    wrong_operands,
    wrong_index_type,
    wrong_slice_type,
    needs_integer,
    immutable,
    unhashable,
    cannot_unpack,
    not_text,
    cannot_convert,
    wrong_arguments,
)
