"""Tries the conditions of right programs in the student's own tests, whether or not the two routines line up.

A condition is taken as a pattern, such as `is_free(_, rooms)`: the parameters go by position, and whatever the right
program worked out for itself is a blank, to be filled with one of the student's variables or items.
"""

import ast
import builtins
import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import permutations

from grader.code.nodes import Loop, each, whole_number
from grader.code.source import Source
from grader.repair.borrowing.donors import Donor
from grader.repair.borrowing.routine import Routine
from grader.repair.edits.edit import Edit, Kind

MAX_EDITS = 160
MAX_PATTERNS = 24
MAX_PATTERN_NODES = 40
MAX_TESTS = 8
MAX_FILLERS = 12

_NOT_PLAIN = (ast.comprehension, ast.Lambda, ast.NamedExpr, ast.JoinedStr, ast.Yield, ast.YieldFrom, ast.Await)
# `ast.unparse` escapes these characters in a string, so a right program cannot forge a mark.
_BLANK = re.compile("\0(.)")
_PARAMETER = re.compile("\1(\\d+)")


def borrowed_conditions(
    source: Source, own: Routine, donors: Iterable[Donor], spelling: Mapping[str, str]
) -> list[Edit]:
    """The likeliest few. The donors take as many arguments, and `spelling` is as for `Borrower`."""
    functions = tuple(spelling.items())
    votes = Counter(pattern for donor in donors for pattern in _patterns(donor.routine, functions))
    edits: list[Edit] = []
    for test in list(_tests(own))[:MAX_TESTS]:
        fillers = _fillers(source, own, test)
        for pattern, count in votes.most_common(MAX_PATTERNS):
            shared = (count / max(votes.values())) ** 0.3
            for text, fit in _filled(_PARAMETER.sub(lambda found: own.parameters[int(found[1])], pattern), fillers):
                edits += _uses(source, test, text, shared * fit)
    return heapq.nlargest(MAX_EDITS, edits, key=lambda edit: edit.likelihood)


def _tests(own: Routine) -> Iterator[ast.expr]:
    for statement in own.statements:
        match statement.node:
            case ast.If(test) | ast.While(test):
                yield test
            case ast.Return(ast.Compare() | ast.BoolOp() | ast.Constant(bool()) as verdict):
                yield verdict


def _uses(source: Source, test: ast.expr, text: str, fit: float) -> Iterator[Edit]:
    """In the place of the test or of one of its halves, or as a further demand."""
    kind: Kind = "result" if isinstance(source.parents[test], ast.Return) else "condition"
    halves = test.values[:3] if isinstance(test, ast.BoolOp) else []
    patches = [source.replace(node, text) for node in (test, *halves)]
    if not isinstance(test, ast.Constant):
        kept = source.atom(test) if isinstance(test, ast.BoolOp | ast.IfExp) else source.code(test)
        patches.append(source.replace(test, f"{kept} and {text}"))
    for patch in patches:
        yield Edit(source.text, (patch,), test.lineno, kind, 0.35 * fit, borrowed=True)


def _filled(pattern: str, fillers: Mapping[str, float]) -> Iterator[tuple[str, float]]:
    pieces = _BLANK.split(pattern)
    blanks = len(set(pieces[1::2]))
    for chosen in permutations(list(fillers)[: MAX_FILLERS // max(blanks, 1)], blanks):
        text = "".join(chosen[int(piece)] if index % 2 else piece for index, piece in enumerate(pieces))
        yield text, min((fillers[filler] for filler in chosen), default=1) / max(blanks, 1)


def _fillers(source: Source, own: Routine, test: ast.expr) -> dict[str, float]:
    """What has a value by then, the likeliest first: that of the test itself, then that of the loops around it."""
    set_by_then = {n.id for n in each(ast.Name, own.node) if isinstance(n.ctx, ast.Store) and n.lineno < test.lineno}
    loops = [outer for outer in source.around_in_scope(test) if isinstance(outer, Loop)]
    turning = {name.id for loop in loops if isinstance(loop, ast.For) for name in each(ast.Name, [loop.target])}
    tested = {name.id for name in each(ast.Name, [test])}
    fillers: dict[str, float] = {}
    for node in [*each(ast.Name, own.node), *each(ast.Subscript, own.node)]:
        names = {name.id for name in each(ast.Name, [node])} - set(own.parameters)
        if names and names <= set_by_then:
            fit = 1 if names & tested else 0.8 if names & turning else 0.4 if loops else 0.7
            fillers[ast.unparse(node)] = fit
            # Who looks at one field of a record may need the other.
            if isinstance(node, ast.Subscript) and (field := whole_number(node.slice)) in (0, 1):
                fillers.setdefault(f"{ast.unparse(node.value)}[{int(not field)}]", fit)
    return dict(sorted(fillers.items(), key=lambda pair: -pair[1]))


@lru_cache(maxsize=512)
def _patterns(right: Routine, functions: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    """Of its comparisons, and of its calls of the exercise's other functions. A loop in one line is a solution."""
    nodes = list(ast.walk(right.node))
    local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    local = local.union(node.arg for node in nodes if isinstance(node, ast.arg)).difference(right.parameters)
    names = {name: name for name in vars(builtins)} | dict(functions)
    names |= {name: f"\1{number}" for number, name in enumerate(right.parameters)}
    others = dict(functions).keys() - {right.name}
    patterns = []
    for node in nodes:
        if isinstance(node, ast.Compare) or (isinstance(node, ast.Call) and ast.unparse(node.func) in others):
            inner = list(ast.walk(node))
            is_plain = not any(isinstance(each, _NOT_PLAIN) for each in inner)
            is_closed = all(each.id in local or each.id in names for each in inner if isinstance(each, ast.Name))
            if is_plain and is_closed and len(inner) <= MAX_PATTERN_NODES:
                blanker = _Blanker(local, names)
                pattern = ast.unparse(blanker.visit(ast.parse(ast.unparse(node), mode="eval")))
                patterns += [pattern] * (len(blanker.blanks) <= 2)
    return tuple(dict.fromkeys(patterns))


class _Blanker(ast.NodeTransformer):
    def __init__(self, local: set[str], names: Mapping[str, str]) -> None:
        self._local = local
        self._names = names
        self.blanks: dict[str, int] = {}

    def visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, ast.Name | ast.Subscript) and any(n.id in self._local for n in each(ast.Name, [node])):
            return ast.Name(f"\0{self.blanks.setdefault(ast.unparse(node), len(self.blanks))}")
        return ast.Name(self._names[node.id]) if isinstance(node, ast.Name) else self.generic_visit(node)
