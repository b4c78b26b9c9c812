"""Expressions in normal form: `a > b` is `b < a`, `a != b` is `not a == b`, and all ways to format a text are one."""

import ast
from collections.abc import Callable, Iterable

from grader.similarity.pruning import truth
from grader.similarity.terms import (
    AND,
    FORMAT,
    NOT,
    STRING,
    VARIABLE,
    Binding,
    Term,
    both,
    is_same,
    negated,
    unwrapped,
)
from grader.similarity.variables import Bindings

Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp

# Each comparison as a label, whether its sides swap, and whether it is negated.
_COMPARISONS: dict[type, tuple[str, bool, bool]] = {
    ast.Eq: ("Eq", False, False), ast.NotEq: ("Eq", False, True),
    ast.Is: ("Eq", False, False), ast.IsNot: ("Eq", False, True),
    ast.In: ("In", False, False), ast.NotIn: ("In", False, True),
    ast.Lt: ("Lt", False, False), ast.GtE: ("Lt", False, True),
    ast.Gt: ("Lt", True, False), ast.LtE: ("Lt", True, True),
}  # fmt: skip
_EMPTY = {"list()": "List", "dict()": "Dict", "tuple()": "Tuple"}
# Methods that a program calls far more often than it defines them.
_BUILT_IN = frozenset(name for kind in (str, list, dict, set) for name in dir(kind)) | {"key", "reverse", "end", "sep"}


class Expressions:
    def __init__(self, names: Bindings, members: set[str], as_loop: Callable[[Comprehension], Term]) -> None:
        """`as_loop` writes a comprehension out before the statement at hand, and gives the variable that it fills."""
        self.names = names
        self._own = members - _BUILT_IN
        self._as_loop = as_loop

    def term(self, node: ast.expr) -> Term:
        line = node.lineno
        match node:
            case ast.Name():
                if (variable := self.names.get(node.id)) is None:
                    return Term(node.id, line)
                return variable.value or Term(VARIABLE, line, (), variable)
            case ast.Constant():
                return Term(_constant(node.value), line)
            case ast.Call():
                return self._call(node)
            case ast.Attribute():
                return Term("." + self.member(node.attr), line, (self.term(node.value),))
            case ast.Subscript():
                sequence, index = self.term(node.value), self.term(node.slice)
                if index.variable and index.variable.walks and is_same(index.variable.walks[0], unwrapped(sequence)):
                    return index.variable.walks[1]
                return Term("Subscript", line, (sequence, index))
            case ast.Compare():
                sides = [self.term(side) for side in (node.left, *node.comparators)]
                return both(line, [_compared(op, *sides[at : at + 2]) for at, op in enumerate(node.ops)])
            case ast.BinOp():
                return operation(node.op, self.term(node.left), self.term(node.right))
            case ast.BoolOp(op=ast.And()):
                return both(line, self._without(True, node.values))
            case ast.BoolOp():
                denied = [negated(test) for test in self._without(False, node.values)]
                return negated(Term(AND, line, tuple(denied)) if denied[1:] else denied[0])
            case ast.UnaryOp(op=ast.Not()):
                return negated(self.term(node.operand))
            case ast.UnaryOp():
                return Term(type(node.op).__name__, line, (self.term(node.operand),))
            case ast.JoinedStr():
                return _format(line, (self.term(v.value) for v in node.values if isinstance(v, ast.FormattedValue)))
            case ast.Slice():
                lower, upper, step = (
                    self.term(n) if n else Term("", line) for n in (node.lower, node.upper, node.step)
                )
                return Term("Slice", line, (Term("", line) if lower.label == "0" else lower, upper, step))
            case ast.Lambda():
                return Term("Lambda", line, (self.term(node.body),))
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._as_loop(node)
        return Term(type(node).__name__, line, self.inside(node))

    def _without(self, neutral: bool, nodes: list[ast.expr]) -> list[Term]:
        return list(map(self.term, [node for node in nodes if truth(node) is not neutral] or nodes))

    def inside(self, node: ast.AST) -> tuple[Term, ...]:
        return tuple([self.term(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)])

    def member(self, name: str) -> str:
        return "own" if name in self._own and not name.startswith("__") else name

    def _call(self, node: ast.Call) -> Term:
        line, called = node.lineno, self.term(node.func)
        parts = [self.term(argument) for argument in node.args]
        if called.label == ".format":
            return _format(line, (*parts, *(self.term(keyword.value) for keyword in node.keywords)))
        for keyword in sorted(node.keywords, key=lambda keyword: self.member(keyword.arg or "")):
            name, value = self.member(keyword.arg or ""), self.term(keyword.value)
            parts.append(value if name == "own" else Term(f"{name}=", line, (value,)))
        label = f"{called.label}()"
        if not parts and label in _EMPTY:
            return Term(_EMPTY[label], line)
        if label == "bool()" and len(parts) == 1:
            return parts[0]
        if label == ".extend()" and [(part.label, len(part.parts)) for part in parts] == [("List", 1)]:
            label, parts = ".append()", list(parts[0].parts)
        if label == ".keys()":
            return called.parts[0]
        if label == "range()" and len(parts) == 3 and parts[2].label == "1":
            del parts[2]
        if label == "range()" and len(parts) == 2 and parts[0].label == "0":
            del parts[0]
        return Term(label, line, (called, *parts) if called.variable else (*called.parts, *parts))


def operation(operator: ast.operator, left: Term, right: Term) -> Term:
    label, texts = type(operator).__name__, (STRING, FORMAT)
    if label == "Mod" and left.label == STRING:
        return _format(left.line, right.parts if right.label == "Tuple" else (right,))
    if label == "Add" and (left.label in texts or right.label in texts):
        pieces = (side.parts if side.label in (*texts, "str()") else (side,) for side in (left, right))
        return _format(left.line, (part for piece in pieces for part in piece))
    return Term(label, left.line, (left, right))


def fresh(line: int) -> Term:
    return Term(VARIABLE, line, (), Binding())


def _constant(value: object) -> str:
    """The words of a string are compared elsewhere."""
    if isinstance(value, str | bytes):
        return STRING
    # Python refuses to write a huge integer in decimals.
    return hex(value) if isinstance(value, int) and value.bit_length() > 64 else repr(value)


def _format(line: int, values: Iterable[Term]) -> Term:
    parts = tuple(values)
    return Term(FORMAT if parts else STRING, line, parts)


def _compared(operator: ast.cmpop, left: Term, right: Term) -> Term:
    label, swaps, denies = _COMPARISONS[type(operator)]
    if swaps:
        left, right = right, left
    test = Term(label, left.line, (left, right))
    if label == "Eq":
        for one, other in ((left, right), (right, left)):
            if other.label == "True":
                test = one
            elif other.label == "False" or (other.label in ("List", "Tuple") and not other.parts):
                test = negated(one)
            elif other.label == "0" and one.label == "len()" and one.parts:
                test = Term(NOT, one.line, one.parts[:1])
    elif label == "Lt" and left.label == "0" and right.label == "len()" and right.parts:
        test = right.parts[0]
    return negated(test) if denies else test
