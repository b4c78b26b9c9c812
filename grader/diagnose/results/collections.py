"""How a wrong list, string, set or dictionary differs from the right one. A claim holds for all these failures."""

import ast
import re
from collections.abc import Callable

from grader.code.nodes import called
from grader.diagnose import trees
from grader.diagnose.evidence import Evidence, Rule
from grader.diagnose.failures import Run
from grader.diagnose.rule import found
from grader.model.result import Finding
from grader.model.values import Tree

Items = list[Tree]


def _sequences(evidence: Evidence) -> list[tuple[Items, Items]]:
    """The items of actual and wanted, if all of them are of one kind and can be compared exactly."""
    pairs = []
    for run in evidence.alike:
        read = trees.items if trees.kind(run.wanted) in ("set", "frozenset") else trees.sequence
        actual, wanted = read(run.actual), read(run.wanted)
        if actual is None or wanted is None or trees.kind(run.actual) != trees.kind(run.wanted):
            return []
        pairs.append((actual, wanted))
    return pairs


def _sequences_all(evidence: Evidence, holds: Callable[[list[str], list[str]], bool], telling: int = 2) -> bool:
    pairs = _sequences(evidence)
    if not any(len(set(trees.keys(wanted))) >= telling for _, wanted in pairs):
        return False
    return all(holds(trees.keys(actual), trees.keys(wanted)) for actual, wanted in pairs)


def _ordered(evidence: Evidence) -> bool:
    return evidence.example.comparison.order == "same" and trees.sequence(evidence.example.wanted) is not None


def _is_text(evidence: Evidence) -> bool:
    return type(evidence.example.wanted) is str


def items_off_by_one(evidence: Evidence) -> Finding | None:
    for cause, step in (("high", 1), ("low", -1)):
        pairs = _sequences(evidence) if _ordered(evidence) else []
        if sum(len(wanted) for _, wanted in pairs) > 2 and all(
            all(type(item) is int for item in wanted) and actual == [item + step for item in wanted]
            for actual, wanted in pairs
        ):
            return found("off-by-one", f"items-{cause}")
    return None


def text_differs_slightly(evidence: Evidence) -> Finding | None:
    pairs = [(run.actual, run.wanted) for run in evidence.alike]
    if not all(type(actual) is str and type(wanted) is str for actual, wanted in pairs):
        return None
    for cause, plain in (("capitals", str.lower), ("edges", str.strip), ("spaces", lambda text: "".join(text.split()))):
        if all(plain(actual) == plain(wanted) for actual, wanted in pairs):
            return found("wrong-text", cause)
    return None


def reversed_result(evidence: Evidence) -> Finding | None:
    holds = _ordered(evidence) and _sequences_all(evidence, lambda actual, wanted: actual == wanted[::-1], telling=3)
    return found("reversed", text=_is_text(evidence)) if holds else None


def wrong_order(evidence: Evidence) -> Finding | None:
    if not _ordered(evidence) or not _sequences_all(evidence, lambda actual, wanted: sorted(actual) == sorted(wanted)):
        return None
    for node in evidence.reached(ast.Call):
        if called(node) in ("list", "tuple", "join") and node.args and called(node.args[0]) == "set":
            return found("wrong-order", "set", node.lineno)
    results = [actual for actual, _ in _sequences(evidence)]
    sorts = [node for node in evidence.reached(ast.Call) if called(node) in ("sort", "sorted")]
    if len(sorts) == 1 and _keeps_given_order(evidence):
        return found("wrong-order", "sorted", sorts[0].lineno)
    firsts = _first_fields(results) if sum(len(result) > 2 for result in results) > 4 else None
    if firsts and any(all(each == sorted(each, reverse=down) for each in firsts) for down in (False, True)):
        return found("wrong-order", "first-field")
    return found("wrong-order", text=_is_text(evidence), **_first_difference(*_sequences(evidence)[0]))


def _keeps_given_order(evidence: Evidence) -> bool:
    """In every case, the right answer has its items in the order of an argument."""

    def keeps(run: Run) -> bool:
        wanted = trees.keys(trees.sequence(run.wanted) or [])
        return any(trees.holds_in_order(trees.keys(trees.sequence(given) or []), wanted) for given in run.arguments)

    return len(evidence.runs) > 2 and all(map(keeps, evidence.runs))


def _first_difference(actual: Items, wanted: Items) -> dict[str, object]:
    for index, (one, other) in enumerate(zip(actual, wanted, strict=False)):
        if trees.key(one) != trees.key(other):
            return {"index": index, "actual": trees.show(one), "wanted": trees.show(other)}
    return {}


def _first_fields(results: list[Items]) -> list[Items] | None:
    """Of results that are made of records."""
    firsts = [[(trees.items(record) or [None])[0] for record in result] for result in results]
    kinds = {type(field) for fields in firsts for field in fields}
    return firsts if kinds in ({int}, {str}) else None


def missing_item(evidence: Evidence) -> Finding | None:
    pairs = _sequences(evidence)
    if not _sequences_all(
        evidence, lambda actual, wanted: len(actual) < len(wanted) and not trees.without(actual, wanted)
    ):
        return None
    missing = trees.without(pairs[0][1], pairs[0][0])
    ranges = any(evidence.reached(ast.Slice)) or "range" in map(called, evidence.reached(ast.Call))
    cause = "default"
    if _ordered(evidence) and _sequences_all(evidence, lambda actual, wanted: actual == wanted[:-1]):
        cause = "last"
    elif _ordered(evidence) and _sequences_all(evidence, lambda actual, wanted: actual == wanted[1:]):
        cause = "first"
    elif _is_text(evidence):
        return None
    elif (
        len(pairs) > 2 and all(len(actual) == 1 for actual, _ in pairs) and any(len(wanted) > 2 for _, wanted in pairs)
    ):
        cause = "only-one"
    elif len(pairs) > 1 and all(set(trees.keys(actual)) == set(trees.keys(wanted)) for actual, wanted in pairs):
        cause = "repeats"
    return found(
        "missing-item",
        cause,
        items=[trees.show(item) for item in missing[:3]],
        count=len(missing),
        counts=ranges or any(evidence.reached(ast.While)),
        ranges=ranges,
        text=_is_text(evidence),
    )


def extra_item(evidence: Evidence) -> Finding | None:
    pairs = _sequences(evidence)
    if not _sequences_all(
        evidence, lambda actual, wanted: len(actual) > len(wanted) and not trees.without(wanted, actual)
    ):
        return None
    extra = trees.without(*pairs[0])
    fields = {"items": [trees.show(item) for item in extra[:3]], "count": len(extra), "text": _is_text(evidence)}
    if _ordered(evidence) and _sequences_all(evidence, lambda actual, wanted: actual[:-1] == wanted):
        return found("extra-item", "last", **fields)
    if _ordered(evidence) and _sequences_all(evidence, lambda actual, wanted: actual[1:] == wanted):
        return found("extra-item", "first", **fields)
    if _is_text(evidence):
        return None
    if (
        _ordered(evidence)
        and len(pairs) > 2
        and _sequences_all(evidence, lambda actual, wanted: actual[: len(wanted)] == wanted)
    ):
        return found("extra-item", "end", has=len(pairs[0][0]), needs=len(pairs[0][1]))
    if _sequences_all(evidence, lambda actual, wanted: set(actual) == set(wanted)):
        return found("duplicates", item=trees.show(extra[0]))
    return found("extra-item", **fields)


def wrong_length(evidence: Evidence) -> Finding | None:
    pairs = _sequences(evidence)
    surplus = {len(actual) - len(wanted) for actual, wanted in pairs}
    if len({len(wanted) for _, wanted in pairs}) < 3 or surplus not in ({-1}, {1}):
        return None
    has, needs = map(len, pairs[0])
    return found("wrong-length", "short" if has < needs else "long", has=has, needs=needs, text=_is_text(evidence))


def wrong_direction(evidence: Evidence) -> Finding | None:
    """Other items too, as when the smallest few are picked for the largest."""
    pairs = _sequences(evidence) if _ordered(evidence) else []
    if not all(type(item) is int for pair in pairs for side in pair for item in side):
        return None
    if sum(all(len(set(side)) > 1 for side in pair) for pair in pairs) < 4:
        return None
    for down in (False, True):
        if all(
            ours == sorted(ours, reverse=down) and right == sorted(right, reverse=not down) for ours, right in pairs
        ):
            return found("wrong-order", "direction", down=down)
    return None


def wrong_repeats(evidence: Evidence) -> Finding | None:
    """A selection from an argument that loses the items that are equal, or takes one twice."""
    pairs = _sequences(evidence) if len(evidence.alike) > 3 and not _is_text(evidence) else []
    if not pairs:
        return None
    if all(not _repeated(actual) and _repeated(wanted) for actual, wanted in pairs):
        return found("duplicates", "lost", item=trees.show(_repeated(pairs[0][1])[0]))
    for index in range(len(evidence.example.arguments)):
        given = [trees.items(run.arguments[index]) if index < len(run.arguments) else None for run in evidence.alike]
        surplus = [
            [item for item in trees.without(actual, items) if item in items]
            if items and not trees.without(wanted, items)
            else []
            for (actual, wanted), items in zip(pairs, given, strict=True)
        ]
        if all(surplus) and (parameter := evidence.parameter(index)):
            return found("duplicates", "reused", item=trees.show(surplus[0][0]), parameter=parameter)
    return None


def _repeated(items: Items) -> Items:
    return trees.without(items, list({trees.key(item): item for item in items}.values()))


def dictionary_keys(evidence: Evidence) -> Finding | None:
    if not all(trees.kind(run.actual) == trees.kind(run.wanted) == "dict" for run in evidence.alike):
        return None
    missing = [trees.without(run.wanted[1::2], run.actual[1::2]) for run in evidence.alike]
    extra = [trees.without(run.actual[1::2], run.wanted[1::2]) for run in evidence.alike]
    if all(missing) and not any(extra):
        return found("missing-item", "key", key=trees.show(missing[0][0]))
    if all(extra) and not any(missing):
        return found("extra-item", "key", key=trees.show(extra[0][0]))
    return None


def plain_difference(evidence: Evidence) -> Finding:
    """Nothing more specific is known. In a long result, it at least says where to look."""
    actual, wanted = evidence.example.actual, evidence.example.wanted
    if evidence.symptom != "value":
        return found("wrong-value", "output" if evidence.symptom == "text" else "refused")
    ours, theirs = trees.sequence(actual) or [], trees.sequence(wanted) or []
    # Where floats, sets and dicts differ is for the comparison to say.
    exact = not re.search(r'\["(?:float|complex|set|frozenset|dict|object|array|cut)"', trees.key([actual, wanted]))
    exact = exact and _ordered(evidence) and evidence.example.comparison.types == "strict"
    if exact and len(trees.show(wanted)) > 40 and (difference := _first_difference(ours, theirs)):
        return found("wrong-value", "index", **difference)
    variable = isinstance(evidence.example.expression, ast.Name | ast.Attribute)
    return found("wrong-value", actual=trees.show(actual), wanted=trees.show(wanted), variable=variable)


RULES: tuple[Rule, ...] = (
    items_off_by_one,
    text_differs_slightly,
    reversed_result,
    wrong_order,
    missing_item,
    extra_item,
    wrong_length,
    wrong_direction,
    wrong_repeats,
    dictionary_keys,
)
