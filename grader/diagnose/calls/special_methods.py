"""A case uses an operator or a built-in on the student's object, and the class lacks the special method for it."""

import ast
import re
from collections.abc import Iterator

from grader.code.nodes import Function, called, each, within
from grader.code.source import Source
from grader.diagnose.error_messages import says
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.rule import found
from grader.diagnose.spelling import nearest
from grader.model import values
from grader.model.result import Finding

_OPERATORS = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
    "&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift", "<": "lt", "<=": "le", ">": "gt", ">=": "ge",
}  # fmt: skip
_REFUSALS = (
    (r"object of type '(\w+)' has no len", "__len__", "len(...)"),
    (r"argument of type '(\w+)' is not (?:a container or )?iterable", "__contains__", "in"),
    (r"'(\w+)' object is not subscriptable", "__getitem__", "[...]"),
    (r"'(\w+)' object does not support item assignment", "__setitem__", "[...] = ..."),
    (r"'(\w+)' object does(?:n't| not) support item deletion", "__delitem__", "del"),
    (r"'(\w+)' object is not iterable", "__iter__", "for"),
    (r"cannot unpack non-iterable (\w+) object", "__iter__", "a, b = ..."),
    (r"'(\w+)' object is not an iterator", "__next__", "next(...)"),
    (r"'(\w+)' object is not reversible", "__reversed__", "reversed(...)"),
    (r"'(\w+)' object is not callable", "__call__", "(...)"),
    (r"'(\w+)' object does not support the context manager", "__enter__", "with"),
    (r"bad operand type for unary -: '(\w+)'", "__neg__", "-"),
    (r"bad operand type for unary \+: '(\w+)'", "__pos__", "+"),
    (r"bad operand type for unary ~: '(\w+)'", "__invert__", "~"),
    (r"bad operand type for abs\(\): '(\w+)'", "__abs__", "abs(...)"),
    (r"unhashable type: '(\w+)'", "__hash__", "hash(...)"),
    (r"^int\(\) argument must be .* not '(\w+)'", "__int__", "int(...)"),
    (r"^float\(\) argument must be .* not '(\w+)'", "__float__", "float(...)"),
    (r"type (\w+) doesn't define __round__", "__round__", "round(...)"),
    (r"unsupported format string passed to (\w+)\.__format__", "__format__", "format(...)"),
)
"""Python's message, with the class in it; the method that it misses; and what asks for that method."""

Need = tuple[str, str, str]
"""A class, a special method, and what the case does that calls it."""
_WITHOUT_TEXT = re.compile(r"<(?:\w+\.)?(\w+)(?: object\b|: \w+=)")
_OBJECT = '["object",'


def _refused(evidence: Evidence) -> Iterator[Need]:
    if evidence.symptom != "call":
        return
    operands = r"^unsupported operand type\(s\) for ([^\s=:]+)=?(?: or pow\(\))?: '(\w+)' and '(\w+)'"
    if (match := says(evidence.raised, "TypeError", operands)) and match[1] in _OPERATORS:
        yield match[2], f"__{_OPERATORS[match[1]]}__", match[1]
        if match[2] not in evidence.code.definitions:
            yield match[3], f"__r{_OPERATORS[match[1]]}__", match[1]
    if match := says(evidence.raised, "TypeError", r"^'([<>]=?)' not supported between instances of '(\w+)'"):
        yield match[2], f"__{_OPERATORS[match[1]]}__", match[1]
    for pattern, method, use in _REFUSALS:
        if match := says(evidence.raised, "TypeError", pattern):
            yield match[1], method, use


def _class_of(evidence: Evidence, node: ast.expr) -> str | None:
    """For `P(1)`, `P(1) + P(2)`, and a variable that an earlier step made so."""
    if isinstance(node, ast.BinOp):
        return _class_of(evidence, node.left)
    run = evidence.example
    for step in run.case.trial.steps[: run.step] if isinstance(node, ast.Name) else ():
        for assignment in each(ast.Assign, Source.read(step.source or "").tree):
            if ast.unparse(assignment.targets[0]) == ast.unparse(node) and isinstance(assignment.value, ast.Call):
                return _class_of(evidence, assignment.value)
    is_made = isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    return evidence.work.own_name(called(node) or "") if is_made else None


def _inherited(evidence: Evidence) -> Iterator[Need]:
    """Where every object has an answer of its own, so that nothing is raised."""
    run = evidence.example
    if not evidence.has_result:
        return
    node = run.call.args[0] if run.call and called(run.call) == "print" and run.call.args else run.expression
    match node:
        case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn() as operator], [right]):
            sides = [left, right] if isinstance(operator, ast.Eq | ast.NotEq) else [left]
            yield from ((_class_of(evidence, side) or "", "__eq__", "==") for side in sides)
        case ast.Call(func=ast.Name(id="bool"), args=[inner]) | ast.UnaryOp(op=ast.Not(), operand=inner):
            yield _class_of(evidence, inner) or "", "__bool__", "bool(...)"
    shown = run.seen.output + (values.show(run.seen.value) if run.seen.value else "")
    # Where the right object has no text of its own either, the two were compared by what they hold.
    wanted = (run.expected.output or "") + (values.show(run.expected.value) if run.expected.value else "")
    # No `__repr__` would help a node that is returned in place of its number.
    is_stray = _OBJECT in (run.seen.value or "") and _OBJECT not in (run.expected.value or _OBJECT)
    if (match := _WITHOUT_TEXT.search(shown)) and not _WITHOUT_TEXT.search(wanted) and not is_stray:
        # A list shows its items with `repr`, also when it is printed.
        as_text = called(run.call) in ("print", "str") and not re.match(r"['\"]?[\[({]", shown)
        yield (match[1], "__str__", f"{called(run.call)}(...)") if as_text else (match[1], "__repr__", "repr(...)")


def _methods(evidence: Evidence, owner: ast.ClassDef) -> dict[str, Function] | None:
    """Those of its base classes too. None where a decorator or a base from elsewhere may add more."""
    methods: dict[str, Function] = {}
    waiting = [owner]
    for definition in waiting:
        methods = {node.name: node for node in within(definition) if isinstance(node, Function)} | methods
        bases = [evidence.code.definitions.get(ast.unparse(b)) for b in definition.bases if ast.unparse(b) != "object"]
        if definition.decorator_list or not all(isinstance(base, ast.ClassDef) for base in bases):
            return None
        waiting += [base for base in bases if isinstance(base, ast.ClassDef) and base not in waiting]
    return methods


def lacks_special_method(evidence: Evidence) -> Finding | None:
    for name, method, use in (*_refused(evidence), *_inherited(evidence)):
        owner = evidence.code.definitions.get(name)
        if not isinstance(owner, ast.ClassDef) or (methods := _methods(evidence, owner)) is None:
            continue
        if method in methods:
            if finding := _gives_no_text(methods[method]):
                return finding
        elif not (method == "__bool__" and "__len__" in methods):
            return _why_lacking(evidence, owner, methods, method, use)
    return None


def _why_lacking(evidence: Evidence, owner: ast.ClassDef, methods: dict[str, Function], name: str, use: str) -> Finding:
    spelt_alike = [own for own in methods if own.strip("_").lower() == name.strip("_")]
    # `__le__` is no slip of the pen for `__len__`.
    unknown = [own for own in methods if own.startswith("_") and not _is_special(own)]
    if written := next(iter(spelt_alike), None) or nearest(name, unknown):
        return found("misspelled-function", "method", methods[written].lineno, name=name, written=written)
    for function in evidence.code.functions:
        if function.name == name and not isinstance(evidence.code.parents[function], ast.ClassDef):
            return found("missing-function", "method", function.lineno, name=name, owner=owner.name)
    if name == "__repr__" and "__str__" in methods:
        return found("missing-function", "str-for-repr", methods["__str__"].lineno, name=name, owner=owner.name)
    return found("missing-function", "special", owner.lineno, name=name, owner=owner.name, use=use)


def _is_special(name: str) -> bool:
    listed = any(name == method for _, method, _ in _REFUSALS)
    return listed or any(hasattr(kind, name) for kind in (int, list, set))


def _gives_no_text(method: Function) -> Finding | None:
    if method.name not in ("__str__", "__repr__") or any(node.value for node in each(ast.Return, method)):
        return None
    return _other_than_text(method, "NoneType")


def _other_than_text(method: Function, kind: str) -> Finding:
    prints = any(called(node) == "print" for node in within(method))
    return found("wrong-type", "text-method", method.lineno, name=method.name, actual=kind, prints=prints)


def text_method_gives_other(evidence: Evidence) -> Finding | None:
    if not (match := says(evidence.raised, "TypeError", r"^(__\w+__) returned non-string \(type (\w+)\)")):
        return None
    methods = [function for function in evidence.code.functions if function.name == match[1]]
    # Without a `__str__`, Python calls `__repr__` in its place but names `__str__`.
    methods = methods or [function for function in evidence.code.functions if function.name == "__repr__"]
    return _other_than_text(methods[0], match[2]) if len(methods) == 1 else None


def text_method_prints(evidence: Evidence) -> Finding | None:
    """`__str__` prints its text, and returns an empty one."""
    for step in evidence.executed if evidence.has_result else ():
        if step.row.function in ("__str__", "__repr__") and step.row.returned == "''":
            method = evidence.code.function_at(step.line)
            for call in each(ast.Call, method) if method else ():
                if called(call) == "print" and evidence.times(call):
                    return found("prints-instead-of-returns", "text-method", call.lineno, name=step.row.function)
    return None


RULES: tuple[Rule, ...] = (text_method_gives_other, text_method_prints, lacks_special_method)
