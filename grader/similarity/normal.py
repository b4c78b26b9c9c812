"""Statements in normal form.

A counting `while`, a loop over indexes and a comprehension all become the same `for`. A test is never negated: its
branches swap instead, and what follows an early `return` is its other branch. A variable that merely names a value
gives way to that value. Code that can have no effect is set apart.
"""

import ast
from collections import Counter

from grader.similarity.expressions import Comprehension, Expressions, fresh, operation
from grader.similarity.pruning import prune
from grader.similarity.terms import NOT, STRING, VARIABLE, Binding, Clause, Term, both, is_same, negated, unwrapped
from grader.similarity.variables import Variables

_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_CHEAP = frozenset({VARIABLE, "len()", "Subscript", "list()", "range()"})
_SMALL = 7
_CONTAINERS = frozenset({"List", "Dict", "set()"})
_PURE = {
    *("str", "int", "float", "list", "tuple", "dict", "set", "range"),
    *("len", "sum", "min", "max", "abs", "round", "sorted"),
}
_LONGEST_STEP = 1000
_MOST_GUARDS = 30
"""Early returns in one block that nest what follows them. Without a limit, a long row of them would nest too deep."""


class Normal:
    def __init__(self, tree: ast.Module) -> None:
        self.dead = prune(tree)
        self._variables = Variables(tree)
        self._expressions = Expressions(self._variables.of[tree], self._variables.members, self._as_loop)
        self._term = self._expressions.term
        self._block: list[Clause] = []
        self._in_class = False
        self.docstrings: list[ast.stmt] = []
        self.statements = self._body(tree.body)

    def _body(self, nodes: list[ast.stmt], guards: int = 0) -> list[Clause]:
        outer, self._block = self._block, []
        for at, node in enumerate(nodes):
            if isinstance(node, ast.If):
                jumps = isinstance(node.body[-1], _JUMPS) and guards < _MOST_GUARDS
                rest = nodes[at + 1 :] if jumps else []
                self._branch(self._term(node.test), self._body(node.body), self._body(node.orelse + rest, guards + 1))
                if jumps:
                    break
            else:
                self._statement(node)
                if isinstance(node, _JUMPS):
                    self.dead += nodes[at + 1 :]
                    break
        block, self._block = self._block, outer
        return block

    def _add(self, label: str, line: int, *parts: Term, body: list[Clause] | None = None) -> None:
        self._block.append(Clause(Term(label, line, parts), body or []))

    def _statement(self, node: ast.stmt) -> None:
        line = node.lineno
        match node:
            case ast.Expr(value=ast.Constant()):
                self.docstrings.append(node)
            case ast.Expr():
                self._block.append(Clause(self._term(node.value)))
            case (
                ast.Assign(targets=[target, *_], value=value) | ast.AnnAssign(target=target, value=ast.expr() as value)
            ):
                self._assignment(node, target, value)
            case ast.AugAssign() if self._is_unread(node.target):
                self.dead.append(node)
            case ast.AugAssign():
                changed = self._term(node.target)
                self._store(changed, operation(node.op, changed, self._term(node.value)), line)
            case ast.Return(value=ast.IfExp() as choice):
                yes, no = ([ast.copy_location(ast.Return(side), node)] for side in (choice.body, choice.orelse))
                self._branch(self._term(choice.test), self._body([*yes]), self._body([*no]))
            case ast.For() | ast.AsyncFor():
                self._for(node.target, self._term(node.iter), node.body, line)
                self._block += self._body(node.orelse)
            case ast.While():
                self._while(node)
                self._block += self._body(node.orelse)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(node)
            case ast.Try() | ast.TryStar():
                self._add("try", line, body=self._body(node.body + node.orelse))
                for handler in node.handlers:
                    self._add(
                        "except", handler.lineno, *self._expressions.inside(handler), body=self._body(handler.body)
                    )
                self._block += self._body(node.finalbody)
            case ast.With() | ast.AsyncWith():
                for item in node.items:
                    opened = self._term(item.context_expr)
                    self._store(self._term(item.optional_vars) if item.optional_vars else fresh(line), opened, line)
                self._block += self._body(node.body)
            case ast.Match():
                for case in node.cases:
                    test = Term("Eq", case.pattern.lineno, (self._term(node.subject), Term(STRING, line)))
                    self._branch(test, self._body(case.body), [])
            case ast.Import() | ast.ImportFrom():
                for alias in node.names:
                    self._add("import", line, Term(alias.name, line))
            case ast.Pass() | ast.Global() | ast.Nonlocal() | ast.AnnAssign():
                pass
            case _:
                self._add(type(node).__name__, line, *self._expressions.inside(node))

    def _is_unread(self, target: ast.expr) -> bool:
        variable = self._expressions.names.get(target.id) if isinstance(target, ast.Name) else None
        return variable is not None and not variable.reads and not self._in_class

    def _assignment(self, node: ast.stmt, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple) and len(target.elts) == len(value.elts):
            for one, its_value in zip(target.elts, value.elts, strict=True):
                self._assignment(node, one, its_value)
        elif self._is_unread(target) and not _has_effect(value):
            self.dead.append(node)
        elif isinstance(value, ast.IfExp):
            yes, no = ([ast.copy_location(ast.Assign([target], side), node)] for side in (value.body, value.orelse))
            if variable := self._term(target).variable:
                variable.writes += 1
            self._branch(self._term(value.test), self._body([*yes]), self._body([*no]))
        else:
            stored, term = self._term(target), self._term(value)
            variable = stored.variable if isinstance(target, ast.Name) else None
            if variable and variable.writes == 1 and not self._in_class and _can_stand_in(term, variable.reads):
                variable.value = term
            else:
                self._store(stored, term, node.lineno)

    def _store(self, target: Term, value: Term, line: int) -> None:
        if value.label == "Add" and target.variable and value.parts[0].variable is target.variable:
            added = value.parts[1]
            if added.label in ("List", "Tuple") and len(added.parts) == 1:
                self._add(".append()", line, target, added.parts[0])
                return
        self._add("=", line, target, value)

    def _branch(self, test: Term, body: list[Clause], otherwise: list[Clause]) -> None:
        # At the end of a loop, `if ...: continue` only skips its other branch.
        body, otherwise = ([] if _is_only("Continue", side) else side for side in (body, otherwise))
        if test.label in ("True", "False"):
            self._block += body if test.label == "True" else otherwise
            return
        if not otherwise and len(body) == 1 and body[0].term.label == "if" and not (body[0].body and body[0].otherwise):
            inner = body[0]
            inner_test = inner.term.parts[0] if inner.body else Term(NOT, inner.term.line, inner.term.parts)
            test, body = both(test.line, [test, inner_test]), inner.body or inner.otherwise
        if test.label == NOT:
            test, body, otherwise = test.parts[0], otherwise, body
        if body or otherwise:
            self._block.append(Clause(Term("if", test.line, (test,)), body, otherwise))

    def _for(self, target: ast.expr, over: Term, body: list[ast.stmt], line: int) -> None:
        over, element, index = self._walked(over), self._term(target), None
        # Twice for a loop over the indexes of a list of indexes.
        while over.label == "range()" and [part.label for part in over.parts] == ["len()"] and over.parts[0].parts:
            sequence = unwrapped(over.parts[0].parts[0])
            over, index, element = self._walked(sequence), element.variable, fresh(line)
            for node in body:
                match node:
                    case ast.Assign(targets=[named], value=ast.Subscript(value=indexed, slice=ast.Name() as at)):
                        if self._term(at).variable is index and is_same(unwrapped(self._term(indexed)), sequence):
                            element, body = self._term(named), [other for other in body if other is not node]
                            break
        if over.label == "enumerate()" and over.parts and len(element.parts) == 2:
            over, index, element = unwrapped(over.parts[0]), element.parts[0].variable, element.parts[1]
        if index:
            index.walks = (over, element)
        if statements := self._body(body):
            self._add("for", line, element, over, body=statements)
        if index:
            index.walks = None

    def _walked(self, over: Term) -> Term:
        """Where the statement before a loop copies a sequence for it, the loop is over that sequence."""
        over = unwrapped(over)
        if over.variable and self._block and (last := self._block[-1].term).label == "=":
            copy, value = last.parts
            if copy.variable is over.variable and unwrapped(value) is not value:
                self._block.pop()
                return unwrapped(value)
        return over

    def _while(self, node: ast.While) -> None:
        test, line = self._term(node.test), node.lineno
        steps = [(step, *counting) for step in node.body if (counting := _counting(step))]
        counts = Counter(name.id for _, name, _ in steps)
        for step, name, stride in steps:
            counter = self._term(name).variable
            if not counter or counts[name.id] > 1 or not (end := _limit(test, counter, is_rising=stride > 0)):
                continue
            if starts := [s for s in self._block if s.term.label == "=" and s.term.parts[0].variable is counter]:
                self._block.remove(starts[-1])
                start, by = starts[-1].term.parts[1], _number(stride, line)
                bounds = (start, end, by) if stride != 1 else (end,) if start.label == "0" else (start, end)
                self._for(name, Term("range()", line, bounds), [s for s in node.body if s is not step], line)
                return
        self._add("while", line, test, body=self._body(node.body))

    def _as_loop(self, node: Comprehension) -> Term:
        line, filled = node.lineno, fresh(node.lineno)
        # No identifier has a space in it, so this name is free.
        name = f"{line} {node.col_offset}"
        assert filled.variable
        filled.variable.reads = filled.variable.writes = 2
        self._expressions.names[name] = filled.variable
        at = {"lineno": line, "col_offset": 0}
        inner: ast.stmt
        if isinstance(node, ast.DictComp):
            inner = ast.Assign([ast.Subscript(ast.Name(name, **at), node.key, **at)], node.value, **at)  # type: ignore
        else:
            call = ast.Call(ast.Attribute(ast.Name(name, **at), "append", **at), [node.elt], [], **at)  # type: ignore
            inner = ast.copy_location(ast.Expr(call), node)
        for loop in reversed(node.generators):
            for test in reversed(loop.ifs):
                inner = ast.copy_location(ast.If(test, [inner], []), node)
            inner = ast.copy_location(ast.For(loop.target, loop.iter, [inner], []), node)
        self._add("=", line, filled, Term("Dict" if isinstance(node, ast.DictComp) else "List", line))
        self._statement(inner)
        return filled

    def _definition(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> None:
        line, names, in_class = node.lineno, self._expressions.names, self._in_class
        parts = [self._term(decorator) for decorator in node.decorator_list]
        self._in_class = isinstance(node, ast.ClassDef)
        if isinstance(node, ast.ClassDef):
            label, parts = "class", parts + [self._term(base) for base in node.bases]
        else:
            label = "def" + (node.name if node.name.startswith("__") else "")
            self._expressions.names = own = self._variables.of[node]
            for place, parameter in enumerate([*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]):
                own[parameter.arg].role = place + 1
                parts.append(Term(VARIABLE, line, (), own[parameter.arg]))
            parts += [self._term(default) for default in node.args.defaults]
        self._add(label, line, *parts, body=self._body(node.body))
        self._expressions.names, self._in_class = names, in_class


def _is_only(label: str, block: list[Clause]) -> bool:
    return len(block) == 1 and block[0].term.label == label


def _limit(test: Term, counter: Binding, *, is_rising: bool) -> Term | None:
    """The first value at which a test such as `i < n`, `i != n` or `i >= 0` stops the counter."""
    comparison = negated(test) if test.label == NOT else test
    if comparison.label not in ("Eq", "Lt") or (comparison.label == "Eq" and comparison is test):
        return None
    is_inclusive = comparison.label == "Lt" and comparison is not test
    own, bound = comparison.parts if comparison.label == "Eq" or is_rising != is_inclusive else comparison.parts[::-1]
    if own.variable is not counter:
        return None
    if not is_inclusive:
        return bound
    if not is_rising and bound.label.isdecimal():
        return _number(int(bound.label) - 1, bound.line)
    if is_rising and bound.label == "Sub" and bound.parts[1].label == "1":
        return bound.parts[0]
    return Term("Add" if is_rising else "Sub", bound.line, (bound, _number(1, bound.line)))


def _number(value: int, line: int) -> Term:
    return Term("USub", line, (_number(-value, line),)) if value < 0 else Term(str(value), line)


def _has_effect(value: ast.expr) -> bool:
    calls = (node.func for node in ast.walk(value) if isinstance(node, ast.Call))
    return any(not isinstance(called, ast.Name) or called.id not in _PURE for called in calls)


def _can_stand_in(value: Term, reads: int) -> bool:
    """Where it is read more than once it must be small, or a chain of such variables would double at each link."""
    if value.label in _CONTAINERS:
        return False
    if reads == 1 or not value.parts:
        return reads > 0
    return value.label in _CHEAP and _size(value, _SMALL) <= _SMALL


def _size(term: Term, most: int) -> int:
    """It stops counting soon after `most`."""
    return 1 + sum(_size(part, most - 1) for part in term.parts[:most])


def _counting(node: ast.stmt) -> tuple[ast.Name, int] | None:
    """The variable and the step of `i += 1` or `i -= 2`."""
    match node:
        case ast.AugAssign(ast.Name() as name, ast.Add() | ast.Sub(), ast.Constant(int() as step)):
            return (name, step if isinstance(node.op, ast.Add) else -step) if step < _LONGEST_STEP else None
    return None
