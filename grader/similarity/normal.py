"""Statements in normal form.

A counting `while`, a loop over indexes and a comprehension all become the same `for`. A test is never negated: its
branches swap instead, and what follows an early `return` is its other branch. A variable that merely names a value
gives way to that value. Code that can have no effect is set apart.
"""

import ast

from grader.similarity.expressions import Comprehension, Expressions, fresh, operation
from grader.similarity.pruning import prune
from grader.similarity.terms import NOT, STRING, VARIABLE, Binding, Clause, Term, both, is_same, negated, unwrapped
from grader.similarity.variables import Variables

_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_CHEAP = frozenset({VARIABLE, "len()", "Subscript", "list()", "range()"})
_SMALL = 7
_CONTAINERS = frozenset({"List", "Dict", "set()"})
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
        if not otherwise and len(body) == 1 and body[0].term.label == "if" and not (body[0].body and body[0].otherwise):
            inner = body[0]
            inner_test = inner.term.parts[0] if inner.body else Term(NOT, inner.term.line, inner.term.parts)
            test, body = both(test.line, [test, inner_test]), inner.body or inner.otherwise
        if test.label == NOT:
            test, body, otherwise = test.parts[0], otherwise, body
        if body or otherwise:
            self._block.append(Clause(Term("if", test.line, (test,)), body, otherwise))

    def _for(self, target: ast.expr, over: Term, body: list[ast.stmt], line: int) -> None:
        over, element, index = unwrapped(over), self._term(target), None
        if over.label == "range()" and [part.label for part in over.parts] == ["len()"] and over.parts[0].parts:
            over, index, element = unwrapped(over.parts[0].parts[0]), element.variable, fresh(line)
            for node in body:
                match node:
                    case ast.Assign(targets=[named], value=ast.Subscript(value=sequence, slice=ast.Name() as at)):
                        if self._term(at).variable is index and is_same(unwrapped(self._term(sequence)), over):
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

    def _while(self, node: ast.While) -> None:
        test, line = self._term(node.test), node.lineno
        counter, end = _limit(test)
        if counter:
            steps = [step for step in node.body if (name := _counted_up(step)) and self._term(name).variable is counter]
            starts = [s for s in self._block if s.term.label == "=" and s.term.parts[0].variable is counter]
            if len(steps) == 1 and starts and (name := _counted_up(steps[0])):
                self._block.remove(starts[-1])
                start = starts[-1].term.parts[1]
                bounds = (end,) if start.label == "0" else (start, end)
                self._for(name, Term("range()", line, bounds), [s for s in node.body if s is not steps[0]], line)
                return
        body = self._body(node.body)
        # `while True` that starts by leaving on some test is a loop on that test.
        if test.label in ("True", "1") and len(body) == 1 and body[0].term.label == "if":
            [branch] = body
            if _is_only("Break", branch.otherwise):
                test, body = branch.term.parts[0], branch.body
            elif _is_only("Break", branch.body):
                test, body = negated(branch.term.parts[0]), branch.otherwise
        self._add("while", line, test, body=body)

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


def _limit(test: Term) -> tuple[Binding | None, Term]:
    """The variable that `i < n`, `i != n` or `i <= n - 1` counts with, and the first value at which it stops."""
    if test.label == "Lt":
        return test.parts[0].variable, test.parts[1]
    denied = test.parts[0] if test.label == NOT else test
    if denied is test or denied.label not in ("Eq", "Lt"):
        return None, test
    if denied.label == "Eq":
        return denied.parts[0].variable, denied.parts[1]
    last, counter = denied.parts
    if last.label == "Sub" and last.parts[1].label == "1":
        return counter.variable, last.parts[0]
    return counter.variable, Term("Add", last.line, (last, Term("1", last.line)))


def _has_effect(value: ast.expr) -> bool:
    calls = (node.func for node in ast.walk(value) if isinstance(node, ast.Call))
    pure = ("len", "str", "int", "list", "dict", "set", "range", "sum", "min", "max", "abs")
    return any(not isinstance(called, ast.Name) or called.id not in pure for called in calls)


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


def _counted_up(node: ast.stmt) -> ast.Name | None:
    match node:
        case ast.AugAssign(target=ast.Name() as name, op=ast.Add(), value=ast.Constant(value=1)):
            return name
        case ast.Assign(targets=[ast.Name() as name], value=ast.BinOp(op=ast.Add()) as total):
            sides = {getattr(side, "id", None) or getattr(side, "value", None) for side in (total.left, total.right)}
            return name if sides == {name.id, 1} else None
    return None
