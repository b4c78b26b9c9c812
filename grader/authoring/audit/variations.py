"""New inputs made from an exercise's written cases, for a part that does not say what its inputs may be.

An input outside the statement's terms proves nothing, so a variation keeps what the cases have in common: the types,
the range of the numbers, an order, lengths that match. It goes further only where the reference itself
provides for that: a number that it compares with, a branch for an empty list.
"""

import ast
import math
import random
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from grader.code.parsing import UNREADABLE, parse_or_raise
from grader.exercise.draft import CaseDraft
from grader.model.suite import Case, Part
from grader.model.trial import Step, Trial

MAX_BASES = 20
MAX_ITEMS = 12
"""Of a list or text, the positions that are varied."""
MAX_LITERAL = 500
SMALL = 100

_NUMBER = re.compile(r"(?<!\S)-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?!\S)")

Slot = tuple[Hashable, Hashable]
"""Where a value stands in a case, and the kind of place that this is, such as the first argument of `f`."""


class Boundaries(NamedTuple):
    numbers: frozenset[float] = frozenset()
    """Those that the reference compares with."""
    words: frozenset[str] = frozenset()
    negatives: bool = False
    """The reference has a branch for negative numbers."""
    empties: bool = False
    """And one for an empty list or text."""
    divisors: frozenset[int] = frozenset()
    """Those by which the reference tests divisibility."""
    any_order: bool = False
    """The order within a list does not matter to the reference."""


def boundaries(reference: str) -> Boundaries:
    try:
        nodes = list(ast.walk(parse_or_raise(reference)))
    except UNREADABLE:
        return Boundaries()
    named = {ast.unparse(n.targets[0]): n.value for n in nodes if isinstance(n, ast.Assign)}

    def numbers_in(sides: Iterable[ast.expr]) -> frozenset[Any]:
        values = (_literal(named.get(ast.unparse(side), side)) for side in sides)
        return frozenset(value for value in values if type(value) in (int, float) and abs(value) < 1e18)

    # The 0 of `n % 4 == 0` is about the remainder, and no invitation to try `n = 0`.
    comparisons = [(n.left, *n.comparators) for n in nodes if isinstance(n, ast.Compare)]
    divisors = [divisor for sides in comparisons for side in sides if (divisor := _divisor(side))]
    numbers = numbers_in(side for sides in comparisons if not any(map(_divisor, sides)) for side in sides)
    tests = [ast.unparse(n.test) for n in nodes if isinstance(n, ast.If | ast.IfExp)]
    return Boundaries(
        numbers=numbers,
        words=frozenset(n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)),
        negatives=min(numbers, default=0) < 0 or any(re.fullmatch(r"\w+ (<|>=) 0", test) for test in tests),
        empties=_tests_for_empty(tests, nodes),
        divisors=frozenset(n for n in numbers_in(divisors) if type(n) is int and n > 1),
    )


def _tests_for_empty(tests: list[str], nodes: list[ast.AST]) -> bool:
    parameters = "|".join(n.arg for n in nodes if isinstance(n, ast.arg))
    is_empty = rf"not ({parameters})|len\(({parameters})\) == 0|({parameters}) == (\[\]|\(\)|'')"
    return any(re.fullmatch(is_empty, test) for test in tests)


def _divisor(node: ast.AST) -> ast.expr | None:
    return node.right if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) else None


def variations(part: Part, bounds: Boundaries, count: int) -> list[CaseDraft]:
    """The simplest first. The same on every run."""
    if not (bases := _bases(part)):
        return []
    shared = set.intersection(*(_relations(base.values) for base in bases))
    drafts: dict[str, CaseDraft] = {}
    for index, changes in _changes(_options(bases, bounds), bounds, count):
        base = bases[index]
        if changes and len(drafts) < count and shared <= _relations(base.values | changes):
            trial = base.trial(changes)
            case = Case("generated", trial, (), comparison=base.case.comparison)
            check = next((step.check for step in base.case.expected if step.check), None)
            drafts[repr((trial.steps, trial.stdin))] = CaseDraft(case, (), check)
    return [drafts[text] for text in sorted(drafts, key=lambda text: (len(text), text))]


def _bases(part: Part) -> list["_Base"]:
    written = [case for case in part.cases if case.kind != "generated" and not case.alternatives]
    # A checker's data, like an expected exception, belongs to that one input.
    written = [c for c in written if not any(s.raises or (s.check and s.check.data != "None") for s in c.expected)]
    same_lines = len({(case.trial.stdin or "").count("\n") for case in written}) == 1
    return [_Base(case, same_lines=same_lines) for case in written[:MAX_BASES]]


def _options(bases: list["_Base"], bounds: Boundaries) -> list[dict[Slot, list[Any]]]:
    """For each base, the other values that each of its slots can take."""
    given: dict[Hashable, list[Any]] = {}
    for base in bases:
        for (_, kind), value in base.values.items():
            given.setdefault(kind, []).append(value)
    scalars = [value for values in given.values() for value in values if type(value) in (int, float)]
    return [
        {slot: _others(value, given[slot[1]], scalars, bounds) for slot, value in base.values.items()} for base in bases
    ]


def _changes(options: list[dict[Slot, list[Any]]], bounds: Boundaries, count: int) -> list[tuple[int, dict[Slot, Any]]]:
    """Each with the index of its base. First one value at a time, near a boundary if possible; then several."""
    chance = random.Random(0)
    singles = [(i, {slot: v}) for i, each in enumerate(options) for slot, values in each.items() for v in values]
    chance.shuffle(singles)
    singles.sort(key=lambda single: not any(_is_near(value, bounds) for value in single[1].values()))
    mixed = [
        (i, {slot: chance.choice(values) for slot, values in options[i].items() if values and chance.random() < 0.7})
        for i in chance.choices(range(len(options)), k=2 * count)
    ]
    return [*singles[: count * 2 // 3], *mixed, *singles]


def shuffled(case: Case) -> Iterator[Trial]:
    """The same case with one of its sorted lists or texts in another order."""
    base = _Base(case, same_lines=True)
    for place, value in base.values.items():
        if isinstance(value, list | tuple | str) and len(value) > 1 and _is_sorted(value):
            yield base.trial({place: value[::-1]})
            yield base.trial({place: value[1:] + value[:1]})  # type: ignore[operator]


class _Base:
    """A written case, as values that can be replaced."""

    def __init__(self, case: Case, *, same_lines: bool) -> None:
        self.case = case
        self.values: dict[Slot, Any] = {}
        for index, step in enumerate(case.trial.steps):
            for number, (kind, node) in enumerate(_arguments(_tree(step.source))):
                if len(ast.unparse(node)) <= MAX_LITERAL and (value := _literal(node)) is not None:
                    self.values[("call", index, number), kind] = value
            for number, text in enumerate(step.argv):
                if _NUMBER.fullmatch(text):
                    self.values[("argv", index, number), ("argv", number)] = _read(text)
        lines = (case.trial.stdin or "").splitlines()
        for index, line in enumerate(lines):
            # The first line may count the others, and the last may be the sign to stop.
            counts = index == 0 and len(lines) > 1 and (not same_lines or line == str(len(lines) - 1))
            stops = index == len(lines) - 1 and not same_lines and lines[0] != str(len(lines) - 1)
            for number, found in enumerate(_NUMBER.finditer(line) if not counts and not stops else ()):
                self.values[("stdin", index, found.span()), (index * same_lines, number)] = _read(found[0])

    def trial(self, changes: dict[tuple[Any, Hashable], Any]) -> Trial:
        trial = self.case.trial
        trees = [_tree(step.source) for step in trial.steps]
        nodes = [[node for _, node in _arguments(tree)] for tree in trees]
        argv = [list(step.argv) for step in trial.steps]
        lines = (trial.stdin or "").splitlines()
        # From the right, so that the places in a line stay true.
        for (where, index, at), value in sorted(((p, v) for (p, _), v in changes.items()), key=lambda c: c[0])[::-1]:
            if where == "call":
                _become(nodes[index][at], value)
            elif where == "argv":
                argv[index][at] = str(value)
            else:
                lines[index] = f"{lines[index][: at[0]]}{value}{lines[index][at[1] :]}"
        steps = (
            Step(step.source and (ast.unparse(tree) or step.source), tuple(words))
            for step, tree, words in zip(trial.steps, trees, argv, strict=True)
        )
        stdin = trial.stdin and "".join(f"{line}\n" for line in lines)
        return replace(trial, steps=tuple(steps), stdin=stdin, keep_output=True)


def _tree(source: str | None) -> Any:
    try:
        return parse_or_raise(source or "")
    except UNREADABLE:
        return parse_or_raise("")


def _arguments(tree: ast.AST) -> Iterator[tuple[Hashable, ast.expr]]:
    """Each argument of each call, and each value that is assigned, with the kind of place that it has."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            callee = ast.unparse(node.func).rpartition(".")[2]
            yield from (((callee, index), argument) for index, argument in enumerate(node.args))
            yield from (((callee, keyword.arg), keyword.value) for keyword in node.keywords)
        elif isinstance(node, ast.Assign):
            yield ("=", ast.unparse(node.targets[0])), node.value


def _become(node: ast.expr, value: Any) -> None:
    """In place, since a node does not know its parent."""
    new = parse_or_raise(repr(value), "eval").body
    node.__class__ = type(new)
    vars(node).update(vars(new))


def _literal(node: ast.expr) -> Any:
    try:
        value = ast.literal_eval(node)
        return value if ast.literal_eval(repr(value)) == value else None
    except UNREADABLE:
        return None


def _read(text: str) -> float:
    return float(text) if "." in text else int(text)


def _is_near(value: Any, bounds: Boundaries) -> bool:
    if type(value) not in (int, float) or not abs(value) < 1e18:
        return False
    return any(abs(value - n) <= 1 for n in bounds.numbers) or any(value % n == 0 for n in bounds.divisors)


def _relations(values: dict[Slot, Any]) -> set[tuple[Hashable, str, Hashable]]:
    """Which arguments are as long as each other, and which numbers could be a position or a count in another."""
    found: set[tuple[Hashable, str, Hashable]] = set()
    for (_, kind), value in values.items():
        for (_, other), one in values.items() if isinstance(value, list | str) else ():
            if isinstance(one, list | str) and len(one) == len(value) and other != kind:
                found.add((other, "as long as", kind))
            elif type(one) is int and 0 <= one <= len(value):
                found.add((other, "within", kind))
    return found


def _others(value: Any, given: Sequence[Any], scalars: Sequence[float], bounds: Boundaries) -> list[Any]:
    """Values that can stand in for this one, judging by those given in the same kind of place."""
    alike = [other for other in given if type(other) is type(value)]
    found = list(alike[:MAX_ITEMS])
    if type(value) is bool:
        found.append(not value)
    elif type(value) in (int, float):
        found += _numbers(value, alike, scalars, bounds)
    elif type(value) is str:
        # Only plain words are varied. A changed date, code or keyword would probably be no valid input.
        if all(re.fullmatch(r"([^\W\d_]| )*", text) for text in alike) and not bounds.words & set(alike) - {""}:
            texts = map("".join, _sequences(list(value), [list(text) for text in alike], bounds))
            found += [text for text in texts if text == " ".join(text.split())]
    elif type(value) in (list, tuple):
        found += map(type(value), _sequences(value, alike, bounds))
    elif type(value) is dict:
        pool = [item for other in alike for item in other.values()]
        keys = list(value)[:MAX_ITEMS]
        found += [value | {key: new} for key in keys for new in _others(value[key], pool, (), bounds)[:MAX_ITEMS]]
    return list({repr(other): other for other in found if other != value}.values())


def _numbers(value: float, given: list[float], scalars: Sequence[float], bounds: Boundaries) -> list[float]:
    low, high = min(given), max(given)
    whole = type(value) is int
    if low == high:
        low, high = low - (low > 1 or low < 0), high + 1  # One number is no range.
    if 0 < low <= SMALL:
        low = min([low, *(number for number in scalars if number > 0)])  # So that two arguments can tie.
    inside = [value - 1, value + 1, low + 1, high - 1, *scalars[:MAX_ITEMS]]
    inside += [low + (high - low) * n // 8 if whole else round(low + (high - low) * n / 8, 2) for n in range(1, 8)]
    near = [(math.floor(mark) if whole else mark) + step for mark in sorted(bounds.numbers) for step in (0, -1, 1)]
    if whole:
        # The multiples on either side, which never cross zero.
        multiples = [(value // n + step) * n for n in sorted(bounds.divisors, reverse=True) for step in (0, 1)]
        near += [number for number in multiples if number * value > 0]
    lowest = -math.inf if low < 0 or bounds.negatives else min(low, *(m for m in bounds.numbers if m >= 0), 1)
    # Far beyond the cases, a number is more likely about something else, such as the result.
    outside = [number for number in near if lowest <= number <= 10 * max(abs(high), 10)]
    in_range = [*outside, *(number for number in [*near, *inside] if low <= number <= high)]
    return [type(value)(number) for number in in_range if not whole or type(number) is int]


def _sequences(value: Sequence[Any], given: Sequence[Sequence[Any]], bounds: Boundaries) -> Iterator[list[Any]]:
    items = list(value)
    pool = [item for other in given for item in other]
    # A tuple's places, like a table's rows, tend to have a meaning of their own.
    rigid = type(value) is tuple and len({len(other) for other in given}) == 1
    rigid = rigid or len({type(item) for item in pool}) > 1 or any(type(item) is list for item in pool)
    found = []
    for index, item in enumerate(items[:MAX_ITEMS]):
        peers = [other[index] for other in given if index < len(other)] if rigid else pool
        if type(item) is str:
            others = sorted({peer for peer in peers if type(peer) is str} - {item})
        else:
            others = [new for new in _others(item, peers, (), bounds) if type(new) is not list or len(new) == len(item)]
        found += [[*items[:index], new, *items[index + 1 :]] for new in others[:MAX_ITEMS]]
        if not rigid:
            found += [[*items[: index + 1], *items[index:]], items[: index + 1], items[index:]]
            found += [[*items[:index], *items[index + 1 :]], [*items[index:], *items[:index]], items[::-1]]
    ordered = not (rigid or bounds.any_order) and all(map(_is_sorted, given)) and any(len(one) > 2 for one in given)
    yield from (new for new in found if new and (not ordered or _is_sorted(new)))
    if bounds.empties and not rigid:
        yield []


def _is_sorted(items: Sequence[Any]) -> bool:
    try:
        return list(items) == sorted(items)
    except TypeError:
        return False
